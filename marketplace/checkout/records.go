package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/paging"
)

// A PaymentRecord is a payment as the operator sees it.
type PaymentRecord struct {
	ID, Payer string
	Amount    usdc.Amount
	// State is claimed while the outcome is unknown, and then failed, settled, delivered or credited.
	State, Failure, Transaction string
	FeeLamports                 int64
	ClaimedAt                   time.Time
}

// Record returns the payment with this id or signature. A purchase from a balance has none, and gives nil.
func (s *Store) Record(ctx context.Context, name string) (*PaymentRecord, error) {
	records, err := s.records(ctx, `id = $1 OR signature = $1`, name)
	if len(records) == 0 {
		return nil, err
	}
	return &records[0], nil
}

// Records returns a page of payments, newest first, of one state unless that is empty.
func (s *Store) Records(ctx context.Context, state, after string) (paging.Page[PaymentRecord], error) {
	records, err := s.records(ctx, `($1 = '' OR state = $1) AND ($2 = '' OR (claimed_at, id) < (SELECT claimed_at, id FROM payments WHERE id = $2))
		ORDER BY claimed_at DESC, id DESC LIMIT $3`, pgx.QueryExecModeDescribeExec, state, after, paging.Limit)
	return paging.Of(records, func(last PaymentRecord) string { return last.ID }), err
}

func (s *Store) records(ctx context.Context, condition string, args ...any) ([]PaymentRecord, error) {
	rows, _ := s.db.Query(ctx, `
		SELECT id, payer, amount, state, failure, coalesce(signature, ''), fee_lamports, claimed_at FROM payments WHERE `+condition, args...)
	records, err := pgx.CollectRows(rows, pgx.RowToStructByPos[PaymentRecord])
	if err != nil {
		return nil, fmt.Errorf("list payments: %w", err)
	}
	return records, nil
}
