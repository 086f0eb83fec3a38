// Package signer has the treasury's signer sign batches of payouts, and adds the fee payer's signature.
//
// Only payout/sender and the code that wires a market may import it, so nothing that answers a request can ask for a
// payout to be signed. A test in dev/layout enforces that.
package signer

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network finishes its own kind of transaction for a batch.
type Network interface {
	// ID is the network's CAIP-2 identifier.
	ID() string
	CompleteBatch(ctx context.Context, draft chain.Draft, feePayer chain.Signer) (chain.Batch, error)
	SignOpening(ctx context.Context, feePayer chain.Signer, owner chain.Address) (chain.Batch, error)
}

// A Signer signs for one treasury on one network.
type Signer struct {
	network  Network
	remote   *client.Client
	feePayer chain.Signer
}

// New returns a Signer that asks remote. feePayer pays the network's fees.
func New(network Network, remote *client.Client, feePayer chain.Signer) *Signer {
	return &Signer{network: network, remote: remote, feePayer: feePayer}
}

// SignBatch returns a signed transaction that makes the transfers from a hot address. It sends nothing. If a limit
// refuses the batch, the error is a *custody.RefusalError that says how much is left.
func (s *Signer) SignBatch(ctx context.Context, from chain.Address, transfers []chain.Transfer) (chain.Batch, error) {
	request := custody.PayoutRequest{Network: s.network.ID(), From: from, FeePayer: s.feePayer.Address(), Transfers: transfers}
	draft, err := s.remote.SignPayouts(ctx, request)
	if err != nil {
		return chain.Batch{}, fmt.Errorf("sign a batch: %w", err)
	}
	return s.network.CompleteBatch(ctx, draft, s.feePayer)
}

// Allowance says what the signer's limits allow now.
func (s *Signer) Allowance(ctx context.Context) (custody.Allowance, error) {
	return s.remote.Allowance(ctx, s.network.ID())
}
