package sitecheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/internal/neterr"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// maxSkills bounds one check, and so what a market can make it read.
const maxSkills = 2000

// A selection is the skills to check.
type selection struct {
	// name says whose they are.
	name    string
	queries []api.SkillsQuery
	// site is empty for a product's skills. origin, if set, keeps to one origin of the site.
	site, origin string
}

// isOwn reports whether a skill is of the site whose skills were asked for.
func (s selection) isOwn(l api.Listing) bool {
	return s.site != "" && skill.InASCII(l.Site) == s.site && (s.origin == "" || l.Origin == s.origin)
}

// listings returns the skills that are for sale.
func (s selection) listings(ctx context.Context, market api.Client) (all []api.Listing, _ error) {
	read := 0
	for _, query := range s.queries {
		for more := true; more; more = query.Cursor != "" {
			page, err := market.Skills(ctx, query)
			if err != nil {
				return nil, fmt.Errorf("list the skills of %s: %w", s.name, err)
			}
			if read += max(1, len(page.Skills)); read > maxSkills {
				return nil, fmt.Errorf("%s has more than %d skills, which is too many for one check", s.name, maxSkills)
			}
			all, query.Cursor = append(all, page.Skills...), page.Next
		}
	}
	all = slices.DeleteFunc(all, func(l api.Listing) bool {
		return !l.Health.State.ForSale() || s.origin != "" && l.Origin != s.origin
	})
	if len(all) == 0 {
		return nil, fmt.Errorf("the market lists no skill of %s", s.name)
	}
	return all, nil
}

func (c *Checker) choose(ctx context.Context, market api.Client, request Request) (selection, error) {
	if request.OfSite != "" {
		return ofSite(request.OfSite)
	}
	list, err := market.Products(ctx, api.ProductList{})
	if err != nil {
		return selection{}, fmt.Errorf("list the market's products: %w", err)
	}
	if request.OfProduct != "" {
		return ofNamedProduct(list, request.OfProduct)
	}
	staging, _ := request.Staging.Base() // Check has read it.
	seen, err := c.runner.Look(ctx, staging, library.Source{})
	if err != nil {
		return selection{}, fmt.Errorf("see what %s runs: %w", staging, neterr.Plain(err))
	}
	if ids := list.Matching(seen); len(ids) > 0 {
		chosen := selection{name: cmp.Or(seen.Name, strings.Join(ids, ", "))}
		for _, id := range ids {
			chosen.queries = append(chosen.queries, api.SkillsQuery{Product: id})
		}
		return chosen, nil
	}
	if site, _ := skill.SiteOf(staging.Origin); list.HasSite(site) {
		return ofSite(site)
	}
	return selection{}, fmt.Errorf("%w: %s shows no product that the market knows, so name the site or the product whose skills to check",
		home.ErrInvalid, staging)
}

// ofSite reads a domain, which stands for all of its hosts, or an origin.
func ofSite(text string) (chosen selection, err error) {
	address := "https://" + text
	if strings.Contains(text, "://") {
		address = text
		chosen.origin, _ = skill.OriginOf(text) // SiteOf reports a bad one.
	}
	site, err := skill.SiteOf(address)
	if err != nil {
		return chosen, fmt.Errorf("%w: %.80q is neither a domain nor an origin", home.ErrInvalid, text)
	}
	chosen.name, chosen.site, chosen.queries = cmp.Or(chosen.origin, site), site, []api.SkillsQuery{{Site: site}}
	return chosen, nil
}

// ofNamedProduct takes a name only if one product has it, since anybody can give theirs the same.
func ofNamedProduct(list api.ProductList, text string) (selection, error) {
	var ids []string
	for _, p := range list.Products {
		if p.ID == text {
			ids = []string{p.ID}
			break
		}
		if strings.EqualFold(p.Name, text) {
			ids = append(ids, p.ID)
		}
	}
	switch len(ids) {
	case 0:
		return selection{}, fmt.Errorf("%w: the market has no product %.80q", home.ErrInvalid, text)
	case 1:
		return selection{name: text, queries: []api.SkillsQuery{{Product: ids[0]}}}, nil
	default:
		return selection{}, fmt.Errorf("%w: several products are named %.80q, so give one's id: %s", home.ErrInvalid, text, strings.Join(ids, ", "))
	}
}
