package server

import (
	"context"

	"github.com/wayfare-market/wayfare/custody/proof"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Proofs proves a wallet's part of the book's log.
type Proofs interface {
	Page(ctx context.Context, wallet chain.Address, after, size int64) (proof.WalletPage, error)
}

type proofsPage struct {
	After int64 `query:"after"`
	Size  int64 `query:"size"`
}

func (s server) proofRoutes() []route {
	return []route{
		signed("GET /v1/account/proofs", "listProofs",
			"Up to 200 of the wallet's entries after a sequence number, each proven to be in the log, "+
				"and proof that the log has only grown since it had a size.",
			func(ctx context.Context, by auth.Signer, in proofsPage) (proof.WalletPage, error) {
				return s.Proofs.Page(ctx, by.Wallet, in.After, in.Size)
			}),
	}
}
