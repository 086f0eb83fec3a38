package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wayfare-market/wayfare/custody/proof"
)

// Proofs returns a page of the wallet's entries after a sequence number, with proof that the book's log has them, and
// that it has only grown since it had size leaves. Nothing in it is checked: give it to a proof.Verifier.
func (c Client) Proofs(ctx context.Context, after, size int64) (proof.WalletPage, error) {
	return signed[proof.WalletPage](ctx, c, http.MethodGet, fmt.Sprintf("/v1/account/proofs?after=%d&size=%d", after, size), nil)
}
