package reports

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Wallets reads what the market holds for a wallet.
type Wallets struct {
	DB      *pgxpool.Pool
	Payouts interface {
		Recent(context.Context, chain.Address) ([]api.Payout, error)
	}
}

// Account returns a wallet's balances, and its latest payouts.
func (w Wallets) Account(ctx context.Context, wallet chain.Address) (api.Account, error) {
	balances, err := ledger.Balances(ctx, w.DB,
		accounts.Balance.Of(wallet), accounts.Earnings.Of(wallet), accounts.Held.Of(wallet), accounts.Undelivered.Of(wallet),
		accounts.Escrow.Of(wallet), accounts.Stake.Of(wallet))
	if err != nil {
		return api.Account{}, err
	}
	payouts, err := w.Payouts.Recent(ctx, wallet)
	return api.Account{
		Wallet: wallet.String(), Balance: balances[0], EarningsDue: balances[1], EarningsHeld: balances[2],
		Undelivered: balances[3],
		Escrow:      balances[4], Stake: balances[5], Payouts: payouts,
	}, err
}

// Funds returns what a wallet may spend or withdraw.
func (w Wallets) Funds(ctx context.Context, wallet chain.Address) (accounts.Funds, error) {
	return accounts.FundsOf(ctx, w.DB, wallet)
}

// SpendingFlows returns, by day and kind, all that has ever moved through the accounts that a wallet pays from.
func (w Wallets) SpendingFlows(ctx context.Context, wallet chain.Address) ([]ledger.Flow, error) {
	return ledger.Flows(ctx, w.DB, time.Time{}, accounts.Paying(wallet)...)
}

// EarningFlows returns, by day and kind, what has moved through a wallet's held and free earnings.
func (w Wallets) EarningFlows(ctx context.Context, wallet chain.Address, since time.Time) ([]ledger.Flow, error) {
	return ledger.Flows(ctx, w.DB, since, accounts.Held.Of(wallet), accounts.Earnings.Of(wallet))
}
