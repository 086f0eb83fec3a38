package gate

import (
	"context"
	"errors"
	"net/http"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// HandlerTimeout ends the context of a paid request's handler.
const HandlerTimeout = 30 * time.Second

const (
	firstWait   = 20 * time.Millisecond
	longestWait = 2 * time.Second
)

// sell takes the payment that r carries as far as it will go within the gate's patience.
func (g *Gate) sell(r *http.Request, next http.Handler) (Answer, error) {
	s, err := g.readPayment(r)
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), g.config.Patience)
	defer cancel()
	retries := pause.Retries(firstWait, longestWait)
	for {
		answer, err := g.advance(ctx, s, r, next)
		if !errors.Is(err, ErrBusy) && !errors.Is(err, ErrAlreadyClaimed) && !errors.Is(err, context.DeadlineExceeded) {
			return answer, err
		}
		if retries.Wait(ctx) != nil {
			return Answer{}, errPending
		}
	}
}

// advance carries on from whatever state the payment is in, so that a first
// request, a duplicate and a retry after a crash all take the same way.
func (g *Gate) advance(ctx context.Context, s shown, r *http.Request, next http.Handler) (Answer, error) {
	p, err := g.config.Store.Payment(ctx, s.payment.ID)
	isNew := errors.Is(err, ErrNotFound)
	if isNew {
		p, err = g.claim(ctx, s)
	}
	if err != nil {
		return Answer{}, err
	}
	if p.MessageHash != s.payment.MessageHash {
		return Answer{}, &RefusalError{http.StatusConflict, QuoteUsed, "Another transaction has claimed this quote. Show that one; this one was not sent."}
	}
	if p.State == Claimed {
		if p, err = g.settle(ctx, p, s, isNew); err != nil {
			return Answer{}, err
		}
	}

	var answer Answer
	switch p.State {
	case Claimed:
		return Answer{}, ErrBusy
	case Failed:
		return Answer{}, askToPay(p.Failure, "The payment did not go through, and never will. Nothing was charged.")
	case Settled:
		if answer, err = g.deliver(p, r, next); err != nil {
			return Answer{}, err
		}
	case Closed:
		if p.Answer == nil {
			return Answer{}, &RefusalError{http.StatusGone, PaymentClosed, "This payment was delivered or credited long ago."}
		}
		answer = *p.Answer
	}
	return g.withReceipt(answer, p)
}

// deliver leaves the payment good if the caller has gone, but once started it finishes.
func (g *Gate) deliver(p Payment, r *http.Request, next http.Handler) (Answer, error) {
	if err := r.Context().Err(); err != nil {
		return Answer{}, err
	}
	ctx := context.WithValue(context.WithoutCancel(r.Context()), purchaseKey{}, p.Purchase)
	return g.config.Store.Deliver(ctx, p, func(ctx context.Context) Answer {
		ctx, cancel := context.WithTimeout(ctx, HandlerTimeout)
		defer cancel()
		// The body was read before, so this only rewinds it.
		_, _ = hashRequest(r)
		return Record(next, r.WithContext(ctx))
	})
}

func (g *Gate) withReceipt(answer Answer, p Payment) (Answer, error) {
	receipt, err := wire.Encode(x402.SettleResponse{
		Success: true, Payer: p.Payer.String(), Transaction: p.Signature.String(), Network: x402.Network(g.config.Chain.ID()),
	})
	if answer.Header == nil {
		answer.Header = http.Header{}
	}
	answer.Header.Set(wire.ReceiptHeader, receipt)
	return answer, err
}
