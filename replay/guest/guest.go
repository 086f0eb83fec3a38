// Package guest fetches a site's pages as somebody who is not signed in.
//
// A request is a plain GET that says who is asking. It carries no cookie and no login, and none is kept from a response.
package guest

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Fetcher says how pages are fetched, and within which limits.
type Fetcher struct {
	// Transport decides which hosts may be reached, and how often.
	Transport http.RoundTripper
	UserAgent string
	// MaxBytes is where a longer body is cut off.
	MaxBytes     int64
	MaxRedirects int
	// Follows, if set, must allow each redirect.
	Follows func(from, to *url.URL) bool
}

// Fetch returns the last response, whatever its status. That is a redirect if it was not followed.
func (f Fetcher) Fetch(ctx context.Context, address string) (*extract.Doc, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", f.UserAgent)
	current := request.URL
	client := http.Client{Transport: f.Transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > f.MaxRedirects || f.Follows != nil && !f.Follows(current, next.URL) {
			return http.ErrUseLastResponse
		}
		current = next.URL
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, f.MaxBytes))
	if err != nil {
		return nil, err
	}
	return extract.NewDoc(current, response.StatusCode, response.Header, body), nil
}
