package payout

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Reconciler matches the transfers of one treasury on the chain with the book.
type Reconciler struct {
	DB       *pgxpool.Pool
	Chain    Network
	Treasury chain.Address
	Payments Payments
	Now      func() time.Time
}

// A Network is what reconciliation reads of the treasury's chain.
type Network interface {
	Archive
	// ID is the network's CAIP-2 identifier.
	ID() string
	Tip(ctx context.Context, commitment chain.Commitment) (chain.Position, error)
	Holding(ctx context.Context, wallet chain.Address) (chain.Holding, error)
	// TokenAccount is the account that holds a wallet's USDC.
	TokenAccount(wallet chain.Address) chain.Address
	// History yields an account's transactions in those slots, newest first, or an error if the node lacks any slot.
	History(ctx context.Context, account chain.Address, first, last int64) iter.Seq2[chain.Mention, error]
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

// seenIsUnbooked is an SQL condition: the book has not counted the transaction seen.signature.
const seenIsUnbooked = `NOT EXISTS (SELECT FROM payments WHERE signature = seen.signature)
	AND NOT EXISTS (SELECT FROM payout_batches WHERE signature = seen.signature AND state = 'paid')
	AND NOT EXISTS (SELECT FROM stray_transfers WHERE signature = seen.signature)`

// Reconcile goes through the treasury's finalized transfers since it last did.
// It matches each to a payment or a batch. Any other deposit goes to suspense,
// and any other loss freezes payouts.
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
	reached, err := r.reconciledSlot(ctx)
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	advance := func(slot int64) error {
		tag, err := r.DB.Exec(ctx, `
			UPDATE treasury SET reconciled_slot = greatest(reconciled_slot, $1) WHERE reconciled_slot >= $2`, slot, reached)
		if err == nil && tag.RowsAffected() == 0 {
			err = errors.New("it was sent back to an earlier slot meanwhile, and starts again from there")
		}
		reached = max(reached, slot)
		return err
	}
	err = r.eachUnbooked(ctx, reached, finalSlot, func(landed chain.Transaction, change usdc.Amount) error {
		if err := advance(landed.Slot - 1); err != nil || change == 0 {
			return err
		}
		return r.book(ctx, landed, change)
	})
	if err == nil {
		err = advance(finalSlot)
	}
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	return nil
}

func (r *Reconciler) reconciledSlot(ctx context.Context) (slot int64, err error) {
	err = r.DB.QueryRow(ctx, `SELECT reconciled_slot FROM treasury`).Scan(&slot)
	return slot, err
}

// eachUnbooked calls handle for each of the treasury's transactions that the book has not counted, oldest first,
// with what the treasury gained or lost by it. It covers the slots after reconciled, up to and including last.
func (r *Reconciler) eachUnbooked(
	ctx context.Context, reconciled, last int64, handle func(chain.Transaction, usdc.Amount) error,
) error {
	unbooked, err := r.unbooked(ctx, reconciled, last)
	if err != nil {
		return err
	}
	account := r.Chain.TokenAccount(r.Treasury)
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
			if err := handle(tx, tx.Changes[account]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reconciler) unbooked(ctx context.Context, reconciled, last int64) (unbooked []chain.Mention, err error) {
	var page []chain.Mention
	var signatures []string
	keepUnbooked := func() error {
		var position int
		rows, _ := r.DB.Query(ctx, `
			SELECT position FROM unnest($1::text[]) WITH ORDINALITY AS seen (signature, position)
			WHERE `+seenIsUnbooked+` ORDER BY position`, signatures)
		_, err := pgx.ForEachRow(rows, []any{&position}, func() error {
			unbooked = append(unbooked, page[position-1])
			return nil
		})
		page, signatures = nil, nil
		return err
	}
	for mention, err := range r.Chain.History(ctx, r.Chain.TokenAccount(r.Treasury), reconciled+1, last) {
		if err == nil && !mention.Failed {
			page, signatures = append(page, mention), append(signatures, mention.Signature.String())
		}
		if err == nil && len(page) == signaturesPerQuery {
			err = keepUnbooked()
		}
		if err != nil {
			return nil, err
		}
	}
	err = keepUnbooked()
	return unbooked, err
}

func (r *Reconciler) book(ctx context.Context, landed chain.Transaction, change usdc.Amount) error {
	if ours, err := r.isLiveBatch(ctx, landed); err != nil {
		return err
	} else if ours {
		return Queue{r.DB, r.Now}.MarkPaid(ctx, landed)
	}
	owner := accounts.Suspense
	switch p, err := r.Payments.WithMessageHash(ctx, landed.MessageHash); {
	case errors.Is(err, gate.ErrNotFound):
	case err != nil:
		return err
	case p.State == gate.Failed:
		// A node wrongly showed this payment as expired, and its buyer was told that nothing was charged.
		// So the money goes to the buyer's balance.
		owner = accounts.Balance.Of(p.Payer)
	case change >= p.Amount:
		return r.Payments.Settle(ctx, p, landed)
	}
	return pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		stray := Stray{Transaction: landed.Signature.String(), Slot: landed.Slot, Amount: change}
		return bookStray(ctx, tx, stray, owner, r.Now())
	})
}

func (r *Reconciler) isLiveBatch(ctx context.Context, landed chain.Transaction) (ours bool, err error) {
	err = r.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM payout_batches WHERE signature = $1 AND state IN ('sending', 'paid'))`,
		landed.Signature.String()).Scan(&ours)
	return ours, err
}
