package signer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// SignMove returns a signed transaction that moves money from one of the treasury's addresses to another.
// It sends nothing.
func (s *Signer) SignMove(ctx context.Context, from chain.Address, transfer chain.Transfer) (chain.Batch, error) {
	draft, err := client.Call(ctx, s.remote, custody.MoveRoute, custody.MoveRequest{
		Network: s.network.ID(), From: from, To: transfer.To, Amount: transfer.Amount, FeePayer: s.feePayer.Address(),
	})
	if err == nil && !slices.Equal(draft.Transfers, []chain.Transfer{transfer}) {
		err = errors.New("the signer signed another transfer than it was asked to")
	}
	if err != nil {
		return chain.Batch{}, fmt.Errorf("sign a move of %s to %s: %w", transfer.Amount, transfer.To, err)
	}
	return s.network.CompleteBatch(ctx, draft, s.feePayer)
}

// SignOpening returns a signed transaction that opens the USDC account of a new address. It sends nothing.
func (s *Signer) SignOpening(ctx context.Context, address chain.Address) (chain.Batch, error) {
	return s.network.SignOpening(ctx, s.feePayer, address)
}
