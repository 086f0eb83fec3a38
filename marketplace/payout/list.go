package payout

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Record is a payout as the operator sees it.
type Record struct {
	api.Payout
	Wallet   string
	Attempts int
	DueAt    time.Time
}

// EntryKeys name the entries that the payout may have in the book.
func (r Record) EntryKeys() []string {
	return append(accounts.OfPayout.Keys(r.ID), accounts.Batch.Key(r.Transaction))
}

// Recent lists a wallet's latest payouts, newest first.
func (s *Service) Recent(ctx context.Context, wallet chain.Address) ([]api.Payout, error) {
	records, err := s.records(ctx, `wallet = $1 ORDER BY created_at DESC, id LIMIT 100`, wallet.String())
	payouts := make([]api.Payout, len(records))
	for i, r := range records {
		payouts[i] = r.Payout
	}
	return payouts, err
}

// Payout returns the payout with that id.
func (s *Service) Payout(ctx context.Context, id string) (Record, error) {
	records, err := s.records(ctx, `id = $1`, id)
	if err != nil || len(records) == 0 {
		return Record{}, cmp.Or(err, fault.NotFound.Errorf("there is no payout %.80q", id))
	}
	return records[0], nil
}

// Payouts returns a page of payouts, newest first. A state or a batch that is not empty filters them.
func (s *Service) Payouts(ctx context.Context, state api.PayoutState, batch, after string) (paging.Page[Record], error) {
	records, err := s.records(ctx, `$1 IN ('', state) AND ($2 = '' OR batch = $2)
		AND ($3 = '' OR (created_at, id) < (SELECT created_at, id FROM payouts WHERE id = $3))
		ORDER BY created_at DESC, id DESC LIMIT $4`, pgx.QueryExecModeDescribeExec, state, batch, after, paging.Limit)
	return paging.Of(records, func(last Record) string { return last.ID }), err
}

func (s *Service) records(ctx context.Context, condition string, args ...any) ([]Record, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT id, state, amount, CASE WHEN state = 'returned' THEN 0 ELSE small_charge + opening_charge END,
			coalesce(batch, ''), reason, created_at, wallet, attempts, due_at
		FROM payouts WHERE `+condition, args...)
	records, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Record])
	if err != nil {
		return nil, fmt.Errorf("list payouts: %w", err)
	}
	return records, nil
}
