// Package payout sends USDC out of the treasury, and keeps the treasury's
// transfers and the book in step.
//
// A transaction is saved before it is first sent, and a payout is signed again
// only when the chain proves that its last transaction can never land. Every
// step may run twice, and on several replicas at once.
package payout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Desk takes requests for payouts. It holds no key, and sends nothing.
type Desk struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// A Service pays out of one treasury.
type Service struct {
	Desk
	Chain    *solana.Chain
	Payments *checkout.Store
	Policy   policy.Source
	Treasury chain.Address
	// FeePayer pays the network fees and rent of payouts, and may be TreasuryKey. Only Pay needs them.
	TreasuryKey, FeePayer solana.Key
}

// A Book is what a replica learns on opening it.
type Book struct {
	// FeePayer is the replica's own, or that of payouts if it has none.
	FeePayer    chain.Address
	ProbeSecret []byte
}

// Open ties a new book to the treasury, and refuses any other treasury later.
// What the treasury holds before the book begins goes to suspense.
func (s *Service) Open(ctx context.Context) (book Book, _ error) {
	network, owner := s.Chain.Network(), s.Treasury
	holding, err := s.Chain.Holding(ctx, owner)
	if err != nil {
		return book, err
	}
	if !holding.Exists {
		return book, fmt.Errorf("the treasury has no USDC account to be paid into: open it with `spl-token create-account %s --owner %s`", network.USDC, owner)
	}
	var paysOut *string
	if s.TreasuryKey != nil {
		paysOut = new(s.FeePayer.Address().String())
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO treasury (network, address, fee_payer, opened_slot, reconciled_slot, sound_slot) VALUES ($1, $2, $2, $3::bigint + 1, $3, $3)
			ON CONFLICT DO NOTHING`, network.ID, owner.String(), holding.Slot)
		if err == nil && tag.RowsAffected() == 1 && holding.Amount > 0 {
			err = s.bookStray(ctx, tx, Stray{Transaction: "opening-balance", Slot: holding.Slot, Amount: holding.Amount}, accounts.Suspense)
		}
		if err != nil {
			return err
		}
		var bookNetwork, bookAddress string
		if err := tx.QueryRow(ctx, `UPDATE treasury SET fee_payer = coalesce($1, fee_payer) RETURNING network, address, fee_payer, probe_secret`, paysOut).
			Scan(&bookNetwork, &bookAddress, &book.FeePayer, &book.ProbeSecret); err != nil {
			return err
		}
		if bookNetwork != network.ID || bookAddress != owner.String() {
			return fmt.Errorf("this database is the book of treasury %s on %s, not of %s on %s", bookAddress, bookNetwork, owner, network.ID)
		}
		return nil
	})
	if err != nil {
		return book, fmt.Errorf("open the book: %w", err)
	}
	if s.FeePayer != nil {
		book.FeePayer = s.FeePayer.Address()
	}
	return book, nil
}

// Pay takes every payout one step further: it settles the batches that were
// sent, then signs and sends what is due.
func (s *Service) Pay(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return err
	}
	return errors.Join(s.followBatches(ctx, final), s.sendDue(ctx, final))
}
