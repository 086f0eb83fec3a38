// Package look fetches an installation's front page as a guest, to see which product it runs.
package look

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/replay/guest"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/product"
)

// maxRequests bounds one look, with its redirects and refreshes.
const maxRequests = 6

// At returns what a guest is shown at an address. It follows redirects and refreshes that stay on the host, if the
// fetcher's Follows allows them: a sign-in service on another host is another product. It fails only if the first
// request gets no response.
func At(ctx context.Context, fetcher guest.Fetcher, address string) (product.Sighting, error) {
	doc, err := follow(ctx, fetcher, address)
	if err != nil {
		return product.Sighting{}, err
	}
	return product.See(doc), nil
}

func follow(ctx context.Context, fetcher guest.Fetcher, address string) (*extract.Doc, error) {
	allows := fetcher.Follows
	fetcher.Follows = func(_, _ *url.URL) bool { return false }
	doc, err := fetcher.Fetch(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("look at the site as a guest: %w", err)
	}
	for range maxRequests - 1 {
		next, ok := onward(doc)
		if !ok || !staysOnHost(doc.URL, next) || allows != nil && !allows(doc.URL, next) {
			break
		}
		following, _ := fetcher.Fetch(ctx, next.String()) // The page before it still shows something.
		if following == nil {
			break
		}
		// A product often sets its cookie in the redirect to its login page.
		for _, cookie := range doc.Header.Values("Set-Cookie") {
			following.Header.Add("Set-Cookie", cookie)
		}
		doc = following
	}
	return doc, nil
}

// staysOnHost allows another origin only for the step from http to https.
func staysOnHost(from, to *url.URL) bool {
	isUpgrade := from.Scheme == "http" && to.Scheme == "https" && from.Port() == "" && to.Port() == ""
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || isUpgrade) && to.User == nil
}

var refreshTarget = lazyregexp.New(`(?i)^\s*\d{1,2}\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)

// onward returns where a response sends a browser at once.
func onward(doc *extract.Doc) (*url.URL, bool) {
	target := ""
	if doc.Status >= http.StatusMultipleChoices && doc.Status < http.StatusBadRequest {
		target = doc.Header.Get("Location")
	}
	refreshes := doc.Header.Values("Refresh")
	for _, element := range doc.HTML().Find(`meta[http-equiv="refresh" i]`).EachIter() {
		refreshes = append(refreshes, element.AttrOr("content", ""))
	}
	for _, refresh := range refreshes {
		if match := refreshTarget().FindStringSubmatch(refresh); match != nil && target == "" {
			target = strings.TrimSpace(match[1])
		}
	}
	next, err := doc.URL.Parse(target)
	return next, err == nil && target != "" && next.String() != doc.URL.String()
}
