// Package checkout takes the money for a purchase: from a transfer on the chain, or from the buyer's funds at the market.
//
// The use case that is bought changes nothing itself. It returns an answer and a sale, or a refusal. The sale's ledger
// entry, its records and the stored answer then commit together, so a buyer is charged exactly when there is an
// answer to collect.
package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Checkout sells orders.
type Checkout struct {
	db     *pgxpool.Pool
	writer *ledger.Writer
	keys   auth.Keys
	now    func() time.Time
	// Payments is the gate's store.
	Payments *Store
	Gate     *gate.Gate
}

// New returns a checkout, with a gate that is made from config and keeps its payments in db.
func New(ctx context.Context, db *pgxpool.Pool, keys auth.Keys, tariff *gas.Tariff, config gate.Config) (*Checkout, error) {
	c := &Checkout{db: db, writer: ledger.NewWriter(db), keys: keys, now: config.Now}
	c.Payments = &Store{db: db, writer: c.writer, gas: tariff, now: c.now, network: config.Chain.ID()}
	config.Payments, config.OfferSignIn = c.Payments, true
	var err error
	c.Gate, err = gate.New(ctx, config)
	return c, err
}

// An Order is one request for something that has a price.
type Order struct {
	// Price may refuse the order before anybody pays for it.
	Price   func(context.Context) (gate.Price, error)
	Deliver DeliverFunc
	// Explain turns an error of Deliver into the answer that the buyer gets. It has no say in where the money goes.
	Explain func(context.Context, error) gate.Answer
}

// A DeliverFunc runs the use case that is bought, and returns the JSON of its answer and the sale to book.
// It may run again after a crash, so it must have no effects outside the sale's Record.
//
// A *fault.Error is a refusal that a retry would not change, so a transfer goes to the buyer's balance.
// Any other error is the market's own failure, and leaves a transfer good for another try.
// Neither kind is charged to a buyer who pays from funds.
type DeliverFunc func(context.Context, gate.Purchase) (body []byte, _ sales.Sale, _ error)

// A useCaseError marks an error as the DeliverFunc's, as against one from taking the money.
type useCaseError struct{ cause error }

func (e useCaseError) Error() string { return e.cause.Error() }

// run calls deliver, and checks that its sale accounts for the whole price.
func (deliver DeliverFunc) run(ctx context.Context, purchase gate.Purchase) (gate.Answer, sales.Sale, error) {
	body, sale, err := deliver(ctx, purchase)
	var answer gate.Answer
	if err == nil {
		answer, err = gate.JSONAnswer(body)
	}
	if err != nil {
		return gate.Answer{}, sales.Sale{}, useCaseError{err}
	}
	unassigned := purchase.Amount
	for _, share := range sale.Shares {
		unassigned -= share.Amount
	}
	if unassigned != 0 {
		return gate.Answer{}, sales.Sale{}, fmt.Errorf("purchase %s: the shares miss the price by %s", purchase.ID, unassigned)
	}
	return answer, sale, nil
}

// entryOf is the ledger entry that pays a sale's shares out of one account.
func entryOf(sale sales.Sale, purchaseID string, from ledger.Account) ledger.Entry {
	postings := make([]ledger.Posting, len(sale.Shares))
	for i, share := range sale.Shares {
		postings[i] = ledger.Posting{From: from, To: share.To, Amount: share.Amount}
	}
	return ledger.Entry{Key: accounts.Purchase.Key(purchaseID), Kind: sale.Kind, Postings: accounts.Postings(postings...)}
}

func recordSale(ctx context.Context, tx pgx.Tx, sale sales.Sale) error {
	if sale.Record == nil {
		return nil
	}
	return sale.Record(ctx, tx)
}
