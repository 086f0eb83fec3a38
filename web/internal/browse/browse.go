// Package browse is the catalogue, which anybody may see. It shows nothing that a search or an install sells.
package browse

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

// Routes lists the area's pages and actions.
func Routes() []page.Route {
	const menu = "Catalogue"
	return []page.Route{
		{Pattern: "GET /{$}", Role: page.Anyone, Menu: menu, Label: "Start", Serve: front},
		{Pattern: "GET /sites", Role: page.Anyone, Menu: menu, Label: "Sites", Serve: sites},
		{Pattern: "GET /skills", Role: page.Anyone, Menu: menu, Label: "Skills", Serve: skills},
		{Pattern: "GET /skills/{id}", Role: page.Anyone, Serve: showSkill},
		{Pattern: "GET /search", Role: page.SignedIn, Menu: menu, Label: "Search", Serve: offerSearch},
		{Pattern: "POST /search", Role: page.SignedIn, Serve: search},
	}
}

var publicStates = []string{string(api.SkillActive), string(api.SkillUnverified), string(api.SkillDeprecated), string(api.SkillDisabled)}

func front(v *page.Visit) (page.Answer, error) {
	tally, siteCount, err := v.Catalog.Tally(v.Context())
	current, failure := v.Policy.Current(v.Context())
	return page.Show("Call websites without a browser", frontPage(v.PublicURL, tally, siteCount, current), errors.Join(err, failure))
}

func sites(v *page.Visit) (page.Answer, error) {
	part, state := v.Query("site"), v.Query("state")
	found, err := v.Catalog.Sites(v.Context(), part, api.SkillState(state), v.After())
	return page.Show("Sites", sitesPage(part, state, found), err)
}

func skills(v *page.Visit) (page.Answer, error) {
	site, state := v.Query("site"), v.Query("state")
	found, err := v.Trust.Listed(v.Context(), api.SkillState(state), site, api.PageQuery{Cursor: v.After()})
	return page.Show("Skills", skillsPage(site, state, found), err)
}
