// Package checkout turns a paid request into entries in the book.
//
// A handler behind it changes nothing itself: it describes its sale with Book.
// The money, the sale's records and the stored answer then commit together, so
// a buyer is charged exactly when there is an answer to collect.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Checkout sells for transfers and from balances.
type Checkout struct {
	db     *pgxpool.Pool
	writer *ledger.Writer
	now    func() time.Time
	// Payments is the gate's store.
	Payments *Store
	Gate     *gate.Gate
}

// New returns a checkout whose gate is config's, on the market's own store.
func New(ctx context.Context, db *pgxpool.Pool, config gate.Config) (*Checkout, error) {
	c := &Checkout{db: db, writer: ledger.NewWriter(db), now: config.Now}
	c.Payments = &Store{db: db, writer: c.writer, now: c.now}
	config.Store, config.OfferSignIn = c.Payments, true
	var err error
	c.Gate, err = gate.New(ctx, config)
	return c, err
}

// The kinds of the entries that buyers and earners see.
const (
	Searches = "search"
	Installs = "install"
	SiteFees = "site-fee"
	TopUps   = "top-up"
	// Credits are payments that bought nothing, and went to their payers' balances.
	Credits = "credited-payment"
	Refunds = "refund"
)

// A Sale says where the price of a request goes.
type Sale struct {
	// Kind is the kind of its entry.
	Kind string
	// Shares must add up to the price.
	Shares []Share
	// Record, if not nil, commits with the entry. It may run more than once.
	// If it returns ErrAlreadyOwned, the buyer keeps both answer and money.
	Record func(context.Context, pgx.Tx) error
}

// A Share is one part of a price.
type Share struct {
	To     ledger.Account
	Amount usdc.Amount
}

// ErrAlreadyOwned is how a sale's Record calls the sale off.
var ErrAlreadyOwned = errors.New("the buyer already owns this")

// A till is where one request's handler finds its purchase and leaves its sale.
type till struct {
	purchase gate.Purchase
	sale     *Sale
}

type tillKey struct{}

// Purchase returns what the request in ctx is paying. It must be behind Sell, or behind
// the gate's Charge for what only a transfer can pay for.
func Purchase(ctx context.Context) gate.Purchase { return tillOf(ctx).purchase }

// Book makes sale the outcome of the request in ctx, should its handler succeed.
func Book(ctx context.Context, sale Sale) { tillOf(ctx).sale = &sale }

func tillOf(ctx context.Context) *till {
	t, ok := ctx.Value(tillKey{}).(*till)
	if !ok {
		panic("checkout: the route is not behind the checkout")
	}
	return t
}

// ring runs a handler and returns its answer, with its sale if it succeeded.
func ring(ctx context.Context, purchase gate.Purchase, handle func(context.Context) gate.Answer) (gate.Answer, Sale, error) {
	t := &till{purchase: purchase}
	answer := handle(context.WithValue(ctx, tillKey{}, t))
	if !answer.Succeeded() {
		return answer, Sale{}, nil
	}
	if t.sale == nil {
		return answer, Sale{}, fmt.Errorf("purchase %s: the handler booked no sale", purchase.ID)
	}
	left := purchase.Amount
	for _, share := range t.sale.Shares {
		left -= share.Amount
	}
	if left != 0 {
		return answer, Sale{}, fmt.Errorf("purchase %s: the shares miss the price by %s", purchase.ID, left)
	}
	return answer, *t.sale, nil
}

func (s Sale) entry(purchaseID string, from ledger.Account) ledger.Entry {
	postings := make([]ledger.Posting, len(s.Shares))
	for i, share := range s.Shares {
		postings[i] = ledger.Posting{From: from, To: share.To, Amount: share.Amount}
	}
	return ledger.Entry{Key: accounts.Purchase.Key(purchaseID), Kind: s.Kind, Postings: accounts.Postings(postings...)}
}

func (s Sale) record(ctx context.Context, tx pgx.Tx) error {
	if s.Record == nil {
		return nil
	}
	return s.Record(ctx, tx)
}

// Search is the sale of one query.
func Search(purchase gate.Purchase) Sale {
	return Sale{Kind: Searches, Shares: []Share{{accounts.SearchRevenue, purchase.Amount}}}
}

// TopUp is the sale that puts a whole payment into its payer's balance.
func TopUp(purchase gate.Purchase) Sale {
	return Sale{Kind: TopUps, Shares: []Share{{accounts.Balance.Of(purchase.Payer), purchase.Amount}}}
}
