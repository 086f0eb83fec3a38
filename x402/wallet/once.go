package wallet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/x402/wire"
)

// The x402 SDK's middleware verifies a payment, runs the request, and only then settles. It keeps no
// answer, so showing it a payment again runs the request again, and its 402 may follow a request that
// took effect. A write to any seller but Wayfare's gate is therefore sent with its payment once.

// ErrMayBeDone means that a write went out with a payment, in this call or an earlier one, and that the
// seller has not said how it ended. The write may have taken effect, and the money may have moved.
var ErrMayBeDone = errors.New("the request was sent with a payment, and may have been both done and paid for")

// ErrNotSent may be wrapped by the error of a Bill's Send, to say that the request never left.
var ErrNotSent = errors.New("the request was not sent")

// writeHold is how long a write is refused after the same write ended with an unknown outcome. A transaction can land
// for about 90 seconds after it was signed, and a caller that retries in a loop has given up within this time.
const writeHold = 5 * time.Minute

// keepsAnswers reports whether a 402 is from Wayfare's gate. That gate settles a payment before it passes the request
// on, and answers a payment that it has seen before with the stored answer, so sending one twice is safe.
func keepsAnswers(asked http.Header) bool {
	var terms struct{ Error, Message string }
	err := wire.Decode(asked.Get(wire.TermsHeader), &terms)
	return err == nil && terms.Error == "payment_required" && terms.Message != ""
}

// holdWrite returns ErrMayBeDone if the outcome of an earlier payment for the same write is still unknown. After
// writeHold it refuses one last time and closes that payment, so that the caller can repeat the write on purpose.
func (w *Wallet) holdWrite(ctx context.Context, request []byte) error {
	earlier, err := w.journal.adopt(ctx, `request = ?`, request)
	if earlier == nil {
		return err
	}
	age := w.config.Now().Sub(earlier.At)
	if age >= writeHold {
		earlier.State = Unconfirmed
	}
	if err := w.journal.finish(ctx, earlier); err != nil {
		return errors.Join(ErrMayBeDone, err)
	}
	switch {
	case age < writeHold:
		return fmt.Errorf("%w, by an earlier call; it is not sent again for %s", ErrMayBeDone, (writeHold - age).Round(time.Second))
	case age < answerLifetime:
		return fmt.Errorf("%w, by an earlier call; it was not sent now, and the next call will pay and send it anew", ErrMayBeDone)
	default:
		return nil
	}
}

// concludeWrite sets p's state from the one answer that a paid write gets. An error means that the answer is about the
// payment, and is not the site's answer to the write. If the answer leaves the outcome unknown, p stays unfinished, and
// holdWrite then refuses the same write.
func (p *payment) concludeWrite(answer Response) error {
	receipt, hasReceipt := receiptOf(answer)
	p.Transaction = receipt.Transaction
	switch status := answer.Status; {
	case receipt.Success:
		p.State = Paid
	case hasReceipt:
		return fmt.Errorf("%w: its settlement ended as %.60q", ErrMayBeDone, receipt.ErrorReason)
	case asksAnew(answer):
		p.State = Refused
	case status == http.StatusPaymentRequired:
		return fmt.Errorf("%w: the site answered 402, and did not say why", ErrMayBeDone)
	case status < http.StatusBadRequest:
		p.State = Unconfirmed
	case status < http.StatusInternalServerError && status != http.StatusRequestTimeout && status != statusClientClosed:
		// The middleware does not settle a request that the site refused.
		p.State = Refused
	}
	return nil
}

// statusClientClosed, like 408, comes from a proxy that gave up on a request which the site may still be handling.
const statusClientClosed = 499

func receiptOf(answer Response) (receipt x402.SettleResponse, found bool) {
	header := answer.Header.Get(wire.ReceiptHeader)
	if wire.Decode(header, &receipt) != nil {
		receipt = x402.SettleResponse{}
	}
	return receipt, header != ""
}

// asksAnew reports whether a payment failed verification, in which case the request never ran. Such a 402 has new
// terms. The 402 of a failed settlement, which comes after the request, has a receipt instead.
func asksAnew(answer Response) bool {
	hasTerms, hasReceipt := answer.Header.Get(wire.TermsHeader) != "", answer.Header.Get(wire.ReceiptHeader) != ""
	return answer.Status == http.StatusPaymentRequired && hasTerms && !hasReceipt
}

// payWrite pays for a write to a seller that keeps no answers. request is the write's hash in the journal.
func (w *Wallet) payWrite(ctx context.Context, request []byte, r Request, asked http.Header, send sendFunc) (Response, error) {
	if err := w.holdWrite(ctx, request); err != nil {
		return Response{}, err
	}
	p, err := w.signUnsaved(ctx, request, r, asked)
	if err != nil {
		return Response{}, err
	}
	answer, err := send(ctx, p.proof)
	switch {
	case errors.Is(err, ErrNotSent):
		p.State = Refused
	case err != nil:
		err = fmt.Errorf("%w: %w", errAnswerLost, err)
	default:
		err = p.concludeWrite(answer)
	}
	// If this fails, the payment stays unfinished and the same write is refused for a while. The error is dropped,
	// because the caller needs the write's outcome more.
	_ = w.journal.finish(ctx, p)
	answer.Receipt = p.Receipt
	return answer, err
}

var errAnswerLost = fmt.Errorf("%w: its answer was lost", ErrMayBeDone)

type sendFunc = func(ctx context.Context, payment string) (Response, error)
