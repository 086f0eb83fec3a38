package checkout

import (
	"context"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// oweRefunds takes the time of release from the held sales that go back, of the skills that a
// further condition picks. A sale that is locked is being released, so its hold was over.
const oweRefunds = `
	UPDATE sales SET release_at = NULL WHERE id IN (
		SELECT sales.id FROM skills JOIN sales ON sales.skill = skills.id
		WHERE NOT skills.for_sale AND sales.state = 'held' AND sales.release_at IS NOT NULL
			AND (skills.state = 'taken_down' OR
				(skills.state = 'disabled' OR skills.failing > 0) AND sales.sold_at >= coalesce(skills.verified_at, '-infinity'))
			AND %s
		FOR NO KEY UPDATE OF sales SKIP LOCKED)`

// OweRefunds decides, in the transaction that takes a skill off sale, which of its sales go back.
// It touches no balance: a sale locks those first, so that could deadlock. Refund moves the money.
func OweRefunds(ctx context.Context, tx pgx.Tx, skill string) error {
	if _, err := tx.Exec(ctx, fmt.Sprintf(oweRefunds, `skills.id = $1`), skill); err != nil {
		return fmt.Errorf("find the refunds of %s: %w", skill, err)
	}
	return nil
}

// Refund returns to their buyers' balances the held sales of skills that were taken down, and
// those since the last pass of skills that were disabled, or withdrawn while failing.
func Refund(ctx context.Context, db *pgxpool.Pool) error {
	// This finds a sale that committed while its skill was going off sale.
	_, err := db.Exec(ctx, fmt.Sprintf(oweRefunds, `true`))
	for err == nil {
		err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return refundOne(ctx, tx) })
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return fmt.Errorf("refund sales: %w", err)
}

// refundOne reverses what the sale's entry gave to others, whatever the split was then.
func refundOne(ctx context.Context, tx pgx.Tx) error {
	var id, address string
	if err := tx.QueryRow(ctx, `
		UPDATE sales SET state = 'refunded'
		WHERE id = (SELECT id FROM sales WHERE state = 'held' AND release_at IS NULL LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id, buyer`).Scan(&id, &address); err != nil {
		return err
	}
	buyer, err := sol.PublicKeyFromBase58(address)
	if err != nil {
		return err
	}
	// A drawing must not see this sale's revenue without seeing that it is held.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared(hashtext('wayfare drawings'))`); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, `SELECT to_account, $2::text, amount FROM ledger_postings WHERE entry = $1 AND to_account <> $2 ORDER BY id`,
		purchaseKey(id), accounts.Balance.Of(buyer))
	postings, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ledger.Posting])
	if err != nil {
		return err
	}
	return ledger.Post(ctx, tx, ledger.Entry{Key: "refund:" + id, Kind: "refund", Postings: postings})
}

// RefundableRevenue is the market's share of held sales, which the operator cannot take yet.
// Call it under the lock on drawings, after reading the revenue.
func RefundableRevenue(ctx context.Context, tx pgx.Tx) (amount usdc.Amount, err error) {
	if err := tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0) FROM sales JOIN ledger_postings ON entry = $1 || sales.id
		WHERE state = 'held' AND to_account = $2`, purchaseKey(""), accounts.InstallRevenue).Scan(&amount); err != nil {
		return 0, fmt.Errorf("add up refundable revenue: %w", err)
	}
	return amount, nil
}
