// Package replica runs one process of a market: its API and console, its jobs,
// or both, with the routes by which an operator watches it.
package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/wayfare-market/wayfare/internal/version"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/server"
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/web"
)

// drainTimeout lets the last request that came in run out its time.
const drainTimeout = ingress.RequestTimeout + 5*time.Second

// Config says what a replica does.
type Config struct {
	// Public, if not nil, serves the API and the console.
	Public net.Listener
	// Private, if not nil, serves metrics and profiles.
	Private net.Listener
	Jobs    bool
	Limits  ingress.Limits
	// DrainDelay is how long it goes on serving once it has said that it is not ready, for its proxy to notice.
	DrainDelay time.Duration
	// Extra routes, by pattern, stand beside the console's.
	Extra map[string]http.Handler
}

// Run works until ctx ends, and then lets the requests and settlements under way finish.
func Run(ctx context.Context, m *marketplace.Market, config Config) error {
	if config.Jobs {
		if err := m.StartJobs(ctx); err != nil {
			return fmt.Errorf("start jobs: %w", err)
		}
	}
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), m.Metrics())
	h := &health{db: m.DB}
	public, private := newServer(m.Logger, h.before(publicRoutes(m, config, metrics))), newServer(m.Logger, h.before(privateRoutes(m.Logger, metrics)))
	defer private.Close()

	failed := make(chan error, 2)
	serve := func(name string, server *http.Server, listener net.Listener) (address slog.Attr) {
		if listener != nil {
			go func() { failed <- server.Serve(listener) }()
			address = slog.String(name, listener.Addr().String())
		}
		return address
	}
	m.Logger.LogAttrs(ctx, slog.LevelInfo, "serving", serve("address", public, config.Public), serve("metrics", private, config.Private),
		slog.Bool("jobs", config.Jobs), slog.String("version", version.Current()), slog.String("treasury", m.Treasury.String()))
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		m.Logger.InfoContext(ctx, "draining")
		h.draining.Store(true)
		public.SetKeepAlivesEnabled(false)
		time.Sleep(config.DrainDelay)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return errors.Join(err, public.Shutdown(ctx), m.Stop(ctx))
}

func newServer(logger *slog.Logger, handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: drainTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
}

func publicRoutes(m *marketplace.Market, config Config, metrics prometheus.Registerer) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", web.New(m, server.New(m)))
	for pattern, handler := range config.Extra {
		mux.Handle(pattern, handler)
	}
	return ingress.New(ingress.Config{Limits: config.Limits, Sold: server.Sold(m), Logger: m.Logger, Metrics: metrics}, mux)
}

func privateRoutes(logger *slog.Logger, metrics prometheus.Gatherer) http.Handler {
	mux := http.NewServeMux()
	// With the database down, the process's own metrics still matter.
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn), MaxRequestsInFlight: 4,
	}))
	// The command line, which pprof can also serve, may hold a URL with a password.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return mux
}
