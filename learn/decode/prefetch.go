package decode

import (
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// WithoutPrefetches leaves out what the router of Next.js fetched ahead of a page that it then fetched in full.
// Such a response holds only the page's placeholder, and the two would pass for a job that was polled until done.
func WithoutPrefetches(recordings []trace.Recording) []trace.Recording {
	isPrefetch := func(x trace.Exchange) bool { return x.RequestHeader.Get("Next-Router-Prefetch") != "" }
	trimmed := slices.Clone(recordings)
	for i, r := range recordings {
		if !slices.ContainsFunc(r.Exchanges, isPrefetch) {
			continue
		}
		inFull := map[string]bool{}
		for _, x := range r.Exchanges {
			if x.RequestHeader.Get("Rsc") != "" && !isPrefetch(x) && len(x.ResponseBody) > 0 {
				inFull[routerAddress(x)] = true
			}
		}
		trimmed[i].Exchanges = slices.DeleteFunc(slices.Clone(r.Exchanges), func(x trace.Exchange) bool {
			return isPrefetch(x) && inFull[routerAddress(x)]
		})
	}
	return trimmed
}

// routerAddress is a request's address without the hash of the router's headers.
func routerAddress(x trace.Exchange) string {
	u, err := url.Parse(x.URL)
	if err != nil {
		return x.URL
	}
	query := u.Query()
	query.Del("_rsc")
	u.RawQuery = query.Encode()
	return u.String()
}
