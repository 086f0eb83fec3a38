// Package netguard keeps requests that strangers wrote away from private
// networks. It checks the address that is dialled, after name resolution, so
// neither a redirect nor a changing DNS answer gets past it. A proxy is given
// that address too, and never the name, which it could resolve differently.
package netguard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"code.dny.dev/ssrf"
)

// ErrPrivateAddress marks a connection that the guard refused.
var ErrPrivateAddress = errors.New("the address is private")

// Transport returns a transport that reaches public addresses only, and
// loopback too if allowLoopback is set. It uses no proxy.
func Transport(allowLoopback bool) http.RoundTripper {
	return Guard{Network: Direct(), AllowLoopback: allowLoopback}.Transport()
}

// IsLoopbackURL reports whether rawURL names this machine without the help of DNS.
func IsLoopbackURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && address.IsLoopback()
}

var publicOnly = ssrf.New(ssrf.WithAnyPort())

// A Guard reaches the public addresses of a network.
type Guard struct {
	Network Network
	// AllowLoopback also allows this machine's own addresses.
	AllowLoopback bool
}

// Transport returns a transport that connects with Dial.
func (g Guard) Transport() http.RoundTripper {
	return byScheme{plain: g.transportFor("http"), secure: g.transportFor("https")}
}

// byScheme has a transport for each scheme, since the scheme chooses the proxy and net/http does not tell a dialer.
type byScheme struct{ plain, secure http.RoundTripper }

func (t byScheme) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "http" {
		return t.plain.RoundTrip(r)
	}
	return t.secure.RoundTrip(r)
}

func (g Guard) transportFor(scheme string) http.RoundTripper {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.Dial(ctx, scheme, address)
		},
		ForceAttemptHTTP2:   true,
		MaxIdleConns:        100,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
		// The default would let each response's headers take 10 MiB.
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// Dial connects to a host and port, for a request of that scheme. Through a proxy it asks for a tunnel also for plain
// HTTP, since a proxy that forwards a request goes by its name.
func (g Guard) Dial(ctx context.Context, scheme, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	proxy, err := g.Network.ProxyFor(&url.URL{Scheme: scheme, Host: address})
	if err != nil {
		return nil, err
	}
	addresses, err := g.Network.Resolve(ctx, "ip", host)
	if err != nil {
		if proxy != nil {
			err = fmt.Errorf("%w; the proxy is given only an address that was checked here, %s", err, wayRound)
		}
		return nil, err
	}
	err = fmt.Errorf("connect to %s: %w", host, ErrPrivateAddress)
	for _, resolved := range addresses {
		resolved = resolved.Unmap()
		if !g.allows(resolved) {
			continue
		}
		via := proxy
		if resolved.IsLoopback() {
			via = nil // To a proxy, this address would mean the proxy's own machine.
		}
		var conn net.Conn
		if conn, err = g.Network.connect(ctx, via, net.JoinHostPort(resolved.String(), port)); err == nil {
			return conn, nil
		}
	}
	if refusal, ok := errors.AsType[*RefusalError](err); ok && refusal.Status == http.StatusForbidden {
		err = fmt.Errorf("connect to %s: %w; it may accept only names, %s", host, err, wayRound)
	}
	return nil, err
}

const wayRound = "so if you trust the site, add its origin to the setting private_origins"

func (g Guard) allows(address netip.Addr) bool {
	if address.IsLoopback() {
		return g.AllowLoopback
	}
	return publicOnly.Safe("tcp4", netip.AddrPortFrom(address, 443).String(), nil) == nil
}
