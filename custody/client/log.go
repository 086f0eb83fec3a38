package client

import (
	"context"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/proof"
)

// LastHead returns the last head of the book's log that the signer signed.
func (c *Client) LastHead(ctx context.Context) (proof.SignedHead, error) {
	return Call(ctx, c, proof.LastHeadRoute, custody.None{})
}

// SignHead returns a new head. It is refused as proof.Forked unless it extends the last.
func (c *Client) SignHead(ctx context.Context, extension proof.Extension) (proof.SignedHead, error) {
	return Call(ctx, c, proof.SignHeadRoute, extension)
}
