// Package spending is the pages of those whose agents buy.
package spending

import (
	"errors"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// Routes lists the area's pages and actions.
func Routes() []page.Route {
	const menu = "Your agents"
	return []page.Route{
		{Pattern: "GET /account", Role: page.SignedIn, Menu: menu, Label: "Account", Serve: overview},
		{Pattern: "GET /account/receipts", Role: page.SignedIn, Menu: menu, Label: "Receipts", Serve: receipts},
		{Pattern: "GET /account/receipts.csv", Role: page.SignedIn, Serve: downloadReceipts},
		{Pattern: "GET /account/skills", Role: page.SignedIn, Menu: menu, Label: "Installed skills", Serve: installs},
		{Pattern: "GET " + keysPath, Role: page.SignedIn, Menu: menu, Label: "API keys", Serve: keys},
		{Pattern: "POST " + keysPath, Role: page.SignedIn, Serve: createKey},
		{Pattern: "POST " + keysPath + "/{id}/revoke", Role: page.SignedIn, Serve: revokeKey},
	}
}

// tiers are the kinds of purchase, in the order of the chart's series.
var tiers = []string{sales.Searches, sales.Installs, sales.SiteFees}

type accountView struct {
	api.Account
	chart ui.Chart
	// spent is by tier, and ever.
	spent    [3]usdc.Amount
	refunded usdc.Amount
	skills   int
	browsing usdc.Amount
}

func (a accountView) fees() usdc.Amount { return a.spent[0] + a.spent[1] + a.spent[2] - a.refunded }

func overview(v *page.Visit) (page.Answer, error) {
	ctx, wallet := v.Context(), v.Wallet()
	account, noAccount := v.Account(ctx, wallet)
	flows, noFlows := ledger.Flows(ctx, v.DB, time.Time{}, accounts.Paying(wallet)...)
	skills, browsing, noSkills := v.Catalog.Rediscovery(ctx, wallet)
	view := accountView{Account: account, skills: skills, browsing: browsing}
	view.chart = ui.Daily("Spending in the last 30 days", "Your agents have bought nothing in this time.", ui.USDC, v.Now(), "Searches", "Installs", "Site fees")
	for _, flow := range flows {
		if tier := slices.Index(tiers, flow.Kind); tier >= 0 {
			view.spent[tier] += flow.Debited
			view.chart.Add(tier, flow.Day, int64(flow.Debited))
		} else if flow.Kind == sales.Refunds {
			view.refunded += flow.Credited
		}
	}
	return page.Show("Account", accountPage(view), errors.Join(noAccount, noFlows, noSkills))
}

func installs(v *page.Visit) (page.Answer, error) {
	found, err := v.Catalog.Installs(v.Context(), v.Wallet(), v.After())
	return page.Show("Installed skills", installsPage(found), err)
}
