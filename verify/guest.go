package verify

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These limit the requests that one session makes to learn what a site offers.
const (
	maxFetches       = 8
	maxPages         = 16
	maxFollowed      = 2
	maxPageBytes     = 1 << 20
	maxPageRedirects = 5
)

// guestPages holds what a site's pages show somebody who is not signed in.
type guestPages struct {
	prober  *Prober
	pages   []*page
	fetched []string
	// readError is why a page that may exist could not be read.
	readError *refusal
}

// add keeps the pages among a run's responses. One page for each path is enough to know its forms.
func (g *guestPages) add(docs ...*extract.Doc) {
	for _, doc := range docs {
		known := slices.ContainsFunc(g.pages, func(p *page) bool {
			samePlace := p.url.Host == doc.URL.Host && p.url.Path == doc.URL.Path
			return samePlace && (p.url.RawQuery == "") == (doc.URL.RawQuery == "")
		})
		if doc.Status == http.StatusOK && !known && len(g.pages) < maxPages && doc.Format() == skill.HTML {
			g.pages = append(g.pages, readPage(doc))
		}
	}
}

func (g *guestPages) shows(request outline) bool {
	return !request.opaque && slices.ContainsFunc(g.pages, func(p *page) bool { return p.offers(request) })
}

// find looks for a page that offers the request: at the site's home, where that links to a search, and in
// their scripts. It never guesses an address, since even the request's own path, without its query, may write.
func (g *guestPages) find(ctx context.Context, request outline) bool {
	if found := g.shows(request); found || request.opaque {
		return found
	}
	for _, home := range homesOf(request.Origin) {
		if g.load(ctx, home); g.shows(request) {
			return true
		}
	}
	var leads []string
	for _, p := range g.pages {
		leads = append(leads, p.leadsTo(request)...)
	}
	for _, address := range leads[:min(len(leads), maxFollowed)] {
		if g.load(ctx, address); g.shows(request) {
			return true
		}
	}
	for _, p := range g.pages {
		for _, address := range p.scriptFiles {
			if doc := g.fetch(ctx, address); doc != nil {
				p.readScript(doc.Text())
			}
		}
	}
	return g.shows(request)
}

// homesOf adds the site's own home to that of a host such as api.example.com.
func homesOf(origin string) []string {
	homes := []string{origin + "/"}
	scheme, host, _ := strings.Cut(origin, "://")
	if site, err := skill.SiteOf(origin); err == nil && strings.HasSuffix(host, "."+site) && host != "www."+site {
		homes = append(homes, scheme+"://"+site+"/")
	}
	return homes
}

// fixedAddress returns the address of a GET that is the same in every run.
func (o outline) fixedAddress() (string, bool) {
	query := url.Values{}
	for _, p := range o.params {
		query.Add(p.name, p.value)
	}
	varies := len(template.Refs(o.Path)) > 0 || slices.ContainsFunc(o.params, func(p param) bool { return p.varies })
	return strings.TrimSuffix(o.Origin+o.Path+"?"+query.Encode(), "?"), o.Method == http.MethodGet && !varies
}

func (g *guestPages) load(ctx context.Context, address string) {
	if doc := g.fetch(ctx, address); doc != nil {
		g.add(doc)
	}
}

// fetch asks for an address once in a session, within robots.txt and the site's pace.
// It returns nil if there is nothing to read.
func (g *guestPages) fetch(ctx context.Context, address string) *extract.Doc {
	if slices.Contains(g.fetched, address) || len(g.fetched) >= maxFetches {
		return nil
	}
	g.fetched = append(g.fetched, address)
	doc, err := g.get(ctx, address)
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case ctx.Err() != nil:
		g.readError = &refusal{Inconclusive, replay.CodeCancelled, "the probe was cancelled"}
	case refused != nil && refused.code == CodeRobots:
	case refused != nil:
		g.readError = refused
	case err != nil:
		g.readError = &refusal{Failed, replay.CodeUnreachable, "the site's page for guests could not be fetched"}
	case doc.Status == http.StatusOK:
		return doc
	case doc.Status >= http.StatusInternalServerError || replay.CodeOf(doc.Status).Inconclusive():
		g.readError = &refusal{Inconclusive, replay.CodeOf(doc.Status), "the site did not show its page for guests"}
	}
	return nil
}

func (g *guestPages) get(ctx context.Context, address string) (*extract.Doc, error) {
	ctx, fetcher, done := g.prober.asGuest(ctx)
	defer done()
	return fetcher.Fetch(ctx, address)
}

func sameSite(a, b *url.URL) bool {
	ours, err := skill.SiteOf(a.String())
	theirs, _ := skill.SiteOf(b.String())
	return err == nil && ours == theirs
}
