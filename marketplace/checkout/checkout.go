// Package checkout turns a paid request into entries in the book.
//
// A handler behind it changes nothing itself: it describes its sale with Book.
// The money, the sale's records and the stored answer then commit together, so
// a buyer is charged exactly when there is an answer to collect.
package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/sales"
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

// A till is where one request's handler finds its purchase and leaves its sale.
type till struct {
	purchase gate.Purchase
	sale     *sales.Sale
}

type tillKey struct{}

// Purchase returns what the request in ctx is paying. It must be behind Sell, or behind
// the gate's Charge for what only a transfer can pay for.
func Purchase(ctx context.Context) gate.Purchase { return tillOf(ctx).purchase }

// Book makes sale the outcome of the request in ctx, should its handler succeed.
func Book(ctx context.Context, sale sales.Sale) { tillOf(ctx).sale = &sale }

func tillOf(ctx context.Context) *till {
	t, ok := ctx.Value(tillKey{}).(*till)
	if !ok {
		panic("checkout: the route is not behind the checkout")
	}
	return t
}

// ring runs a handler and returns its answer, with its sale if it succeeded.
func ring(ctx context.Context, purchase gate.Purchase, handle func(context.Context) gate.Answer) (gate.Answer, sales.Sale, error) {
	t := &till{purchase: purchase}
	answer := handle(context.WithValue(ctx, tillKey{}, t))
	if !answer.Succeeded() {
		return answer, sales.Sale{}, nil
	}
	if t.sale == nil {
		return answer, sales.Sale{}, fmt.Errorf("purchase %s: the handler booked no sale", purchase.ID)
	}
	left := purchase.Amount
	for _, share := range t.sale.Shares {
		left -= share.Amount
	}
	if left != 0 {
		return answer, sales.Sale{}, fmt.Errorf("purchase %s: the shares miss the price by %s", purchase.ID, left)
	}
	return answer, *t.sale, nil
}

func entryOf(s sales.Sale, purchaseID string, from ledger.Account) ledger.Entry {
	postings := make([]ledger.Posting, len(s.Shares))
	for i, share := range s.Shares {
		postings[i] = ledger.Posting{From: from, To: share.To, Amount: share.Amount}
	}
	return ledger.Entry{Key: accounts.Purchase.Key(purchaseID), Kind: s.Kind, Postings: accounts.Postings(postings...)}
}

func recordSale(ctx context.Context, tx pgx.Tx, s sales.Sale) error {
	if s.Record == nil {
		return nil
	}
	return s.Record(ctx, tx)
}

// Search is the sale of one query.
func Search(purchase gate.Purchase) sales.Sale {
	return sales.Sale{Kind: sales.Searches, Shares: []sales.Share{{To: accounts.SearchRevenue, Amount: purchase.Amount}}}
}

// TopUp is the sale that puts a whole payment into its payer's balance.
func TopUp(purchase gate.Purchase) sales.Sale {
	return sales.Sale{Kind: sales.TopUps, Shares: []sales.Share{{To: accounts.Balance.Of(purchase.Payer), Amount: purchase.Amount}}}
}
