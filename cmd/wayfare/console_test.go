package main

import (
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestConsolePrintsALinkForTheWallet(t *testing.T) {
	m := testmarket.New(t)
	user := m.Buyer(0)
	settleIn(t, m, user)
	var terminal strings.Builder
	require.Zero(t, execute(t.Context(), []string{"console"}, nil, &terminal, io.Discard))
	for _, printed := range []string{strings.TrimSuffix(terminal.String(), "\n"), jsonOf[api.ConsoleLink](t, 0, "console").URL} {
		link, err := url.Parse(printed)
		require.NoError(t, err)
		signsIn, err := m.Sessions.LinkedWallet(t.Context(), link.Query().Get("token"))
		require.NoError(t, err)
		require.Equal(t, user.Address.String(), signsIn)
	}

	t.Setenv("WAYFARE_HOME", t.TempDir())
	require.Contains(t, jsonOf[failure](t, exitFailed, "console").Error, "wayfare wallet create")
	t.Setenv("WAYFARE_MARKET", "")
	require.Contains(t, jsonOf[failure](t, exitFailed, "console").Error, "set WAYFARE_MARKET")
}
