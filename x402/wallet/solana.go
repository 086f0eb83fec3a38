package wallet

import (
	"context"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Key returns a Signer that holds a Solana key in memory.
func Key[K solana.PrivateKey](key K) Signer {
	return keySigner{solana.Key(key), solana.Key(key).Address().String()}
}

type keySigner struct {
	solana.Key
	address string
}

func (s keySigner) Address() string { return s.address }

// Solana returns the Network that pays in USDC through node.
func Solana(node *solana.Chain) Network { return solanaNetwork{node} }

type solanaNetwork struct{ node *solana.Chain }

func (n solanaNetwork) ID() string    { return n.node.ID() }
func (n solanaNetwork) Asset() string { return n.node.Network().USDC.String() }

func (n solanaNetwork) Funds(ctx context.Context, address string) (usdc.Amount, error) {
	owner, err := chain.ParseAddress(address)
	if err != nil {
		return 0, err
	}
	holding, err := n.node.Holding(ctx, owner)
	if holding.Blocked {
		return 0, err
	}
	return holding.Amount, err
}

func (n solanaNetwork) Transfer(ctx context.Context, signer Signer, terms x402.PaymentRequirements) (x402.PaymentPayload, error) {
	address, err := chain.ParseAddress(signer.Address())
	if err != nil {
		return x402.PaymentPayload{}, err
	}
	return n.node.SignPayment(ctx, payer{signer, address}, terms)
}

// payer is a Signer whose address has been parsed, which makes it a chain.Signer.
type payer struct {
	Signer
	address chain.Address
}

func (p payer) Address() chain.Address { return p.address }
