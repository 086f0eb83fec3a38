package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wayfare-market/wayfare/custody/proof"
)

// Proofs returns a page of the entries of c's wallet after a sequence number, with proof that the book's log has them,
// and that it has only grown since it had size leaves. Nothing in it is checked: give it to a proof.Verifier.
func Proofs(ctx context.Context, c Client, after, size int64) (proof.WalletPage, error) {
	return signed[proof.WalletPage](ctx, c, http.MethodGet, fmt.Sprintf("/v1/account/proofs?after=%d&size=%d", after, size), nil)
}
