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
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/sqlite"
	"github.com/wayfare-market/wayfare/internal/x402wire"
	"github.com/wayfare-market/wayfare/ledger/usdc"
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
	// Send makes the request with payment as its PAYMENT-SIGNATURE.
	Send func(ctx context.Context, payment string) (Response, error)
	// Fresh pays anew if an earlier payment only fetches an answer that was stored over a minute ago.
	Fresh bool
}

// ErrAnswerGone means that a bill's request was done under an earlier payment. Another Pay would pay, and do it again.
var ErrAnswerGone = errors.New("an earlier call paid for it and it was done, but its answer is gone")

const maxStoredSeconds = 60

// finalRefusals are the statuses by which a gate says that a payment will never buy its request.
var finalRefusals = []int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusConflict, http.StatusGone}

// Pay answers a bill by transfer, or with an earlier payment that is still good for it.
//
// It sends the request again only after the gate has said that it did not pass
// it on. So an error means that the request had no effect, and with none the
// outcome is that of the last Send. The receipt is zero unless a new payment was signed.
func (w *Wallet) Pay(ctx context.Context, b Bill) (Receipt, error) {
	target, err := url.Parse(b.URL)
	if err != nil {
		return Receipt{}, errors.New("the bill's URL is malformed")
	}
	request := x402wire.RequestHash(b.Method, "bill "+w.Address()+" "+b.URL, b.Body)
	earlier, err := w.journal.adopt(ctx, `request = ?`, request[:])
	if err != nil {
		return Receipt{}, err
	}
	if earlier != nil {
		earlier.maybeTaken = w.config.Now().Sub(earlier.At) < 24*time.Hour
		answer, err := w.present(ctx, earlier, b)
		age, _ := strconv.Atoi(answer.Header.Get(x402wire.StoredHeader))
		reason := gateRefusal(answer, finalRefusals...)
		if reason == paymentClosed && earlier.maybeTaken && !b.Fresh {
			return Receipt{}, ErrAnswerGone
		}
		if useless := reason != "" && (reason != unknownQuote || !earlier.maybeTaken) || b.Fresh && age > maxStoredSeconds; !useless {
			return Receipt{}, err
		}
	}

	d, err := w.accept(ctx, Request{Means: Transfer, approve: b.Approve}, Response{Header: b.Header})
	if err != nil {
		return Receipt{}, err
	}
	p := &payment{Receipt: Receipt{ID: newID(), At: w.config.Now().UTC(), URL: target.Scheme + "://" + target.Host, Means: Transfer, Amount: d.amount, State: Unfinished}}
	if err := w.commit(ctx, p, request[:], d); err != nil {
		return Receipt{}, err
	}
	answer, err := w.present(ctx, p, b)
	if reason := gateRefusal(answer, finalRefusals...); reason != "" {
		err = fmt.Errorf("the site refused the payment: %.40q", reason)
	}
	return p.Receipt, err
}

// present sends p for as long as the gate says that it is settling.
func (w *Wallet) present(ctx context.Context, p *payment, b Bill) (Response, error) {
	// If this fails the payment stays unfinished, and is shown again. The request's outcome matters more.
	defer func() { _ = w.journal.finish(ctx, p) }()
	for wait := firstRetry; ; wait = min(2*wait, slowestRetry) {
		answer, err := b.Send(ctx, p.proof)
		if err != nil || p.conclude(answer) || gateRefusal(answer, http.StatusServiceUnavailable) != "settlement_pending" {
			// Send's caller knows what its error means.
			return answer, nil
		}
		p.maybeTaken = true
		if pause.For(ctx, wait) != nil {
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
	if !slices.Contains(statuses, answer.Status) || answer.Header.Get(x402wire.ReceiptHeader) != "" ||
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
