package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Reconciler matches the transfers of the treasury's addresses on one network with the book.
type Reconciler struct {
	DB       *pgxpool.Pool
	Chain    Network
	Treasury *Follower
	Payments Payments
	Now      func() time.Time
}

// A Network is what reconciliation reads of the treasury's chain.
type Network interface {
	Archive
	treasury.Network
	Tip(ctx context.Context, commitment chain.Commitment) (chain.Position, error)
	Holding(ctx context.Context, wallet chain.Address) (chain.Holding, error)
}

// Payments are the payments that the gate has claimed.
type Payments interface {
	// WithMessageHash returns the payment that claimed a transaction, or gate.ErrNotFound.
	WithMessageHash(ctx context.Context, hash string) (gate.Payment, error)
	Settle(ctx context.Context, p gate.Payment, landed chain.Transaction) error
}

const (
	signaturesPerQuery = 1000
	// fetchers is how many transactions are read at once. Anybody can send the
	// treasury many transfers of zero, and each of them must be read.
	fetchers = 16
)

// Reconcile goes through the treasury's finalized transfers since it last did.
// It matches each to a payment or a batch, and books what went between hot and cold. Any other deposit goes to
// suspense, and any other loss freezes payouts.
func (r *Reconciler) Reconcile(ctx context.Context) error {
	final, err := r.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return err
	}
	return r.ReconcileThrough(ctx, final.Slot)
}

// ReconcileThrough is Reconcile up to a finalized slot. It saves its progress as it goes, so that a run which is
// cut short does not have to start again.
func (r *Reconciler) ReconcileThrough(ctx context.Context, finalSlot int64) error {
	t, err := r.Treasury.Follow(ctx)
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	reached, err := reconciledSlot(ctx, r.DB)
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	advance := func(slot int64) error {
		err := r.advance(ctx, t.Set, reached, slot)
		reached = max(reached, slot)
		return err
	}
	err = r.eachUnbooked(ctx, t.Set, reached, finalSlot, func(landed chain.Transaction) error {
		if err := advance(landed.Slot - 1); err != nil {
			return err
		}
		return r.book(ctx, t.Set, landed)
	})
	if err == nil {
		err = advance(finalSlot)
	}
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	return nil
}

