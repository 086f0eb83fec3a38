package wallet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	maxResponseBytes  = 32 << 20
	attemptTimeout    = time.Minute
	firstRetry        = 100 * time.Millisecond
	slowestRetry      = 5 * time.Second
	longestRetryAfter = time.Minute
	// answerLifetime is how long a gate keeps the answer to a payment.
	answerLifetime = 24 * time.Hour
)

const (
	// unknownQuote comes from a seller that has dropped a quote key, and so cannot say whether it was paid.
	unknownQuote = "unknown_quote"
	// paymentClosed comes from a seller that has delivered the request, and has no copy of the answer.
	paymentClosed = "payment_closed"
	// settlementPending means that the transaction was sent and may yet land.
	settlementPending = "settlement_pending"
)

// A Request is one that may have a price.
type Request struct {
	Method string
	URL    string
	// Header is sent but never saved.
	Header http.Header
	Body   []byte
	// Means is Transfer if it is not set.
	Means Means
	// Max, if set, is the most that the caller expects to pay.
	Max *usdc.Amount
	// MaxCharge, if set, is the most that a transfer may pay as a network charge. Max then bounds only the rest.
	MaxCharge *usdc.Amount

	approve func(payee string, amount usdc.Amount) error
}

// A Response is the seller's final answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// Receipt is zero if no payment was asked for.
	Receipt Receipt
}

// Do sends r, and pays if it is answered with 402. It signs at most one payment.
// A refusal is a Response, not an error, except that a lack of funds is ErrNoFunds.
// Any method but GET and HEAD counts as a write, which may end in ErrMayBeDone.
func (w *Wallet) Do(ctx context.Context, r Request) (Response, error) {
	// The daily cap adds up payments by their means, so a payment by an unknown means would escape it.
	if r.Means = cmp.Or(r.Means, Transfer); !slices.Contains([]Means{Transfer, TopUp, Balance, Signature}, r.Means) {
		return Response{}, fmt.Errorf("%q is no means of paying", r.Means)
	}
	request := wire.RequestHash(r.Method, w.Address()+" "+r.URL, r.Body)
	earlier, err := w.journal.adopt(ctx, `request = ?`, request[:])
	if err != nil {
		return Response{}, err
	}
	if earlier != nil {
		answer, err := w.sendUntilDecided(ctx, earlier, r.Header, true)
		usedUp := answer.Status == http.StatusPaymentRequired || answer.Status == http.StatusGone
		if err != nil || !usedUp || w.justTaken(earlier) {
			return answer, err
		}
	}

	answer, err := w.send(ctx, r.Method, r.URL, r.Header, r.Body)
	if err != nil || answer.Status != http.StatusPaymentRequired {
		return answer, err
	}
	isWrite := r.Method != http.MethodGet && r.Method != http.MethodHead
	if isWrite && !r.Means.signsIn() && !keepsAnswers(answer.Header) {
		write := wire.RequestHash(r.Method, "write "+w.Address()+" "+r.URL, r.Body)
		return w.payWrite(ctx, write[:], r, answer.Header, func(ctx context.Context, payment string) (Response, error) {
			return w.send(ctx, r.Method, r.URL, withProof(r.Header, r.Means, payment), r.Body)
		})
	}
	accepted, err := w.accept(ctx, r, answer)
	if err != nil {
		return Response{}, err
	}
	if r.Means == Signature && r.Method == http.MethodGet {
		return w.readSigned(ctx, r, accepted)
	}
	p := &payment{
		Receipt: Receipt{ID: newID(), At: w.config.Now().UTC(), URL: r.URL, Means: r.Means,
			Amount: accepted.amount, Charge: accepted.charge, State: Unfinished}, method: r.Method, body: r.Body,
	}
	if err := w.commit(ctx, p, request[:], accepted); err != nil {
		return Response{}, err
	}
	answer, err = w.sendUntilDecided(ctx, p, r.Header, false)
	var refusal struct{ Error, Message string }
	refused := answer.Status == http.StatusPaymentRequired && json.Unmarshal(answer.Body, &refusal) == nil
	if refused && refusal.Error == "insufficient_funds" {
		return answer, fmt.Errorf("%w: %s", ErrNoFunds, refusal.Message)
	}
	return answer, err
}

// commit signs p if it fits under the daily cap, and saves it.
func (w *Wallet) commit(ctx context.Context, p *payment, request []byte, accepted acceptedOffer) (err error) {
	if err := w.journal.reserve(ctx, p, request, w.config.Caps.Daily); err != nil {
		return err
	}
	if p.proof, err = accepted.sign(ctx); err == nil {
		err = w.journal.saveProof(ctx, p)
	}
	if err != nil {
		p.proof, p.State = "", Refused
		return errors.Join(fmt.Errorf("sign a payment: %w", err), w.journal.finish(ctx, p))
	}
	return nil
}

// Resume sends an unfinished payment again, with the JSON request that it was signed for. It returns a zero Response if
// the payment is finished, or another call is sending it.
func (w *Wallet) Resume(ctx context.Context, id string) (Response, error) {
	p, err := w.journal.adopt(ctx, `id = ?`, id)
	if p == nil {
		return Response{}, err
	}
	if p.method == "" {
		p.release(false)
		return Response{}, errors.New("this payment is for a site's request, which is not saved: " +
			"run its skill again with the same inputs")
	}
	return w.sendUntilDecided(ctx, p, http.Header{"Content-Type": {"application/json"}}, true)
}

