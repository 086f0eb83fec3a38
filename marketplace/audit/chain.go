package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// bookedTransfers is every transfer that the book has counted.
const bookedTransfers = `(
	SELECT signature, slot, amount FROM payments WHERE slot IS NOT NULL
	UNION ALL SELECT signature, slot, -amount FROM payout_batches WHERE state = 'paid'
	UNION ALL SELECT signature, slot, amount FROM stray_transfers WHERE amount > 0 OR resolved) booked`

const pruningMargin = 1000

// checkChain compares the book with the treasury's history up to slot.
func (r *Report) checkChain(ctx context.Context, tx pgx.Tx, t treasury, slot int64) error {
	// A node may keep only recent history. Older transfers are then not matched one by one, but the totals are still
	// compared.
	first, err := t.chain.FirstSlot(ctx)
	if err != nil {
		return err
	}
	if first > t.openedSlot {
		// The node prunes more slots while the audit reads, so start a little later than its history does.
		first = min(first+pruningMargin, slot)
	}
	unbooked, err := r.matchHistory(ctx, tx, t, max(first, t.openedSlot), slot)
	if err != nil {
		return err
	}
	if err := tx.QueryRow(ctx, `SELECT -coalesce(sum(amount), 0) FROM `+bookedTransfers+` WHERE slot > $1`,
		slot).Scan(&r.InFlight); err != nil {
		return err
	}
	for _, signature := range unbooked {
		landed, err := t.chain.Transaction(ctx, signature, chain.Confirmed)
		if err != nil {
			return err
		}
		if err := r.explain(ctx, tx, landed, landed.Changes[t.chain.TokenAccount(t.owner)]); err != nil {
			return err
		}
	}
	if r.Gap = r.ChainTreasury - r.LedgerTreasury - r.InFlight; r.Gap != 0 {
		r.find("the chain holds %s and the book %s, with %s in flight: a gap of %s", r.ChainTreasury,
			r.LedgerTreasury, r.InFlight, r.Gap)
	}
	return nil
}

// matchHistory reads the book's transfers and the chain's side by side, newest first, so that it keeps in memory only
// those that do not match. It returns the transactions that the book lacks.
func (r *Report) matchHistory(ctx context.Context, tx pgx.Tx, t treasury, first, last int64) (unbooked []chain.TxID, err error) {
	rows, _ := tx.Query(ctx, `
		SELECT signature, slot, amount FROM `+bookedTransfers+` WHERE slot BETWEEN $1 AND $2 ORDER BY slot DESC`,
		first, last)
	defer rows.Close()
	unmatched := map[string]usdc.Amount{}
	reached := last + 1
	readBookThrough := func(slot int64) {
		var signature string
		var amount usdc.Amount
		for reached >= slot && rows.Next() && rows.Scan(&signature, &reached, &amount) == nil {
			unmatched[signature] = amount
		}
	}
	for mention, err := range t.chain.History(ctx, t.chain.TokenAccount(t.owner), first, last) {
		if err != nil {
			return nil, err
		}
		if mention.Failed {
			continue
		}
		readBookThrough(mention.Slot)
		signature := mention.Signature.String()
		if _, booked := unmatched[signature]; !booked {
			unbooked = append(unbooked, mention.Signature)
		}
		delete(unmatched, signature)
	}
	readBookThrough(first)
	for _, signature := range slices.Sorted(maps.Keys(unmatched)) {
		r.find("the book counts %s for transaction %s, which the chain does not have", unmatched[signature], signature)
	}
	rows.Close()
	return unbooked, rows.Err()
}

func (r *Report) explain(ctx context.Context, tx pgx.Tx, landed chain.Transaction, change usdc.Amount) error {
	var underWay bool
	if err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM payments WHERE message_hash = $1 AND state = 'claimed' AND amount = $3)
			OR EXISTS (SELECT FROM payout_batches WHERE signature = $2 AND state = 'sending' AND -amount = $3)`,
		landed.MessageHash, landed.Signature.String(), change).Scan(&underWay); err != nil {
		return err
	}
	switch {
	case underWay:
		r.InFlight += change
	case change > 0:
		r.find("transaction %s, in slot %d, brought %s that the book does not have; "+
			"reconciling that slot puts it in suspense", landed.Signature, landed.Slot, change)
	case change < 0:
		r.find("transaction %s took %s from the treasury, and is no payout of this book", landed.Signature, -change)
	}
	return nil
}
