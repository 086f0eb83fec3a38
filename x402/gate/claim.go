package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"

	"github.com/wayfare-market/wayfare/x402/solana"
)

// ExpiryGrace is how long after a quote expires its payment is answered with
// 503 and not 402. It covers a claim that another request is still committing,
// and the difference between two replicas' clocks.
const ExpiryGrace = 5 * time.Second

// nodeLag is how long after a quote its payment's blockhash may be too new for our node, and not too old.
const nodeLag = 3 * time.Second

// claim verifies a payment that the store does not know, and saves it.
// ErrBusy and ErrAlreadyClaimed mean that the caller should look again.
func (g *Gate) claim(ctx context.Context, s shown) (Payment, error) {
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
	var shared bool
	var witnessed error
	var witness sync.WaitGroup
	witness.Go(func() { p.ClaimedAt, shared, witnessed = g.witness(ctx, s.tx.Message.RecentBlockhash) })
	reason, err := g.verify(ctx, s)
	witness.Wait()
	if reason != "" {
		if shared {
			// A shared sighting cannot say whether the blockhash has expired since.
			_, witnessed = g.config.Chain.Witness(ctx, s.tx.Message.RecentBlockhash)
		}
		err = g.explain(ctx, s, reason, witnessed)
	}
	if errors.Is(witnessed, solana.ErrUnknownBlockhash) {
		// If the facilitator's node knows it, ours may soon.
		witnessed = ErrBusy
	}
	if err = cmp.Or(err, witnessed); err != nil {
		// A transaction stops verifying once it lands, and another request may have sent it.
		if _, lookup := g.config.Store.Payment(ctx, p.ID); !errors.Is(lookup, ErrNotFound) {
			return Payment{}, ErrAlreadyClaimed
		}
		return Payment{}, err
	}
	return p, g.config.Store.Claim(ctx, p)
}

// verify returns the facilitator's reason if it refuses the payment.
func (g *Gate) verify(ctx context.Context, s shown) (reason string, _ error) {
	verdict, err := g.config.Facilitator.Verify(ctx, s.payload, s.terms)
	switch refused, ok := errors.AsType[*x402.VerifyError](err); {
	case ok:
		return cmp.Or(refused.InvalidReason, "invalid"), nil
	case err != nil:
		return "", fmt.Errorf("verify payment %s: %w", s.payment.ID, err)
	case verdict.IsValid:
		return "", nil
	default:
		return cmp.Or(verdict.InvalidReason, "invalid"), nil
	}
}

// explain asks the chain what a refusal means. Facilitators give one code for
// no funds, an old blockhash and their own RPC being down.
func (g *Gate) explain(ctx context.Context, s shown, reason string, witnessed error) error {
	holding, err := g.config.Chain.Holding(ctx, s.payment.Payer)
	if err != nil {
		return err
	}
	if holding.Blocked || holding.Amount < s.payment.Amount {
		return askToPay(InsufficientFunds, "The wallet cannot spend "+s.payment.Amount.String()+" of USDC.")
	}
	if errors.Is(witnessed, solana.ErrUnknownBlockhash) {
		if s.quote.expires().Sub(g.config.Now()) > QuoteLifetime-nodeLag {
			return ErrBusy
		}
		return askToPay(Expired, "The transaction's blockhash has expired, and nothing was charged.")
	}
	// The Go and TypeScript facilitators give these reasons different prefixes.
	switch {
	case strings.Contains(reason, "simulation_failed"), strings.Contains(reason, "unexpected_verify_error"), reason == facilitator.ErrRecipientATAMissing:
		return fmt.Errorf("verify payment %s: %s, although the payer has the funds: check the fee payer's SOL and the payee's USDC account", s.payment.ID, reason)
	case strings.Contains(reason, "fee_payer_not_managed") && s.tx.Message.AccountKeys[0].String() == g.support.Load().feePayer:
		return cmp.Or(g.askSupport(ctx), error(askToPay(Expired, "The facilitator no longer has that fee payer, and nothing was charged.")))
	}
	return &RefusalError{http.StatusBadRequest, Malformed, "The facilitator refused the payment: " + reason + "."}
}
