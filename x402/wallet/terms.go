package wallet

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// offer is the part of a 402 that the wallet reads.
type offer struct {
	X402Version int                        `json:"x402Version"`
	Resource    *x402.ResourceInfo         `json:"resource"`
	Accepts     []x402.PaymentRequirements `json:"accepts"`
	Extensions  struct {
		SignIn *wire.SignInOffer `json:"sign-in-with-x"`
	} `json:"extensions"`
}

// An acceptedOffer is an offer that the wallet's settings allow. It has not been signed yet.
type acceptedOffer struct {
	// charge is the part of amount that is a network charge.
	amount, charge usdc.Amount
	sign           func(context.Context) (proof string, err error)
}

// accept checks a 402 against the wallet's settings. The daily cap is left to the journal, which checks it in the
// transaction that records the payment.
func (w *Wallet) accept(ctx context.Context, r Request, answer Response) (acceptedOffer, error) {
	var o offer
	if err := wire.Decode(answer.Header.Get(wire.TermsHeader), &o); err != nil || o.X402Version != wire.Version {
		return acceptedOffer{}, errors.New("the server answered 402 without terms of x402 version 2")
	}
	if r.Means == Signature {
		if len(o.Accepts) > 0 {
			return acceptedOffer{}, errors.New("the server asks a price for a request that should be free")
		}
		return w.acceptSignIn(r, o, 0)
	}

	network := w.config.Network
	i := slices.IndexFunc(o.Accepts, func(t x402.PaymentRequirements) bool {
		knownFlow := x402.IsRecognizedPaymentFlow(t.Extra[wire.FlowField])
		return knownFlow && t.Scheme == wire.SchemeExact && t.Network == network.ID() && t.Asset == network.Asset()
	})
	if i < 0 {
		return acceptedOffer{}, fmt.Errorf("the server does not take this wallet's asset, %s on %s", network.Asset(), network.ID())
	}
	terms := o.Accepts[i]
	amount, charge, err := r.costUnder(terms)
	if err == nil && r.approve != nil {
		err = r.approve(terms.PayTo, amount)
	}
	switch {
	case err != nil:
		return acceptedOffer{}, err
	case amount > w.config.Caps.PerCall:
		return acceptedOffer{}, fmt.Errorf("%w: %s, and one call may cost %s", ErrOverCap, amount, w.config.Caps.PerCall)
	case r.Max != nil && r.boundedByMax(amount, charge) > *r.Max:
		return acceptedOffer{}, fmt.Errorf("%w: %s, and at most %s was expected", ErrOverCap, r.boundedByMax(amount, charge), *r.Max)
	case r.MaxCharge != nil && charge > *r.MaxCharge:
		return acceptedOffer{}, fmt.Errorf("%w: a transfer has a network charge of %s, and at most %s is allowed",
			ErrOverCap, charge, *r.MaxCharge)
	case r.Means == Balance:
		return w.acceptSignIn(r, o, amount)
	}
	funds, err := w.Funds(ctx)
	if err != nil {
		return acceptedOffer{}, fmt.Errorf("read the wallet's funds: %w", err)
	}
	if funds < amount {
		return acceptedOffer{}, fmt.Errorf("%w: wallet %s holds %s, and the price is %s", ErrNoFunds, w.Address(), funds, amount)
	}
	return acceptedOffer{amount, charge, func(ctx context.Context) (string, error) {
		payload, err := network.Transfer(ctx, w.config.Signer, terms)
		if err != nil {
			return "", err
		}
		payload.X402Version, payload.Accepted, payload.Resource = wire.Version, terms, o.Resource
		return wire.Encode(payload)
	}}, nil
}

// costUnder returns what r pays under the terms of a transfer, and the part of it that is a network charge.
func (r Request) costUnder(terms x402.PaymentRequirements) (amount, charge usdc.Amount, err error) {
	if amount, err = wire.AmountOf(terms); err != nil {
		return 0, 0, err
	}
	charge, err = wire.ChargeOf(terms)
	if r.Means == Balance {
		return amount - charge, 0, err
	}
	return amount, charge, err
}

// boundedByMax is the part of amount that r.Max applies to. A top-up's charge comes out of the amount that was asked for.
func (r Request) boundedByMax(amount, charge usdc.Amount) usdc.Amount {
	if r.MaxCharge == nil || r.Means == TopUp {
		return amount
	}
	return amount - charge
}

func (w *Wallet) acceptSignIn(r Request, o offer, amount usdc.Amount) (acceptedOffer, error) {
	in := wire.SignIn{SignInChain: wire.ChainOf(w.config.Network.ID())}
	if o.Extensions.SignIn == nil || !slices.Contains(o.Extensions.SignIn.SupportedChains, in.SignInChain) {
		return acceptedOffer{}, fmt.Errorf("the server takes no signatures of wallets on %s", in.ChainID)
	}
	in.Challenge = o.Extensions.SignIn.Info
	// A server could pass on another server's challenge, and use our signature to spend our balance there.
	if target, err := url.Parse(r.URL); err != nil || in.Domain != target.Host {
		return acceptedOffer{}, fmt.Errorf("the server asks for a signature in the name of %q: "+
			"reach it at that address, if it is the one you mean", in.Domain)
	}
	var err error
	if in.Address, err = chain.ParseAddress(w.Address()); err != nil {
		return acceptedOffer{}, err
	}
	return acceptedOffer{amount, 0, func(ctx context.Context) (string, error) {
		signature, err := w.config.Signer.Sign(ctx, in.Message())
		if err != nil {
			return "", err
		}
		in.Signature = in.Address.Family().Encode(signature)
		return wire.Encode(in)
	}}, nil
}
