package contribute

import (
	"cmp"
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func (p Pages) versions(r *page.Request) (page.Answer, error) {
	listing, err := p.Catalog.Listing(r.Context(), r.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	history, err := p.Catalog.Versions(r.Context(), r.Wallet(), listing.ID, r.After())
	lines, failure := p.Earnings.Lines(r.Context(), r.Wallet(), listing.ID)
	earned := map[int][]api.EarnedLine{}
	for _, line := range lines {
		earned[line.Version] = append(earned[line.Version], line)
	}
	return page.Show("Versions of "+cmp.Or(listing.Name, listing.ID), versionsPage(listing, history, earned),
		errors.Join(err, failure))
}

func pointsOf(lines []api.EarnedLine) (points int64) {
	for _, line := range lines {
		points += line.Points
	}
	return points
}
