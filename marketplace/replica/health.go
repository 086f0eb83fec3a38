package replica

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/problem"
)

const (
	// One look at the database answers everybody who asks within lookLasts.
	lookLasts   = time.Second
	lookTimeout = 2 * time.Second
)

// health leaves the chain out: every replica shares it, and balances can be spent without it.
type health struct {
	db       *pgxpool.Pool
	draining atomic.Bool

	mu       sync.Mutex
	lookedAt time.Time
	trouble  string
}

// before answers the health routes ahead of next, and so ahead of its limits.
func (h *health) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/readyz":
			if trouble := h.look(r.Context()); trouble != "" {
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

// look returns why the replica should get no requests, if there is a reason.
func (h *health) look(ctx context.Context) string {
	if h.draining.Load() {
		return "The replica is shutting down."
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.lookedAt) < lookLasts {
		return h.trouble
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
	defer cancel()
	var readOnly bool
	switch err := h.db.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly); {
	case err != nil:
		h.trouble = "The database does not answer."
	case readOnly:
		h.trouble = "The database is read-only."
	default:
		h.trouble = ""
	}
	h.lookedAt = time.Now()
	return h.trouble
}
