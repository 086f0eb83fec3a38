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

// A Bill is a 402 that the caller got for a request that only it can send.
// That request may hold secrets, so its query and body are never saved.
type Bill struct {
	Method, URL string
	Body        []byte
	// Header is that of the 402.
	Header http.Header
	// Approve may refuse a new payment. One that is still good is shown without asking.
	Approve func(payee string, amount usdc.Amount) error
	// Send makes the request with payment as its PAYMENT-SIGNATURE. Its error may wrap ErrNotSent.
	Send func(ctx context.Context, payment string) (Response, error)
	// Fresh marks a read. It pays anew if an earlier payment only fetches an answer that was stored over a minute ago.
	Fresh bool
	// Task, if set, is equal for two tries of the same write, even if a token in their URL or body differs.
	Task string
}

// ErrAnswerGone means that a bill's request was done under an earlier payment. Another Pay would pay, and do it again.
var ErrAnswerGone = errors.New("an earlier call paid for it and it was done, but its answer is gone")

const maxStoredSeconds = 60

// finalRefusals are the statuses by which a gate says that a payment will never buy its request.
var finalRefusals = []int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusConflict, http.StatusGone}

// Pay answers a bill by transfer, or with an earlier payment that is still good for it.
//
// It sends a write again only after Wayfare's gate has said that it did not pass it on. ErrMayBeDone and
// ErrAnswerGone mean that it has or may have taken effect, and any other error that it had none. With no
// error the outcome is that of the last Send. The receipt is zero unless a new payment was signed.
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
		// A payment that was made with no Task is known by its request.
		if err := w.holdWrite(ctx, request); err != nil {
			return Receipt{}, err
		}
		task := wire.RequestHash(b.Method, "task "+w.Address(), []byte(b.Task))
		request = task[:]
	}
	answer, err := w.payWrite(ctx, request, r, b.Header, b.Send)
	switch {
	case errors.Is(err, errAnswerLost), errors.Is(err, ErrNotSent):
		// Send's caller knows what its error means.
		err = nil
	case asksAnew(answer):
		err = errors.New("the site refused the payment")
	}
	return answer.Receipt, err
}

// presentEarlier shows a payment that an earlier call left unfinished, and reports whether it is of no more use.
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
	return refusedByGate || refusedByOther || b.Fresh && age > maxStoredSeconds, err
}

// signUnsaved signs a payment for a request of which the journal keeps only the hash and the origin.
func (w *Wallet) signUnsaved(ctx context.Context, request []byte, r Request, asked http.Header) (*payment, error) {
	target, err := url.Parse(r.URL)
	if err != nil {
		return nil, errors.New("the bill's URL is malformed")
	}
	d, err := w.accept(ctx, r, Response{Header: asked})
	if err != nil {
		return nil, err
	}
	p := &payment{Receipt: Receipt{
		ID: newID(), At: w.config.Now().UTC(), URL: target.Scheme + "://" + target.Host, Means: r.Means, Amount: d.amount, State: Unfinished,
	}}
	return p, w.commit(ctx, p, request, d)
}

// present sends p for as long as the gate says that it is settling.
func (w *Wallet) present(ctx context.Context, p *payment, b Bill) (Response, error) {
	// If this fails the payment stays unfinished, and is shown again. The request's outcome matters more.
	defer func() { _ = w.journal.finish(ctx, p) }()
	retries := pause.Retries(firstRetry, slowestRetry)
	for {
		answer, err := b.Send(ctx, p.proof)
		if err != nil {
			// Send's caller knows what its error means.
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

// gateRefusal returns the gate's reason, if the answer is the gate's own and
// has one of the statuses. What the site behind it answers comes with a receipt.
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

// Allows returns ErrOverCap if the caps would now refuse one purchase at price, on top of owed.
func (w *Wallet) Allows(ctx context.Context, price, owed usdc.Amount) error {
	if price > w.config.Caps.PerCall {
		return fmt.Errorf("%w: %s, and one call may cost %s", ErrOverCap, price, w.config.Caps.PerCall)
	}
	return sqlite.Transact(ctx, w.journal.db, func(tx *sql.Tx) error {
		return withinDailyCap(ctx, tx, Receipt{At: w.config.Now(), Means: Balance, Amount: price + owed}, w.config.Caps.Daily)
	})
}
