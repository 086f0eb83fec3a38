//go:build interop

package interop

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

func TestTheOfficialClientPaysExactlyTheSearchFee(t *testing.T) {
	const (
		search       = "/v1/search"
		query        = `{"query": "opening hours of a library"}`
		feeMicroUSDC = 1000
	)
	market := startSandbox(t)
	wallet := market.fundedWallet(t)
	terms := readTerms(t, market.post(t, search, query, http.StatusPaymentRequired))
	buyerBefore := market.balance(t, wallet.PublicKey(), terms.Asset)
	treasuryBefore := market.balance(t, terms.PayTo, terms.Asset)

	got := payWithOfficialClient(t, order{
		URL: market.MarketURL + search, Body: query, RPCURL: market.RPCURL, PrivateKey: wallet.PrivateKey.String(),
	})

	require.Equal(t, http.StatusOK, got.Status, got.Body)
	require.True(t, json.Valid([]byte(got.Body)), got.Body)
	require.True(t, got.Receipt.Success)
	require.Equal(t, wallet.PublicKey(), got.Receipt.Payer)
	require.Equal(t, buyerBefore-feeMicroUSDC, market.balance(t, wallet.PublicKey(), terms.Asset))
	require.Equal(t, treasuryBefore+feeMicroUSDC, market.balance(t, terms.PayTo, terms.Asset))
}

func TestTheOfficialClientTopsUpAndThenPaysBySigningIn(t *testing.T) {
	market := startSandbox(t)
	wallet := market.fundedWallet(t)
	send := func(path, body string) answer {
		got := payWithOfficialClient(t, order{URL: market.MarketURL + path, Body: body, RPCURL: market.RPCURL, PrivateKey: wallet.PrivateKey.String(), SignIn: true})
		require.Equal(t, http.StatusOK, got.Status, got.Body)
		return got
	}
	const query = `{"query": "tides"}`
	usdc := readTerms(t, market.post(t, "/v1/search", query, http.StatusPaymentRequired)).Asset
	before := market.balance(t, wallet.PublicKey(), usdc)

	require.True(t, send("/v1/search", query).Receipt.Success, "with no balance it pays by transfer")
	send("/v1/top-ups", `{"amount": 10000}`)
	require.False(t, send("/v1/search", query).Receipt.Success, "with a balance it only signs")
	require.Equal(t, before-1000-10000, market.balance(t, wallet.PublicKey(), usdc))
}

type quotedTerms struct{ Asset, PayTo solana.PublicKey }

func readTerms(t *testing.T, header http.Header) quotedTerms {
	t.Helper()
	decoded, err := base64.StdEncoding.DecodeString(header.Get("Payment-Required"))
	require.NoError(t, err)
	var required struct{ Accepts []quotedTerms }
	require.NoError(t, json.Unmarshal(decoded, &required))
	require.NotEmpty(t, required.Accepts)
	return required.Accepts[0]
}

// order and answer are the input and output of x402client/pay.mjs.
type order struct {
	URL        string `json:"url"`
	Body       string `json:"body"`
	RPCURL     string `json:"rpcUrl"`
	PrivateKey string `json:"privateKey"`
	SignIn     bool   `json:"signIn"`
}

type answer struct {
	Status  int
	Body    string
	Receipt struct {
		Success bool
		Payer   solana.PublicKey
	}
}

func payWithOfficialClient(t *testing.T, o order) (a answer) {
	t.Helper()
	dir := t.TempDir()
	node, err := provision.NodePackage(t.Context(), t.Output(), "x402client", os.DirFS("x402client"), dir)
	require.NoError(t, err)
	input, err := json.Marshal(o)
	require.NoError(t, err)
	var output bytes.Buffer
	cmd := exec.Command(node, filepath.Join(dir, "pay.mjs"))
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &output
	require.NoError(t, child.Run(t.Context(), cmd))
	require.NoError(t, json.Unmarshal(output.Bytes(), &a))
	return a
}
