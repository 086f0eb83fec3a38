// Package guard keeps a stranger's skill, and the pages that it opens, away from private addresses.
//
// Only the user can allow a private origin, and the address that is checked is the one that is dialled.
package guard

import (
	"net/http"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/skill"
)

// Runs share these, so that connections stay open between them.
var (
	publicOnly       = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(false) })
	publicOrLoopback = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(true) })
)

// A Transport refuses the private addresses that the user has not allowed.
type Transport struct {
	// Loopback allows this machine's own addresses, as a sandbox needs.
	Loopback bool
	// Allowed are the private origins that the user has allowed.
	Allowed []string
}

// For returns the guard for a skill of a market. Loopback is allowed only if the market is on loopback too.
func For(market string, allowed ...string) Transport {
	return Transport{Loopback: netguard.IsLoopbackURL(market), Allowed: allowed}
}

// RoundTrip implements http.RoundTripper.
func (g Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	switch origin, _ := skill.OriginOf(r.URL.String()); {
	case slices.Contains(g.Allowed, origin):
		return http.DefaultTransport.RoundTrip(r)
	case g.Loopback:
		return publicOrLoopback().RoundTrip(r)
	default:
		return publicOnly().RoundTrip(r)
	}
}
