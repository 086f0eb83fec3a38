// Package pace spaces out the market's requests to each site, across all replicas. A caller reserves its time slot in
// one SQL statement, and holds no database connection while it waits for that slot.
package pace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
)

// ErrBusy means that the site's next free slot is further away than MaxWait.
var ErrBusy = errors.New("too many requests are waiting for the site")

// A Pacer hands out time slots.
type Pacer struct {
	DB *pgxpool.Pool
	// Interval is the time between two requests to one site.
	Interval time.Duration
	// MaxWait bounds the queue. A caller that would have to wait longer gets ErrBusy, and uses up no slot.
	MaxWait time.Duration
}

// Wait returns when one more request may go to site.
func (p *Pacer) Wait(ctx context.Context, site string) error {
	// The database's clock is the only one that all replicas share.
	var wait time.Duration
	err := p.DB.QueryRow(ctx, `
		INSERT INTO paces AS turn (queue, next_at) VALUES ($1, clock_timestamp() + $2::interval)
		ON CONFLICT (queue) DO UPDATE SET next_at = greatest(turn.next_at, clock_timestamp()) + $2::interval
		WHERE turn.next_at <= clock_timestamp() + $3::interval
		RETURNING next_at - $2::interval - clock_timestamp()`, site, p.Interval, p.MaxWait).Scan(&wait)
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrBusy
	}
	if err != nil {
		return fmt.Errorf("take a turn at %s: %w", site, err)
	}
	return pause.For(ctx, wait)
}

// Prune deletes the rows of sites whose next slot is already free, which is the same as having no row.
func Prune(ctx context.Context, db *pgxpool.Pool) error {
	if _, err := db.Exec(ctx, `DELETE FROM paces WHERE next_at < clock_timestamp()`); err != nil {
		return fmt.Errorf("prune the turns at sites: %w", err)
	}
	return nil
}
