package checkout

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A debit is a purchase that is paid from a wallet's funds at the market: its balance, and then its earnings.
type debit struct {
	gate.Purchase
	// repeatable is set if the buyer can send the same purchase ID again. Only then is the answer stored.
	repeatable bool
	// requestHash ties a repeatable debit to its request. It is nil where a quote does that.
	requestHash []byte
	// refusal, if set, stops a new debit. The repeat of an earlier one still gets its stored answer.
	refusal error
	// authorize, if set, runs in the debit's transaction and can still refuse it.
	authorize func(context.Context, pgx.Tx) error
}

// maxChargeAttempts bounds the retries when other debits change how the price divides between balance and earnings.
const maxChargeAttempts = 4

var errBalanceTooLow = fault.BalanceTooLow.Errorf(
	"The wallet's balance at the market is less than the price. Top it up, or pay for this request.")

// SellBySignature sells an order from the funds of the wallet that signed its quote, at the quote's price.
// One signature buys once, and afterwards gets the same answer.
func (c *Checkout) SellBySignature(ctx context.Context, signed gate.Signed, order Order) (gate.Answer, error) {
	signer := auth.SignerOf(signed)
	return c.sellFromFunds(ctx, order, debit{
		Purchase:   gate.Purchase{ID: signer.RequestID, Payer: signer.Wallet, Amount: signed.Amount},
		repeatable: true,
		refusal:    signer.CheckExpiry(c.now()),
		authorize:  func(context.Context, pgx.Tx) error { return signer.CheckExpiry(c.now()) },
	})
}

// A KeyedRequest is a request that pays with an API key.
type KeyedRequest struct {
	gate.Request
	Secret string
	// IdempotencyKey may be empty. Sending the request again is then a new purchase.
	IdempotencyKey string
}

// SellByKey sells an order from the funds of an API key's wallet, at the present price and within the key's caps.
func (c *Checkout) SellByKey(ctx context.Context, request KeyedRequest, order Order) (gate.Answer, error) {
	key, err := c.keys.Authenticate(ctx, request.Secret)
	if err != nil {
		return gate.Answer{}, err
	}
	price, refusal := order.Price(ctx)
	if price.Amount > key.Allowance {
		refusal = auth.ErrOverCap
	}
	d := debit{
		Purchase:  gate.Purchase{ID: auth.ScopedID(key.ID, rand.Text()), Payer: key.Wallet, Amount: price.Amount},
		refusal:   refusal,
		authorize: func(ctx context.Context, tx pgx.Tx) error { return c.keys.CountSpending(ctx, tx, key.ID, price.Amount) },
	}
	if request.IdempotencyKey != "" {
		hash := request.Hash()
		d.ID, d.repeatable, d.requestHash = auth.ScopedID(key.ID, request.IdempotencyKey), true, hash[:]
	}
	return c.sellFromFunds(ctx, order, d)
}

// SellToWallet sells from the funds of a payer whom the caller has authenticated itself, as the console does.
// One purchase ID buys once, and afterwards gets the same body. An error of deliver is returned as it is.
func (c *Checkout) SellToWallet(ctx context.Context, purchase gate.Purchase, deliver DeliverFunc) (body []byte, _ error) {
	purchase.ID = auth.ScopedID(purchase.Payer.String(), "direct "+purchase.ID)
	answer, err := c.spend(ctx, debit{Purchase: purchase, repeatable: true}, deliver)
	if failure, failed := errors.AsType[useCaseError](err); failed {
		return nil, failure.cause
	}
	if err != nil {
		return nil, err
	}
	return answer.Body, nil
}

func (c *Checkout) sellFromFunds(ctx context.Context, order Order, d debit) (gate.Answer, error) {
	answer, err := c.spend(ctx, d, order.Deliver)
	if failure, failed := errors.AsType[useCaseError](err); failed {
		return order.Explain(ctx, failure.cause), nil
	}
	return answer, err
}

