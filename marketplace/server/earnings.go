package server

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Earnings tells a wallet what it has earned.
type Earnings interface {
	Summary(ctx context.Context, wallet chain.Address, cursor string) (api.Earnings, error)
	Sales(ctx context.Context, wallet chain.Address, skill, cursor string) (api.Sales, error)
	Explain(ctx context.Context, wallet chain.Address, id string) (api.SaleExplanation, error)
	Payouts(ctx context.Context, wallet chain.Address, cursor string) (api.EarningsPayouts, error)
}

type salesPage struct {
	Skill  string `query:"skill"`
	Cursor string `query:"cursor"`
}

func (s server) earningsRoutes() []route {
	return []route{
		signed("GET /v1/earnings", "getEarnings", "The wallet's earnings, in all and by skill.",
			func(ctx context.Context, by auth.Signer, in paged) (api.Earnings, error) {
				return s.Earnings.Summary(ctx, by.Wallet, in.Cursor)
			}),
		signed("GET /v1/earnings/sales", "listSales", "The sales that the wallet earned from.",
			func(ctx context.Context, by auth.Signer, in salesPage) (api.Sales, error) {
				return s.Earnings.Sales(ctx, by.Wallet, in.Skill, in.Cursor)
			}),
		signed("GET /v1/earnings/sales/{id}", "explainSale", "How the wallet's part of one sale was worked out.",
			func(ctx context.Context, by auth.Signer, in byID) (api.SaleExplanation, error) {
				return s.Earnings.Explain(ctx, by.Wallet, in.ID)
			}),
		signed("GET /v1/earnings/payouts", "listPayouts", "The payouts that carried the wallet's earnings.",
			func(ctx context.Context, by auth.Signer, in paged) (api.EarningsPayouts, error) {
				return s.Earnings.Payouts(ctx, by.Wallet, in.Cursor)
			}),
	}
}
