package contribute

import (
	"errors"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func earnings(v *page.Visit) (page.Answer, error) {
	summary, err := v.Earnings.Summary(v.Context(), v.Wallet(), v.After())
	held := accounts.Held.Of(v.Wallet())
	flows, failure := ledger.Flows(v.Context(), v.DB, ui.FirstDay(v.Now()), held, accounts.Earnings.Of(v.Wallet()))
	chart := ui.Daily("Earnings in the last 30 days", "You have earned nothing in this time.", ui.USDC, v.Now(), "Installs", "Site fees", "Refunded", "Bounties")
	for _, flow := range flows {
		switch {
		case flow.Kind == sales.Installs && flow.Account == held:
			chart.Add(0, flow.Day, int64(flow.Credited))
		case flow.Kind == sales.SiteFees:
			chart.Add(1, flow.Day, int64(flow.Credited))
		case flow.Kind == sales.Refunds:
			chart.Add(2, flow.Day, -int64(flow.Debited))
		case flow.Kind == bounty.Payments || flow.Kind == bounty.Refunds:
			// A validator earns whichever way a bounty closes.
			chart.Add(3, flow.Day, int64(flow.Credited))
		}
	}
	return page.Show("Earnings", earningsPage(summary, chart), errors.Join(err, failure))
}

func skillEarnings(v *page.Visit) (page.Answer, error) {
	listing, err := v.Catalog.Listing(v.Context(), v.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	sources, err := v.Earnings.ByRoute(v.Context(), v.Wallet(), listing.ID)
	sold, failure := v.Earnings.Sales(v.Context(), v.Wallet(), listing.ID, v.After())
	return page.Show("Earnings from one skill", skillEarningsPage(listing, sources, sold), errors.Join(err, failure))
}

func sale(v *page.Visit) (page.Answer, error) {
	explanation, err := v.Earnings.Explain(v.Context(), v.Wallet(), v.Path("id"))
	return page.Show("Your part of a sale", salePage(explanation), err)
}

func payouts(v *page.Visit) (page.Answer, error) {
	found, err := v.Earnings.Payouts(v.Context(), v.Wallet(), v.After())
	current, failure := v.Policy.Current(v.Context())
	var list []api.Payout
	for _, payout := range found.Payouts {
		list = append(list, payout.Payout)
	}
	return page.Show("Paid out", payoutsPage(list, found.Next, current.Payouts.Minimum), errors.Join(err, failure))
}
