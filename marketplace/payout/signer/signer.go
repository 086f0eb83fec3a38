// Package signer holds the treasury's key, and signs batches of transfers with it.
//
// It signs nothing else, and never hands the key out. Only payout/sender and the code that wires a market may import
// it, so nothing that answers a request can move the treasury's money. A test in dev/layout enforces that.
package signer

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network builds its own kind of transaction for a batch, and has it signed.
type Network interface {
	SignBatch(ctx context.Context, treasury, feePayer chain.Signer, transfers []chain.Transfer) (chain.Batch, error)
}

// A Signer signs for one treasury on one network.
type Signer struct {
	network            Network
	treasury, feePayer chain.Signer
}

// New returns the signer for a treasury's key. feePayer pays the network's fees, and may be the same key.
func New(network Network, treasury, feePayer chain.Signer) *Signer {
	return &Signer{network: network, treasury: treasury, feePayer: feePayer}
}

// SignBatch returns a signed transaction that makes the transfers. It sends nothing.
func (s *Signer) SignBatch(ctx context.Context, transfers []chain.Transfer) (chain.Batch, error) {
	batch, err := s.network.SignBatch(ctx, s.treasury, s.feePayer, transfers)
	if err != nil {
		return chain.Batch{}, fmt.Errorf("sign a batch: %w", err)
	}
	return batch, nil
}
