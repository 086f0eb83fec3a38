package contribute

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func (p Pages) earnings(r *page.Request) (page.Answer, error) {
	summary, err := p.Earnings.Summary(r.Context(), r.Wallet(), r.After())
	held := accounts.Held.Of(r.Wallet())
	flows, failure := p.Wallets.EarningFlows(r.Context(), r.Wallet(), ui.FirstDay(p.Now()))
	chart := ui.Daily("Earnings in the last 30 days", "You have earned nothing in this time.", ui.USDC, p.Now(), "Installs",
		"Site fees", "Refunded", "Bounties")
	for _, flow := range flows {
		switch {
		case flow.Kind == sales.Installs && flow.Account == held:
			chart.Add(0, flow.Day, int64(flow.Credited))
		case flow.Kind == sales.SiteFees:
			chart.Add(1, flow.Day, int64(flow.Credited))
		case flow.Kind == sales.Refunds:
			chart.Add(2, flow.Day, -int64(flow.Debited))
		case flow.Kind == bounty.Payments || flow.Kind == bounty.Refunds:
			// A refunded bounty counts too, because its validators are paid whichever way it closes.
			chart.Add(3, flow.Day, int64(flow.Credited))
		}
	}
	return page.Show("Earnings", earningsPage(summary, chart, p.payoutTerms(r)), errors.Join(err, failure))
}

func (p Pages) skillEarnings(r *page.Request) (page.Answer, error) {
	listing, err := p.Catalog.Listing(r.Context(), r.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	sources, err := p.Earnings.ByRoute(r.Context(), r.Wallet(), listing.ID)
	sold, failure := p.Earnings.Sales(r.Context(), r.Wallet(), listing.ID, r.After())
	return page.Show("Earnings from one skill", skillEarningsPage(listing, sources, sold), errors.Join(err, failure))
}

func (p Pages) sale(r *page.Request) (page.Answer, error) {
	explanation, err := p.Earnings.Explain(r.Context(), r.Wallet(), r.Path("id"))
	return page.Show("Your part of a sale", salePage(explanation), err)
}

func (p Pages) payouts(r *page.Request) (page.Answer, error) {
	found, err := p.Earnings.Payouts(r.Context(), r.Wallet(), r.After())
	var list []api.Payout
	for _, payout := range found.Payouts {
		list = append(list, payout.Payout)
	}
	return page.Show("Paid out", payoutsPage(list, found.Next, p.payoutTerms(r)), err)
}

// payoutTerms is nil if the chain's node does not answer, which must not hide the rest of a page.
func (p Pages) payoutTerms(r *page.Request) *api.PayoutTerms {
	terms, err := p.Payouts.Terms(r.Context(), r.Wallet(), 0)
	if err != nil {
		return nil
	}
	return &terms
}
