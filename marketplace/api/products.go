package api

import (
	"context"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

// A ProductList holds every product that has a skill for sale. Every caller gets the same list, so an agent can find
// out what a host runs without telling the market of the host.
type ProductList struct {
	// Tag changes whenever the list does.
	Tag string `json:"tag"`
	// Unchanged is set, and the rest is left out, if the caller gave the current Tag.
	Unchanged bool      `json:"unchanged,omitempty"`
	Products  []Product `json:"products,omitempty"`
	// Sites has the ScopeKey of each site that has a skill for sale, sorted.
	Sites []string `json:"sites,omitempty"`
}

// A Product is software that many hosts may run. Its name is what its pages say, and two products may have the same.
type Product struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Skills int    `json:"skills"`
	// Fingerprints are the marks of its skills. They differ a little between the product's versions.
	Fingerprints [][]string `json:"fingerprints"`
}

// Matching returns the ids of the products that a guest's page shows.
func (l ProductList) Matching(seen product.Sighting) (ids []string) {
	for _, p := range l.Products {
		if slices.ContainsFunc(p.Fingerprints, func(marks []string) bool {
			return product.Compare(skill.Product{Name: p.Name, Marks: marks}, seen) == product.Same
		}) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// HasSite reports whether the market sells skills that were published for a site.
func (l ProductList) HasSite(site string) bool {
	return slices.Contains(l.Sites, ScopeKey(skill.InASCII(site)))
}

// A ListedProduct is the product that a skill is filed under, and how the skill fares on its versions.
type ListedProduct struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Version is what the skill's own site showed when it was published, if anything.
	Version string `json:"version,omitempty"`
	// Marks are the skill's own fingerprint.
	Marks []string `json:"marks"`
	// Health has the versions that were checked first, and then those with the most reports. It has at most 20.
	Health []VersionHealth `json:"health"`
}

// Fingerprint returns what a host must show for the skill to be found there.
func (p ListedProduct) Fingerprint() skill.Product {
	return skill.Product{Name: p.Name, Version: p.Version, Marks: p.Marks}
}

// On returns what is known of the skill on one version of the product.
func (p ListedProduct) On(version string) VersionHealth {
	if at := slices.IndexFunc(p.Health, func(h VersionHealth) bool { return h.Version == version }); at >= 0 {
		return p.Health[at]
	}
	return VersionHealth{Version: version}
}

// VersionHealth is how a skill has lately fared on one version of its product.
type VersionHealth struct {
	// Version is empty for the installations that show none.
	Version string `json:"version"`
	// Passing and Failing count installations, by the market's latest check on each.
	Passing int `json:"passing"`
	Failing int `json:"failing"`
	// ReportedWorking and ReportedFailing count the wallets that ran it on other installations, by their latest report.
	ReportedWorking int `json:"reported_working"`
	ReportedFailing int `json:"reported_failing"`
}

// minFailingReports is how many wallets must report a failure before it counts for a whole version.
const minFailingReports = 3

// Fails reports whether the skill is failing for this version. Reports decide only where the market has made no check.
func (h VersionHealth) Fails() bool {
	if h.Passing+h.Failing > 0 {
		return h.Passing == 0
	}
	return h.ReportedFailing >= minFailingReports && h.ReportedFailing > h.ReportedWorking
}

// A SkillsQuery asks for one page of the skills of a site, or of a product.
type SkillsQuery struct {
	Site, Product string
	// Cursor is the Next of the page before.
	Cursor string
}

// A SkillPage is a page of skills, ordered by id.
type SkillPage struct {
	Skills []Listing `json:"skills"`
	// Next is the cursor of the following page, and empty on the last.
	Next string `json:"next,omitempty"`
}

// maxProductListBytes is room for about three million sites.
const maxProductListBytes = 64 << 20

// Products returns all products. It is free, and needs no wallet.
// known is the caller's last copy, which may be zero, and is returned if it is still current.
func (c Client) Products(ctx context.Context, known ProductList) (ProductList, error) {
	list, err := browseUpTo[ProductList](ctx, c, "/v1/products?tag="+url.QueryEscape(known.Tag), maxProductListBytes)
	if list.Unchanged {
		return known, err
	}
	return list, err
}

// Skills returns the skills of a site or a product that are neither removed nor delisted, for nothing.
func (c Client) Skills(ctx context.Context, of SkillsQuery) (SkillPage, error) {
	query := url.Values{"site": {of.Site}, "product": {of.Product}, "cursor": {of.Cursor}}
	return browse[SkillPage](ctx, c, "/v1/skills?"+query.Encode())
}
