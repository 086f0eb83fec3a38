// Package accounts is the market's chart of accounts. The treasury, hot and cold, is its only
// asset, so at every commit it equals the sum of all the others.
package accounts

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The market's own accounts.
const (
	// Treasury is what the hot addresses hold, and Cold what the cold ones do.
	Treasury        ledger.Account = "assets:treasury"
	Cold            ledger.Account = "assets:cold"
	PayoutsInFlight ledger.Account = "liabilities:payouts"
	// Suspense holds deposits that no payment explains.
	Suspense       ledger.Account = "liabilities:suspense"
	SearchRevenue  ledger.Account = "revenue:search"
	InstallRevenue ledger.Account = "revenue:install"
	PayoutCharges  ledger.Account = "revenue:payout-charges"
	// NetworkCharges is what payers by transfer paid on top of their prices, for the network's fee.
	NetworkCharges ledger.Account = "revenue:network-charges"
	Reserve        ledger.Account = "equity:reserve"
	// Drawings is the money that the operator has added to revenue, less the money taken out of revenue or lost.
	Drawings ledger.Account = "revenue:drawn"
	// WrittenOff is the losses that the operator has given up on. It only ever goes below zero.
	WrittenOff ledger.Account = "revenue:written-off"
)

// Revenue is the line of the book's equation that the market's income and drawings add up to.
const Revenue ledger.Account = "revenue"

// RevenueAccounts are the accounts that add up to Revenue.
var RevenueAccounts = []ledger.Account{SearchRevenue, InstallRevenue, PayoutCharges, NetworkCharges, Drawings, WrittenOff}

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
	// Escrow is the fees of a requester's bounties and rejections that have not closed.
	Escrow Family = "liabilities:escrow:bounties"
	// Stake is the money that a validator forfeits for a false verdict.
	Stake Family = "liabilities:stakes"
)

// Of is wallet's account in the family.
func (f Family) Of(wallet chain.Address) ledger.Account {
	return ledger.Account(string(f) + ":" + wallet.String())
}

// Families lists every family.
var Families = []Family{Balance, Held, Earnings, Undelivered, Escrow, Stake}

// FamilyOf splits the name of a wallet's account.
func FamilyOf(account ledger.Account) (_ Family, address string, ok bool) {
	for _, family := range Families {
		if address, ok := strings.CutPrefix(string(account), string(family)+":"); ok {
			return family, address, true
		}
	}
	return "", "", false
}

// WalletOf is the inverse of Of, for any family.
func WalletOf(account ledger.Account) (wallet chain.Address, ok bool) {
	_, address, _ := FamilyOf(account)
	wallet, err := chain.ParseAddress(address)
	return wallet, err == nil
}

// ParseWallet refuses an address that no private key can have, such as a token account's. Money sent there is lost.
func ParseWallet(address string) (chain.Address, error) {
	wallet, err := chain.ParseAddress(address)
	if err != nil || !wallet.CanSign() {
		return wallet, fault.Invalid.Errorf("%.100q is not a wallet's address", address)
	}
	return wallet, nil
}

// Owner returns the line of the book's equation that account counts towards.
func Owner(account ledger.Account) (owner ledger.Account, known bool) {
	switch {
	case account == PayoutsInFlight, account == Suspense, account == Reserve:
		return account, true
	case slices.Contains(RevenueAccounts, account):
		return Revenue, true
	}
	family, _, known := FamilyOf(account)
	return ledger.Account(family), known
}

// Funds is what a wallet may spend or withdraw.
type Funds struct {
	Balance, Earnings usdc.Amount
}

// Total is the balance and the earnings together.
func (f Funds) Total() usdc.Amount { return f.Balance + f.Earnings }

// Draw returns the postings that move amount out of wallet's funds, earnings first.
func (f Funds) Draw(wallet chain.Address, amount usdc.Amount, to ledger.Account) []ledger.Posting {
	earnings := min(f.Earnings, amount)
	return Postings(
		ledger.Posting{From: Earnings.Of(wallet), To: to, Amount: earnings},
		ledger.Posting{From: Balance.Of(wallet), To: to, Amount: amount - earnings},
	)
}

// FundsOf reads wallet's funds without locking them, so they may change at once. Only the ledger, when it posts an
// entry, prevents an overdraft.
func FundsOf(ctx context.Context, db ledger.Querier, wallet chain.Address) (Funds, error) {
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

// ToCold returns the posting that moves amount from Treasury to Cold, or back if it is negative. Zero needs none.
func ToCold(amount usdc.Amount) []ledger.Posting {
	if amount < 0 {
		return []ledger.Posting{{From: Treasury, To: Cold, Amount: -amount}}
	}
	return Postings(ledger.Posting{From: Cold, To: Treasury, Amount: amount})
}

// Paying are the accounts that a wallet's purchases are debited from.
func Paying(wallet chain.Address) []ledger.Account {
	return []ledger.Account{Balance.Of(wallet), Undelivered.Of(wallet)}
}

// Liabilities are the lines of the book's equation that are other people's money.
func Liabilities() []ledger.Account {
	var lines []ledger.Account
	for _, family := range Families {
		lines = append(lines, ledger.Account(family))
	}
	return append(lines, PayoutsInFlight, Suspense)
}
