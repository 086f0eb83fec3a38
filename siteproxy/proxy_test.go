package siteproxy

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/probesig"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wire"
)

func asBrowser() http.Header { return http.Header{"User-Agent": {browser}} }

func TestTheSiteGetsTheSameRequestFromABrowserAndFromAnAgentThatPaid(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerWith(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
		fmt.Fprintf(w, "http://%s%s %s %s%s", r.Host, r.RequestURI, body, r.Header.Get(wire.PaymentHeader),
			r.Header.Get("X-Original-Url"))
	})
	const target = "/a%2Fb//c?x=1;y=%zz"
	payment := s.payment(target)
	require.Zero(t, s.calls.Load())
	for _, header := range []http.Header{asBrowser(), payment} {
		header.Set("X-Original-Url", "/elsewhere")
		got := s.send(target, header)
		require.Equal(t, "200 "+s.config.PublicURL+target+" q=rope ", got.String())
		require.Equal(t, "seen=1", got.header.Get("Set-Cookie"))
	}
	require.Equal(t, fee, s.income())
}

func TestAPaymentBuysOneRequestAcrossRestarts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	payment := s.payment("/stock")
	s.restart()
	replies := make([]reply, 6)
	var all sync.WaitGroup
	for i := range replies {
		all.Go(func() { replies[i] = s.send("/stock", payment) })
	}
	all.Wait()
	s.restart()
	for _, got := range replies {
		require.Equal(t, "200 call 1", got.String())
	}
	require.Equal(t, "200 call 1", s.send("/stock", payment).String())
	require.Contains(t, s.send("/other", payment).body, "wrong_request")

	s.ahead.Add(int64(answerLifetime + time.Minute))
	s.maintain()
	require.Equal(t, http.StatusGone, s.send("/stock", payment).status)
	s.ahead.Add(int64(paymentLifetime))
	s.maintain()
	require.Contains(t, s.send("/stock", payment).body, `"expired"`)
	require.EqualValues(t, 1, s.calls.Load())
	require.Equal(t, fee, s.income())

	_, err := Open(t.Context(), s.config)
	require.ErrorContains(t, err, "another proxy is using")
}

func TestAPaymentStaysGoodWhileTheSiteFails(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	payment := s.payment("/stock")
	for _, c := range []struct {
		site http.HandlerFunc
		want int
	}{
		{
			func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
			http.StatusInternalServerError,
		},
		{http.NotFound, http.StatusNotFound},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, http.StatusBadGateway},
		{func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "half")
		}, http.StatusBadGateway},
	} {
		s.answerWith(c.site)
		got := s.send("/stock", payment)
		require.Equal(t, c.want, got.status, got)
		require.NotEmpty(t, got.header.Get(wire.ReceiptHeader))
	}
	s.ahead.Add(int64(48 * time.Hour))
	s.restart()
	s.answerWith(s.count)
	for range 2 {
		require.Equal(t, "200 call 5", s.send("/stock", payment).String())
	}
	require.Equal(t, fee, s.income())
}

func TestAPaymentThatLandsWhileTheProxyIsDownIsHonoured(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *Config) { c.Patience = 2 * time.Second })
	payment := s.payment("/stock")
	require.NoError(t, s.cluster.Hold(t.Context()))
	require.Contains(t, s.send("/stock", payment).body, "settlement_pending")
	require.Zero(t, s.calls.Load())

	// The store is closed first, as in a crash, so that the settlement under way records nothing.
	crashed := s.proxy.Load()
	require.NoError(t, crashed.store.close())
	require.NoError(t, s.cluster.Release(t.Context()))
	require.NoError(t, crashed.gate.Drain(t.Context()))
	s.ahead.Add(int64(time.Hour))
	s.open()
	s.maintain()
	require.Equal(t, "200 call 1", s.send("/stock", payment).String())
	require.Equal(t, fee, s.income())
}

func TestALargeAnswerSpendsItsPaymentOnlyIfItIsWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	large := strings.Repeat("x", maxStoredBytes+1<<20)
	payment := s.payment("/export")
	s.answerWith(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, large)
		panic(http.ErrAbortHandler)
	})
	require.ErrorIs(t, s.send("/export", payment).err, io.ErrUnexpectedEOF)

	s.answerWith(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, large)
	})
	got := s.send("/export", payment)
	require.NoError(t, got.err)
	require.Len(t, got.body, len(large))
	require.NotEmpty(t, got.header.Get(wire.ReceiptHeader))
	require.Equal(t, http.StatusGone, s.send("/export", payment).status)
	require.Equal(t, fee, s.income())
}

