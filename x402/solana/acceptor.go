package solana

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	sol "github.com/gagliardetto/solana-go"
	lru "github.com/hashicorp/golang-lru/v2"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	// expiryBlocks is twice the life of a blockhash.
	expiryBlocks = 300
	// lookBackSlots covers a transaction that landed just before it was claimed.
	lookBackSlots = 300
)

// acceptor implements chain.Acceptor for x402's "exact" scheme on Solana.
type acceptor struct {
	node        *Chain
	facilitator x402.FacilitatorClient
	now         func() time.Time
	support     atomic.Pointer[support]
	validHashes *lru.Cache[sol.Hash, validHash]
}

// support is what the facilitator has announced for this network.
type support struct {
	feePayer string
	// versions lists the transaction versions that it settles. It is passed on to buyers unread.
	versions any
}

// Acceptor asks facilitator what it supports, and returns what a gate needs to take payments through it.
func (c *Chain) Acceptor(ctx context.Context, facilitator x402.FacilitatorClient, now func() time.Time) (chain.Acceptor, error) {
	if c == nil {
		return nil, errors.New("a gate needs a chain")
	}
	a := &acceptor{node: c, facilitator: facilitator, now: now}
	a.validHashes, _ = lru.New[sol.Hash, validHash](maxValidHashes) // It fails only for a size that is not positive.
	if err := a.askSupport(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *acceptor) askSupport(ctx context.Context) error {
	supported, err := a.facilitator.GetSupported(ctx)
	if err != nil {
		return fmt.Errorf("ask the facilitator what it supports: %w", err)
	}
	for _, kind := range supported.Kinds {
		feePayer, _ := kind.Extra["feePayer"].(string)
		ourScheme := kind.X402Version == wire.Version && kind.Scheme == wire.SchemeExact
		if ourScheme && kind.Network == a.node.ID() && feePayer != "" {
			a.support.Store(&support{feePayer, kind.Extra[svm.ExtraTransactionVersions]})
			return nil
		}
	}
	return fmt.Errorf("the facilitator does not settle exact payments of x402 version 2 on %s", a.node.network.Name)
}

// Terms asks for the quote's id as the transaction's memo, which ties the transaction to the quote.
func (a *acceptor) Terms(quote chain.Quote) x402.PaymentRequirements {
	return a.termsWith(quote, a.support.Load().feePayer)
}

func (a *acceptor) termsWith(quote chain.Quote, feePayer string) x402.PaymentRequirements {
	extra := map[string]any{"feePayer": feePayer, "memo": quote.ID, "quote": quote.Token}
	if versions := a.support.Load().versions; versions != nil {
		extra[svm.ExtraTransactionVersions] = versions
	}
	return x402.PaymentRequirements{
		Scheme:            wire.SchemeExact,
		Network:           a.node.ID(),
		Asset:             a.node.network.USDC.String(),
		Amount:            strconv.FormatInt(int64(quote.Amount), 10),
		PayTo:             quote.PayTo.String(),
		MaxTimeoutSeconds: int(quote.Lifetime.Seconds()),
		Extra:             extra,
	}
}

// Outcome searches the paying account's history for the quote's memo. It cannot look the transaction up by its
// signature, since that is the fee payer's, which a remote facilitator may never have told us.
func (a *acceptor) Outcome(ctx context.Context, claim chain.Claim) (chain.Transaction, error) {
	// The finalized height is read before the search: only a search that starts after the expiry proves absence.
	final, err := a.node.Tip(ctx, chain.Finalized)
	if err != nil {
		return chain.Transaction{}, err
	}
	tip, err := a.node.Tip(ctx, chain.Confirmed)
	if err != nil {
		return chain.Transaction{}, err
	}
	for mention, err := range a.node.History(ctx, claim.Source, max(claim.At.Slot-lookBackSlots, 0), max(tip.Slot, final.Slot)) {
		if err != nil {
			return chain.Transaction{}, err
		}
		if mention.Memo != "" && !strings.Contains(mention.Memo, claim.QuoteID) {
			continue
		}
		landed, err := a.node.Transaction(ctx, mention.Signature, chain.Confirmed)
		if errors.Is(err, chain.ErrNotSeen) {
			// This is a fault to report, and must not pass for the ordinary ErrNotSeen below.
			return chain.Transaction{}, fmt.Errorf("the node lists transaction %s, but does not have it", mention.Signature)
		}
		if err != nil {
			return chain.Transaction{}, err
		}
		// Anybody can copy a memo, so only the hash of the message identifies the payment.
		if landed.MessageHash == claim.MessageHash {
			return landed, nil
		}
	}
	if final.Height > claim.At.Height+expiryBlocks {
		return chain.Transaction{}, chain.ErrExpired
	}
	return chain.Transaction{}, chain.ErrNotSeen
}
