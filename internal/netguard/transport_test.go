package netguard

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

const publicAddress = "93.184.216.34"

// guarded returns a client whose names resolve by resolve, and the addresses
// that it asked to dial. Every connection really goes to the test's own server.
func guarded(t *testing.T, handler http.HandlerFunc, resolve func(host string) string) (get func(url string) error, dials *[]string) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	dials = new([]string)
	client := &http.Client{Transport: Guard{Network: Network{
		ProxyFor: noProxy,
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(resolve(host))}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			*dials = append(*dials, address)
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}}.Transport()}
	return func(url string) error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Close = true
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}, dials
}

func TestARedirectToAPrivateNameIsRefused(t *testing.T) {
	get, dials := guarded(t, http.RedirectHandler("http://inside.shop.example/", http.StatusFound).ServeHTTP, func(host string) string {
		return map[string]string{"shop.example": publicAddress, "inside.shop.example": "10.0.0.1"}[host]
	})
	require.ErrorIs(t, get("http://shop.example/"), ErrPrivateAddress)
	require.Equal(t, []string{publicAddress + ":80"}, *dials)
}

func TestANameThatTurnsPrivateIsRefused(t *testing.T) {
	answers := []string{publicAddress, "10.0.0.1"}
	get, dials := guarded(t, http.NotFound, func(string) (answer string) {
		answer, answers = answers[0], answers[1:]
		return answer
	})
	require.NoError(t, get("http://shop.example/"))
	require.ErrorIs(t, get("http://shop.example/"), ErrPrivateAddress)
	require.Equal(t, []string{publicAddress + ":80"}, *dials)
}
