package siteproxy

import (
	"context"
	"errors"
	"fmt"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A Settlement says how a proxy's payments reach the chain.
type Settlement struct {
	// Network is a network's name, such as "mainnet", and RPCURL a node that serves it.
	Network, RPCURL string
	// FacilitatorURL names a remote facilitator. If it is empty, payments are settled in this process, and FeePayer
	// pays the network's fees.
	FacilitatorURL string
	FeePayer       solana.Key
}

// Reasons why no payment could arrive. Connect returns them, and its caller can say how to mend each.
var (
	ErrNoFacilitator   = errors.New("somebody must send payments to the chain")
	ErrNoRPC           = errors.New("the proxy believes only the chain about a payment")
	ErrNoPayeeAccount  = errors.New("has no USDC account that can be paid")
	ErrFeePayerIsPayee = errors.New("the fee payer must be another key than the wallet that is paid")
)

// Connect returns the Chain and the Facilitator for a Config. It first checks that a payment to payTo could arrive,
// so that a proxy never starts only to turn every paying caller away.
func (s Settlement) Connect(ctx context.Context, payTo chain.Address) (gate.Network, x402.FacilitatorClient, error) {
	if s.FacilitatorURL == "" && s.FeePayer == nil {
		return nil, nil, ErrNoFacilitator
	}
	if s.RPCURL == "" {
		return nil, nil, ErrNoRPC
	}
	node, err := solana.Dial(ctx, s.RPCURL, s.Network)
	if err != nil {
		return nil, nil, err
	}
	holding, err := node.Holding(ctx, payTo)
	if err != nil {
		return nil, nil, err
	}
	if !holding.Exists || holding.Blocked {
		return nil, nil, fmt.Errorf("%s %w", payTo, ErrNoPayeeAccount)
	}
	facilitator, err := s.facilitator(ctx, node, payTo)
	return node, facilitator, err
}

func (s Settlement) facilitator(ctx context.Context, node *solana.Chain, payTo chain.Address) (x402.FacilitatorClient, error) {
	if s.FacilitatorURL != "" {
		return solana.RemoteFacilitator(s.FacilitatorURL)
	}
	feePayer := s.FeePayer.Address()
	if feePayer == payTo {
		return nil, ErrFeePayerIsPayee
	}
	lamports, err := node.Lamports(ctx, feePayer)
	if err != nil {
		return nil, err
	}
	if lamports == 0 {
		return nil, fmt.Errorf("the fee payer %s has no SOL for the network's fees", feePayer)
	}
	return solana.NewFacilitator(node, s.FeePayer), nil
}
