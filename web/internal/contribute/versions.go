package contribute

import (
	"cmp"
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

func versions(v *page.Visit) (page.Answer, error) {
	listing, err := v.Catalog.Listing(v.Context(), v.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	history, err := v.Catalog.Versions(v.Context(), v.Wallet(), listing.ID, v.After())
	lines, failure := v.Earnings.Lines(v.Context(), v.Wallet(), listing.ID)
	earned := map[int][]api.EarnedLine{}
	for _, line := range lines {
		earned[line.Version] = append(earned[line.Version], line)
	}
	return page.Show("Versions of "+cmp.Or(listing.Name, listing.ID), versionsPage(listing, history, earned), errors.Join(err, failure))
}

func pointsOf(lines []api.EarnedLine) (points int64) {
	for _, line := range lines {
		points += line.Points
	}
	return points
}
