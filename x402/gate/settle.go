package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	settleTimeout = time.Minute
	// expiryBlocks is twice the life of a blockhash.
	expiryBlocks = 300
	// lookBackSlots covers a transaction that landed just before its claim.
	lookBackSlots = 300
	resolvers     = 8
)

// settle sends a claimed payment and returns it as it then stands. The work
// goes on if ctx ends, and requests that show the same payment share it.
func (g *Gate) settle(ctx context.Context, p Payment, s shown, isNew bool) (Payment, error) {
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

// attempt takes only a hint from the facilitator. Its failure may be a lost
// answer, and its success is another party's word.
func (g *Gate) attempt(ctx context.Context, p Payment, s shown, isNew bool) (Payment, error) {
	if !isNew {
		if known, err := g.resolve(ctx, p); err != nil || known.State != Claimed {
			return known, err
		}
	}
	if local, ok := g.config.Facilitator.(*solana.Facilitator); ok && isNew {
		// The claim has only just verified it, which Settle would do again.
		if landed, err := local.SettleVerified(ctx, s.tx); err == nil && landed.MessageHash == p.MessageHash {
			return g.record(ctx, p, landed)
		}
		return g.resolve(ctx, p)
	}
	// Sending again is safe: these bytes can land only once.
	var hint string
	reply, err := g.config.Facilitator.Settle(ctx, s.payload, s.terms)
	if failure, ok := errors.AsType[*x402.SettleError](err); ok {
		hint = failure.Transaction
	} else if err == nil {
		hint = reply.Transaction
	}
	if signature, err := chain.ParseTxID(hint); err == nil {
		if landed, err := g.config.Chain.Transaction(ctx, signature, chain.Confirmed); err == nil && landed.MessageHash == p.MessageHash {
			return g.record(ctx, p, landed)
		}
	}
	return g.resolve(ctx, p)
}

// Resolve asks the chain about every payment whose outcome is unknown, and
// sends nothing. Call it every minute or so: a caller that never comes back
// leaves its payment open until then.
func (g *Gate) Resolve(ctx context.Context) error {
	open, err := g.config.Store.Unsettled(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(resolvers)
	for _, p := range open {
		group.Go(func() error {
			// A payer can make its own history long, but holds up nobody else with it.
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

// resolve finds a payment by its memo in the history of the account that pays.
func (g *Gate) resolve(ctx context.Context, p Payment) (Payment, error) {
	// The order matters: only a search made after the expiry proves absence.
	final, err := g.config.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return p, err
	}
	tip, err := g.config.Chain.Tip(ctx, chain.Confirmed)
	if err != nil {
		return p, err
	}
	for mention, err := range g.config.Chain.History(ctx, p.Source, max(p.ClaimedAt.Slot-lookBackSlots, 0), max(tip.Slot, final.Slot)) {
		if err != nil {
			return p, err
		}
		if mention.Memo != "" && !strings.Contains(mention.Memo, p.ID) {
			continue
		}
		landed, err := g.config.Chain.Transaction(ctx, mention.Signature, chain.Confirmed)
		if err != nil {
			return p, err
		}
		// Anybody can copy a memo.
		if landed.MessageHash == p.MessageHash {
			return g.record(ctx, p, landed)
		}
	}
	if final.Height > p.ClaimedAt.Height+expiryBlocks {
		return g.fail(ctx, p, Expired)
	}
	return p, nil
}

func (g *Gate) record(ctx context.Context, p Payment, landed chain.Transaction) (Payment, error) {
	if landed.Failed {
		return g.fail(ctx, p, TransactionFailed)
	}
	if received := landed.Changes[g.config.Chain.Network().TokenAccount(g.payTo)]; received < p.Amount {
		return p, fmt.Errorf("transaction %s brought %s, not %s", landed.Signature, received, p.Amount)
	}
	if err := g.config.Store.Settle(ctx, p, landed); err != nil {
		return p, err
	}
	p.State, p.Signature = Settled, landed.Signature
	return p, nil
}

// fail returns the store's word, since another replica may know better.
func (g *Gate) fail(ctx context.Context, p Payment, reason Reason) (Payment, error) {
	if err := g.config.Store.Fail(ctx, p, reason); err != nil {
		return p, err
	}
	return g.config.Store.Payment(ctx, p.ID)
}