// readSigned skips the journal, since a read that is lost can simply be made again.
func (w *Wallet) readSigned(ctx context.Context, r Request, accepted acceptedOffer) (Response, error) {
	proof, err := accepted.sign(ctx)
	if err != nil {
		return Response{}, fmt.Errorf("sign a request: %w", err)
	}
	return w.send(ctx, r.Method, r.URL, withProof(r.Header, r.Means, proof), r.Body)
}

// sendUntilDecided sends p until the seller says how it ended, or the wallet's patience runs out. adopted means that an
// earlier call signed p, and may have sent it.
func (w *Wallet) sendUntilDecided(ctx context.Context, p *payment, header http.Header, adopted bool) (Response, error) {
	// A seller keeps an answer for a day, so after that any refusal ends the payment.
	p.maybeTaken = adopted && w.config.Now().Sub(p.At) < answerLifetime
	p.expired = adopted && !p.maybeTaken
	patience, cancel := context.WithTimeout(ctx, w.config.Patience)
	defer cancel()
	retries := pause.Retries(firstRetry, slowestRetry)
	for {
		answer, err := w.send(patience, p.method, p.URL, withProof(header, p.Means, p.proof), p.body)
		if err == nil && p.conclude(answer) {
			answer.Receipt = p.Receipt
			return answer, errors.Join(p.stillSettling(answer), w.journal.finish(ctx, p))
		}
		p.maybeTaken = true
		if err == nil {
			err = fmt.Errorf("the server answered %d", answer.Status)
		}
		asked, _ := pause.RetryAfter(answer.Header, time.Now())
		if pause.For(patience, max(retries.Next(), min(asked, longestRetryAfter))) != nil {
			return Response{}, errors.Join(fmt.Errorf("%w (%w): the same request will show it again", ErrPending, err),
				w.journal.finish(ctx, p))
		}
	}
}

// conclude sets p's state from an answer, and reports whether to stop sending p.
func (p *payment) conclude(answer Response) bool {
	receipt, hasReceipt := receiptOf(answer)
	settled := receipt.Success
	p.Transaction = cmp.Or(receipt.Transaction, p.Transaction)
	// The gate's refusals have an x402 version, and the market's have a code. A refusal by a proxy in between has
	// neither.
	var body struct {
		X402Version int
		Code        string
	}
	_ = json.Unmarshal(answer.Body, &body)
	status := answer.Status
	fromSeller := body.X402Version != 0 || body.Code != "" || status == http.StatusPaymentRequired
	delivered := settled && status < http.StatusBadRequest
	signInAccepted := p.Means.signsIn() && status < http.StatusMultipleChoices
	deliveredLongAgo := status == http.StatusGone && fromSeller && !settled
	tryLater := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
	// Neither a proxy nor a seller that has lost its quote key knows whether an earlier sending paid.
	outcomeUnknown := p.maybeTaken && (!fromSeller || body.Code == unknownQuote)
	switch {
	case answer.Header.Get(wire.CreditedHeader) != "":
		p.State = Credited
	case delivered, signInAccepted, deliveredLongAgo:
		p.State = Paid
	case settled, status < http.StatusMultipleChoices:
		// Either the money moved and the request failed, or the request succeeded with no receipt. In both cases the
		// payment stays unfinished, and can be sent again.
	case receipt.ErrorReason == settlementPending && !p.expired:
		// The transaction may yet land. The seller looks for it when it is sent the same payment again.
	case hasReceipt, status == http.StatusPaymentRequired && body.X402Version == 0 && p.maybeTaken:
		// The SDK's middleware refuses a payment that has already landed in the same words as one that never will.
		p.State = Unconfirmed
	case status == http.StatusTooManyRequests && p.Means == Signature && fromSeller && !p.maybeTaken:
		// A sign-in moves no money, so it need not be retried, and the caller should hear of the rate limit now.
		p.State = Refused
	case tryLater, outcomeUnknown:
		return false
	default:
		p.State = Refused
	}
	return true
}

// stillSettling returns ErrPending if answer, the last one for p, says that its settlement is still under way.
func (p *payment) stillSettling(answer Response) error {
	if receipt, _ := receiptOf(answer); p.State == Unfinished && receipt.ErrorReason == settlementPending {
		return fmt.Errorf("%w: the same request will show it again", ErrPending)
	}
	return nil
}

// justTaken reports whether p, which was sent again and refused, had probably been accepted a moment before, for this
// same request. The call then fails, and does not pay a second time.
func (w *Wallet) justTaken(p *payment) bool {
	return p.State == Unconfirmed && w.config.Now().Sub(p.At) < time.Minute
}

func (m Means) signsIn() bool { return m == Balance || m == Signature }

func withProof(header http.Header, means Means, proof string) http.Header {
	name := wire.PaymentHeader
	if means.signsIn() {
		name = wire.SignInHeader
	}
	proven := http.Header{}
	maps.Copy(proven, header)
	proven.Set(name, proof)
	return proven
}

func (w *Wallet) send(ctx context.Context, method, url string, header http.Header, body []byte) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	maps.Copy(request.Header, header)
	response, err := w.client.Do(request)
	if err != nil {
		return Response{}, neterr.Plain(err)
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	if err != nil {
		return Response{}, fmt.Errorf("read the answer of %s: %w", url, err)
	}
	return Response{Status: response.StatusCode, Header: response.Header, Body: content}, nil
}
