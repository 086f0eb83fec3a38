package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Book is what a replica learns when it opens the book.
type Book struct {
	// FeePayer pays the network fees of payouts.
	FeePayer    chain.Address
	ProbeSecret []byte
}

// ErrNoTreasuryAccount means that the treasury's wallet must open a USDC account before a market can start.
var ErrNoTreasuryAccount = errors.New("the treasury has no USDC account to be paid into")

// Open ties a new book to the treasury, and from then on refuses a signer that does not have its first address,
// in use or retired. Whatever the treasury holds
// before the book begins goes to suspense.
//
// A replica that sends payouts gives their fee payer, which the book then records. Any other gives the zero Address.
func (f *Follower) Open(ctx context.Context, feePayer chain.Address) (book Book, _ error) {
	stated, err := f.Stated(ctx)
	if err != nil {
		return book, err
	}
	network := f.Chain.ID()
	owner, holding, err := f.newestWithAccount(ctx, stated)
	if err != nil {
		return book, err
	}
	var newFeePayer *string
	if !feePayer.IsZero() {
		newFeePayer = new(feePayer.String())
	}
	err = pgx.BeginFunc(ctx, f.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO treasury (network, address, fee_payer, opened_slot, reconciled_slot, sound_slot)
			VALUES ($1, $2, $2, $3::bigint + 1, $3, $3)
			ON CONFLICT DO NOTHING`, network, owner.String(), holding.Slot)
		if err == nil && tag.RowsAffected() == 1 && holding.Amount > 0 {
			opening := Stray{Transaction: treasury.OpeningBalance, Slot: holding.Slot, Amount: holding.Amount}
			err = bookStray(ctx, tx, opening, accounts.Suspense, f.Now())
		}
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `
			INSERT INTO treasury_addresses SELECT network, address, false, opened_slot FROM treasury
			ON CONFLICT DO NOTHING`); err != nil {
			return err
		}
		var bookNetwork string
		var bookAddress chain.Address
		if err := tx.QueryRow(ctx, `
			UPDATE treasury SET fee_payer = coalesce($1, fee_payer) RETURNING network, address, fee_payer, probe_secret`,
			newFeePayer).Scan(&bookNetwork, &bookAddress, &book.FeePayer, &book.ProbeSecret); err != nil {
			return err
		}
		if bookNetwork != network || !slices.Contains(stated.HotAddresses(), bookAddress) {
			return fmt.Errorf("this database is the book of treasury %s on %s, not of %s on %s",
				bookAddress, bookNetwork, owner, network)
		}
		return nil
	})
	if err != nil {
		return book, fmt.Errorf("open the book: %w", err)
	}
	_, err = f.refresh(ctx)
	return book, err
}

// NetworkID returns the CAIP-2 identifier of the network that the book in db is kept for.
func NetworkID(ctx context.Context, db *pgxpool.Pool) (id string, err error) {
	if err := db.QueryRow(ctx, `SELECT network FROM treasury`).Scan(&id); err != nil {
		return "", fmt.Errorf("read which treasury the book is for: %w", err)
	}
	return id, nil
}
