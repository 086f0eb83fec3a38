// Package costs keeps what each transaction cost the market, and sets that against what was charged for it.
//
// A cost is read from the chain, and is never estimated from a tariff: it is what the fee payer's balance lost, rent
// included, also when the transaction failed. It is stored with the gas price of its time, and is never deleted.
// Costs are in a network's own coin, so they are kept beside the book and not in it.
package costs

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Flow is a reason for sending transactions.
type Flow string

// The flows. A payment that has bought something is reported under the kind of its purchase, such as "top-up".
const (
	Payment       Flow = "undelivered-payment"
	FailedPayment Flow = "failed-payment"
	Payout        Flow = "payout"
	FailedPayout  Flow = "failed-payout"
	// Opening is the rent of the accounts that payouts opened.
	Opening Flow = "account-opening"
	// Sweep moves money to a cold address, and KeyMove from a retired key to the current one.
	Sweep   Flow = "sweep"
	KeyMove Flow = "key-move"
	// TreasuryOpening opens the account of one of the treasury's own addresses.
	TreasuryOpening Flow = "treasury-opening"
)

// Spent is one transaction whose fee the market paid.
type Spent struct {
	// Network is a CAIP-2 identifier.
	Network string
	Flow    Flow
	Landed  chain.Transaction
	// Charged is what users paid for the transaction's fee, and OpeningCharged for the rent of accounts that it opened.
	Charged, OpeningCharged usdc.Amount
	// Entry is the key that the ledger entry of a Payment's purchase will have.
	Entry string
	At    time.Time
}

// Record stores a cost in the database transaction that stores its outcome. A repeat changes nothing.
func Record(ctx context.Context, tx pgx.Tx, s Spent) error {
	rent := s.Landed.Cost - s.Landed.FeeLamports
	// An opening is charged even if somebody else opened the account first, and there was no rent to pay.
	if s.Flow != Payout || rent == 0 && s.OpeningCharged == 0 {
		return s.insert(ctx, tx, s.Flow, s.Landed.Cost, s.Charged)
	}
	if err := s.insert(ctx, tx, Payout, s.Landed.FeeLamports, s.Charged); err != nil {
		return err
	}
	return s.insert(ctx, tx, Opening, rent, s.OpeningCharged)
}

func (s Spent) insert(ctx context.Context, tx pgx.Tx, flow Flow, nativeUnits int64, charged usdc.Amount) error {
	if _, err := tx.Exec(ctx, `
		INSERT INTO network_costs (network, transaction, flow, entry, native_units, coin_price, charged, spent_at)
		VALUES ($1, $2, $3, nullif($4, ''), $5, (SELECT coin_price FROM gas_prices WHERE network = $1 ORDER BY id DESC LIMIT 1), $6, $7)
		ON CONFLICT DO NOTHING`,
		s.Network, s.Landed.Signature.String(), flow, s.Entry, nativeUnits, charged, s.At); err != nil {
		return fmt.Errorf("record the cost of %s: %w", s.Landed.Signature, err)
	}
	return nil
}
