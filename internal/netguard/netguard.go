// Package netguard keeps requests that strangers wrote away from private
// networks. It checks the address that is dialled, after name resolution, so
// neither a redirect nor a changing DNS answer gets past it.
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
// loopback too if allowLoopback is set. It uses no proxy, since a proxy would
// resolve names out of the guard's sight.
func Transport(allowLoopback bool) http.RoundTripper {
	return newGuard(allowLoopback).transport()
}

// Dialer returns the function with which such a transport connects.
func Dialer(allowLoopback bool) func(ctx context.Context, network, address string) (net.Conn, error) {
	return newGuard(allowLoopback).dialChecked
}

func newGuard(allowLoopback bool) guard {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	return guard{allowLoopback: allowLoopback, resolve: net.DefaultResolver.LookupNetIP, dial: dialer.DialContext}
}

func (g guard) transport() http.RoundTripper {
	return &http.Transport{
		DialContext:         g.dialChecked,
		ForceAttemptHTTP2:   true,
		MaxIdleConns:        100,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
		// The default would let each response's headers take 10 MiB.
		MaxResponseHeaderBytes: 256 << 10,
	}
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

type guard struct {
	allowLoopback bool
	resolve       func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial          func(ctx context.Context, network, address string) (net.Conn, error)
}

func (g guard) dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	err = fmt.Errorf("connect to %s: %w", host, ErrPrivateAddress)
	for _, resolved := range addresses {
		if !g.allows(resolved.Unmap()) {
			continue
		}
		var conn net.Conn
		if conn, err = g.dial(ctx, network, net.JoinHostPort(resolved.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

func (g guard) allows(address netip.Addr) bool {
	if address.IsLoopback() {
		return g.allowLoopback
	}
	return publicOnly.Safe("tcp4", netip.AddrPortFrom(address, 443).String(), nil) == nil
}
