package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const pruningMargin = 1000

// checkChain compares the book with the treasury's history up to slot.
func (r *Report) checkChain(ctx context.Context, tx pgx.Tx, t subject, slot int64) error {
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
	var coldInFlight usdc.Amount
	if err := tx.QueryRow(ctx, `
		SELECT -coalesce(sum(amount), 0), -coalesce(sum(cold), 0) FROM `+treasury.Booked+` WHERE slot > $1`,
		slot).Scan(&r.InFlight, &coldInFlight); err != nil {
		return err
	}
	for _, signature := range unbooked {
		landed, err := t.chain.Transaction(ctx, signature, chain.Confirmed)
		if err != nil {
			return err
		}
		toCold, err := r.explain(ctx, tx, landed, t.set.EffectOf(landed))
		if err != nil {
			return err
		}
		coldInFlight += toCold
	}
	if r.Gap = r.ChainTreasury - r.LedgerTreasury - r.InFlight; r.Gap != 0 {
		r.find("the chain holds %s and the book %s, with %s in flight: a gap of %s", r.ChainTreasury,
			r.LedgerTreasury, r.InFlight, r.Gap)
	}
	if r.ChainCold != r.LedgerCold+coldInFlight {
		r.find("the cold addresses hold %s and the book says %s, with %s in flight", r.ChainCold, r.LedgerCold, coldInFlight)
	}
	return nil
}

// matchHistory reads the book's transfers and the chain's side by side, newest first, so that it keeps in memory only
// those that do not match. It returns the transactions that the book lacks, or may have only in part.
func (r *Report) matchHistory(ctx context.Context, tx pgx.Tx, t subject, first, last int64) (unbooked []chain.TxID, err error) {
	rows, _ := tx.Query(ctx, `
		SELECT signature, slot, amount FROM `+treasury.Booked+`
		WHERE slot BETWEEN $1 AND $2 AND NOT starts_with(signature, $3) ORDER BY slot DESC`, first, last, treasury.OpeningBalance)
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
	for mention, err := range t.set.History(ctx, first, last) {
		if err != nil {
			return nil, err
		}
		readBookThrough(mention.Slot)
		signature := mention.Signature.String()
		if _, booked := unmatched[signature]; !booked || mention.Shared {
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

// explain accounts for the part of a transaction's effect that the book has not counted. It returns what is on its way
// from hot to cold, for reconciliation to book.
func (r *Report) explain(
	ctx context.Context, tx pgx.Tx, landed chain.Transaction, effect treasury.Effect,
) (toCold usdc.Amount, _ error) {
	var booked treasury.Effect
	var underWay usdc.Amount
	var reconciled bool
	if err := tx.QueryRow(ctx, `
		SELECT coalesce(sum(amount - cold), 0), coalesce(sum(cold), 0),
			(SELECT coalesce(sum(amount), 0) FROM payments WHERE message_hash = $1 AND state = 'claimed')
				- (SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE signature = $2 AND state = 'sending'),
			(SELECT reconciled_slot >= $3 FROM treasury)
		FROM `+treasury.Booked+` WHERE signature = $2`,
		landed.MessageHash, landed.Signature.String(), landed.Slot,
	).Scan(&booked.Hot, &booked.Cold, &underWay, &reconciled); err != nil {
		return 0, err
	}
	r.InFlight += underWay
	toCold, outside := treasury.Effect{Hot: effect.Hot - booked.Hot - underWay, Cold: effect.Cold - booked.Cold}.Split()
	switch change := outside.Total(); {
	case change > 0:
		r.find("transaction %s, in slot %d, brought %s that the book does not have; "+
			"reconciling that slot puts it in suspense", landed.Signature, landed.Slot, change)
	case change < 0:
		r.find("transaction %s took %s from the treasury, and is no payout of this book", landed.Signature, -change)
	}
	if toCold != 0 && reconciled {
		r.find("transaction %s, in slot %d, moved %s between hot and cold that the book does not have; "+
			"reconciling that slot books it", landed.Signature, landed.Slot, max(toCold, -toCold))
	}
	return toCold, nil
}
