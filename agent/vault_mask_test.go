package agent

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACookieIsMaskedAsItsServerDecodesIt(t *testing.T) {
	t.Parallel()
	const sent, decoded = "s%3AqW7rT2yU9iO.p4Ls%2Bd8Fg%3D", "s:qW7rT2yU9iO.p4Ls+d8Fg="
	c := newClub(t)
	require.NoError(t, c.Vault.SetSecret(c.origin, "cookie", "sid="+clubSession+"; connect.sid="+sent))
	c.says.Store(new(decoded))
	require.JSONEq(t, `[{"name":"[from vault]"}]`, string(c.run("has-cookie").Result))
	require.Equal(t, "[from vault]", c.Vault.Masker().Text(decoded))
}
