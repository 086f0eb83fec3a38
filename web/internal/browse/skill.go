package browse

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

const checksPerPage = 10

type skillView struct {
	api.Listing
	market  string
	checks  api.Checks
	price   api.PricePage
	split   attribution.Rates
	earners catalog.Earners
}

func (p Pages) showSkill(r *page.Request) (page.Answer, error) {
	ctx, id := r.Context(), r.Path("id")
	listing, err := p.Catalog.Listing(ctx, id)
	if err != nil || listing.Health.State.Removed() {
		return page.Show(id, removedPage(listing), err)
	}
	current, err := p.Policy.Current(ctx)
	if err != nil {
		return page.Answer{}, err
	}
	checks, noChecks := p.Trust.Checks(ctx, id, api.PageQuery{Cursor: r.After(), Limit: checksPerPage})
	price, noPrice := p.Catalog.Price(ctx, id, api.PageQuery{})
	earners, noEarners := p.Catalog.Earners(ctx, id, current.Attribution)
	view := skillView{listing, p.PublicURL, checks, price, current.Split, earners}
	return page.Show(cmp.Or(listing.Name, id), skillPage(view), errors.Join(noChecks, noPrice, noEarners))
}

func (s skillView) priceChart() ui.Chart {
	chart := ui.Chart{Title: "Price history", Across: "Each change (UTC)", Unit: ui.USDC, Steps: true,
		Series: []ui.Series{{Name: "Price"}}}
	for _, old := range slices.Backward(s.price.History) {
		chart.Labels = append(chart.Labels, old.At.UTC().Format("2 Jan 15:04"))
		chart.Series[0].Values = append(chart.Series[0].Values, int64(old.Amount))
	}
	return chart
}

// A factor is one of the five numbers that decide where in the allowed range a price lies.
type factor struct{ name, value, why string }

func (s skillView) factors() []factor {
	p := s.price.Price
	return []factor{
		{"Saving", p.Saving.String(), "A browser would cost about " + p.Evidence.Rediscovery.String()},
		{"Confidence", p.Confidence.String(), ui.Several(p.Evidence.Passes, "pass")},
		{"Freshness", p.Freshness.String(), ui.Several(p.Evidence.DaysSincePass, "day") + " since the last pass"},
		{"Reliability", p.Reliability.String(), "From checks and buyers' feedback"},
		{"Demand", p.Demand.String(), ui.Several(p.Evidence.Buyers, "buyer") + " in 30 days"},
	}
}

func (s skillView) shareOf(contributor catalog.Contributor) string {
	var whole attribution.Delta
	for _, other := range s.earners.Contributors {
		whole += other.Delta
	}
	return ui.Percent(float64(contributor.Delta) / float64(whole))
}

func milliseconds(ms *float64) string {
	if ms == nil {
		return "not measured"
	}
	return fmt.Sprintf("%.1f ms", *ms)
}
