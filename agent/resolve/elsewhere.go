package resolve

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A target is the URL of one call. It says which skills serve that URL by their product, and what a market is told of it.
type target struct {
	// url and site are empty if the call has no URL.
	url, site string
	runner    *run.Runner
	markets   *markets.Gateway
	// host is nil until the URL has been looked at.
	host *host
}

// A host is what the intent's URL shows a guest.
type host struct {
	product.Sighting
	origin, path string
	// err is set if the host did not answer.
	err error
}

// look reads the intent's URL as a guest, once in a call. The query is left out, since it may hold a token. If that
// address shows no product, as a file does, it tries the URL's first folder and then the front page.
func (t *target) look(ctx context.Context) host {
	if t.host != nil {
		return *t.host
	}
	h := &host{path: pathOf(t.url)}
	h.origin, _ = skill.OriginOf(t.url) // The attempt has checked the URL.
	t.host = h
	folder, _, _ := strings.Cut(strings.TrimPrefix(h.path, "/"), "/")
	for _, path := range slices.Compact([]string{h.path, strings.TrimRight("/"+folder, "/"), ""}) {
		if !skill.IsPathPrefix(path) {
			continue
		}
		// The address is the caller's and no seller's, so no address guard applies.
		h.Sighting, h.err = t.runner.Look(ctx, travel.Base{Origin: h.origin, Prefix: path}, library.Source{})
		if h.err != nil || product.CheckBreadth(skill.Product{Marks: h.Marks}) == nil {
			break
		}
	}
	return *h
}

func pathOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	return strings.TrimRight(u.EscapedPath(), "/")
}

func (h host) runs(fingerprint skill.Product) bool {
	return h.err == nil && product.Compare(fingerprint, h.Sighting) == product.Same
}

// baseFor returns where on the host a skill's product is served.
func (h host) baseFor(s *skill.Skill) travel.Base {
	base := travel.Base{Origin: h.origin, Prefix: h.Prefix}
	if s.Product != nil {
		if _, prefix, ok := product.Locate(*s.Product, h.Sighting); ok {
			base.Prefix = prefix
		}
	}
	return base
}

// isAway reports whether the intent has a URL which is not on a skill's own host.
func (t *target) isAway(s fit.Skill) bool {
	address := t.url
	return address != "" && (!fit.OnSite(address, s.Site) || !fit.AtHost(address, s.Site, s.Origins))
}

// mayTravel reports whether an installed skill would serve the intent's URL by its product, if the host runs that.
func (t *target) mayTravel(entry library.Entry) bool {
	fingerprint := entry.Skill.Product
	if t.url == "" || fingerprint == nil || product.CheckBreadth(*fingerprint) != nil {
		return false
	}
	// One host may serve two installations, under two prefixes.
	isOutsidePrefix := !strings.HasPrefix(pathOf(t.url)+"/", fingerprint.Prefix+"/")
	return (t.isAway(describe(entry)) || isOutsidePrefix) && travel.Check(entry.Skill) == nil
}

// travels reports whether an installed skill serves the intent's URL by its product.
func (t *target) travels(ctx context.Context, entry library.Entry) bool {
	return t.mayTravel(entry) && t.look(ctx).runs(*entry.Skill.Product)
}

// listingTravels is travels for a skill that is for sale.
func (t *target) listingTravels(ctx context.Context, found api.Result) bool {
	return found.Product != nil && t.isAway(listed(found)) && t.look(ctx).runs(found.Product.Fingerprint())
}

// sendToHost makes the call run an installed skill on the host of the intent's URL.
func (r *attempt) sendToHost(ctx context.Context, entry library.Entry) {
	r.byProduct = true
	r.intent.Site = library.Site{Address: r.target.look(ctx).baseFor(entry.Skill).String(), ByPerson: r.intent.URLByPerson}
}

// mendElsewhere answers a failure on another installation with the market's newer version, if that works there. Nothing
// is learned again, and the market hears of the failure only under the product's version.
func (r *attempt) mendElsewhere(ctx context.Context, away library.Entry) error {
	if !away.Source.Bought() || r.Code != replay.CodeChanged {
		return nil
	}
	installed, err := r.Library.Get(away.Skill.ID)
	if err != nil {
		return err
	}
	seen, _ := r.Runner.Look(ctx, away.Route.To, away.Source) // A host that shows nothing has no version.
	newer, ok := r.Buyer.NewerVersionElsewhere(ctx, installed, seen.Version)
	if canTravel := ok && travel.Check(newer.Skill) == nil; !canTravel || installed.Source.Vouched && !newer.Source.Vouched {
		return nil
	}
	if away, err = r.Library.At(newer, r.intent.Site); err != nil {
		return err
	}
	call := r.intent.Call
	// The caller confirmed the old version's requests, not this one's.
	call.Confirm = false
	result, err := r.Runner.RunEntry(ctx, away, call, &r.signed)
	if err != nil || library.MayBeBroken(away, result) {
		r.Cost.Site += result.SiteFee.Total()
		return err
	}
	r.Cost.Site += r.SiteFee.Total()
	r.Result, r.Healed = result, PathMarket
	return r.Library.Install(newer.Skill, newer.Source)
}