// advance records that set has been reconciled from one slot to another.
func (r *Reconciler) advance(ctx context.Context, set treasury.Set, from, to int64) error {
	return pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE treasury SET reconciled_slot = greatest(reconciled_slot, $1) WHERE reconciled_slot >= $2`, to, from)
		if err != nil {
			return err
		}
		if tag.RowsAffected() == 0 {
			return errors.New("it was sent back to an earlier slot meanwhile, and starts again from there")
		}
		// This is read under the row's lock, which adding an address takes too.
		now, err := treasury.Read(ctx, tx, r.Chain)
		if err == nil && len(now.Addresses) != len(set.Addresses) {
			err = errors.New("the treasury got another address meanwhile, so it starts again")
		}
		return err
	})
}

func reconciledSlot(ctx context.Context, db *pgxpool.Pool) (slot int64, err error) {
	err = db.QueryRow(ctx, `SELECT reconciled_slot FROM treasury`).Scan(&slot)
	return slot, err
}

// eachUnbooked calls handle for each of the treasury's transactions that the book may not have counted in full, oldest
// first. It covers the slots after reconciled, up to and including last.
func (r *Reconciler) eachUnbooked(
	ctx context.Context, set treasury.Set, reconciled, last int64, handle func(chain.Transaction) error,
) error {
	unbooked, err := r.unbooked(ctx, set, reconciled, last)
	if err != nil {
		return err
	}
	slices.Reverse(unbooked)
	for chunk := range slices.Chunk(unbooked, fetchers) {
		landed := make([]chain.Transaction, len(chunk))
		var group errgroup.Group
		for i, mention := range chunk {
			group.Go(func() (err error) {
				landed[i], err = r.Chain.Transaction(ctx, mention.Signature, chain.Confirmed)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, tx := range landed {
			if err := handle(tx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reconciler) unbooked(
	ctx context.Context, set treasury.Set, reconciled, last int64,
) (unbooked []treasury.Mention, err error) {
	var page []treasury.Mention
	var signatures []string
	var shared []bool
	keepUnbooked := func() error {
		var position int
		rows, _ := r.DB.Query(ctx, `
			SELECT position FROM unnest($1::text[], $2::boolean[]) WITH ORDINALITY AS seen (signature, shared, position)
			WHERE NOT EXISTS (SELECT FROM stray_transfers WHERE signature = seen.signature)
				AND NOT EXISTS (SELECT FROM cold_transfers WHERE signature = seen.signature)
				AND NOT EXISTS (SELECT FROM payments WHERE signature = seen.signature AND NOT shared)
				AND NOT EXISTS (SELECT FROM payout_batches WHERE signature = seen.signature AND state = 'paid' AND NOT shared)
			ORDER BY position`, signatures, shared)
		_, err := pgx.ForEachRow(rows, []any{&position}, func() error {
			unbooked = append(unbooked, page[position-1])
			return nil
		})
		page, signatures, shared = nil, nil, nil
		return err
	}
	for mention, err := range set.History(ctx, reconciled+1, last) {
		if err != nil {
			return nil, err
		}
		page, signatures = append(page, mention), append(signatures, mention.Signature.String())
		if shared = append(shared, mention.Shared); len(page) == signaturesPerQuery {
			if err := keepUnbooked(); err != nil {
				return nil, err
			}
		}
	}
	err = keepUnbooked()
	return unbooked, err
}

// book books a transaction as the batch or the payment that it is, if any, and then whatever else it did.
func (r *Reconciler) book(ctx context.Context, set treasury.Set, landed chain.Transaction) error {
	explained, owner, err := r.bookKnown(ctx, set, landed)
	if err != nil {
		return err
	}
	rest := set.EffectOf(landed)
	if rest.Hot -= explained; rest == (treasury.Effect{}) {
		return nil
	}
	toCold, outside := rest.Split()
	return pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		if err := bookColdTransfer(ctx, tx, r.Chain.ID(), landed, toCold); err != nil || outside.Total() == 0 {
			return err
		}
		stray := Stray{Transaction: landed.Signature.String(), Slot: landed.Slot, Amount: outside.Total(), Cold: outside.Cold}
		return bookStray(ctx, tx, stray, owner, r.Now())
	})
}

// bookKnown books a batch or a payment. It returns how much of the hot addresses' gain that explains, and who owns
// any deposit beyond it.
func (r *Reconciler) bookKnown(
	ctx context.Context, set treasury.Set, landed chain.Transaction,
) (explained usdc.Amount, owner ledger.Account, _ error) {
	sent, err := r.sentInBatch(ctx, landed)
	if err != nil {
		return 0, "", err
	}
	if sent > 0 {
		return -sent, accounts.Suspense, Queue{r.DB, r.Now}.MarkPaid(ctx, landed)
	}
	switch p, err := r.Payments.WithMessageHash(ctx, landed.MessageHash); {
	case errors.Is(err, gate.ErrNotFound):
	case err != nil:
		return 0, "", err
	case p.State == gate.Failed:
		// A node wrongly showed this payment as expired, and its buyer was told that nothing was charged.
		// So the money goes to the buyer's balance.
		spent := costs.Spent{Network: r.Chain.ID(), Flow: costs.FailedPayment, Landed: landed, At: r.Now()}
		return 0, accounts.Balance.Of(p.Payer), pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error { return costs.Record(ctx, tx, spent) })
	case p.State != gate.Claimed:
		return p.Amount, accounts.Suspense, nil
	case set.Pays(landed, p.Amount):
		return p.Amount, accounts.Suspense, r.Payments.Settle(ctx, p, landed)
	}
	return 0, accounts.Suspense, nil
}

// sentInBatch is what the transaction pays out as a batch of this book, or zero if it is none that can have landed.
func (r *Reconciler) sentInBatch(ctx context.Context, landed chain.Transaction) (sent usdc.Amount, err error) {
	err = r.DB.QueryRow(ctx, `
		SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE signature = $1 AND state IN ('sending', 'paid')`,
		landed.Signature.String()).Scan(&sent)
	return sent, err
}
