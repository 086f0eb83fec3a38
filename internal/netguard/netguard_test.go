package netguard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

// dialled returns the addresses that the guard would connect to. Resolver and
// dialer are both stand-ins, so nothing is sent anywhere.
func dialled(t *testing.T, allowLoopback bool, resolved ...string) ([]string, error) {
	t.Helper()
	var attempts []string
	g := Guard{AllowLoopback: allowLoopback, Network: Network{
		ProxyFor: noProxy,
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			var addresses []netip.Addr
			for _, text := range resolved {
				addresses = append(addresses, netip.MustParseAddr(text))
			}
			return addresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			attempts = append(attempts, address)
			return nil, errors.New("not connected")
		},
	}}
	_, err := g.Dial(t.Context(), "http", "site.example:8080")
	return attempts, err
}

func TestPrivateAddressesAreNeverDialled(t *testing.T) {
	for _, address := range []string{
		"10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "0.0.0.0",
		"::", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1",
	} {
		for _, allowLoopback := range []bool{false, true} {
			attempts, err := dialled(t, allowLoopback, address)
			require.ErrorIs(t, err, ErrPrivateAddress, address)
			require.Empty(t, attempts, address)
		}
	}
}

func TestLoopbackIsDialledOnlyWhenAllowed(t *testing.T) {
	attempts, err := dialled(t, false, "127.0.0.1", "::1", "::ffff:127.0.0.1")
	require.ErrorIs(t, err, ErrPrivateAddress)
	require.Empty(t, attempts)

	attempts, _ = dialled(t, true, "127.0.0.1", "::1")
	require.Equal(t, []string{"127.0.0.1:8080", "[::1]:8080"}, attempts)
}

func TestTheCheckedAddressIsTheOneDialled(t *testing.T) {
	attempts, _ := dialled(t, false, "10.0.0.1", "93.184.216.34", "2606:2800:220:1::1")
	require.Equal(t, []string{"93.184.216.34:8080", "[2606:2800:220:1::1]:8080"}, attempts)
}

func TestOnlyLiteralLoopbackURLsCount(t *testing.T) {
	for rawURL, want := range map[string]bool{
		"http://127.0.0.1:8402": true, "http://localhost": true, "http://[::1]:1": true,
		"http://127.0.0.1.example": false, "http://localhost@market.example": false, "": false,
	} {
		require.Equal(t, want, IsLoopbackURL(rawURL), rawURL)
	}
}