func TestHangingUpOnAStreamSpendsItsPayment(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerWith(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: 1\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	payment := s.payment("/events")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.config.PublicURL+"/events",
		strings.NewReader("q=rope"))
	require.NoError(t, err)
	request.Header = payment
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	event := make([]byte, len("data: 1"))
	_, err = io.ReadFull(response.Body, event)
	require.NoError(t, err)
	require.Equal(t, "data: 1", string(event))
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusGone, s.send("/events", payment).status)
}

func TestOnlyTheMarketsOwnFreshProbesPass(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	market := probesig.NewSigner([]byte("market"))
	s.list(api.SiteTerms{Wallet: s.config.PayTo.String(), Fee: fee, ProbeKey: market.PublicKey()})
	probe := func(signer probesig.Signer, age time.Duration) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.config.PublicURL+"/stock?q=rope", nil)
		require.NoError(t, err)
		request.Header.Set("User-Agent", replay.DefaultUserAgent)
		response, err := signer.Transport(http.DefaultTransport,
			func() time.Time { return time.Now().Add(-age) }).RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}
	require.Equal(t, http.StatusOK, probe(market, 0))
	require.Equal(t, http.StatusPaymentRequired, probe(market, 5*time.Minute))
	require.Equal(t, http.StatusPaymentRequired, probe(probesig.NewSigner([]byte("other")), 0))
}

func TestTheFeeFollowsTheListingForTheOwnersWallet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.config.PayTo.String()
	require.Equal(t, "200 "+api.ProofLine(s.config.Market, owner)+"\n", s.send(api.ProofPath, nil).String())
	s.list(api.SiteTerms{Wallet: solana.NewKey().Address().String(), Fee: fee})
	require.Equal(t, http.StatusOK, s.send("/", nil).status)
	s.list(api.SiteTerms{Wallet: owner, Fee: 7000})
	require.Equal(t, "7000", s.quote("/").Amount)
	require.Equal(t, http.StatusForbidden, s.send("/", http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}).status)

	s.terms.Store(nil)
	require.Error(t, s.proxy.Load().Maintain(t.Context()))
	require.Equal(t, "7000", s.quote("/").Amount, "the last terms hold while the market is down")
	s.close()
	s.open()
	require.Equal(t, http.StatusServiceUnavailable, s.send("/", nil).status)
	require.Equal(t, http.StatusOK, s.send("/", asBrowser()).status)
}

func TestATargetThatIsNoPathIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *Config) { c.Rules.Paid = []string{"/"} })
	for target, status := range map[string]int{"x:" + s.config.PublicURL + "/report": http.StatusBadRequest,
		"/robots.txt?page=report": http.StatusPaymentRequired} {
		answer := httptest.NewRecorder()
		s.proxy.Load().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
		require.Equal(t, status, answer.Code, target)
	}
	require.Zero(t, s.calls.Load())
}

func TestAPaidWriteIsNotRepeatedOnceTheFeeHasEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	payment := s.payment("/order")
	require.Equal(t, "200 call 1", s.send("/order", payment).String())
	s.list(api.SiteTerms{})
	require.Equal(t, "200 call 1", s.send("/order", payment).String())
	require.Equal(t, http.StatusConflict, s.send("/other", payment).status)
	require.Equal(t, "200 call 2", s.send("/order", nil).String())
}

func TestStallingAStreamUntilTheSiteGivesUpSpendsItsPayment(t *testing.T) {
	t.Parallel()
	s, gaveUp := newSite(t), make(chan struct{})
	s.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		defer close(gaveUp)
		for err := error(nil); err == nil; {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(3 * minStall))
			_, err = w.Write(make([]byte, 1<<20))
		}
	})
	payment := s.payment("/big")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.config.PublicURL+"/big", strings.NewReader("q=rope"))
	require.NoError(t, err)
	maps.Copy(request.Header, payment)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	<-gaveUp
	_, err = io.Copy(io.Discard, response.Body)
	require.Error(t, err)
	require.NotEqual(t, http.StatusOK, s.send("/big", payment).status)
	require.EqualValues(t, 1, s.calls.Load())
}

func TestWithNoMarketOnlyAPlainReadOfTheProofFileIsFree(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *Config) { c.Market, c.Fee, c.Rules.Paid = "", 1000, []string{"/"} })
	require.Equal(t, http.StatusPaymentRequired, s.send(api.ProofPath, nil).status, "a POST")
	for query, status := range map[string]int{"": http.StatusOK, "?page=report": http.StatusPaymentRequired} {
		answer := httptest.NewRecorder()
		s.proxy.Load().ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, api.ProofPath+query, nil))
		require.Equal(t, status, answer.Code, query)
	}
}
