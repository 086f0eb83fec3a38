package gate

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// HandlerTimeout is how long the handler or use case of a paid request may take.
const HandlerTimeout = 30 * time.Second

const (
	firstWait   = 20 * time.Millisecond
	longestWait = 2 * time.Second
)

// A DeliverFunc gives the buyer what a Settled payment bought, and returns the answer to send.
//
// To spend the payment, it stores the answer and moves the payment to Closed in one commit. If it leaves the payment
// Settled, it is called again when the payment is next sent. Duplicate requests may call it at the same time, and it
// must return ErrBusy to all but one of them. Its context has no deadline, and does not end if the buyer hangs up.
type DeliverFunc func(context.Context, Payment) (Answer, error)

// Sell takes the payment that request carries as far as it will go within the gate's patience. Once the payment has
// settled, Sell returns deliver's answer, or the answer stored before, with a receipt. Pass its error to Refusal.
func (g *Gate) Sell(ctx context.Context, request Request, deliver DeliverFunc) (Answer, error) {
	s, err := g.readPayment(ctx, request)
	if err != nil {
		return Answer{}, err
	}
	deliverUnlessGone := func(p Payment) (Answer, error) {
		// If the caller has hung up, the payment stays good for later. A delivery that has started always finishes.
		if err := ctx.Err(); err != nil {
			return Answer{}, err
		}
		return deliver(context.WithoutCancel(ctx), p)
	}
	waiting, cancel := context.WithTimeout(ctx, g.config.Patience)
	defer cancel()
	retries := pause.Retries(firstWait, longestWait)
	for {
		answer, err := g.advance(waiting, s, deliverUnlessGone)
		underWay := errors.Is(err, ErrBusy) || errors.Is(err, ErrAlreadyClaimed) || errors.Is(err, context.DeadlineExceeded)
		if !underWay {
			return answer, err
		}
		if retries.Wait(waiting) != nil {
			return Answer{}, errPending
		}
	}
}

// advance is the gate's state machine. It carries on from whatever state the payment is in, so that a first
// request, a duplicate and a retry after a crash all run the same code.
func (g *Gate) advance(ctx context.Context, s unverified, deliver func(Payment) (Answer, error)) (Answer, error) {
	p, err := g.config.Payments.Payment(ctx, s.payment.ID)
	isNew := errors.Is(err, ErrNotFound)
	if isNew {
		p, err = g.claim(ctx, s)
	}
	if err != nil {
		return Answer{}, err
	}
	if p.MessageHash != s.payment.MessageHash {
		return Answer{}, &RefusalError{http.StatusConflict, QuoteUsed,
			"Another transaction has claimed this quote. Show that one; this one was not sent."}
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
		if answer, err = deliver(p); err != nil {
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

func (g *Gate) withReceipt(answer Answer, p Payment) (Answer, error) {
	receipt, err := wire.Encode(x402.SettleResponse{
		Success: true, Payer: p.Payer.String(), Transaction: p.Signature.String(), Network: x402.Network(g.config.Chain.ID()),
	})
	// A store may hand the same answer to several duplicates at once, so its header is copied and not changed.
	header := http.Header{}
	maps.Copy(header, answer.Header)
	header.Set(wire.ReceiptHeader, receipt)
	answer.Header = header
	return answer, err
}
