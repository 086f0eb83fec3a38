package wallet

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/sqlite"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Bill is a 402 that the caller got for a request which it must send itself, such as a step of a skill. That request
// may hold secrets, so the journal never saves its query or body.
type Bill struct {
	Method, URL string
	Body        []byte
	// Header is the header of the 402 response.
	Header http.Header
	// Approve may refuse a new payment. An earlier payment that is still good is sent again without asking.
	Approve func(payee string, amount usdc.Amount) error
	// Send makes the request with payment as its PAYMENT-SIGNATURE. Its error may wrap ErrNotSent.
	Send func(ctx context.Context, payment string) (Response, error)
	// Fresh marks a read, which wants a current answer. If an earlier payment only fetches an answer that the seller
	// stored over a minute ago, the wallet pays again.
	Fresh bool
	// Task, if set, identifies a write across retries, even if a token in its URL or body differs between them.
	Task string
}

// ErrAnswerGone means that a bill's request was carried out under an earlier payment, and that the seller no longer has
// its answer. Calling Pay again would pay for the request, and carry it out, a second time.
var ErrAnswerGone = errors.New("an earlier call paid for it and it was done, but its answer is gone")

const maxStoredSeconds = 60

// finalRefusals are the statuses by which a gate says that a payment will never buy its request.
var finalRefusals = []int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusConflict, http.StatusGone}

// Pay answers a bill by transfer, or with an earlier payment that is still good for it. The receipt is zero unless a
// new payment was signed.
//
// Pay sends a write a second time only after Wayfare's gate has said that it did not pass the write on. ErrMayBeDone
// and ErrAnswerGone mean that the write has or may have taken effect. Any other error means that it had no effect. With
// no error, the outcome is whatever the last call of Send returned.
func (w *Wallet) Pay(ctx context.Context, b Bill) (Receipt, error) {
	r := Request{URL: b.URL, Means: Transfer, approve: b.Approve}
	request := wire.RequestHash(b.Method, "bill "+w.Address()+" "+b.URL, b.Body)
	if !b.Fresh && !keepsAnswers(b.Header) {
		return w.payWriteBill(ctx, request[:], r, b)
	}
	earlier, err := w.journal.adopt(ctx, `request = ?`, request[:])
	if err != nil {
		return Receipt{}, err
	}
	if earlier != nil {
		if payAnew, err := w.presentEarlier(ctx, earlier, b); !payAnew {
			return Receipt{}, err
		}
	}

	p, err := w.signUnsaved(ctx, request[:], r, b.Header)
	if err != nil {
		return Receipt{}, err
	}
	answer, err := w.present(ctx, p, b)
	if reason := gateRefusal(answer, finalRefusals...); reason != "" {
		err = fmt.Errorf("the site refused the payment: %.40q", reason)
	}
	return p.Receipt, err
}

func (w *Wallet) payWriteBill(ctx context.Context, request []byte, r Request, b Bill) (Receipt, error) {
	if b.Task != "" {
		// An earlier try without a Task is in the journal under the hash of its request.
		if err := w.holdWrite(ctx, request); err != nil {
			return Receipt{}, err
		}
		task := wire.RequestHash(b.Method, "task "+w.Address(), []byte(b.Task))
		request = task[:]
	}
	answer, err := w.payWrite(ctx, request, r, b.Header, b.Send)
	switch {
	case errors.Is(err, errAnswerLost), errors.Is(err, ErrNotSent):
		// The caller wrote Send, and has seen its error there.
		err = nil
	case asksAnew(answer):
		err = errors.New("the site refused the payment")
	}
	return answer.Receipt, err
}

// presentEarlier sends a payment that an earlier call left unfinished. payAnew means that this payment cannot buy the
// request, so that a new one should be signed.
func (w *Wallet) presentEarlier(ctx context.Context, p *payment, b Bill) (payAnew bool, err error) {
	p.maybeTaken = w.config.Now().Sub(p.At) < answerLifetime
	p.expired = !p.maybeTaken
	answer, err := w.present(ctx, p, b)
	reason := gateRefusal(answer, finalRefusals...)
	if reason == paymentClosed && p.maybeTaken && !b.Fresh {
		return false, ErrAnswerGone
	}
	age, _ := strconv.Atoi(answer.Header.Get(wire.StoredHeader))
	refusedByGate := reason != "" && (reason != unknownQuote || !p.maybeTaken)
	refusedByOther := b.Fresh && answer.Status == http.StatusPaymentRequired && p.State != Unfinished && !w.justTaken(p)
	tooOld := b.Fresh && age > maxStoredSeconds
	return refusedByGate || refusedByOther || tooOld, err
}

// signUnsaved signs a payment for a request of which the journal keeps only the hash and the origin.
func (w *Wallet) signUnsaved(ctx context.Context, request []byte, r Request, asked http.Header) (*payment, error) {
	target, err := url.Parse(r.URL)
	if err != nil {
		return nil, errors.New("the bill's URL is malformed")
	}
	accepted, err := w.accept(ctx, r, Response{Header: asked})
	if err != nil {
		return nil, err
	}
	p := &payment{Receipt: Receipt{
		ID: newID(), At: w.config.Now().UTC(), URL: target.Scheme + "://" + target.Host,
		Means: r.Means, Amount: accepted.amount, State: Unfinished,
	}}
	return p, w.commit(ctx, p, request, accepted)
}

// present sends p, and sends it again for as long as the gate answers that it is still settling.
func (w *Wallet) present(ctx context.Context, p *payment, b Bill) (Response, error) {
	// If this fails, the payment stays unfinished and is sent again later. The error is dropped, because the caller
	// needs the request's outcome more.
	defer func() { _ = w.journal.finish(ctx, p) }()
	retries := pause.Retries(firstRetry, slowestRetry)
	for {
		answer, err := b.Send(ctx, p.proof)
		if err != nil {
			// The caller wrote Send, and has seen its error there.
			return answer, nil
		}
		if p.conclude(answer) || gateRefusal(answer, http.StatusServiceUnavailable) != settlementPending {
			return answer, p.stillSettling(answer)
		}
		p.maybeTaken = true
		if retries.Wait(ctx) != nil {
			return answer, fmt.Errorf("%w: the same request will show it again", ErrPending)
		}
	}
}

// gateRefusal returns the gate's reason, if the gate itself refused with one of the statuses, and otherwise nothing. An
// answer with a receipt is from the site behind the gate.
func gateRefusal(answer Response, statuses ...int) string {
	var body struct {
		X402Version int
		Error, Code string
	}
	if !slices.Contains(statuses, answer.Status) || answer.Header.Get(wire.ReceiptHeader) != "" ||
		json.Unmarshal(answer.Body, &body) != nil || body.X402Version == 0 {
		return ""
	}
	return cmp.Or(body.Error, body.Code)
}

// Allows returns ErrOverCap if the caps would now refuse a purchase at price. owed is what the caller has already
// agreed to pay, but not yet paid.
func (w *Wallet) Allows(ctx context.Context, price, owed usdc.Amount) error {
	if price > w.config.Caps.PerCall {
		return fmt.Errorf("%w: %s, and one call may cost %s", ErrOverCap, price, w.config.Caps.PerCall)
	}
	return sqlite.Transact(ctx, w.journal.db, func(tx *sql.Tx) error {
		return withinDailyCap(ctx, tx, Receipt{At: w.config.Now(), Means: Balance, Amount: price + owed}, w.config.Caps.Daily)
	})
}
