package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Grounds keeps the origins that owners offer for tests.
type Grounds interface {
	Offer(ctx context.Context, wallet chain.Address, offer api.GroundOffer) (api.Ground, error)
	Offered(ctx context.Context, wallet chain.Address) (api.Grounds, error)
	Withdraw(ctx context.Context, wallet chain.Address, origin string) (api.Grounds, error)
}

func (s server) groundRoutes() []route {
	return []route{
		signed("POST /v1/grounds", "offerGround", "Offer a proven origin as a proving ground, or replace its logins.",
			func(ctx context.Context, by auth.Signer, in with[api.GroundOffer]) (api.Ground, error) {
				return s.Grounds.Offer(ctx, by.Wallet, in.Body)
			}),
		signed("GET /v1/grounds", "listGrounds", "The wallet's proving grounds, of which it has at most 100.",
			func(ctx context.Context, by auth.Signer, _ nothing) (api.Grounds, error) {
				return s.Grounds.Offered(ctx, by.Wallet)
			}),
		signed("DELETE /v1/grounds", "withdrawGround", "End a proving ground, and erase its logins.",
			func(ctx context.Context, by auth.Signer, in byOrigin) (api.Grounds, error) {
				return s.Grounds.Withdraw(ctx, by.Wallet, in.Origin)
			}),
	}
}
