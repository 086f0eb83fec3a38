package replica

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wayfare-market/wayfare/internal/problem"
)

const (
	// The result of a check of the database is reused for checkLifetime, so that polling costs one query a second.
	checkLifetime = time.Second
	checkTimeout  = 2 * time.Second
)

// health answers /healthz and /readyz. It does not check the chain: all replicas share the node, so all would be taken
// out of service at once, although balances can be spent without it.
type health struct {
	databaseReadOnly func(context.Context) (bool, error)
	draining         atomic.Bool

	mu        sync.Mutex
	checkedAt time.Time
	trouble   string
}

// before answers the health routes without calling next, so that next's rate limits do not apply to them.
func (h *health) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/readyz":
			if trouble := h.check(r.Context()); trouble != "" {
				problem.New(http.StatusServiceUnavailable, "not_ready", trouble).ServeHTTP(w, r)
				return
			}
			fallthrough
		case "/healthz":
			w.Header().Set("Cache-Control", "no-store")
			_, _ = io.WriteString(w, "ok\n")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// check returns why the replica should get no requests, or "" if it is ready.
func (h *health) check(ctx context.Context) string {
	if h.draining.Load() {
		return "The replica is shutting down."
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.checkedAt) < checkLifetime {
		return h.trouble
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	switch readOnly, err := h.databaseReadOnly(ctx); {
	case err != nil:
		h.trouble = "The database does not answer."
	case readOnly:
		h.trouble = "The database is read-only."
	default:
		h.trouble = ""
	}
	h.checkedAt = time.Now()
	return h.trouble
}
