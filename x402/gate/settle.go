package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	settleTimeout = time.Minute
	// resolvers is how many payments Resolve asks about at once.
	resolvers = 8
)

// settle sends a claimed payment, and returns the payment in its new state. The work goes on even if ctx ends.
// Concurrent requests with the same payment share one attempt.
func (g *Gate) settle(ctx context.Context, p Payment, s unverified, isNew bool) (Payment, error) {
	attempt := g.attempts.DoChan(p.ID, func() (any, error) {
		g.detached.RLock()
		defer g.detached.RUnlock()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
		defer cancel()
		settled, err := g.attempt(ctx, p, s, isNew)
		if err != nil {
			g.config.Logger.WarnContext(ctx, "a payment's outcome is still unknown", "payment", p.ID, "error", err)
			return p, nil
		}
		return settled, nil
	})
	select {
	case result := <-attempt:
		settled, _ := result.Val.(Payment)
		return settled, nil
	case <-ctx.Done():
		return p, ctx.Err()
	}
}

// attempt sends a payment, unless the chain shows that an earlier attempt has already decided it.
func (g *Gate) attempt(ctx context.Context, p Payment, s unverified, isNew bool) (Payment, error) {
	if !isNew {
		if known, err := g.resolve(ctx, p); err != nil || known.State != Claimed {
			return known, err
		}
	}
	if landed, seen := s.authorization.Submit(ctx, isNew); seen && landed.MessageHash == p.MessageHash {
		return g.record(ctx, p, landed)
	}
	return g.resolve(ctx, p)
}

// Resolve asks the chain about every payment whose outcome is unknown, and
// sends nothing. Call it every minute or so: a caller that never comes back
// leaves its payment open until then.
func (g *Gate) Resolve(ctx context.Context) error {
	open, err := g.config.Payments.Unsettled(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(resolvers)
	for _, p := range open {
		group.Go(func() error {
			// A payer can make its own history slow to search, so each payment gets its own time limit.
			ctx, cancel := context.WithTimeout(ctx, settleTimeout)
			defer cancel()
			if _, err := g.resolve(ctx, p); err != nil {
				return fmt.Errorf("resolve payment %s: %w", p.ID, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// resolve asks the chain what became of a claimed payment. It stays Claimed while that is unknown.
func (g *Gate) resolve(ctx context.Context, p Payment) (Payment, error) {
	claim := chain.Claim{QuoteID: p.ID, MessageHash: p.MessageHash, Payer: p.Payer, Source: p.Source, At: p.ClaimedAt}
	switch landed, err := g.acceptor.Outcome(ctx, claim); {
	case err == nil:
		return g.record(ctx, p, landed)
	case errors.Is(err, chain.ErrExpired):
		return g.fail(ctx, p, Expired)
	case errors.Is(err, chain.ErrNotSeen):
		return p, nil
	default:
		return p, err
	}
}

// record stores the outcome of the payment's transaction.
func (g *Gate) record(ctx context.Context, p Payment, landed chain.Transaction) (Payment, error) {
	if landed.Failed {
		p.FailedIn = &landed
		return g.fail(ctx, p, TransactionFailed)
	}
	paid, err := g.findPayee(ctx, func(wallet chain.Address) bool {
		return landed.Changes[g.config.Chain.TokenAccount(wallet)] >= p.Amount
	})
	if err != nil {
		return p, err
	}
	if paid.IsZero() {
		return p, fmt.Errorf("transaction %s did not bring the seller %s", landed.Signature, p.Amount)
	}
	if err := g.config.Payments.Settle(ctx, p, landed); err != nil {
		return p, err
	}
	p.State, p.Signature = Settled, landed.Signature
	return p, nil
}

// fail returns the payment as the store then has it, since another replica may have settled it first.
func (g *Gate) fail(ctx context.Context, p Payment, reason Reason) (Payment, error) {
	if err := g.config.Payments.Fail(ctx, p, reason); err != nil {
		return p, err
	}
	return g.config.Payments.Payment(ctx, p.ID)
}
