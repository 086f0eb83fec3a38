package gate

import (
	"context"
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// ExpiryGrace is how long after a quote expires its payment is still answered with 503, and not with 402. A 402 tells
// the payer that nothing was charged, which may be untrue while another request is still committing a claim of the
// payment, or another replica's clock is behind ours.
const ExpiryGrace = 5 * time.Second

// readAuthorization has the network check that payload pays q.
func (g *Gate) readAuthorization(q quote, payload map[string]any) (unverified, error) {
	authorization, err := g.acceptor.Read(g.describe(q), payload)
	if err = q.checkCharge(authorization, err); err != nil {
		return unverified{}, asRefusal(err)
	}
	claim := authorization.Claim()
	payment := Payment{
		Purchase:    Purchase{ID: claim.QuoteID, Payer: claim.Payer, Amount: q.transferred()},
		Charge:      q.charge.Amount,
		MessageHash: claim.MessageHash, Source: claim.Source, State: Claimed,
	}
	return unverified{payment: payment, quote: q, authorization: authorization}, nil
}

// claim verifies a payment that the store does not know, and saves it. ErrBusy and ErrAlreadyClaimed mean that the
// caller should read the store again.
func (g *Gate) claim(ctx context.Context, s unverified) (Payment, error) {
	left := s.quote.expires().Sub(g.config.Now())
	if left < -ExpiryGrace {
		return Payment{}, askToPay(Expired, "The quote has expired, and nothing was charged.")
	}
	if left <= 0 {
		return Payment{}, ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()

	p := s.payment
	var err error
	if p.ClaimedAt, err = s.authorization.Verify(ctx); err != nil {
		// A payment stops verifying once it has landed, and a duplicate of this request may have sent it meanwhile.
		if _, lookup := g.config.Payments.Payment(ctx, p.ID); !errors.Is(lookup, ErrNotFound) {
			return Payment{}, ErrAlreadyClaimed
		}
		return Payment{}, asRefusal(err)
	}
	return p, g.config.Payments.Claim(ctx, p)
}

// curableDefects are the rejections that a new payment can cure, so they are answered with new terms.
var curableDefects = map[chain.Defect]Reason{
	chain.WrongQuote:        WrongRequest,
	chain.Underpaid:         Underpaid,
	chain.InsufficientFunds: InsufficientFunds,
	chain.Stale:             Expired,
}

// asRefusal turns the network's rejection of a payment into the gate's refusal. Other errors pass unchanged.
func asRefusal(err error) error {
	if errors.Is(err, chain.ErrNodeBehind) {
		return ErrBusy
	}
	rejection, ok := errors.AsType[*chain.RejectionError](err)
	if !ok {
		return err
	}
	if reason, curable := curableDefects[rejection.Defect]; curable {
		return askToPay(reason, rejection.Message)
	}
	return malformed("%s", rejection.Message)
}
