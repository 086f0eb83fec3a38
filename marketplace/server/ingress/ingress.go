// Package ingress is what every request to the market passes first. It gives
// the request an id, bounds its rate, its time and its share of the replica,
// and logs and counts it. It never reads a body, and logs no path, query or
// header, since any of them may hold a secret.
package ingress

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/wayfare-market/wayfare/internal/problem"
)

// RequestTimeout leaves a request time to wait for its payment (25 s) and then be delivered (30 s).
const RequestTimeout = time.Minute

// Limits are those of one replica.
type Limits struct {
	// Rate is the requests a second from one address. Paid and unpaid requests are counted separately, and a burst may
	// be twice as many.
	Rate float64
	// MaxRequests is how many may be under way.
	MaxRequests int
	// Proxies are the networks whose X-Forwarded-For and X-Request-Id are believed.
	Proxies []netip.Prefix
}

// Config describes an ingress.
type Config struct {
	Limits
	// Sold are the patterns of the routes that have a price.
	Sold    []string
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

type ingress struct {
	next      http.Handler
	logger    *slog.Logger
	callers   callers
	rates     *rates
	admission *admission

	answers *prometheus.CounterVec
	times   *prometheus.HistogramVec
	refused *prometheus.CounterVec
}

// New puts an ingress before next, which names each request's route in its Pattern.
func New(config Config, next http.Handler) http.Handler {
	metrics := promauto.With(config.Metrics)
	return &ingress{
		next: next, logger: config.Logger, callers: callers{config.Proxies}, rates: newRates(config.Rate),
		admission: newAdmission(config.MaxRequests, config.Sold),
		answers: metrics.NewCounterVec(prometheus.CounterOpts{Name: "wayfare_http_requests_total",
			Help: "Requests that were answered."}, []string{"route", "status"}),
		times: metrics.NewHistogramVec(prometheus.HistogramOpts{
			Name: "wayfare_http_request_duration_seconds", Help: "The time to answer a request.",
			Buckets: prometheus.ExponentialBuckets(0.002, 3, 10),
		}, []string{"route"}),
		refused: metrics.NewCounterVec(prometheus.CounterOpts{Name: "wayfare_http_refused_total",
			Help: "Requests that a limit turned away."}, []string{"work", "code"}),
	}
}

func (in *ingress) ServeHTTP(sink http.ResponseWriter, r *http.Request) {
	began, id, address := time.Now(), in.callers.requestID(r), in.callers.address(r)
	sink.Header().Set(RequestIDHeader, id)
	w := echo.NewResponse(sink, nil)
	work, from := in.admission.classify(r), subscriber(address)
	if wait := in.rates.admit(from, work, began); wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
		in.refuse(w, r, work, problem.New(http.StatusTooManyRequests, "rate_limited",
			fmt.Sprintf("One address may send %g requests a second. Send the same request again after Retry-After.",
				in.rates.perSecond)))
		return
	}
	if refusal := in.admission.enter(work, from); refusal != nil {
		w.Header().Set("Retry-After", "1")
		in.refuse(w, r, work, *refusal)
		return
	}
	defer in.admission.leave(work, from)

	ctx, cancel := context.WithTimeout(context.WithValue(r.Context(), requestIDKey{}, id), RequestTimeout)
	defer cancel()
	r = r.WithContext(ctx)
	in.serve(w, r)
	took := time.Since(began)
	in.answers.WithLabelValues(r.Pattern, strconv.Itoa(w.Status)).Inc()
	in.times.WithLabelValues(r.Pattern).Observe(took.Seconds())
	in.logger.LogAttrs(ctx, slog.LevelInfo, "request", slog.String("route", r.Pattern), slog.Int("status", w.Status),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", address.String()))
}

// refuse counts the refusal but does not log it, so that a flood of requests does not flood the log.
func (in *ingress) refuse(w http.ResponseWriter, r *http.Request, work work, refusal problem.Problem) {
	in.refused.WithLabelValues(string(work), refusal.Code).Inc()
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
	refusal.ServeHTTP(w, r)
}

func (in *ingress) serve(w *echo.Response, r *http.Request) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
			in.logger.ErrorContext(r.Context(), "a request panicked", "route", r.Pattern, "cause", cause,
				"stack", string(debug.Stack()))
		}
		if w.Committed {
			// Part of the answer has been sent. Aborting the connection keeps the caller from taking it for the whole.
			panic(http.ErrAbortHandler)
		}
		problem.Internal().ServeHTTP(w, r)
	}()
	in.next.ServeHTTP(w, r)
}
