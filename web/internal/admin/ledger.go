package admin

import (
	"cmp"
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
	accounts.NetworkCharges:              "Network charges",
	accounts.Drawings:                    "Drawings",
	accounts.Cold:                        "Cold storage",
	accounts.WrittenOff:                  "Written off",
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

func (p Pages) book(r *page.Request) (page.Answer, error) {
	standing, err := p.Operations.Standing(r.Context())
	return page.Show("Ledger", bookPage(standing), err)
}

// account shows one account's statement. For a total, such as all balances or all revenue, it lists the accounts in it.
func (p Pages) account(r *page.Request) (page.Answer, error) {
	name := ledger.Account(r.Path("account"))
	if family := accounts.Family(name); slices.Contains(accounts.Families, family) {
		found, err := p.Book.Accounts(r.Context(), family, r.After())
		return page.Show(accountName(name), accountsPage(found), err)
	}
	if name == accounts.Revenue {
		return p.balances(r, accountName(name), accounts.RevenueAccounts)
	}
	lines, err := p.Book.Statement(r.Context(), name, r.After(), paging.Size)
	return page.Show(accountName(name), statementPage(name, lines, r.After()), err)
}

func (p Pages) balances(r *page.Request, title string, names []ledger.Account) (page.Answer, error) {
	found, err := p.Book.Balances(r.Context(), names...)
	return page.Show(title, accountsPage(paging.Page[ledger.AccountBalance]{Items: found}), err)
}

func (p Pages) downloadStatement(r *page.Request) (page.Answer, error) {
	found, err := p.Book.Statement(r.Context(), ledger.Account(r.Path("account")), r.After(), ledger.MaxPageLines)
	rows := [][]string{{"booked_at", "entry", "kind", "other_account", "amount_usdc", "balance_usdc"}}
	for _, l := range found.Lines {
		rows = append(rows, []string{l.BookedAt.UTC().Format(time.RFC3339), l.Key, l.Kind, string(l.Other),
			l.Amount.Decimal(), l.Balance.Decimal()})
	}
	return page.Download("statement.csv", rows, err)
}

// causePath is the page of the payment or payout that caused an entry, or else the entry's own page.
func causePath(key string) string {
	switch cause, id := accounts.CauseOf(key); {
	case slices.Contains(accounts.OfPurchase, cause):
		return ui.Path(paymentsPath, id)
	case slices.Contains(accounts.OfPayout, cause):
		return ui.Path(payoutsPath, id)
	}
	return ui.Path(entriesPath, key)
}

func (p Pages) entry(r *page.Request) (page.Answer, error) {
	key := r.Path("key")
	cause, signature := accounts.CauseOf(key)
	keys := []string{key}
	if slices.Contains(accounts.OfTransaction, cause) {
		keys = accounts.OfTransaction.Keys(signature)
	}
	entries, err := p.Book.Entries(r.Context(), keys...)
	if err == nil && len(entries) == 0 {
		err = fault.NotFound.Errorf("the book has no entry %.100q", key)
	}
	return page.Show("Entry", entryPage(entries, cause == accounts.Batch, signature), err)
}

// find looks up a wallet, a transaction's signature, an entry's key, or the id of a receipt or a payout.
func (p Pages) find(r *page.Request) (page.Answer, error) {
	name := r.Query("q")
	if wallet, err := accounts.ParseWallet(name); err == nil {
		var owned []ledger.Account
		for _, family := range accounts.Families {
			owned = append(owned, family.Of(wallet))
		}
		return p.balances(r, "Wallet "+ui.Shortened(name), owned)
	}
	record, err := p.Payments.Find(r.Context(), name)
	if err != nil {
		return page.Answer{}, err
	}
	if record != nil {
		return page.Done(ui.Path(paymentsPath, record.ID), "", nil)
	}
	keys := append(slices.Concat(accounts.OfPurchase, accounts.OfPayout, accounts.OfTransaction).Keys(name), name)
	entries, err := p.Book.Entries(r.Context(), keys...)
	if err != nil || len(entries) == 0 {
		return page.Answer{}, cmp.Or(err,
			fault.NotFound.Errorf("no wallet, transaction, receipt, payout or entry is called %.100q", name))
	}
	return page.Done(causePath(entries[0].Key), "", nil)
}
