// Package sales describes what a purchase sells and keeps the records of it: installs with their
// shares, and site fees. It also releases held earnings, makes refunds and lists receipts.
//
// A sale's records commit in the same transaction as its ledger entry. A purchase is refunded at
// most once, and by a reversing entry.
package sales

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Service acts on sales that have been booked.
type Service struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// The kinds of the ledger entries that buyers and earners see.
const (
	Searches = "search"
	Installs = "install"
	SiteFees = "site-fee"
	TopUps   = "top-up"
	// Credits are payments that bought nothing, and went to their payers' balances.
	Credits = "credited-payment"
	Refunds = "refund"
)

// A Sale says where the price of a purchase goes. A use case returns it, and the checkout commits it.
type Sale struct {
	// Kind is the kind of the sale's ledger entry.
	Kind string
	// Shares must add up to the price.
	Shares []Share
	// Record, if not nil, writes the sale's own rows in the transaction of its entry. It runs again
	// if that transaction is retried. If it returns ErrAlreadyOwned, the buyer keeps both the answer and the money.
	Record func(context.Context, pgx.Tx) error
}

// A Share is one part of a price.
type Share struct {
	To     ledger.Account
	Amount usdc.Amount
}

// ErrAlreadyOwned is returned by a sale's Record to cancel the charge.
var ErrAlreadyOwned = errors.New("the buyer already owns this")
