// Package payout keeps the records of money that leaves the treasury, and keeps the book in step with the
// treasury's transfers on the chain. It alone writes the tables of payouts, batches, stray transfers and the treasury.
//
// It holds no key and sends nothing, so the API and the console may use it. Package payout/sender does the sending.
// A payout's state changes in the same transaction as its ledger entry, and every step may run twice.
package payout

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Service takes requests for payouts, lists them, and carries out what an operator decides about payouts and
// stray transfers.
type Service struct {
	DB *pgxpool.Pool
	// Gas and Payees are needed only by Withdraw, Terms and RequestEarnings.
	Gas    *gas.Tariff
	Payees Payees
	// Chain is needed only by WriteOff, BookLoss and Rescan.
	Chain Archive
	// Stated gives the limit above which a payout is refused when it is requested. It may be nil.
	Stated treasury.Source
	Now    func() time.Time

	// unopened holds, for each wallet whose earnings wait for want of a USDC account, when that was last seen.
	unopened sync.Map
}

// An Archive looks up what has landed on the treasury's network.
type Archive interface {
	// Transaction returns chain.ErrNotSeen unless the transaction has landed with that commitment.
	Transaction(ctx context.Context, id chain.TxID, commitment chain.Commitment) (chain.Transaction, error)
	// FirstSlot is where the node's history begins.
	FirstSlot(ctx context.Context) (int64, error)
}
