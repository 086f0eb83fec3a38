package resolve

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// searchRequest returns what the market is told of the intent. A host that runs a listed product is searched by that
// product. Its site is then named only if the market's list shows that it has skills of that site already.
func (t *target) searchRequest(ctx context.Context, text string) (api.SearchRequest, error) {
	request := api.SearchRequest{Query: text, Site: t.site}
	if t.site == "" {
		return request, nil
	}
	list, err := t.markets.Products(ctx, t.markets.URL)
	if err != nil || len(list.Products) == 0 {
		return request, err
	}
	if t.hostTerms(ctx).Delisted {
		return request, errDelisted
	}
	h := t.look(ctx)
	matching, isKnown := list.Matching(h.Sighting), list.HasSite(t.site)
	switch {
	case h.err != nil && !isKnown:
		// Naming the site could find nothing, and would give away a host that may well run a product.
		return request, fmt.Errorf("it has no skills for %s, and the product there is unknown: %w", t.site, h.err)
	case len(matching) == 0:
		return request, nil
	case !isKnown:
		request.Site = ""
	}
	request.Products = matching[:min(len(matching), api.MaxSearchProducts)]
	return request, nil
}

var errDelisted = errors.New("the site's owner has delisted it")

// hostTerms returns what the owner of the intent's host has set. They come from the list of all sites.
func (t *target) hostTerms(ctx context.Context) markets.Terms {
	origin, _ := skill.OriginOf(t.url) // The attempt has checked the URL.
	return t.markets.Terms(ctx, t.markets.URL, origin, markets.TermsLifetime)
}

// forSale returns a listing as a match for the intent's URL. On another host, the site's fee is that host's own.
func (t *target) forSale(ctx context.Context, found api.Result) match {
	m := match{id: found.ID, subject: listed(found), listing: found, elsewhere: t.listingTravels(ctx, found)}
	version := ""
	if m.elsewhere {
		m.listing.SiteFee, version = t.hostTerms(ctx).FeeOf(found.ID), t.look(ctx).Version
	}
	m.risk = whyNotUnasked(found, m.elsewhere, version)
	return m
}
