package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// Payees are the wallets of a seller that changes its wallet while it runs.
type Payees interface {
	// PayTo is the wallet that a new quote names. It is called for every request, and may be a little out of date.
	PayTo(ctx context.Context) (chain.Address, error)
	// Accepted lists every wallet that any replica has quoted, and must be up to date. It is called only for a quote
	// or a payment that is not for PayTo.
	Accepted(ctx context.Context) ([]chain.Address, error)
}

// onePayee is a seller whose wallet never changes.
type onePayee struct{ wallet chain.Address }

func (p onePayee) PayTo(context.Context) (chain.Address, error) { return p.wallet, nil }

func (p onePayee) Accepted(context.Context) ([]chain.Address, error) {
	return []chain.Address{p.wallet}, nil
}

// payeesOf returns nil if config names no payee.
func payeesOf(config Config) (Payees, error) {
	if config.PayTo == nil {
		return config.Payees, nil
	}
	if config.Payees != nil {
		return nil, errors.New("a gate takes PayTo or Payees, not both")
	}
	wallet, err := chain.ParseAddress(config.PayTo.String())
	if err != nil {
		// The text is not repeated: a private key, given by mistake, is a fmt.Stringer too.
		return nil, errors.New("the gate's payee is not a wallet's address")
	}
	if wallet.IsZero() {
		return nil, nil
	}
	return onePayee{wallet}, nil
}

// findPayee returns the seller's wallet that matches, or the zero Address.
func (g *Gate) findPayee(ctx context.Context, matches func(chain.Address) bool) (chain.Address, error) {
	if current, err := g.config.Payees.PayTo(ctx); err == nil && matches(current) {
		return current, nil
	}
	accepted, err := g.config.Payees.Accepted(ctx)
	if i := slices.IndexFunc(accepted, matches); err == nil && i >= 0 {
		return accepted[i], nil
	}
	return chain.Address{}, err
}
