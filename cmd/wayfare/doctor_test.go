package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

func TestDoctorTellsWhatIsUnusedFromWhatIsBroken(t *testing.T) {
	plainDesktop(t)
	home := t.TempDir()
	t.Setenv("WAYFARE_HOME", home)
	t.Setenv("WAYFARE_MARKET", "")
	require.Equal(t, []string{working, working, unused, unused, unused}, doctorStates(t, 0))

	wrong := httptest.NewServer(http.NotFoundHandler())
	defer wrong.Close()
	t.Setenv("WAYFARE_MARKET", wrong.URL)
	t.Setenv("WAYFARE_CHROMIUM", "false")
	require.Zero(t, callJSON(t, new(any), "", "wallet", "create"))
	require.Zero(t, callJSON(t, new(any), "", "wallet", "set", "--rpc-url", wrong.URL+"/?api-key=1"))
	for _, name := range []string{"settings.json", "vault.age"} {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte("{"), 0o600))
	}
	require.Equal(t, []string{broken, broken, broken, broken, broken}, doctorStates(t, exitFailed))
}

func TestDoctorPassesAWorkingInstallAndPaysNothing(t *testing.T) {
	m := testmarket.New(t)
	plainDesktop(t)
	settleIn(t, m, m.Buyer(usdc.Dollar))
	require.Zero(t, callJSON(t, new(any), "tern-and-gull-7", "vault", "set", "https://example.com", "--username", "mara",
		"--password-stdin"))
	require.Equal(t, []string{working, working, working, working, working}, doctorStates(t, 0))
	require.Zero(t, m.InBook(accounts.SearchRevenue))
}

func doctorStates(t *testing.T, code int) (states []string) {
	t.Helper()
	var report doctorReport
	require.Equal(t, code, callJSON(t, &report, "", "doctor"), report)
	for _, f := range report.Checks[:5] {
		require.NotEmpty(t, f.Detail, f)
		require.Equal(t, f.State == working, f.Fix == "", f)
		require.NotContains(t, f.Detail, "api-key")
		states = append(states, f.State)
	}
	return states
}
