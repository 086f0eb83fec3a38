package market

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// drainTimeout is longer than a request waits for its payment.
const drainTimeout = 30 * time.Second

// Serve answers on listener and works the queues until ctx ends. It then lets
// the requests and settlements under way finish.
func (m *Market) Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	if err := m.StartJobs(ctx); err != nil {
		return fmt.Errorf("start jobs: %w", err)
	}
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(m.Logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 90 * time.Second, WriteTimeout: 90 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return errors.Join(err, server.Shutdown(ctx), m.Stop(ctx))
}
