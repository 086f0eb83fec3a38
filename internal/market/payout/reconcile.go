package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	signaturesPerQuery = 1000
	// fetchers is how many transactions are read at once. Anybody can send the
	// treasury nothing, many times over, and each must be read.
	fetchers = 16
)

// Reconcile goes through the treasury's finalized transfers since it last did.
// It matches each to a payment or a batch. Any other deposit goes to suspense,
// and any other loss freezes payouts.
func (s *Service) Reconcile(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, solana.Finalized)
	if err != nil {
		return err
	}
	return s.reconcileThrough(ctx, final.Slot)
}

// reconcileThrough saves its progress as it goes, so a run that is cut short still gains ground.
func (s *Service) reconcileThrough(ctx context.Context, finalSlot int64) error {
	advance := func(slot int64) error {
		_, err := s.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = $1 WHERE reconciled_slot < $1`, slot)
		return err
	}
	err := s.eachUnbooked(ctx, finalSlot, func(landed solana.Transaction, change usdc.Amount) error {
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

// eachUnbooked visits, oldest first, the treasury's transactions since the last
// reconciliation and up to slot last that the book has not counted.
func (s *Service) eachUnbooked(ctx context.Context, last int64, visit func(solana.Transaction, usdc.Amount) error) error {
	unbooked, err := s.unbooked(ctx, last)
	if err != nil {
		return err
	}
	account := s.Chain.Network().TokenAccount(s.Treasury.PublicKey())
	slices.Reverse(unbooked)
	for chunk := range slices.Chunk(unbooked, fetchers) {
		landed := make([]solana.Transaction, len(chunk))
		var group errgroup.Group
		for i, mention := range chunk {
			group.Go(func() (err error) {
				landed[i], err = s.Chain.Transaction(ctx, mention.Signature, solana.Confirmed)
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

func (s *Service) unbooked(ctx context.Context, last int64) (unbooked []solana.Mention, err error) {
	var reconciled int64
	if err := s.DB.QueryRow(ctx, `SELECT reconciled_slot FROM treasury`).Scan(&reconciled); err != nil {
		return nil, err
	}
	var page []solana.Mention
	var signatures []string
	sift := func() error {
		var position int
		rows, _ := s.DB.Query(ctx, `
			SELECT position FROM unnest($1::text[]) WITH ORDINALITY AS seen (signature, position)
			WHERE NOT EXISTS (SELECT FROM payments WHERE signature = seen.signature)
				AND NOT EXISTS (SELECT FROM payout_batches WHERE signature = seen.signature AND state = 'paid')
				AND NOT EXISTS (SELECT FROM stray_transfers WHERE signature = seen.signature)
			ORDER BY position`, signatures)
		_, err := pgx.ForEachRow(rows, []any{&position}, func() error { unbooked = append(unbooked, page[position-1]); return nil })
		page, signatures = nil, nil
		return err
	}
	for mention, err := range s.Chain.History(ctx, s.Chain.Network().TokenAccount(s.Treasury.PublicKey()), reconciled+1, last) {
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

func (s *Service) book(ctx context.Context, landed solana.Transaction, change usdc.Amount) error {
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
		return s.bookStray(ctx, tx, Stray{Signature: landed.Signature.String(), Slot: landed.Slot, Amount: change}, owner)
	})
}

func (s *Service) isLiveBatch(ctx context.Context, landed solana.Transaction) (ours bool, err error) {
	err = s.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM payout_batches WHERE signature = $1 AND state IN ('sending', 'paid'))`, landed.Signature.String()).Scan(&ours)
	return ours, err
}

// requireNoUnknownLoss looks at the blocks that are not final yet too, and at
// the treasury's balance, which no gap in a node's history can hide.
func (s *Service) requireNoUnknownLoss(ctx context.Context, final solana.Position) error {
	if err := s.reconcileThrough(ctx, final.Slot); err != nil {
		return err
	}
	holding, err := s.Chain.Holding(ctx, s.Treasury.PublicKey())
	if err != nil {
		return err
	}
	if err := s.eachUnbooked(ctx, holding.Slot, func(landed solana.Transaction, change usdc.Amount) error {
		if change >= 0 {
			return nil
		}
		if ours, err := s.isLiveBatch(ctx, landed); ours || err != nil {
			return err
		}
		return fmt.Errorf("payouts wait: %s", describeLoss(landed.Signature.String(), change))
	}); err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, s.DB, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		book, err := ledger.Balances(ctx, tx, accounts.Treasury)
		if err != nil {
			return err
		}
		var excused usdc.Amount
		var frozen bool
		err = tx.QueryRow(ctx, `
			SELECT (SELECT coalesce(sum(amount), 0) FROM payments WHERE slot > $1)
				+ (SELECT coalesce(sum(amount), 0) FROM stray_transfers WHERE slot > $1 AND amount > 0)
				+ (SELECT coalesce(sum(amount), 0) FROM payout_batches WHERE state = 'sending'), frozen_because <> ''
			FROM treasury`, holding.Slot).Scan(&excused, &frozen)
		if short := book[0] - excused - holding.Amount; err == nil && short > 0 && !frozen {
			return fmt.Errorf("payouts wait: the treasury holds %s less than the book says", short)
		}
		return err
	})
}
