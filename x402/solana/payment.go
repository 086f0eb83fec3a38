package solana

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	sol "github.com/gagliardetto/solana-go"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm/exact/facilitator"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// nodeLag is how far our node may be behind the buyer's. For this long after a quote, a blockhash that our node
// does not know is taken to be too new, and afterwards too old.
const nodeLag = 3 * time.Second

// A payment is a transfer that the payer has signed, and the fee payer not yet. It implements chain.Authorization.
type payment struct {
	acceptor *acceptor
	quote    chain.Quote
	claim    chain.Claim
	tx       *sol.Transaction
	// payload and terms are what the facilitator is given.
	payload, terms []byte
}

func (p *payment) Claim() chain.Claim { return p.claim }

func (p *payment) feePayer() string { return p.tx.Message.AccountKeys[0].String() }

// Verify asks the facilitator about the payment and our own node about its blockhash, both at once.
func (p *payment) Verify(ctx context.Context) (chain.Position, error) {
	blockhash := p.tx.Message.RecentBlockhash
	var validAt chain.Position
	var cached bool
	var blockhashErr error
	var check sync.WaitGroup
	check.Go(func() { validAt, cached, blockhashErr = p.acceptor.checkBlockhash(ctx, blockhash) })
	reason, err := p.askFacilitator(ctx)
	check.Wait()
	if reason != "" {
		if cached {
			// The blockhash may have expired since it was cached, which would explain the refusal.
			_, blockhashErr = p.acceptor.node.Witness(ctx, blockhash)
		}
		err = p.explainRefusal(ctx, reason, blockhashErr)
	}
	if errors.Is(blockhashErr, ErrUnknownBlockhash) {
		// If the facilitator's node knows the blockhash, ours may soon.
		blockhashErr = chain.ErrNodeBehind
	}
	return validAt, cmp.Or(err, blockhashErr)
}

// askFacilitator returns the facilitator's reason if it refuses the payment.
func (p *payment) askFacilitator(ctx context.Context) (reason string, _ error) {
	verdict, err := p.acceptor.facilitator.Verify(ctx, p.payload, p.terms)
	switch refused, ok := errors.AsType[*x402.VerifyError](err); {
	case ok:
		return cmp.Or(refused.InvalidReason, "invalid"), nil
	case err != nil:
		return "", fmt.Errorf("verify payment %s: %w", p.quote.ID, err)
	case verdict.IsValid:
		return "", nil
	default:
		return cmp.Or(verdict.InvalidReason, "invalid"), nil
	}
}

// explainRefusal asks the chain why the facilitator refused. Facilitators give the same reason for a payer without
// funds, an old blockhash and their own RPC being down, and the payer must act differently on each.
func (p *payment) explainRefusal(ctx context.Context, reason string, blockhashErr error) error {
	holding, err := p.acceptor.node.Holding(ctx, p.claim.Payer)
	if err != nil {
		return err
	}
	if holding.Blocked || holding.Amount < p.quote.Amount {
		return chain.Reject(chain.InsufficientFunds, "The wallet cannot spend %s of USDC.", p.quote.Amount)
	}
	if errors.Is(blockhashErr, ErrUnknownBlockhash) {
		if p.acceptor.now().Sub(p.quote.IssuedAt) < nodeLag {
			return chain.ErrNodeBehind
		}
		return chain.Reject(chain.Stale, "The transaction's blockhash has expired, and nothing was charged.")
	}
	// The Go and TypeScript facilitators give these reasons different prefixes.
	failedToSimulate := strings.Contains(reason, "simulation_failed") || strings.Contains(reason, "unexpected_verify_error")
	if failedToSimulate || reason == facilitator.ErrRecipientATAMissing {
		return fmt.Errorf("verify payment %s: %s, although the payer has the funds: "+
			"check the fee payer's SOL and the payee's USDC account", p.quote.ID, reason)
	}
	weOfferedFeePayer := p.feePayer() == p.acceptor.support.Load().feePayer
	if weOfferedFeePayer && strings.Contains(reason, "fee_payer_not_managed") {
		if err := p.acceptor.askSupport(ctx); err != nil {
			return err
		}
		return chain.Reject(chain.Stale, "The facilitator no longer has that fee payer, and nothing was charged.")
	}
	return chain.Reject(chain.Malformed, "The facilitator refused the payment: %s.", reason)
}

// Submit uses the facilitator's reply only to know which transaction to ask the chain about. A reported failure may
// be a reply that was lost, and a reported success is another party's word.
func (p *payment) Submit(ctx context.Context, justVerified bool) (landed chain.Transaction, seen bool) {
	if local, ok := p.acceptor.facilitator.(*Facilitator); ok && justVerified {
		// Settle would verify the payment a second time.
		landed, err := local.settleVerified(ctx, p.tx)
		return landed, err == nil
	}
	// Sending again is safe: these bytes can land only once.
	var reported string
	reply, err := p.acceptor.facilitator.Settle(ctx, p.payload, p.terms)
	if failure, ok := errors.AsType[*x402.SettleError](err); ok {
		reported = failure.Transaction
	} else if err == nil {
		reported = reply.Transaction
	}
	id, err := chain.ParseTxID(reported)
	if err == nil {
		landed, err = p.acceptor.node.Transaction(ctx, id, chain.Confirmed)
	}
	return landed, err == nil
}

const (
	// validHashLifetime is a few blocks. Within it, most buyers sign with the same blockhashes.
	validHashLifetime = 2 * time.Second
	maxValidHashes    = 64
)

// A validHash is the node's answer that a blockhash was valid at a block. Expiry can be counted from that block
// however old the answer is, so payments with the same blockhash can share it.
type validHash struct {
	askedAt time.Time
	validAt chain.Position
}

// checkBlockhash is Chain.Witness, with its recent successes cached.
func (a *acceptor) checkBlockhash(ctx context.Context, hash sol.Hash) (validAt chain.Position, cached bool, err error) {
	now := a.now()
	if known, ok := a.validHashes.Get(hash); ok && now.Sub(known.askedAt) <= validHashLifetime {
		return known.validAt, true, nil
	}
	if validAt, err = a.node.Witness(ctx, hash); err == nil {
		a.validHashes.Add(hash, validHash{now, validAt})
	}
	return validAt, false, err
}
