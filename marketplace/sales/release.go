package sales

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// ReleaseEarnings makes spendable the earnings of every sale whose hold has ended.
func (s Service) ReleaseEarnings(ctx context.Context) error {
	for {
		err := pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error { return s.releaseOne(ctx, tx) })
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("release earnings: %w", err)
		}
	}
}

func (s Service) releaseOne(ctx context.Context, tx pgx.Tx) error {
	var id string
	if err := tx.QueryRow(ctx, `
		UPDATE sales SET state = 'released'
		WHERE id = (
			SELECT id FROM sales WHERE state = 'held' AND release_at <= $1 ORDER BY release_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id`, s.Now()).Scan(&id); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `SELECT wallet, sum(amount)::bigint FROM sale_shares WHERE sale = $1 GROUP BY wallet ORDER BY wallet`, id)
	postings, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (p ledger.Posting, err error) {
		var address string
		if err := row.Scan(&address, &p.Amount); err != nil {
			return p, err
		}
		wallet, err := chain.ParseAddress(address)
		p.From, p.To = accounts.Held.Of(wallet), accounts.Earnings.Of(wallet)
		return p, err
	})
	if err != nil || len(postings) == 0 {
		return err
	}
	return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.Release.Key(id), Kind: "release", Postings: postings})
}
