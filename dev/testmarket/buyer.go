package testmarket

import (
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Buyer is a wallet, with its client of the market.
type Buyer struct {
	api.Client
	Key     solana.Key
	Address chain.Address
	// Config is what its wallet was opened with.
	Config wallet.Config
}

// Buyer returns a new wallet with funds on the chain. With none, it has no token account either.
func (m *Market) Buyer(funds usdc.Amount) *Buyer {
	m.t.Helper()
	b := &Buyer{Key: solana.NewKey()}
	b.Address = b.Key.Address()
	if funds > 0 {
		require.NoError(m.t, m.Cluster.Fund(m.t.Context(), b.Address, int64(funds)))
	}
	b.Config = wallet.Config{
		Dir: m.t.TempDir(), Signer: wallet.Key(b.Key), Network: wallet.Solana(m.Chain),
		Caps: wallet.Caps{PerCall: 100 * usdc.Dollar, Daily: 1000 * usdc.Dollar},
	}
	b.Client = m.Client(b.Config)
	return b
}

// Client opens a wallet, as another process would.
func (m *Market) Client(config wallet.Config) api.Client {
	m.t.Helper()
	w, err := wallet.Open(m.t.Context(), config)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { require.NoError(m.t, w.Close()) })
	return api.Client{URL: m.URL, Wallet: w}
}

// A Reply is a response that has been read. Status is zero if none came.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Post sends one request as it is. It may be called from any goroutine.
func (m *Market) Post(path, body string, header http.Header) Reply {
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodPost, m.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{Body: err.Error()}
	}
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	return Reply{response.StatusCode, response.Header, string(content)}
}

// Terms asks the price of a request.
func (m *Market) Terms(path, body string) x402.PaymentRequirements {
	m.t.Helper()
	reply := m.Post(path, body, nil)
	require.Equal(m.t, http.StatusPaymentRequired, reply.Status, reply.Body)
	var required x402.PaymentRequired
	require.NoError(m.t, wire.Decode(reply.Header.Get(wire.TermsHeader), &required))
	return required.Accepts[0]
}

// Payment returns the header that pays terms, and sends nothing.
func (m *Market) Payment(b *Buyer, terms x402.PaymentRequirements) http.Header {
	m.t.Helper()
	payload, err := b.Config.Network.Transfer(m.t.Context(), b.Config.Signer, terms)
	require.NoError(m.t, err)
	payload.X402Version, payload.Accepted = wire.Version, terms
	value, err := wire.Encode(payload)
	require.NoError(m.t, err)
	return http.Header{wire.PaymentHeader: {value}}
}

// Signature returns the sign-in-with-x header for a request, and sends nothing.
func (m *Market) Signature(b *Buyer, path, body string) http.Header {
	m.t.Helper()
	return m.SignatureOf(b, m.Post(path, body, nil).Header)
}

// SignatureOf answers the challenge in a 402's header.
func (m *Market) SignatureOf(b *Buyer, asked http.Header) http.Header {
	m.t.Helper()
	var required struct {
		Extensions map[string]wire.SignInOffer `json:"extensions"`
	}
	require.NoError(m.t, wire.Decode(asked.Get(wire.TermsHeader), &required))
	offer := required.Extensions[wire.SignInExtension]
	in := wire.SignIn{Challenge: offer.Info, SignInChain: offer.SupportedChains[0], Address: b.Address}
	var err error
	in.Signature, err = chain.SignText(m.t.Context(), b.Key, in.Message())
	require.NoError(m.t, err)
	value, err := wire.Encode(in)
	require.NoError(m.t, err)
	return http.Header{wire.SignInHeader: {value}}
}
