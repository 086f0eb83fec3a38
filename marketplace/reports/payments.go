package reports

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// Payments reads the transfers that buyers have made, for admins.
type Payments struct{ DB *pgxpool.Pool }

// A Payment is one transfer.
type Payment struct {
	ID, Payer string
	Amount    usdc.Amount
	// State is claimed while the outcome is unknown, and then failed, settled, delivered or credited.
	State, Failure, Transaction string
	FeeLamports                 int64
	ClaimedAt                   time.Time
}

// Find returns the payment with this id or signature, or nil. A purchase from a balance has no payment.
func (p Payments) Find(ctx context.Context, name string) (*Payment, error) {
	found, err := p.where(ctx, `id = $1 OR signature = $1`, name)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// List returns a page of payments, newest first. An empty state means any.
func (p Payments) List(ctx context.Context, state, after string) (paging.Page[Payment], error) {
	found, err := p.where(ctx, `
		($1 = '' OR state = $1) AND ($2 = '' OR (claimed_at, id) < (SELECT claimed_at, id FROM payments WHERE id = $2))
		ORDER BY claimed_at DESC, id DESC LIMIT $3`, pgx.QueryExecModeDescribeExec, state, after, paging.Limit)
	return paging.Of(found, func(last Payment) string { return last.ID }), err
}

func (p Payments) where(ctx context.Context, condition string, args ...any) ([]Payment, error) {
	rows, _ := p.DB.Query(ctx, `
		SELECT id, payer, amount, state, failure, coalesce(signature, ''), fee_lamports, claimed_at
		FROM payments WHERE `+condition, args...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Payment])
	if err != nil {
		return nil, fmt.Errorf("list payments: %w", err)
	}
	return found, nil
}
