package replay

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/skill"
)

// A Payer answers the 402s of one run.
type Payer interface {
	// Pay sends the bill's request with a payment, and returns nil to have the
	// run go on with what Send last got. It sends again only what the site's
	// gate has turned away, and returns Unpaid only if that is all it sent.
	Pay(ctx context.Context, bill Bill) *Unpaid
}

// A Bill is a request that the site answered with 402.
type Bill struct {
	Request Request
	Writes  bool
	// Header is that of the 402.
	Header http.Header
	// Send makes the request once more, with one more header.
	Send func(ctx context.Context, payment skill.Pair) (status int, header http.Header, body []byte, err error)
}

// Unpaid says why a bill was not paid, and what the caller can do about it.
type Unpaid struct {
	Reason, Next string
	// DoneBefore says that an earlier call's payment bought this request, so a write has taken effect.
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

// Total is the fee, whenever it is paid.
func (f SiteFee) Total() usdc.Amount { return f.Paid + f.Owed }

// sendPaying is send, with the price paid if the site asks one.
func (x *run) sendPaying(ctx context.Context, request Request, repeatable bool) (*extract.Doc, error) {
	doc, err := x.send(ctx, request, repeatable)
	if err != nil || doc.Status != http.StatusPaymentRequired || x.Payer == nil {
		return doc, err
	}
	unpaid := x.Payer.Pay(ctx, Bill{
		Request: request, Writes: !repeatable, Header: doc.Header,
		Send: func(ctx context.Context, payment skill.Pair) (int, http.Header, []byte, error) {
			paid := request
			paid.Headers = append(slices.Clip(request.Headers), payment)
			if doc, err = x.send(ctx, paid, repeatable); err != nil {
				return 0, nil, nil, err
			}
			return doc.Status, doc.Header, doc.Body, nil
		},
	})
	if unpaid != nil && errors.Is(ctx.Err(), context.Canceled) {
		// As in send, this says that the request had no effect.
		return nil, &net.OpError{Op: "dial", Err: ctx.Err()}
	}
	if unpaid != nil {
		return nil, &failure{code: CodePaymentRequired, reason: unpaid.Reason, next: unpaid.Next, doneBefore: unpaid.DoneBefore}
	}
	return doc, err
}
