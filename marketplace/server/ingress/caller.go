package ingress

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// RequestIDHeader is in every answer, and its value in every line that the request logs.
const RequestIDHeader = "X-Request-Id"

var wellFormedID = regexp.MustCompile(`^[A-Za-z0-9_.:-]{8,64}$`)

// callers finds a request's client address and request id. It believes forwarding headers only from trusted proxies.
type callers struct{ proxies []netip.Prefix }

func (c callers) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(c.proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) })
}

// address follows X-Forwarded-For backwards to the first hop that is not a trusted proxy. Any entries before that hop
// were sent by the hop itself, and may be forged.
func (c callers) address(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		forwarded := parseAddress(strings.TrimSpace(hop))
		if !c.trusts(address) || !forwarded.IsValid() {
			break
		}
		address = forwarded
	}
	return address
}

// subscriber is the network that limits are counted for: an IPv4 address, or the /64 that one IPv6 customer controls.
func subscriber(address netip.Addr) netip.Prefix {
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}

// parseAddress accepts an address with or without a port, because proxies differ in that.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func (c callers) requestID(r *http.Request) string {
	if id := r.Header.Get(RequestIDHeader); c.trusts(parseAddress(r.RemoteAddr)) && wellFormedID.MatchString(id) {
		return id
	}
	return rand.Text()
}

type requestIDKey struct{}

// WithRequestIDs adds request_id to every line that is logged in a request's context.
func WithRequestIDs(next slog.Handler) slog.Handler { return requestIDs{next} }

type requestIDs struct{ slog.Handler }

func (h requestIDs) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestIDKey{}).(string); ok {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h requestIDs) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestIDs{h.Handler.WithAttrs(attrs)}
}

func (h requestIDs) WithGroup(name string) slog.Handler { return requestIDs{h.Handler.WithGroup(name)} }
