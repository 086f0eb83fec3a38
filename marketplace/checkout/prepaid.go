package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A spend is a purchase from a wallet's funds.
type spend struct {
	gate.Purchase
	// repeatable spends keep their answer, since the buyer can name them again.
	repeatable bool
	// request ties a repeatable spend to its request, where no quote does.
	request []byte
	// refusal, if set, stops a new spend but not the repeat of an old one.
	refusal error
	// authorize commits with the spend.
	authorize func(context.Context, pgx.Tx) error
}

// fundsAttempts bounds the retries when other spends change which account must pay.
const fundsAttempts = 4

var errNoFunds = &gate.RefusalError{Status: http.StatusPaymentRequired, Reason: gate.InsufficientFunds, Message: "The wallet's balance at the market is less than the price. Top it up, or pay for this request."}

// Sell is middleware that takes the price from a wallet's funds if the request
// is signed or has an API key, and otherwise asks for a transfer.
func (c *Checkout) Sell(price gate.PriceFunc) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		byTransfer := c.Gate.Charge(price)(next)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			signed, keyed := r.Header.Get(wire.SignInHeader) != "", r.Header.Get("Authorization") != ""
			if r.Header.Get(wire.PaymentHeader) != "" || !signed && !keyed {
				byTransfer.ServeHTTP(w, r)
				return
			}
			// The gate refuses a body that this cuts short.
			body, err := io.ReadAll(io.LimitReader(r.Body, gate.MaxRequestBytes+1))
			rewound := func() *http.Request {
				r.Body = io.NopCloser(bytes.NewReader(body))
				return r
			}
			var s spend
			switch {
			case err != nil:
			case signed || len(body) > gate.MaxRequestBytes:
				s, err = c.signedSpend(rewound())
			default:
				s, err = c.keySpend(rewound(), body, price)
			}
			var answer gate.Answer
			if err == nil {
				answer, err = c.spend(r.Context(), s, func(ctx context.Context) gate.Answer { return gate.Record(next, rewound().WithContext(ctx)) })
			}
			if err != nil {
				c.Gate.Refuse(w, rewound(), price, err)
				return
			}
			answer.ServeHTTP(w, r)
		})
	}
}

func (c *Checkout) signedSpend(r *http.Request) (spend, error) {
	signed, err := c.Gate.SignIn(r)
	signer := signerOf(signed)
	s := spend{Purchase: signed.Purchase, repeatable: true, refusal: signer.CheckExpiry(c.now())}
	s.ID = signer.RequestID
	s.authorize = func(context.Context, pgx.Tx) error { return signer.CheckExpiry(c.now()) }
	return s, err
}

// spend charges only after the handler has succeeded.
func (c *Checkout) spend(ctx context.Context, s spend, handle func(context.Context) gate.Answer) (gate.Answer, error) {
	// Funds are read first: if this spend's twin has just emptied them, its answer is there too.
	funds, err := accounts.FundsOf(ctx, c.db, s.Payer)
	if err != nil {
		return gate.Answer{}, err
	}
	if s.repeatable {
		if answer, err := c.repeat(ctx, s); !errors.Is(err, errNotBought) {
			return answer, err
		}
	}
	if s.refusal != nil {
		return gate.Answer{}, s.refusal
	}
	if funds.Total() < s.Amount {
		return gate.Answer{}, errNoFunds
	}

	answer, sale, err := ring(ctx, s.Purchase, handle)
	if err != nil || !answer.Succeeded() {
		return answer, err
	}
	// A caller that has gone is not charged.
	if err := ctx.Err(); err != nil {
		return answer, err
	}
	added, err := c.charge(ctx, s, sale, funds, answer)
	switch {
	case errors.Is(err, sales.ErrAlreadyOwned):
		answer.Header.Set(wire.CreditedHeader, fmt.Sprint(int64(s.Amount)))
		return answer, nil
	case errors.Is(err, ledger.ErrInsufficientFunds):
		return answer, errNoFunds
	case s.repeatable && (errors.Is(err, ledger.ErrKeyReused) || err == nil && !added):
		return c.repeat(ctx, s)
	}
	return answer, err
}

// charge spends top-ups before earnings.
func (c *Checkout) charge(ctx context.Context, s spend, sale sales.Sale, funds accounts.Funds, answer gate.Answer) (bool, error) {
	balance := accounts.Balance.Of(s.Payer)
	for attempt := 1; ; attempt++ {
		entry := entryOf(sale, s.ID, balance)
		shortfall := ledger.Posting{From: accounts.Earnings.Of(s.Payer), To: balance, Amount: max(s.Amount-funds.Balance, 0)}
		entry.Postings = append(accounts.Postings(shortfall), entry.Postings...)
		added, err := c.writer.Post(ctx, entry, func(ctx context.Context, tx pgx.Tx) error { return c.recordSpend(ctx, tx, s, sale, answer) })
		if !errors.Is(err, ledger.ErrInsufficientFunds) || attempt == fundsAttempts {
			return added, err
		}
		if funds, err = accounts.FundsOf(ctx, c.db, s.Payer); err != nil {
			return false, err
		}
		if funds.Total() < s.Amount {
			return false, ledger.ErrInsufficientFunds
		}
	}
}

func (c *Checkout) recordSpend(ctx context.Context, tx pgx.Tx, s spend, sale sales.Sale, answer gate.Answer) error {
	if err := s.authorize(ctx, tx); err != nil {
		return err
	}
	if err := recordSale(ctx, tx, sale); err != nil || !s.repeatable {
		return err
	}
	return storeAnswer(ctx, tx, s.ID, stored{answer, s.request}, c.now())
}

var errNotBought = errors.New("the purchase is not in the book")

// repeat returns the answer that s bought before, or errNotBought.
func (c *Checkout) repeat(ctx context.Context, s spend) (gate.Answer, error) {
	if booked, err := ledger.Booked(ctx, c.db, accounts.Purchase.Key(s.ID)); err != nil || !booked {
		return gate.Answer{}, cmp.Or(err, errNotBought)
	}
	before, err := storedAnswer(ctx, c.db, s.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		return gate.Answer{}, &gate.RefusalError{Status: http.StatusGone, Reason: gate.PaymentClosed, Message: "This purchase was delivered long ago."}
	}
	if err == nil && !bytes.Equal(before.request, s.request) {
		return gate.Answer{}, &gate.RefusalError{Status: http.StatusUnprocessableEntity, Reason: gate.WrongRequest, Message: "This Idempotency-Key was used for another request."}
	}
	return before.Answer, err
}
