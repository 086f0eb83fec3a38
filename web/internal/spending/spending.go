// Package spending is the pages for a wallet whose agents buy: its account, receipts, installed skills and API keys.
package spending

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Pages holds the use cases that the area calls.
type Pages struct {
	Now     func() time.Time
	Wallets Wallets
	Catalog Catalog
	Keys    Keys
	Sales   Sales
	Gas     Gas
}

// Gas gives the network charges.
type Gas interface {
	Public(context.Context) (api.Charges, error)
}

// Wallets reads what a wallet holds and has spent.
type Wallets interface {
	Account(ctx context.Context, wallet chain.Address) (api.Account, error)
	SpendingFlows(ctx context.Context, wallet chain.Address) ([]ledger.Flow, error)
}

// A Catalog reads the skills that a wallet has installed.
type Catalog interface {
	Installs(ctx context.Context, wallet chain.Address, after string) (paging.Page[catalog.Install], error)
	Rediscovery(ctx context.Context, wallet chain.Address) (skills int, cost usdc.Amount, _ error)
}

// Keys keeps API keys.
type Keys interface {
	Create(ctx context.Context, wallet chain.Address, requestID string, request api.KeyRequest) (api.Key, error)
	List(ctx context.Context, wallet chain.Address) ([]api.Key, error)
	Revoke(ctx context.Context, wallet chain.Address, id string) error
}

// Sales lists a wallet's purchases.
type Sales interface {
	Receipts(ctx context.Context, wallet chain.Address, cursor string, limit int) ([]sales.Receipt, error)
}

// Routes lists the area's pages and actions.
func (p Pages) Routes() []page.Route {
	const menu = "Your agents"
	return []page.Route{
		{Pattern: "GET /account", Role: page.SignedIn, Menu: menu, Label: "Account", Serve: p.overview},
		{Pattern: "GET /account/receipts", Role: page.SignedIn, Menu: menu, Label: "Receipts", Serve: p.receipts},
		{Pattern: "GET /account/receipts.csv", Role: page.SignedIn, Serve: p.downloadReceipts},
		{Pattern: "GET /account/skills", Role: page.SignedIn, Menu: menu, Label: "Installed skills", Serve: p.installs},
		{Pattern: "GET " + keysPath, Role: page.SignedIn, Menu: menu, Label: "API keys", Serve: p.keys},
		{Pattern: "POST " + keysPath, Role: page.SignedIn, Serve: p.createKey},
		{Pattern: "POST " + keysPath + "/{id}/revoke", Role: page.SignedIn, Serve: p.revokeKey},
	}
}

// purchaseKinds are the kinds of purchase, in the order of the chart's series.
var purchaseKinds = []string{sales.Searches, sales.Installs, sales.SiteFees}

type accountView struct {
	api.Account
	charges api.Charges
	chart   ui.Chart
	// spent is the wallet's total for each of purchaseKinds, since its first purchase.
	spent    [3]usdc.Amount
	refunded usdc.Amount
	skills   int
	browsing usdc.Amount
}

func (a accountView) fees() usdc.Amount { return a.spent[0] + a.spent[1] + a.spent[2] - a.refunded }

func (p Pages) overview(r *page.Request) (page.Answer, error) {
	ctx, wallet := r.Context(), r.Wallet()
	account, noAccount := p.Wallets.Account(ctx, wallet)
	flows, noFlows := p.Wallets.SpendingFlows(ctx, wallet)
	skills, browsing, noSkills := p.Catalog.Rediscovery(ctx, wallet)
	charges, noCharges := p.Gas.Public(ctx)
	view := accountView{Account: account, charges: charges, skills: skills, browsing: browsing}
	view.chart = ui.Daily("Spending in the last 30 days", "Your agents have bought nothing in this time.", ui.USDC, p.Now(),
		"Searches", "Installs", "Site fees")
	for _, flow := range flows {
		if kind := slices.Index(purchaseKinds, flow.Kind); kind >= 0 {
			view.spent[kind] += flow.Debited
			view.chart.Add(kind, flow.Day, int64(flow.Debited))
		} else if flow.Kind == sales.Refunds {
			view.refunded += flow.Credited
		}
	}
	return page.Show("Account", accountPage(view), errors.Join(noAccount, noFlows, noSkills, noCharges))
}

func (p Pages) installs(r *page.Request) (page.Answer, error) {
	found, err := p.Catalog.Installs(r.Context(), r.Wallet(), r.After())
	return page.Show("Installed skills", installsPage(found), err)
}