// spend runs the use case, and charges the buyer only after it has succeeded.
func (c *Checkout) spend(ctx context.Context, d debit, deliver DeliverFunc) (gate.Answer, error) {
	// The funds are read before the stored answer. If a duplicate of this request has just emptied them, its answer
	// is then found too. In the other order, the buyer could be told that a purchase which was charged lacks funds.
	funds, err := accounts.FundsOf(ctx, c.db, d.Payer)
	if err != nil {
		return gate.Answer{}, err
	}
	if d.repeatable {
		if answer, err := c.earlierAnswer(ctx, d); !errors.Is(err, errNotBought) {
			return answer, err
		}
	}
	if d.refusal != nil {
		return gate.Answer{}, d.refusal
	}
	if funds.Total() < d.Amount {
		return gate.Answer{}, errBalanceTooLow
	}
	answer, sale, err := deliver.run(ctx, d.Purchase)
	if err != nil {
		return gate.Answer{}, err
	}
	// A caller that has hung up is not charged.
	if err := ctx.Err(); err != nil {
		return gate.Answer{}, err
	}
	added, err := c.charge(ctx, d, sale, funds, answer)
	switch {
	case errors.Is(err, sales.ErrAlreadyOwned):
		answer.MarkCredited(d.Amount)
		return answer, nil
	case errors.Is(err, ledger.ErrInsufficientFunds):
		return gate.Answer{}, errBalanceTooLow
	case d.repeatable && bookedBefore(added, err):
		return c.earlierAnswer(ctx, d)
	case err != nil:
		return gate.Answer{}, err
	}
	return answer, nil
}

// charge takes the price from the wallet's balance. Whatever the balance lacks is first moved there from its earnings.
func (c *Checkout) charge(ctx context.Context, d debit, sale sales.Sale, funds accounts.Funds, answer gate.Answer) (bool, error) {
	balance := accounts.Balance.Of(d.Payer)
	record := func(ctx context.Context, tx pgx.Tx) error { return c.recordDebit(ctx, tx, d, sale, answer) }
	for attempt := 1; ; attempt++ {
		entry := entryOf(sale, d.ID, balance)
		shortfall := ledger.Posting{From: accounts.Earnings.Of(d.Payer), To: balance, Amount: max(d.Amount-funds.Balance, 0)}
		entry.Postings = append(accounts.Postings(shortfall), entry.Postings...)
		added, err := c.writer.Post(ctx, entry, record)
		if !errors.Is(err, ledger.ErrInsufficientFunds) || attempt == maxChargeAttempts {
			return added, err
		}
		if funds, err = accounts.FundsOf(ctx, c.db, d.Payer); err != nil {
			return false, err
		}
		if funds.Total() < d.Amount {
			return false, ledger.ErrInsufficientFunds
		}
	}
}

func (c *Checkout) recordDebit(ctx context.Context, tx pgx.Tx, d debit, sale sales.Sale, answer gate.Answer) error {
	if d.authorize != nil {
		if err := d.authorize(ctx, tx); err != nil {
			return err
		}
	}
	if err := recordSale(ctx, tx, sale); err != nil || !d.repeatable {
		return err
	}
	return storeAnswer(ctx, tx, d.ID, storedAnswer{answer, d.requestHash}, c.now())
}

var errNotBought = errors.New("the purchase is not in the book")

// earlierAnswer returns the answer that a debit with this ID bought before, or errNotBought.
func (c *Checkout) earlierAnswer(ctx context.Context, d debit) (gate.Answer, error) {
	if booked, err := ledger.Booked(ctx, c.db, accounts.Purchase.Key(d.ID)); err != nil || !booked {
		return gate.Answer{}, cmp.Or(err, errNotBought)
	}
	earlier, err := loadAnswer(ctx, c.db, d.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		return gate.Answer{}, fault.AnswerExpired.Errorf("This purchase was delivered long ago.")
	}
	if err == nil && !bytes.Equal(earlier.requestHash, d.requestHash) {
		return gate.Answer{}, fault.IdempotencyKeyReused.Errorf("This Idempotency-Key was used for another request.")
	}
	return earlier.Answer, err
}
