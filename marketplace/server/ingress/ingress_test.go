package ingress

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/problem"
)

var proxies = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}

func newIngress(limits Limits, logs *bytes.Buffer, next http.HandlerFunc) http.Handler {
	logger := slog.New(WithRequestIDs(slog.NewJSONHandler(logs, nil)))
	return New(Config{Limits: limits, Sold: []string{"POST /buy"}, Logger: logger, Metrics: prometheus.NewRegistry()}, next)
}

func request(w work, from string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/buy", nil)
	if w == unpaid {
		r = httptest.NewRequest(http.MethodGet, "/browse", nil)
	}
	if w != quote {
		r.Header.Set("Authorization", "Bearer key")
	}
	r.RemoteAddr = from
	return r
}

func send(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func requireProblem(t *testing.T, w *httptest.ResponseRecorder, status int, code string) {
	t.Helper()
	var p problem.Problem
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &p))
	require.Equal(t, problem.New(status, code, p.Detail), p)
	require.Equal(t, status, w.Code)
	require.Equal(t, problem.MediaType, w.Header().Get("Content-Type"))
}

func TestOnlyATrustedProxySaysWhoIsCalling(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ peer, forwarded, want string }{
		{"203.0.113.9:1", "198.51.100.1", "203.0.113.9"},
		{"127.0.0.1:1", "198.51.100.1", "127.0.0.1"},
		{"10.0.0.1:1", "", "10.0.0.1"},
		{"10.0.0.1:1", "198.51.100.1", "198.51.100.1"},
		{"[::ffff:10.0.0.1]:1", "198.51.100.1:4711", "198.51.100.1"},
		{"10.0.0.1:1", "192.0.2.66, 198.51.100.1,10.2.2.2", "198.51.100.1"},
		{"10.0.0.1:1", "10.9.9.9\n[2001:db8::1]:80", "2001:db8::1"},
		{"10.0.0.1:1", "192.0.2.66, unknown", "10.0.0.1"},
	} {
		r := request(unpaid, c.peer)
		r.Header["X-Forwarded-For"] = strings.Split(c.forwarded, "\n")
		require.Equal(t, c.want, callers{proxies}.address(r).String(), c)
	}
}

func TestAnAddressPastItsRateWaitsAndCanStillPay(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		h := newIngress(Limits{Rate: 2, MaxRequests: 8}, new(bytes.Buffer), func(http.ResponseWriter, *http.Request) {})
		for range 4 {
			require.Equal(t, http.StatusOK, send(h, request(unpaid, "[2001:db8::1]:1")).Code)
		}
		for range 50 {
			refused := send(h, request(quote, "[2001:db8::2]:1"))
			requireProblem(t, refused, http.StatusTooManyRequests, "rate_limited")
			require.Equal(t, "1", refused.Header().Get("Retry-After"))
		}
		require.Equal(t, http.StatusOK, send(h, request(paid, "[2001:db8::1]:1")).Code)
		require.Equal(t, http.StatusOK, send(h, request(unpaid, "[2001:db8:1::1]:1")).Code)
		time.Sleep(time.Second)
		require.Equal(t, http.StatusOK, send(h, request(unpaid, "[2001:db8::1]:1")).Code, "a refused request costs no turn")
	})
}

func TestOverloadShedsUnpaidWorkThenQuotesThenPaidWork(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		h := newIngress(Limits{Rate: 1000, MaxRequests: 16}, new(bytes.Buffer),
			func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		var stuck sync.WaitGroup
		callers := 0
		// fill sends more than can fit, and returns how many got in.
		fill := func(w work) int {
			var shed atomic.Int64
			for range 20 {
				callers++
				from := fmt.Sprintf("192.0.2.%d:1", callers)
				stuck.Go(func() {
					if send(h, request(w, from)).Code == http.StatusServiceUnavailable {
						shed.Add(1)
					}
				})
			}
			synctest.Wait()
			return 20 - int(shed.Load())
		}
		require.Equal(t, []int{4, 8, 4}, []int{fill(unpaid), fill(quote), fill(paid)})
		requireProblem(t, send(h, request(paid, "198.51.100.1:1")), http.StatusServiceUnavailable, "overloaded")
		began := time.Now()
		stuck.Wait()
		require.Equal(t, RequestTimeout, time.Since(began))

		require.Equal(t, []int{12, 0, 4}, []int{fill(quote), fill(unpaid), fill(paid)})
		stuck.Wait()

		for range 2 {
			stuck.Go(func() { send(h, request(paid, "198.51.100.1:1")) })
		}
		synctest.Wait()
		requireProblem(t, send(h, request(paid, "198.51.100.1:1")), http.StatusTooManyRequests, "rate_limited")
		require.Equal(t, 4, fill(unpaid), "one address takes no more than its part")
		stuck.Wait()
	})
}

func TestEveryLineOfARequestHasItsIDAndNoSecret(t *testing.T) {
	t.Parallel()
	var logs bytes.Buffer
	h := newIngress(Limits{Rate: 10, MaxRequests: 8, Proxies: proxies}, &logs, func(_ http.ResponseWriter, r *http.Request) {
		r.Pattern = "GET /links/{secret}"
		panic("out of order")
	})
	for peer, believed := range map[string]bool{"10.0.0.1:1": true, "192.0.2.1:1": false} {
		logs.Reset()
		r := httptest.NewRequest(http.MethodGet, "/links/otter?token=otter", nil)
		r.RemoteAddr, r.Header = peer,
			http.Header{"Authorization": {"otter"}, "Cookie": {"otter"}, RequestIDHeader: {"from-the-proxy"}}
		w := send(h, r)
		requireProblem(t, w, http.StatusInternalServerError, "internal")
		id := w.Header().Get(RequestIDHeader)
		require.Equal(t, believed, id == "from-the-proxy")
		require.Equal(t, 2, strings.Count(logs.String(), `"request_id":"`+id+`"`), logs.String())
		require.Contains(t, logs.String(), `"route":"GET /links/{secret}","status":500`)
		require.NotContains(t, logs.String(), "otter")
	}
}
