// Package look settles a skill's constants by reading what its site gives a guest.
//
// It sends no cookie, no login and no value that is still withheld: only plain GETs of the site's top page, of
// paths that are already shareable, and of the scripts that pages load.
package look

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

const (
	maxRequests  = 30
	maxBodyBytes = 16 << 20
)

type visitor struct {
	client *http.Client
	guest  provenance.Guest
	// queue holds the addresses still to fetch, and seen every address that was ever in it.
	queue []string
	seen  map[string]bool
}

// AsGuest returns the skill with every constant settled that the site gives to anybody. The transport decides which
// hosts are public. A page that cannot be fetched settles nothing, and is no error.
func AsGuest(ctx context.Context, transport http.RoundTripper, s *skill.Skill) *skill.Skill {
	v := &visitor{client: &http.Client{Transport: transport}, seen: map[string]bool{}}
	var queuedFor *skill.Skill
	for sent := 0; sent < maxRequests && len(sharing.Unsettled(s)) > 0; sent++ {
		// What one page settles may make a longer path safe to ask for. A page that settles nothing adds none.
		if s != queuedFor {
			v.enqueue(pagesOf(sharing.ShapeOf(s).Skill())...)
			holdsWithheld := func(address string) bool { return sharing.HoldsWithheld(s, address) }
			v.enqueue(slices.DeleteFunc(slices.Clone(s.Local.Provenance.Scripts), holdsWithheld)...)
			queuedFor = s
		}
		if len(v.queue) == 0 {
			break
		}
		address := v.queue[0]
		v.queue = v.queue[1:]
		v.read(ctx, address)
		s = v.guest.SettleAll(s)
	}
	return s
}

func (v *visitor) enqueue(addresses ...string) {
	for _, address := range addresses {
		if !v.seen[address] && !strings.Contains(address, sharing.WithheldName) {
			v.seen[address], v.queue = true, append(v.queue, address)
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

func (v *visitor) read(ctx context.Context, address string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return
	}
	request.Header.Set("User-Agent", replay.DefaultUserAgent)
	response, err := v.client.Do(request)
	if err != nil {
		return
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err != nil {
		return
	}
	doc := extract.NewDoc(response.Request.URL, response.StatusCode, response.Header, body)
	// Nothing withheld was sent, so the response cannot be repeating any of it.
	noEcho := func(string) bool { return false }
	if isScript(doc.MediaType(), doc.URL) {
		v.guest.AddScript(doc.Text(), noEcho)
		return
	}
	v.guest.AddResponse(doc, noEcho)
	v.enqueue(doc.ScriptAddresses()...)
}

func isScript(mediaType string, address *url.URL) bool {
	return strings.Contains(mediaType, "script") || strings.HasSuffix(address.Path, ".js") || strings.HasSuffix(address.Path, ".mjs")
}
