package sales

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// oweRefunds marks held sales as owed a refund, by clearing their release time. Its %s is a further condition on
// the skill. It skips a sale whose row is locked: that sale is being released, so its hold was already over.
const oweRefunds = `
	UPDATE sales SET release_at = NULL WHERE id IN (
		SELECT sales.id FROM skills JOIN sales ON sales.skill = skills.id
		WHERE NOT skills.for_sale AND sales.state = 'held' AND sales.release_at IS NOT NULL
			AND (skills.state = 'taken_down' OR
				(skills.state = 'disabled' OR skills.failing > 0) AND sales.sold_at >= coalesce(skills.verified_at, '-infinity') OR
				skills.state = 'withdrawn'
					AND sales.digest IN (SELECT digest FROM versions WHERE skill = skills.id AND purged_at IS NOT NULL))
			AND %s
		FOR NO KEY UPDATE OF sales SKIP LOCKED)`

// OweRefunds marks the sales of a skill that must be refunded, in the transaction that takes the skill off sale.
// Refund moves the money later. Moving it here could deadlock, because a purchase locks balances before the
// skill's rows, and this transaction would lock them in the opposite order.
func OweRefunds(ctx context.Context, tx pgx.Tx, skill string) error {
	if _, err := tx.Exec(ctx, fmt.Sprintf(oweRefunds, `skills.id = $1`), skill); err != nil {
		return fmt.Errorf("find the refunds of %s: %w", skill, err)
	}
	return nil
}

// Refund returns the price of these held sales to their buyers' balances:
//   - every sale of a skill that was taken down;
//   - the sales since the last passed check of a skill that was disabled, or withdrawn while failing;
//   - the sales of a withdrawn skill's purged versions, which nobody can fetch or inspect any more.
func Refund(ctx context.Context, db *pgxpool.Pool) error {
	// OweRefunds misses a sale that commits while its skill is going off sale. This finds those.
	_, err := db.Exec(ctx, fmt.Sprintf(oweRefunds, `true`))
	for err == nil {
		err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return refundOne(ctx, tx) })
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return fmt.Errorf("refund sales: %w", err)
}

func refundOne(ctx context.Context, tx pgx.Tx) error {
	var id string
	if err := tx.QueryRow(ctx, `
		UPDATE sales SET state = 'refunded', repaid = true
		WHERE id = (SELECT id FROM sales WHERE state = 'held' AND release_at IS NULL LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id`).Scan(&id); err != nil {
		return err
	}
	return reverse(ctx, tx, id, true)
}

// Refundable reports whether RefundPurchase accepts a purchase whose entry is of this kind.
func Refundable(kind string) bool { return kind == Searches || kind == Installs || kind == SiteFees }

// RefundOf returns what RefundPurchase would give back to a purchase's buyer.
func (s Service) RefundOf(ctx context.Context, id string) (amount usdc.Amount, _ error) {
	if booked, err := ledger.Booked(ctx, s.DB, accounts.Purchase.Key(id)); err != nil || !booked {
		return 0, cmp.Or(err, fault.NotFound.Errorf("there is no purchase %.80q", id))
	}
	purchase, err := unrefunded(ctx, s.DB, id)
	if err != nil {
		return 0, err
	}
	postings, _, err := reversal(purchase, true)
	for _, p := range postings {
		amount += p.Amount
	}
	return amount, err
}

// unrefunded returns the postings of a purchase that can still be refunded.
func unrefunded(ctx context.Context, db ledger.Querier, id string) ([]ledger.Posting, error) {
	entries, err := ledger.Find(ctx, db, accounts.Purchase.Key(id), accounts.Refund.Key(id))
	switch {
	case err != nil:
		return nil, err
	case len(entries) != 1:
		return nil, fault.Conflict.Errorf("purchase %s has been refunded", id)
	case !Refundable(entries[0].Kind):
		return nil, fault.Conflict.Errorf("only a search, an install or a site's fee is refunded, not a %s", entries[0].Kind)
	}
	return entries[0].Postings, nil
}

// RefundPurchase returns a purchase's price to its buyer's balance, once, by a reversing entry.
// Earnings that are no longer held stay with their owners, and that part of the refund comes out of revenue.
func (s Service) RefundPurchase(ctx context.Context, id string, by adminlog.By) error {
	return by.Act(ctx, s.DB, s.Now(), "refund", id, func(tx pgx.Tx) error {
		// Check first that the purchase is booked. If it committed only after the update below, its sale would not be
		// marked as repaid, and could be refunded a second time.
		if booked, err := ledger.Booked(ctx, tx, accounts.Purchase.Key(id)); err != nil || !booked {
			return cmp.Or(err, fault.NotFound.Errorf("there is no purchase %.80q", id))
		}
		var held bool
		err := tx.QueryRow(ctx, `
			UPDATE sales SET repaid = true, state = CASE state WHEN 'held' THEN 'refunded' ELSE state END,
				release_at = CASE state WHEN 'released' THEN release_at END
			WHERE id = $1 AND NOT repaid RETURNING state = 'refunded'`, id).Scan(&held)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return fmt.Errorf("refund %s: %w", id, err)
		}
		return reverse(ctx, tx, id, held)
	})
}

// reverse posts the opposite of a purchase's entry, so a later change of the split does not affect it.
// held says whether the sale's earnings are still held.
func reverse(ctx context.Context, tx pgx.Tx, id string, held bool) error {
	// RequireRevenue reads the revenue and then subtracts the held sales. If a held sale were refunded between the two
	// reads, it would count that sale's revenue as free. So such a refund shares the lock, and any other takes it.
	lock := `pg_advisory_xact_lock`
	if held {
		lock += `_shared`
	}
	if _, err := tx.Exec(ctx, `SELECT `+lock+`(`+revenueLock+`)`); err != nil {
		return err
	}
	purchase, err := unrefunded(ctx, tx, id)
	if err != nil {
		return err
	}
	postings, fromRevenue, err := reversal(purchase, held)
	if err == nil && !held {
		err = RequireRevenue(ctx, tx, fromRevenue)
	}
	if err != nil {
		return err
	}
	return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.Refund.Key(id), Kind: Refunds, Postings: postings})
}

func reversal(purchase []ledger.Posting, held bool) (postings []ledger.Posting, fromRevenue usdc.Amount, _ error) {
	buyer, ok := accounts.WalletOf(purchase[len(purchase)-1].From)
	if !ok {
		return nil, 0, errors.New("the purchase has no buyer")
	}
	balance := accounts.Balance.Of(buyer)
	for _, p := range purchase {
		// This posting moved the buyer's own earnings into its balance to cover the price, and is not undone.
		if p.To == balance {
			continue
		}
		if _, earned := accounts.WalletOf(p.To); earned && !held {
			p.To = accounts.Drawings
		}
		if owner, _ := accounts.Owner(p.To); owner == accounts.Revenue {
			fromRevenue += p.Amount
		}
		postings = append(postings, ledger.Posting{From: p.To, To: balance, Amount: p.Amount})
	}
	return postings, fromRevenue, nil
}
