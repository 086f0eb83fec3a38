// Package guard keeps a stranger's skill, and the pages that it opens, away from private addresses.
//
// Only the user can allow a private origin, and the address that is checked is the one that is dialled, or
// that the proxy in HTTPS_PROXY or HTTP_PROXY is asked for.
package guard

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/skill"
)

// routes are the transports over one network. Runs share them, so that connections stay open between them.
type routes struct {
	network                                 netguard.Network
	publicOnly, publicOrLoopback, unguarded http.RoundTripper
}

func routesOver(network netguard.Network) *routes {
	return &routes{
		network:          network,
		publicOnly:       netguard.Guard{Network: network}.Transport(),
		publicOrLoopback: netguard.Guard{Network: network, AllowLoopback: true}.Transport(),
		unguarded:        network.Transport(),
	}
}

var machine = sync.OnceValue(func() *routes { return routesOver(netguard.FromEnvironment()) })

// A Transport refuses the private addresses that the user has not allowed. For makes one.
type Transport struct {
	// Loopback allows this machine's own addresses, as a sandbox needs.
	Loopback bool
	// Allowed are the private origins that the user has allowed.
	Allowed []string

	routes *routes
}

// For returns the guard for a skill of a market. Loopback is allowed only if the market is on loopback too.
func For(market string, allowed ...string) Transport {
	return Transport{Loopback: netguard.IsLoopbackURL(market), Allowed: allowed, routes: machine()}
}

// RoundTrip implements http.RoundTripper.
func (g Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	switch origin, _ := skill.OriginOf(r.URL.String()); {
	case slices.Contains(g.Allowed, origin):
		return g.routes.unguarded.RoundTrip(r)
	case g.Loopback:
		return g.routes.publicOrLoopback.RoundTrip(r)
	default:
		return g.routes.publicOnly.RoundTrip(r)
	}
}

// dial connects for a browser's tunnel, which may carry either scheme.
func (g Transport) dial(ctx context.Context, scheme, address string) (net.Conn, error) {
	for _, either := range []string{"https://", "http://"} {
		if origin, _ := skill.OriginOf(either + address); slices.Contains(g.Allowed, origin) {
			return g.routes.network.Connect(ctx, scheme, address)
		}
	}
	return netguard.Guard{Network: g.routes.network, AllowLoopback: g.Loopback}.Dial(ctx, scheme, address)
}
