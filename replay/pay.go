package replay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Payer answers the 402s of one run.
type Payer interface {
	// Pay sends the bill's request with a payment. If it returns nil, the run continues with the response that
	// Send got last. It may send a write again only if the site refused the payment before handling the write.
	// If it returns Unpaid for a write that may have taken effect, it sets DoneBefore.
	Pay(ctx context.Context, bill Bill) *Unpaid
}

// A Bill is a request that the site answered with 402.
type Bill struct {
	Request Request
	Writes  bool
	// Task names the skill, the step and the inputs. It is the same when a call is retried,
	// although the request's tokens may differ, so a payer can use it to avoid paying twice.
	Task string
	// Header is the header of the 402 response.
	Header http.Header
	// Send makes the request once more, with one more header. Its error may wrap ErrNotSent.
	Send func(ctx context.Context, payment skill.Pair) (status int, header http.Header, body []byte, err error)
}

// Unpaid says why a bill was not paid, and what the caller can do about it.
type Unpaid struct {
	Reason string
	Next   advice.Text
	// DoneBefore says that the request went out with a payment, in this call or an earlier one,
	// so a write may have taken effect.
	DoneBefore bool
}

// SiteFee is what a run cost its caller for the site's owner.
type SiteFee struct {
	Paid usdc.Amount `json:"paid,omitempty"`
	// Owed is recorded, and will be paid later.
	Owed usdc.Amount `json:"owed,omitempty"`
	// Note is what the caller should know of the owner's terms, such as why a fee is still owed.
	Note string `json:"note,omitempty"`
}

// Total is what was paid and what is still owed.
func (f SiteFee) Total() usdc.Amount { return f.Paid + f.Owed }

// sendPaying sends a request, and passes a 402 to the Payer.
func (x *run) sendPaying(ctx context.Context, step skill.Step, request Request, repeatable bool) (*extract.Doc, error) {
	doc, err := x.send(ctx, request, repeatable)
	if err != nil || doc.Status != http.StatusPaymentRequired || x.Payer == nil {
		return doc, err
	}
	sentPayment := false
	unpaid := x.Payer.Pay(ctx, Bill{
		Request: request, Writes: !repeatable, Header: doc.Header,
		Task: fmt.Sprintf("%s %s %s %s %q", x.skill.ID, step.Origin, step.Method, step.Origin+step.Path, x.call.Inputs),
		Send: func(ctx context.Context, payment skill.Pair) (int, http.Header, []byte, error) {
			paid := request
			paid.Headers, sentPayment = append(slices.Clip(request.Headers), payment), true
			if doc, err = x.send(ctx, paid, repeatable); err != nil {
				return 0, nil, nil, err
			}
			return doc.Status, doc.Header, doc.Body, nil
		},
	})
	switch {
	case unpaid != nil && !unpaid.DoneBefore && errors.Is(ctx.Err(), context.Canceled):
		return nil, unsentError{ctx.Err()}
	case unpaid != nil:
		return nil, &failure{code: CodePaymentRequired, reason: unpaid.Reason, next: unpaid.Next, doneBefore: unpaid.DoneBefore}
	case sentPayment && err == nil && doc.Status == http.StatusPaymentRequired:
		// x402's own middleware runs a request before it settles, and answers 402 if settling then fails.
		return nil, &failure{code: CodePaymentRequired, reason: label(step) + " answered 402 to its payment", doneBefore: true}
	default:
		return doc, err
	}
}
