// Package listing keeps each skill's row in the table skills: its current version, state, health and price, and the
// track record of its contributors. No other package writes those.
//
// A state changes only by an event in the table of transitions (state.go), and only Row.Save stores the change. The
// callers own the transactions: catalog and review report what contributors did, and trust reports checks and admins'
// orders. A change that can move a skill's price must be followed by Reprice in the same transaction.
package listing

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
)

// A Row is a skill whose row is locked until its transaction ends.
type Row struct {
	ID string
	Health
	tx pgx.Tx
}

// healthColumns are in the order in which scan reads them and Save writes them.
const healthColumns = `state, reason, moderated, runnable, writes, measured, reliability,
	passes, failures, failing, drift, verified_at, due_at`

func (r *Row) scan(row pgx.Row) error {
	return row.Scan(&r.Version, &r.WorksElsewhere, &r.status.state, &r.status.reason, &r.status.moderated, &r.Runnable, &r.Writes,
		&r.Measured, &r.Reliability, &r.Passes, &r.Failures, &r.Failing, &r.Drift, &r.VerifiedAt, &r.DueAt)
}

// Lock locks a skill's row, and reads its health.
func Lock(ctx context.Context, tx pgx.Tx, id string) (*Row, error) {
	if !skill.ValidID(id) {
		return nil, NotFound(id)
	}
	r := &Row{ID: id, tx: tx}
	err := r.scan(tx.QueryRow(ctx, `
		SELECT version, `+sites.PassesElsewhere+`, `+healthColumns+` FROM skills WHERE id = $1 FOR NO KEY UPDATE`, id))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, NotFound(id)
	}
	if err != nil {
		return nil, fmt.Errorf("read the health of %s: %w", id, err)
	}
	return r, nil
}

// Save stores the row's health, with its state.
func (r *Row) Save(ctx context.Context) error {
	if _, err := r.tx.Exec(ctx, `
		UPDATE skills SET (`+healthColumns+`) = ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) WHERE id = $1`,
		r.ID, r.status.state, r.status.reason, r.status.moderated, r.Runnable, r.Writes,
		r.Measured, r.Reliability, r.Passes, r.Failures, r.Failing, r.Drift, r.VerifiedAt, r.DueAt); err != nil {
		return fmt.Errorf("save the health of %s: %w", r.ID, err)
	}
	return nil
}

// NotFound is the refusal for an id that no skill has.
func NotFound(id string) error { return fault.NotFound.Errorf("no skill %q is listed", id) }
