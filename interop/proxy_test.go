//go:build interop

package interop

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/internal/child"
)

func TestTheOfficialClientPaysASitesOwnerThroughTheProxy(t *testing.T) {
	const basket, feeMicroUSDC = `{"item": "rope"}`, 4000
	market := startSandbox(t)
	var calls atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		_, _ = io.Copy(w, r.Body)
	}))
	defer site.Close()
	owner, buyer := market.fundedWallet(t).PublicKey(), market.fundedWallet(t)
	proxy := market.startProxy(t, "--upstream", site.URL, "--pay-to", owner.String(), "--fee", "0.004", "--path", "/api")
	terms := readTerms(t, sandbox{MarketURL: proxy}.post(t, "/api/orders", basket, http.StatusPaymentRequired))
	require.Equal(t, owner, terms.PayTo)
	buyerBefore, ownerBefore := market.balance(t, buyer.PublicKey(), terms.Asset), market.balance(t, owner, terms.Asset)

	got := payWithOfficialClient(t, order{URL: proxy + "/api/orders", Body: basket, RPCURL: market.RPCURL, PrivateKey: buyer.PrivateKey.String()})

	require.Equal(t, http.StatusOK, got.Status, got.Body)
	require.JSONEq(t, basket, got.Body)
	require.True(t, got.Receipt.Success)
	require.EqualValues(t, 1, calls.Load())
	require.Equal(t, buyerBefore-feeMicroUSDC, market.balance(t, buyer.PublicKey(), terms.Asset))
	require.Equal(t, ownerBefore+feeMicroUSDC, market.balance(t, owner, terms.Asset))
}

// startProxy runs "wayfare site proxy" with the sandbox's facilitator, and returns its URL.
func (s sandbox) startProxy(t *testing.T, flags ...string) string {
	t.Helper()
	wayfare := testbin.Program(t, "cmd/wayfare")
	printed, stdout, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, printed.Close()) })
	cmd := exec.Command(wayfare, append([]string{"site", "proxy", "--json", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Env = append(os.Environ(), "WAYFARE_HOME="+t.TempDir(), "WAYFARE_MARKET="+s.MarketURL)
	cmd.Stdout, cmd.Stderr = stdout, t.Output()
	process, err := child.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	require.NoError(t, stdout.Close())
	var ready struct {
		PublicURL string `json:"public_url"`
	}
	require.NoError(t, json.NewDecoder(printed).Decode(&ready))
	require.NotEmpty(t, ready.PublicURL)
	return ready.PublicURL
}
