package server

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A smaller top-up would cost the market about as much in network fees as it brings.
const (
	minTopUp = usdc.Cent
	maxTopUp = 1000 * usdc.Dollar
)

func (s server) accountRoutes() []route {
	return []route{
		signed("GET /v1/account", "getAccount", "What the market holds for the wallet.",
			func(ctx context.Context, by checkout.Signer, _ nothing) (api.Account, error) {
				return s.Account(ctx, by.Wallet)
			}),
		sold("POST /v1/top-ups", "topUp", "Add to the wallet's balance.", topUpPrice,
			func(_ context.Context, purchase gate.Purchase, _ with[api.TopUp]) (api.TopUp, sales.Sale, error) {
				return api.TopUp{Amount: purchase.Amount}, checkout.TopUp(purchase), nil
			}).taking(byTransfer),
		signed("POST /v1/withdrawals", "withdraw", "Have earnings and balance paid out to the wallet.",
			func(ctx context.Context, by checkout.Signer, in with[api.Withdrawal]) (api.Payout, error) {
				return s.Payouts.Withdraw(ctx, by, in.Body.Amount)
			}).taking(oldSignature),
		signed("POST /v1/keys", "createKey", "Make an API key. Its secret is given once.",
			func(ctx context.Context, by checkout.Signer, in with[api.KeyRequest]) (api.Key, error) {
				return s.Checkout.CreateKey(ctx, by, in.Body)
			}),
		signed("GET /v1/keys", "listKeys", "The wallet's API keys, of which it has at most 100.", s.keys),
		signed("DELETE /v1/keys/{id}", "revokeKey", "End an API key, and list those that are left.",
			func(ctx context.Context, by checkout.Signer, in byID) (api.Keys, error) {
				if err := s.Checkout.RevokeKey(ctx, by.Wallet, in.ID); err != nil {
					return api.Keys{}, err
				}
				return s.keys(ctx, by, nothing{})
			}),
		signed("POST /v1/console-links", "createConsoleLink", "A link that signs the wallet in to the console, once.",
			func(ctx context.Context, by checkout.Signer, _ nothing) (api.ConsoleLink, error) {
				return s.Access.Link(ctx, by.Wallet, by.RequestID)
			}),
	}
}

func topUpPrice(_ context.Context, in with[api.TopUp]) (gate.Price, error) {
	if in.Body.Amount < minTopUp || in.Body.Amount > maxTopUp {
		return gate.Price{}, fault.Invalid.Errorf("a top-up is from %s to %s, given in micro-USDC", minTopUp, maxTopUp)
	}
	return gate.Price{Amount: in.Body.Amount, Description: "Add to this wallet's balance"}, nil
}

func (s server) keys(ctx context.Context, by checkout.Signer, _ nothing) (api.Keys, error) {
	keys, err := s.Checkout.Keys(ctx, by.Wallet)
	return api.Keys{Keys: keys}, err
}
