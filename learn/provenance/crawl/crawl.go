// Package crawl settles a skill's constants by reading what its site gives a guest.
//
// It sends no cookie, no login and no value that is still withheld: only plain GETs of the site's top page, of
// paths that are already shareable, and of the scripts that pages load.
package crawl

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const (
	maxRequests  = 30
	maxRedirects = 9
	maxBodyBytes = 16 << 20
)

type crawler struct {
	fetcher guest.Fetcher
	// found is what the fetched pages hold.
	found provenance.Guest
	// queue holds the addresses still to fetch, and seen every address that was ever in it.
	queue []string
	seen  map[string]bool
}

// AsGuest returns the skill with every constant settled that the site gives to anybody. The transport decides which
// hosts are public. A page that cannot be fetched settles nothing, and is no error.
func AsGuest(ctx context.Context, transport http.RoundTripper, s *skill.Skill) *skill.Skill {
	fetcher := guest.Fetcher{
		Transport: transport, UserAgent: replay.DefaultUserAgent, MaxBytes: maxBodyBytes, MaxRedirects: maxRedirects,
	}
	c := &crawler{fetcher: fetcher, seen: map[string]bool{}}
	var queuedFor *skill.Skill
	for sent := 0; sent < maxRequests && len(sharing.Unsettled(s)) > 0; sent++ {
		// A settled constant may make a longer path safe to request, so the queue is filled again when the skill has changed.
		if s != queuedFor {
			c.enqueue(pagesOf(sharing.ShapeOf(s).Skill())...)
			holdsWithheld := func(address string) bool { return sharing.HoldsWithheld(s, address) }
			c.enqueue(slices.DeleteFunc(slices.Clone(s.Local.Provenance.Scripts), holdsWithheld)...)
			queuedFor = s
		}
		if len(c.queue) == 0 {
			break
		}
		address := c.queue[0]
		c.queue = c.queue[1:]
		c.read(ctx, address)
		s = c.found.SettleAll(s)
	}
	return s
}

func (c *crawler) enqueue(addresses ...string) {
	for _, address := range addresses {
		if !c.seen[address] && !strings.Contains(address, sharing.WithheldName) {
			c.seen[address], c.queue = true, append(c.queue, address)
		}
	}
}

// pagesOf returns each origin's top page, then the part of each read's path that comes before any placeholder.
// A skill that may write could do so by any of its paths, so those are left alone.
func pagesOf(shape *skill.Skill) (pages []string) {
	for _, origin := range shape.Origins() {
		pages = append(pages, origin+"/")
	}
	if effects.MayWrite(shape) {
		return pages
	}
	for _, step := range shape.Requests() {
		if fixed, _, cut := strings.Cut(step.Path, "${"); cut {
			pages = append(pages, step.Origin+fixed[:strings.LastIndex(fixed, "/")+1])
		} else if step.Method == http.MethodGet {
			pages = append(pages, step.Origin+fixed)
		}
	}
	return pages
}

func (c *crawler) read(ctx context.Context, address string) {
	doc, err := c.fetcher.Fetch(ctx, address)
	if err != nil {
		return
	}
	// Nothing withheld was sent, so the response cannot be repeating any of it.
	noEcho := func(string) bool { return false }
	if isScript(doc.MediaType(), doc.URL) {
		c.found.AddScript(doc.Text(), noEcho)
		return
	}
	c.found.AddResponse(doc, noEcho)
	c.enqueue(doc.ScriptAddresses()...)
}

func isScript(mediaType string, address *url.URL) bool {
	return strings.Contains(mediaType, "script") || strings.HasSuffix(address.Path, ".js") || strings.HasSuffix(address.Path, ".mjs")
}
