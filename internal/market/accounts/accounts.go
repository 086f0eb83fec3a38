// Package accounts is the market's chart of accounts. The treasury is its only
// asset, so at every commit it equals the sum of all the others.
package accounts

import (
	"context"
	"fmt"
	"strings"

	sol "github.com/gagliardetto/solana-go"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The market's own accounts.
const (
	Treasury        ledger.Account = "assets:treasury"
	PayoutsInFlight ledger.Account = "liabilities:payouts"
	// Suspense holds deposits that no payment explains.
	Suspense       ledger.Account = "liabilities:suspense"
	SearchRevenue  ledger.Account = "revenue:search"
	InstallRevenue ledger.Account = "revenue:install"
	PayoutCharges  ledger.Account = "revenue:payout-charges"
	Reserve        ledger.Account = "equity:reserve"
	// Drawings is what the operator has taken out of revenue or lost, as a negative balance.
	Drawings ledger.Account = "revenue:drawn"
)

// A Family is a kind of account that each wallet has one of.
type Family ledger.Account

// The accounts of a wallet.
const (
	// Balance is top-ups and refunds.
	Balance Family = "liabilities:balance"
	// Held is earnings that a refund could still take back.
	Held Family = "liabilities:held"
	// Earnings can be spent or withdrawn.
	Earnings Family = "liabilities:earnings"
	// Undelivered is payments whose requests are still owed.
	Undelivered Family = "liabilities:escrow:payments"
)

// Of is wallet's account in the family.
func (f Family) Of(wallet sol.PublicKey) ledger.Account {
	return ledger.Account(string(f) + ":" + wallet.String())
}

// Wallet is the inverse of Of.
func (f Family) Wallet(account ledger.Account) (sol.PublicKey, error) {
	wallet, err := sol.PublicKeyFromBase58(strings.TrimPrefix(string(account), string(f)+":"))
	if err != nil {
		return wallet, fmt.Errorf("%s is not an account under %s: %w", account, f, err)
	}
	return wallet, nil
}

// Owner returns the line of the book's equation that account counts towards.
func Owner(account ledger.Account) (owner ledger.Account, known bool) {
	switch account {
	case PayoutsInFlight, Suspense, Reserve:
		return account, true
	case SearchRevenue, InstallRevenue, PayoutCharges, Drawings:
		return "revenue", true
	}
	for _, family := range []Family{Balance, Held, Earnings, Undelivered} {
		if strings.HasPrefix(string(account), string(family)+":") {
			return ledger.Account(family), true
		}
	}
	return "", false
}

// Funds is what a wallet may spend or withdraw.
type Funds struct {
	Balance, Earnings usdc.Amount
}

// Total is both together.
func (f Funds) Total() usdc.Amount { return f.Balance + f.Earnings }

// Draw returns the postings that move amount out of wallet's funds, earnings first.
func (f Funds) Draw(wallet sol.PublicKey, amount usdc.Amount, to ledger.Account) []ledger.Posting {
	earnings := min(f.Earnings, amount)
	return Postings(
		ledger.Posting{From: Earnings.Of(wallet), To: to, Amount: earnings},
		ledger.Posting{From: Balance.Of(wallet), To: to, Amount: amount - earnings},
	)
}

// FundsOf reads wallet's funds without locking them. The ledger has the last word.
func FundsOf(ctx context.Context, db ledger.Querier, wallet sol.PublicKey) (Funds, error) {
	balances, err := ledger.Balances(ctx, db, Balance.Of(wallet), Earnings.Of(wallet))
	if err != nil {
		return Funds{}, err
	}
	return Funds{Balance: balances[0], Earnings: balances[1]}, nil
}

// Postings drops the postings that move nothing, which the ledger refuses.
func Postings(postings ...ledger.Posting) []ledger.Posting {
	kept := make([]ledger.Posting, 0, len(postings))
	for _, p := range postings {
		if p.Amount != 0 {
			kept = append(kept, p)
		}
	}
	return kept
}
