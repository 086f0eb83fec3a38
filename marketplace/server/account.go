package server

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Wallets reads what the market holds for a wallet.
type Wallets interface {
	Account(ctx context.Context, wallet chain.Address) (api.Account, error)
}

// Payouts takes withdrawals.
type Payouts interface {
	Withdraw(ctx context.Context, by auth.Signer, asked api.Withdrawal) (api.Payout, error)
	Terms(ctx context.Context, wallet chain.Address, amount usdc.Amount) (api.PayoutTerms, error)
}

// Gas gives the network charges.
type Gas interface {
	Public(context.Context) (api.Charges, error)
}

// Keys keeps API keys.
type Keys interface {
	Create(ctx context.Context, wallet chain.Address, requestID string, request api.KeyRequest) (api.Key, error)
	List(ctx context.Context, wallet chain.Address) ([]api.Key, error)
	Revoke(ctx context.Context, wallet chain.Address, id string) error
}

// Sessions makes the links that sign a wallet in to the console.
type Sessions interface {
	Link(ctx context.Context, wallet chain.Address, requestID string) (api.ConsoleLink, error)
}

func (s server) accountRoutes() []route {
	return []route{
		signed("GET /v1/account", "getAccount", "What the market holds for the wallet.",
			func(ctx context.Context, by auth.Signer, _ nothing) (api.Account, error) {
				return s.Wallets.Account(ctx, by.Wallet)
			}),
		free("GET /v1/charges", "getCharges", "What a payment by transfer and a payout are charged for the network's fees.",
			func(ctx context.Context, _ nothing) (api.Charges, error) { return s.Gas.Public(ctx) }),
		signed("POST /v1/payout-terms", "getPayoutTerms", "What a withdrawal would cost, and how far off the next payout is.",
			func(ctx context.Context, by auth.Signer, in with[api.PayoutTermsRequest]) (api.PayoutTerms, error) {
				return s.Payouts.Terms(ctx, by.Wallet, in.Body.Amount)
			}),
		sold("POST /v1/top-ups", "topUp", "Add to the wallet's balance.", s.Offers.TopUp, theBody[api.TopUp]).taking(byTransfer),
		signed("POST /v1/withdrawals", "withdraw", "Have earnings and balance paid out to the wallet.",
			func(ctx context.Context, by auth.Signer, in with[api.Withdrawal]) (api.Payout, error) {
				return s.Payouts.Withdraw(ctx, by, in.Body)
			}).taking(oldSignature),
		signed("POST /v1/keys", "createKey", "Make an API key. Its secret is given once.",
			func(ctx context.Context, by auth.Signer, in with[api.KeyRequest]) (api.Key, error) {
				return s.Keys.Create(ctx, by.Wallet, by.RequestID, in.Body)
			}),
		signed("GET /v1/keys", "listKeys", "The wallet's API keys, of which it has at most 100.", s.keys),
		signed("DELETE /v1/keys/{id}", "revokeKey", "End an API key, and list those that are left.",
			func(ctx context.Context, by auth.Signer, in byID) (api.Keys, error) {
				if err := s.Keys.Revoke(ctx, by.Wallet, in.ID); err != nil {
					return api.Keys{}, err
				}
				return s.keys(ctx, by, nothing{})
			}),
		signed("POST /v1/console-links", "createConsoleLink", "A link that signs the wallet in to the console, once.",
			func(ctx context.Context, by auth.Signer, _ nothing) (api.ConsoleLink, error) {
				return s.Sessions.Link(ctx, by.Wallet, by.RequestID)
			}),
	}
}

func (s server) keys(ctx context.Context, by auth.Signer, _ nothing) (api.Keys, error) {
	keys, err := s.Keys.List(ctx, by.Wallet)
	return api.Keys{Keys: keys}, err
}
