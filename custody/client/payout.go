package client

import (
	"context"
	"errors"
	"slices"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// SignPayouts returns a batch that lacks only its fee payer's signature.
func (c *Client) SignPayouts(ctx context.Context, request custody.PayoutRequest) (chain.Draft, error) {
	draft, err := Call(ctx, c, custody.PayoutRoute, request)
	if err == nil && !slices.Equal(draft.Transfers, request.Transfers) {
		return chain.Draft{}, errors.New("the signer signed other transfers than it was asked to")
	}
	return draft, err
}

// Allowance says what the signer's limits allow on a network now.
func (c *Client) Allowance(ctx context.Context, network string) (custody.Allowance, error) {
	return Call(ctx, c, custody.AllowanceRoute, custody.AllowanceRequest{Network: network})
}
