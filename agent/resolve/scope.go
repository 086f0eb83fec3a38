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
func (r *attempt) searchRequest(ctx context.Context) (api.SearchRequest, error) {
	request := api.SearchRequest{Query: r.intent.Text, Site: r.site}
	if r.site == "" {
		return request, nil
	}
	list, err := r.Markets.Products(ctx, r.Markets.URL)
	if err != nil || len(list.Products) == 0 {
		return request, err
	}
	if r.hostTerms(ctx).Delisted {
		return request, errDelisted
	}
	h := r.look(ctx)
	matching, isKnown := list.Matching(h.Sighting), list.HasSite(r.site)
	switch {
	case h.err != nil && !isKnown:
		// Naming the site could find nothing, and would give away a host that may well run a product.
		return request, fmt.Errorf("it has no skills for %s, and the product there is unknown: %w", r.site, h.err)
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
func (r *attempt) hostTerms(ctx context.Context) markets.Terms {
	origin, _ := skill.OriginOf(r.intent.URL) // newAttempt has checked the URL.
	return r.Markets.Terms(ctx, r.Markets.URL, origin, markets.TermsLifetime)
}

// forSale returns a listing as a match for the intent's URL. On another host, the site's fee is that host's own.
func (r *attempt) forSale(ctx context.Context, found api.Result) match {
	m := match{id: found.ID, subject: listed(found), listing: found, elsewhere: r.listingTravels(ctx, found)}
	version := ""
	if m.elsewhere {
		m.listing.SiteFee, version = r.hostTerms(ctx).FeeOf(found.ID), r.look(ctx).Version
	}
	m.risk = whyNotUnasked(found, m.elsewhere, version)
	return m
}
