// Package browse is the catalogue, which anybody may see. It shows nothing that a search or an install sells.
package browse

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/paging"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Pages holds the use cases that the area calls.
type Pages struct {
	PublicURL string
	Policy    policy.Source
	Catalog   Catalog
	Trust     Trust
	Search    Search
	Wallets   Wallets
}

// A Catalog reads what anybody may know of sites and skills.
type Catalog interface {
	Tally(ctx context.Context) (_ catalog.Tally, sites int, _ error)
	Sites(ctx context.Context, part string, state api.SkillState, after string) (paging.Page[catalog.Site], error)
	Listing(ctx context.Context, id string) (api.Listing, error)
	Price(ctx context.Context, id string, at api.PageQuery) (api.PricePage, error)
	Earners(ctx context.Context, id string, rules attribution.Rules) (catalog.Earners, error)
}

// Trust reads the health of skills.
type Trust interface {
	Listed(ctx context.Context, state api.SkillState, site string, at api.PageQuery) (api.HealthPage, error)
	Checks(ctx context.Context, id string, at api.PageQuery) (api.Checks, error)
}

// Search sells a search from a wallet's funds.
type Search interface {
	Buy(ctx context.Context, wallet chain.Address, idempotencyKey string,
		request api.SearchRequest, agreed usdc.Amount) (api.SearchResults, error)
}

// Wallets reads what a wallet may spend.
type Wallets interface {
	Funds(ctx context.Context, wallet chain.Address) (accounts.Funds, error)
}

// Routes lists the area's pages and actions.
func (p Pages) Routes() []page.Route {
	const menu = "Catalogue"
	return []page.Route{
		{Pattern: "GET /{$}", Role: page.Anyone, Menu: menu, Label: "Start", Serve: p.front},
		{Pattern: "GET /sites", Role: page.Anyone, Menu: menu, Label: "Sites", Serve: p.sites},
		{Pattern: "GET /skills", Role: page.Anyone, Menu: menu, Label: "Skills", Serve: p.skills},
		{Pattern: "GET /skills/{id}", Role: page.Anyone, Serve: p.showSkill},
		{Pattern: "GET /search", Role: page.SignedIn, Menu: menu, Label: "Search", Serve: p.offerSearch},
		{Pattern: "POST /search", Role: page.SignedIn, Serve: p.search},
	}
}

var publicStates = []string{string(api.SkillActive), string(api.SkillUnverified), string(api.SkillDeprecated),
	string(api.SkillDisabled)}

func (p Pages) front(r *page.Request) (page.Answer, error) {
	tally, siteCount, err := p.Catalog.Tally(r.Context())
	current, failure := p.Policy.Current(r.Context())
	return page.Show("Call websites without a browser", frontPage(p.PublicURL, tally, siteCount, current),
		errors.Join(err, failure))
}

func (p Pages) sites(r *page.Request) (page.Answer, error) {
	part, state := r.Query("site"), r.Query("state")
	found, err := p.Catalog.Sites(r.Context(), part, api.SkillState(state), r.After())
	return page.Show("Sites", sitesPage(part, state, found), err)
}

func (p Pages) skills(r *page.Request) (page.Answer, error) {
	site, state := r.Query("site"), r.Query("state")
	found, err := p.Trust.Listed(r.Context(), api.SkillState(state), site, api.PageQuery{Cursor: r.After()})
	return page.Show("Skills", skillsPage(site, state, found), err)
}
