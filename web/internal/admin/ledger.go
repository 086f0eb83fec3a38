package admin

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

var accountNames = map[ledger.Account]string{
	accounts.Treasury:                    "Treasury",
	ledger.Account(accounts.Balance):     "Balances",
	ledger.Account(accounts.Held):        "Held earnings",
	ledger.Account(accounts.Earnings):    "Earnings",
	ledger.Account(accounts.Undelivered): "Undelivered payments",
	ledger.Account(accounts.Escrow):      "Bounties in escrow",
	ledger.Account(accounts.Stake):       "Stakes",
	accounts.PayoutsInFlight:             "Payouts on their way",
	accounts.Suspense:                    "Suspense",
	accounts.Revenue:                     "Revenue",
	accounts.SearchRevenue:               "Revenue from searches",
	accounts.InstallRevenue:              "Revenue from installs",
	accounts.PayoutCharges:               "Payout charges",
	accounts.Drawings:                    "Drawings",
	accounts.Reserve:                     "Reserve",
}

func accountName(account ledger.Account) string {
	if wallet, ok := accounts.WalletOf(account); ok {
		family, _ := accounts.Owner(account)
		return accountNames[family] + " · " + ui.Shortened(wallet.String())
	}
	return cmp.Or(accountNames[account], string(account))
}

func accountPath[A ~string](account A) string { return ui.Path(ledgerPath, string(account)) }

func book(v *page.Visit) (page.Answer, error) {
	standing, err := v.Standing(v.Context())
	return page.Show("Ledger", bookPage(standing), err)
}

// account shows the accounts that a line of the equation adds up, or else one account's statement.
func account(v *page.Visit) (page.Answer, error) {
	name := ledger.Account(v.Path("account"))
	if family := accounts.Family(name); slices.Contains(accounts.Families, family) {
		found, err := family.List(v.Context(), v.DB, v.After())
		return page.Show(accountName(name), accountsPage(found), err)
	}
	if name == accounts.Revenue {
		return balances(v, accountName(name), accounts.RevenueAccounts)
	}
	lines, err := statement(v, paging.Size)
	return page.Show(accountName(name), statementPage(name, lines, v.After()), err)
}

func balances(v *page.Visit, title string, names []ledger.Account) (page.Answer, error) {
	amounts, err := ledger.Balances(v.Context(), v.DB, names...)
	var found paging.Page[ledger.AccountBalance]
	for i, amount := range amounts {
		found.Items = append(found.Items, ledger.AccountBalance{Account: names[i], Amount: amount})
	}
	return page.Show(title, accountsPage(found), err)
}

func statement(v *page.Visit, limit int) (ledger.Page, error) {
	name := ledger.Account(v.Path("account"))
	if _, known := accounts.Owner(name); !known && name != accounts.Treasury || name.Validate() != nil {
		return ledger.Page{}, fault.NotFound.Errorf("there is no account %.100q", name)
	}
	lines, err := ledger.Statement(v.Context(), v.DB, name, v.After(), limit)
	if errors.Is(err, ledger.ErrBadCursor) {
		err = fault.Invalid.Errorf("%v", err)
	}
	return lines, err
}

func downloadStatement(v *page.Visit) (page.Answer, error) {
	found, err := statement(v, ledger.MaxPageLines)
	rows := [][]string{{"booked_at", "entry", "kind", "other_account", "amount_usdc", "balance_usdc"}}
	for _, l := range found.Lines {
		rows = append(rows, []string{l.BookedAt.UTC().Format(time.RFC3339), l.Key, l.Kind, string(l.Other), l.Amount.Decimal(), l.Balance.Decimal()})
	}
	return page.Download("statement.csv", rows, err)
}

// causePath leads from an entry's key to the payment or payout behind it, if there is one.
func causePath(key string) string {
	switch cause, id := accounts.CauseOf(key); {
	case slices.Contains(accounts.OfPurchase, cause):
		return ui.Path(paymentsPath, id)
	case slices.Contains(accounts.OfPayout, cause):
		return ui.Path(payoutsPath, id)
	}
	return ui.Path(entriesPath, key)
}

func entry(v *page.Visit) (page.Answer, error) {
	key := v.Path("key")
	cause, signature := accounts.CauseOf(key)
	keys := []string{key}
	if slices.Contains(accounts.OfTransaction, cause) {
		keys = accounts.OfTransaction.Keys(signature)
	}
	entries, err := ledger.Find(v.Context(), v.DB, keys...)
	if err == nil && len(entries) == 0 {
		err = fault.NotFound.Errorf("the book has no entry %.100q", key)
	}
	return page.Show("Entry", entryPage(entries, cause == accounts.Batch, signature), err)
}

// find takes a wallet, a transaction's signature, an entry's key, or the id of a receipt or a payout.
func find(v *page.Visit) (page.Answer, error) {
	name := v.Query("q")
	if wallet, err := accounts.ParseWallet(name); err == nil {
		var owned []ledger.Account
		for _, family := range accounts.Families {
			owned = append(owned, family.Of(wallet))
		}
		return balances(v, "Wallet "+ui.Shortened(name), owned)
	}
	record, err := v.Checkout.Payments.Record(v.Context(), name)
	if err != nil {
		return page.Answer{}, err
	}
	if record != nil {
		return page.Done(ui.Path(paymentsPath, record.ID), "", nil)
	}
	keys := append(slices.Concat(accounts.OfPurchase, accounts.OfPayout, accounts.OfTransaction).Keys(name), name)
	entries, err := ledger.Find(v.Context(), v.DB, keys...)
	if err != nil || len(entries) == 0 {
		return page.Answer{}, cmp.Or(err, fault.NotFound.Errorf("no wallet, transaction, receipt, payout or entry is called %.100q", name))
	}
	return page.Done(causePath(entries[0].Key), "", nil)
}
