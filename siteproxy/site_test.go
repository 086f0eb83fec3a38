package siteproxy

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/dev/testchain"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const fee = usdc.Amount(2000)

// A site stands behind a proxy that can be restarted, on a chain of its own.
type site struct {
	t       *testing.T
	config  Config
	cluster *chain.Chain
	network *solana.Chain
	payer   solana.Key
	proxy   atomic.Pointer[Proxy]
	// terms are what the market lists for the site. While they are nil, the market is down.
	terms   atomic.Pointer[api.SiteTerms]
	handler atomic.Pointer[http.HandlerFunc]
	calls   atomic.Int64
	ahead   atomic.Int64
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func newSite(t *testing.T, options ...func(*Config)) *site {
	t.Helper()
	s := &site{t: t, cluster: testchain.New(t), payer: solana.NewKey()}
	network, err := solana.NewChain(s.cluster.URL, solana.Devnet)
	require.NoError(t, err)
	s.network = network
	feePayer := solana.NewKey()
	s.config = Config{
		Dir: t.TempDir(), PayTo: solana.NewKey().Address(), Chain: network, Facilitator: solana.NewFacilitator(network, feePayer),
		Rules:  Rules{Agents: true},
		Now:    func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) },
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Upstream: serve(t, func(w http.ResponseWriter, r *http.Request) {
			s.calls.Add(1)
			(*s.handler.Load())(w, r)
		}),
		PublicURL: serve(t, func(w http.ResponseWriter, r *http.Request) { s.proxy.Load().ServeHTTP(w, r) }),
		Market: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			terms := s.terms.Load()
			if terms == nil {
				w.WriteHeader(http.StatusBadGateway)
			}
			_ = json.NewEncoder(w).Encode(terms)
		}),
	}
	for _, option := range options {
		option(&s.config)
	}
	require.NoError(t, s.cluster.Fund(t.Context(), s.config.PayTo, 0))
	require.NoError(t, s.cluster.Fund(t.Context(), s.payer.Address(), int64(usdc.Dollar)))
	require.NoError(t, s.cluster.Airdrop(t.Context(), feePayer.Address(), solana.LamportsPerSOL))
	s.answerWith(s.count)
	s.open()
	t.Cleanup(s.close)
	s.list(api.SiteTerms{Wallet: s.config.PayTo.String(), Fee: fee})
	return s
}

func (s *site) count(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "call ", s.calls.Load()) }

func (s *site) answerWith(handler http.HandlerFunc) { s.handler.Store(&handler) }

func (s *site) list(terms api.SiteTerms) {
	s.terms.Store(&terms)
	s.maintain()
}

func (s *site) maintain() { require.NoError(s.t, s.proxy.Load().Maintain(s.t.Context())) }

func (s *site) open() {
	proxy, err := Open(s.t.Context(), s.config)
	require.NoError(s.t, err)
	s.proxy.Store(proxy)
}

func (s *site) close() {
	require.NoError(s.t, s.proxy.Load().Close(context.WithoutCancel(s.t.Context())))
}

func (s *site) restart() {
	s.close()
	s.open()
	s.maintain()
}

func (s *site) income() usdc.Amount {
	holding, err := s.network.Holding(s.t.Context(), s.config.PayTo)
	require.NoError(s.t, err)
	return holding.Amount
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

func (r reply) String() string { return fmt.Sprint(r.status, " ", r.body) }

// send posts as Wayfare, unless header names another caller. It may be called from any goroutine.
func (s *site) send(target string, header http.Header) reply {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.config.PublicURL+target,
		strings.NewReader("q=rope"))
	if err != nil {
		return reply{err: err}
	}
	request.Header.Set("User-Agent", replay.DefaultUserAgent)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body), err}
}

func (s *site) quote(target string) x402.PaymentRequirements {
	asked := s.send(target, nil)
	require.Equal(s.t, http.StatusPaymentRequired, asked.status, asked)
	var required x402.PaymentRequired
	require.NoError(s.t, wire.Decode(asked.header.Get(wire.TermsHeader), &required))
	return required.Accepts[0]
}

// payment returns the header that pays for target, and does not send it.
func (s *site) payment(target string) http.Header {
	terms := s.quote(target)
	payload, err := wallet.Solana(s.network).Transfer(s.t.Context(), wallet.Key(s.payer), terms)
	require.NoError(s.t, err)
	payload.X402Version, payload.Accepted = wire.Version, terms
	value, err := wire.Encode(payload)
	require.NoError(s.t, err)
	return http.Header{wire.PaymentHeader: {value}}
}
