package gate

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A Signed is a request that a wallet signed with sign-in-with-x, agreeing to
// the price in Amount, which is zero if none was asked.
type Signed struct {
	Purchase
	// Expires is for the caller of SignIn to check, just before it acts. An expired signature must start nothing
	// new, but may still be used to look up what it did before.
	Expires time.Time
}

// SignIn checks the sign-in-with-x header of r, which is good for that request
// alone. It remembers nothing: to act once, key the action by ID and Payer.
// Pass its error to Refusal.
func (g *Gate) SignIn(ctx context.Context, r Request) (Signed, error) {
	header := r.Header.Get(wire.SignInHeader)
	if header == "" {
		return Signed{}, askToPay(SignInRequired, "Sign this request with your wallet.")
	}
	var given wire.SignIn
	if err := wire.Decode(header, &given); err != nil {
		return Signed{}, malformed("Cannot read SIGN-IN-WITH-X: %v.", err)
	}
	q, err := g.quoteFor(ctx, r, given.RequestID)
	if err != nil {
		return Signed{}, err
	}
	// The signed message is rebuilt from our own challenge, so the challenge that the caller sent back needs no checking.
	expected := wire.SignIn{Challenge: g.challenge(r, q), SignInChain: wire.ChainOf(g.config.Chain.ID()), Address: given.Address}
	valid, err := chain.VerifyText(ctx, g.config.Chain, given.Address, expected.Message(), given.Signature)
	if err != nil {
		return Signed{}, err
	}
	if !valid {
		return Signed{}, malformed("The signature is not %s's signature of the challenge.", given.Address)
	}
	return Signed{Purchase{ID: q.id(), Payer: given.Address, Amount: q.Amount}, q.expires()}, nil
}

func (g *Gate) challenge(r Request, q quote) wire.Challenge {
	statement := "Send one " + r.Method + " request as this wallet."
	if q.Amount > 0 {
		statement = "Pay " + q.Amount.String() + " from this wallet's balance for one request."
	}
	return wire.Challenge{
		Domain:         g.publicURL.Host,
		URI:            g.resourceURL(r),
		Statement:      statement,
		Version:        "1",
		Nonce:          q.id(),
		IssuedAt:       q.expires().Add(-QuoteLifetime).UTC().Format(time.RFC3339),
		ExpirationTime: q.expires().UTC().Format(time.RFC3339),
		RequestID:      q.token,
	}
}
