package solana

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	x402http "github.com/x402-foundation/x402/go/v2/http"
)

// RemoteFacilitator returns the x402 SDK's client for the facilitator at rawURL.
// The URL may hold an API key: the SDK never sees it, so no error can repeat it.
func RemoteFacilitator(rawURL string) (x402.FacilitatorClient, error) {
	base, err := url.Parse(rawURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the facilitator's URL must be an http or https URL")
	}
	return x402http.NewHTTPFacilitatorClient(&x402http.FacilitatorConfig{
		URL: "http://facilitator", HTTPClient: &http.Client{Timeout: time.Minute, Transport: redirected{base}},
	}), nil
}

// redirected sends each request to its path under base.
type redirected struct{ base *url.URL }

func (t redirected) RoundTrip(r *http.Request) (*http.Response, error) {
	sent, target := r.Clone(r.Context()), *t.base
	target.Path, target.RawPath = strings.TrimRight(target.Path, "/")+r.URL.Path, ""
	sent.URL, sent.Host = &target, ""
	if password, ok := target.User.Password(); ok {
		sent.SetBasicAuth(target.User.Username(), password)
	}
	response, err := http.DefaultTransport.RoundTrip(sent)
	if err == nil && response.StatusCode/100 == 3 {
		// The response is dropped, since its Location and its body would show the real URL and any API key in it.
		return nil, errors.Join(errors.New("the facilitator has moved: give its new URL"), response.Body.Close())
	}
	return response, err
}
