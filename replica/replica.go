// Package replica runs one process of a market: its API and console, its jobs,
// or both, with the routes for health and metrics. It is where the console gets its use cases.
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
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
)

// drainTimeout is long enough for a request that arrived just before shutdown to finish.
const drainTimeout = ingress.RequestTimeout + 5*time.Second

// Config says what a replica does.
type Config struct {
	// Public, if not nil, serves the API and the console.
	Public net.Listener
	// Private, if not nil, serves metrics and profiles.
	Private net.Listener
	Jobs    bool
	Limits  ingress.Limits
	// DrainDelay is how long the replica goes on serving after /readyz starts to fail, so that its proxy can notice.
	DrainDelay time.Duration
	// Extra are further public routes, by pattern.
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
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	metrics.MustRegister(m.Metrics()...)
	h := &health{databaseReadOnly: m.Operations.DatabaseReadOnly}
	public := newServer(m.Logger, h.before(publicRoutes(m, config, metrics)))
	private := newServer(m.Logger, h.before(privateRoutes(m.Logger, metrics)))
	defer private.Close()

	failed := make(chan error, 2)
	serve := func(name string, server *http.Server, listener net.Listener) (address slog.Attr) {
		if listener != nil {
			go func() { failed <- server.Serve(listener) }()
			address = slog.String(name, listener.Addr().String())
		}
		return address
	}
	m.Logger.LogAttrs(ctx, slog.LevelInfo, "serving", serve("address", public, config.Public),
		serve("metrics", private, config.Private),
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
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: drainTimeout,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
}

func publicRoutes(m *marketplace.Market, config Config, metrics prometheus.Registerer) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", Console(m))
	for pattern, handler := range config.Extra {
		mux.Handle(pattern, handler)
	}
	return ingress.New(ingress.Config{Limits: config.Limits, Sold: m.API.Sold, Logger: m.Logger, Metrics: metrics}, mux)
}

func privateRoutes(logger *slog.Logger, metrics prometheus.Gatherer) http.Handler {
	mux := http.NewServeMux()
	// ContinueOnError still serves the process's own metrics while the database is down.
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		MaxRequestsInFlight: 4,
	}))
	// pprof.Cmdline is left out, because the command line may hold a URL with a password.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	return mux
}
