package payout

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/accounts"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Reconcile goes through the treasury's finalized transfers since it last did.
// It matches each to a payment or a batch. Any other deposit goes to suspense,
// and any other loss freezes payouts.
func (s *Service) Reconcile(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, solana.Finalized)
	if err != nil {
		return err
	}
	if err := s.eachUnbooked(ctx, final.Slot, s.book); err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	if _, err := s.DB.Exec(ctx, `UPDATE treasury SET reconciled_slot = greatest(reconciled_slot, $1)`, final.Slot); err != nil {
		return fmt.Errorf("reconcile: %w", err)
	}
	return nil
}

// requireNoUnknownLoss also looks at the blocks that are not final yet.
func (s *Service) requireNoUnknownLoss(ctx context.Context) error {
	if err := s.Reconcile(ctx); err != nil {
		return err
	}
	tip, err := s.Chain.Tip(ctx, solana.Confirmed)
	if err != nil {
		return err
	}
	return s.eachUnbooked(ctx, tip.Slot, func(_ context.Context, landed solana.Transaction, change usdc.Amount) error {
		if change < 0 {
			return fmt.Errorf("payouts wait: transaction %s took %s from the treasury, and is no batch of this book", landed.Signature, -change)
		}
		return nil
	})
}

// eachUnbooked visits the transfers since the last reconciliation, up to slot last, that the book has no signature for.
func (s *Service) eachUnbooked(ctx context.Context, last int64, visit func(context.Context, solana.Transaction, usdc.Amount) error) error {
	var reconciled int64
	if err := s.DB.QueryRow(ctx, `SELECT reconciled_slot FROM treasury`).Scan(&reconciled); err != nil {
		return err
	}
	account := s.Chain.Network().TokenAccount(s.Treasury.PublicKey())
	for mention, err := range s.Chain.History(ctx, account, reconciled+1, last) {
		if err != nil {
			return err
		}
		if mention.Failed {
			continue
		}
		var known bool
		if err := s.DB.QueryRow(ctx, `
			SELECT EXISTS (SELECT FROM payments WHERE signature = $1)
				OR EXISTS (SELECT FROM payout_batches WHERE signature = $1 AND state IN ('sending', 'paid'))
				OR EXISTS (SELECT FROM stray_transfers WHERE signature = $1)`, mention.Signature.String()).Scan(&known); err != nil {
			return err
		}
		if known {
			continue
		}
		landed, err := s.Chain.Transaction(ctx, mention.Signature, solana.Confirmed)
		if err != nil {
			return err
		}
		if change := landed.Changes[account]; change != 0 {
			if err := visit(ctx, landed, change); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) book(ctx context.Context, landed solana.Transaction, change usdc.Amount) error {
	p, err := s.Payments.WithMessageHash(ctx, landed.MessageHash)
	if err == nil && p.State != gate.Failed && change >= p.Amount {
		return s.Payments.Settle(ctx, p, landed)
	}
	if err != nil && !errors.Is(err, gate.ErrNotFound) {
		return err
	}
	signature := landed.Signature.String()
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `INSERT INTO stray_transfers VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, signature, landed.Slot, change, s.Now())
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		if change < 0 {
			_, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = $1`,
				fmt.Sprintf("transaction %s took %s from the treasury, and is no batch of this book", signature, -change))
			return err
		}
		return ledger.Post(ctx, tx, ledger.Entry{Key: "deposit:" + signature, Kind: "suspense", Postings: []ledger.Posting{
			{From: accounts.Treasury, To: accounts.Suspense, Amount: change},
		}})
	})
}
