package gate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/x402/solana"
)

// expiryGrace covers a claim that another request is committing as its quote
// expires, and the difference between two replicas' clocks.
const expiryGrace = 5 * time.Second

// claim verifies a payment that the store does not know, and saves it.
// ErrBusy and ErrAlreadyClaimed mean that the caller should look again.
func (g *Gate) claim(ctx context.Context, s shown) (Payment, error) {
	left := s.quote.expires().Sub(g.config.Now())
	if left < -expiryGrace {
		return Payment{}, askToPay(Expired, "The quote has expired, and nothing was charged.")
	}
	if left <= 0 {
		return Payment{}, ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()

	p := s.payment
	var checks errgroup.Group
	checks.Go(func() error { return g.verify(ctx, s) })
	checks.Go(func() (err error) {
		p.ClaimedAt, err = g.config.Chain.Tip(ctx, solana.Confirmed)
		return err
	})
	if err := checks.Wait(); err != nil {
		// A transaction stops verifying once it lands, and another request may have sent it.
		if _, lookup := g.config.Store.Payment(ctx, p.ID); !errors.Is(lookup, ErrNotFound) {
			return Payment{}, ErrAlreadyClaimed
		}
		return Payment{}, err
	}
	return p, g.config.Store.Claim(ctx, p)
}

func (g *Gate) verify(ctx context.Context, s shown) error {
	verdict, err := g.config.Facilitator.Verify(ctx, s.payload, s.terms)
	var reason string
	switch refused, ok := errors.AsType[*x402.VerifyError](err); {
	case ok:
		reason = refused.InvalidReason
	case err != nil:
		return fmt.Errorf("verify payment %s: %w", s.payment.ID, err)
	case verdict.IsValid:
		return nil
	default:
		reason = verdict.InvalidReason
	}

	// Facilitators give one code for no funds, an old blockhash and their own
	// RPC being down, so the chain is asked which it is.
	holding, err := g.config.Chain.Holding(ctx, s.payment.Payer)
	if err != nil {
		return err
	}
	if holding.Blocked || holding.Amount < s.payment.Amount {
		return askToPay(InsufficientFunds, "The wallet cannot spend "+s.payment.Amount.String()+" of USDC.")
	}
	if known, err := g.config.Chain.KnowsBlockhash(ctx, s.blockhash); err != nil {
		return err
	} else if !known {
		return askToPay(Expired, "The transaction's blockhash has expired, and nothing was charged.")
	}
	if reason == facilitator.ErrTransactionSimulationFailed || reason == facilitator.ErrRecipientATAMissing {
		return fmt.Errorf("verify payment %s: %s, although the payer has the funds: check the fee payer's SOL and the payee's USDC account", s.payment.ID, reason)
	}
	return &RefusalError{http.StatusBadRequest, Malformed, "The facilitator refused the payment: " + reason + "."}
}
