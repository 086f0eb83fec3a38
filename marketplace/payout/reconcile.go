package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	signaturesPerQuery = 1000
	// fetchers is how many transactions are read at once. Anybody can send the
	// treasury nothing, many times over, and each must be read.
	fetchers = 16
)

const seenIsUnbooked = `NOT EXISTS (SELECT FROM payments WHERE signature = seen.signature)
	AND NOT EXISTS (SELECT FROM payout_batches WHERE signature = seen.signature AND state = 'paid')
	AND NOT EXISTS (SELECT FROM stray_transfers WHERE signature = seen.signature)`

// Reconcile goes through the treasury's finalized transfers since it last did.
// It matches each to a payment or a batch. Any other deposit goes to suspense,
// and any other loss freezes payouts.
func (s *Service) Reconcile(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return err
	}
	return s.reconcileThrough(ctx, final.Slot)
}

// reconcileThrough saves its progress as it goes, so a run that is cut short still gains ground.
func (s *Service) reconcileThrough(ctx context.Context, finalSlot int64) error {
	reached, err := s.reconciledSlot(ctx)
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	advance := func(slot int64) error {
		tag, err := s.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = greatest(reconciled_slot, $1) WHERE reconciled_slot >= $2`, slot, reached)
		if err == nil && tag.RowsAffected() == 0 {
			err = errors.New("it was sent back to an earlier slot meanwhile, and starts again from there")
		}
		reached = max(reached, slot)
		return err
	}
	err = s.eachUnbooked(ctx, reached, finalSlot, func(landed chain.Transaction, change usdc.Amount) error {
		if err := advance(landed.Slot - 1); err != nil || change == 0 {
			return err
		}
		return s.book(ctx, landed, change)
	})
	if err == nil {
		err = advance(finalSlot)
	}
	if err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	return nil
}

func (s *Service) reconciledSlot(ctx context.Context) (slot int64, err error) {
	err = s.DB.QueryRow(ctx, `SELECT reconciled_slot FROM treasury`).Scan(&slot)
	return slot, err
}

// eachUnbooked visits, oldest first, the treasury's transactions after slot
// reconciled and up to slot last that the book has not counted.
func (s *Service) eachUnbooked(ctx context.Context, reconciled, last int64, visit func(chain.Transaction, usdc.Amount) error) error {
	unbooked, err := s.unbooked(ctx, reconciled, last)
	if err != nil {
		return err
	}
	account := s.Chain.Network().TokenAccount(s.Treasury)
	slices.Reverse(unbooked)
	for chunk := range slices.Chunk(unbooked, fetchers) {
		landed := make([]chain.Transaction, len(chunk))
		var group errgroup.Group
		for i, mention := range chunk {
			group.Go(func() (err error) {
				landed[i], err = s.Chain.Transaction(ctx, mention.Signature, chain.Confirmed)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, tx := range landed {
			if err := visit(tx, tx.Changes[account]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) unbooked(ctx context.Context, reconciled, last int64) (unbooked []chain.Mention, err error) {
	var page []chain.Mention
	var signatures []string
	sift := func() error {
		var position int
		rows, _ := s.DB.Query(ctx, `
			SELECT position FROM unnest($1::text[]) WITH ORDINALITY AS seen (signature, position)
			WHERE `+seenIsUnbooked+` ORDER BY position`, signatures)
		_, err := pgx.ForEachRow(rows, []any{&position}, func() error { unbooked = append(unbooked, page[position-1]); return nil })
		page, signatures = nil, nil
		return err
	}
	for mention, err := range s.Chain.History(ctx, s.Chain.Network().TokenAccount(s.Treasury), reconciled+1, last) {
		if err == nil && !mention.Failed {
			page, signatures = append(page, mention), append(signatures, mention.Signature.String())
		}
		if err == nil && len(page) == signaturesPerQuery {
			err = sift()
		}
		if err != nil {
			return nil, err
		}
	}
	err = sift()
	return unbooked, err
}

func (s *Service) book(ctx context.Context, landed chain.Transaction, change usdc.Amount) error {
	if ours, err := s.isLiveBatch(ctx, landed); err != nil {
		return err
	} else if ours {
		return s.bookPaid(ctx, landed)
	}
	owner := accounts.Suspense
	switch p, err := s.Payments.WithMessageHash(ctx, landed.MessageHash); {
	case errors.Is(err, gate.ErrNotFound):
	case err != nil:
		return err
	case p.State == gate.Failed:
		// It was given up on a node's false word, and its buyer was told so.
		owner = accounts.Balance.Of(p.Payer)
	case change >= p.Amount:
		return s.Payments.Settle(ctx, p, landed)
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		return s.bookStray(ctx, tx, Stray{Transaction: landed.Signature.String(), Slot: landed.Slot, Amount: change}, owner)
	})
}

func (s *Service) isLiveBatch(ctx context.Context, landed chain.Transaction) (ours bool, err error) {
	err = s.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM payout_batches WHERE signature = $1 AND state IN ('sending', 'paid'))`, landed.Signature.String()).Scan(&ours)
	return ours, err
}
