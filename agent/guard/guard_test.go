package guard

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpproxy"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/learn/capture"
)

const (
	shopAddress = "93.184.216.34"
	proxyURL    = "http://mara:tern-7@proxy.office.example:3128"
)

// An office is a network behind a proxy. Its resolver and dialer are stand-ins, and whatever address is asked for,
// every connection really goes to the test's own proxy or site.
type office struct {
	*routes
	mu sync.Mutex
	// asked is what the proxy was asked for, and direct what was dialled past it.
	asked, direct []string
	// refusal, if set, is the proxy's answer to everything.
	refusal int
}

func (o *office) note(list *[]string, address string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*list = append(*list, address)
}

func newOffice(t *testing.T, variables httpproxy.Config, refusal int) *office {
	t.Helper()
	o := &office{refusal: refusal}
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		switch r.URL.Path {
		case "/login":
			w.Header().Set("Proxy-Authenticate", `Basic realm="Wayfare"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
		case "/tunnel":
			_, _ = fmt.Fprint(w, `<body><script>fetch('/login').catch(() => {})
				.then(() => fetch('https://shop.example/')).catch(() => {})
				.then(() => new WebSocket('ws://socket.example/').onclose = () => document.body.append('all were sent'))</script>`)
		default:
			_, _ = fmt.Fprint(w, "page of ", r.Host)
		}
	})
	site := httptest.NewServer(page)
	t.Cleanup(site.Close)
	toSite := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.note(&o.asked, r.Method+" "+r.Host)
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic bWFyYTp0ZXJuLTc=":
			w.WriteHeader(http.StatusProxyAuthRequired)
		case o.refusal != 0:
			w.WriteHeader(o.refusal)
		case r.Method == http.MethodConnect:
			relay{dial: toSite}.tunnel(w, r)
		default:
			page(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	names := map[string]string{
		"shop.example": shopAddress, "wiki.example": "10.0.0.1", "cloud.example": "169.254.169.254", "own.example": "127.0.0.1",
	}
	o.routes = routesOver(netguard.Network{
		ProxyFor: variables.ProxyFunc(),
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			for _, text := range []string{names[host], host} {
				if address, err := netip.ParseAddr(text); err == nil {
					return []netip.Addr{address}, nil
				}
			}
			return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == "proxy.office.example:3128" {
				return new(net.Dialer).DialContext(ctx, network, proxy.Listener.Addr().String())
			}
			o.note(&o.direct, address)
			return toSite(ctx, network, address)
		},
	})
	return o
}

var bothProxies = httpproxy.Config{HTTPProxy: proxyURL, HTTPSProxy: proxyURL}

func get(t *testing.T, transport http.RoundTripper, address string) (string, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	request.Close = true
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestAProxyIsAskedForTheAddressThatWasChecked(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	page, err := get(t, Transport{routes: o.routes}, "http://shop.example/")
	require.NoError(t, err)
	require.Equal(t, "page of shop.example", page)
	// The site speaks no TLS, so this error shows that the handshake went through the tunnel.
	_, err = get(t, Transport{routes: o.routes}, "https://shop.example/")
	require.ErrorIs(t, err, http.ErrSchemeMismatch)
	require.Equal(t, []string{"CONNECT " + shopAddress + ":80", "CONNECT " + shopAddress + ":443"}, o.asked)
	require.Empty(t, o.direct)
}

func TestThroughAProxyNoPrivateAddressIsReached(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	for _, address := range []string{
		"http://wiki.example/", "https://cloud.example/", "http://10.0.0.1/", "http://[fd00::1]/", "http://own.example/",
		"http://127.0.0.1/", "http://shop.example/?to=http://wiki.example/",
	} {
		_, err := get(t, Transport{routes: o.routes}, address)
		require.ErrorIs(t, err, netguard.ErrPrivateAddress, address)
	}
	_, err := get(t, Transport{routes: o.routes}, "http://known-to-the-proxy.example/")
	require.ErrorContains(t, err, "private_origins")
	require.Equal(t, []string{"CONNECT " + shopAddress + ":80"}, o.asked)
	require.Empty(t, o.direct)
}

func TestAProxysRefusalIsNeverGoneRound(t *testing.T) {
	for reason, o := range map[string]*office{
		"403 Forbidden":   newOffice(t, bothProxies, http.StatusForbidden),
		"wants a login":   newOffice(t, httpproxy.Config{HTTPSProxy: "http://mara:tern-8@proxy.office.example:3128"}, 0),
		"must start with": newOffice(t, httpproxy.Config{HTTPSProxy: "ftp://mara:tern-7@proxy.office.example:3128"}, 0),
	} {
		_, err := get(t, Transport{routes: o.routes}, "https://shop.example/")
		require.ErrorContains(t, err, reason)
		require.NotContains(t, err.Error(), "tern-")
		require.NotContains(t, o.asked, "CONNECT shop.example:443")
		require.Empty(t, o.direct)
	}
}

func TestWhatTheVariablesLeaveOutGoesDirectlyAndIsStillGuarded(t *testing.T) {
	for _, variables := range []httpproxy.Config{{HTTPProxy: proxyURL, NoProxy: ".example"}, {HTTPSProxy: proxyURL}} {
		o := newOffice(t, variables, 0)
		_, err := get(t, Transport{routes: o.routes}, "http://shop.example/?to=http://wiki.example/")
		require.ErrorIs(t, err, netguard.ErrPrivateAddress)
		require.Equal(t, []string{shopAddress + ":80"}, o.direct)
		require.Empty(t, o.asked)
	}
}

func TestASandboxsLoopbackIsNotTheProxys(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	_, err := get(t, Transport{routes: o.routes, Loopback: true}, "http://own.example/")
	require.NoError(t, err)
	require.Equal(t, []string{"127.0.0.1:80"}, o.direct)
	require.Empty(t, o.asked)
}

func TestAnAllowedOriginIsLeftToTheProxy(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	allowing := Transport{routes: o.routes, Allowed: []string{"http://wiki.example", "https://wiki.example"}}
	_, err := get(t, allowing, "http://wiki.example/")
	require.NoError(t, err)
	conn, err := allowing.dial(t.Context(), "https", "wiki.example:443")
	require.NoError(t, err)
	require.NoError(t, conn.Close())
	require.Equal(t, []string{"GET wiki.example", "CONNECT wiki.example:443"}, o.asked)
}

func TestASOCKSProxyIsAskedForTheAddressThatWasChecked(t *testing.T) {
	ours, proxy := net.Pipe()
	asked := make(chan []byte, 1)
	go func() {
		defer func() { _ = proxy.Close() }()
		greeting, request := make([]byte, 3), make([]byte, 10)
		_, _ = io.ReadFull(proxy, greeting)
		_, _ = proxy.Write([]byte{5, 0})
		_, _ = io.ReadFull(proxy, request)
		asked <- request
		_, _ = proxy.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		_, _ = http.ReadRequest(bufio.NewReader(proxy))
		_, _ = io.WriteString(proxy, "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nshop")
	}()
	network := newOffice(t, httpproxy.Config{HTTPProxy: "socks5h://proxy.office.example"}, 0).network
	network.Dial = func(context.Context, string, string) (net.Conn, error) { return ours, nil }
	page, err := get(t, Transport{routes: routesOver(network)}, "http://shop.example/")
	require.NoError(t, err)
	require.Equal(t, "shop", page)
	require.Equal(t, []byte{5, 1, 0, 1, 93, 184, 216, 34, 0, 80}, <-asked)
}

func TestABrowsersTunnelIsGuardedThroughAProxy(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	address, stop, err := Transport{routes: o.routes}.Proxy()
	require.NoError(t, err)
	defer stop()
	local, err := url.Parse(address)
	require.NoError(t, err)
	browser := &http.Transport{Proxy: http.ProxyURL(local), TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12}}
	_, err = get(t, browser, "https://wiki.example/")
	require.ErrorContains(t, err, "Bad Gateway")
	_, err = get(t, browser, "https://shop.example/")
	require.ErrorIs(t, err, http.ErrSchemeMismatch)
	require.Equal(t, []string{"CONNECT " + shopAddress + ":443"}, o.asked)
}

func TestARelayLendsTheProxysLoginToNobodyElse(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	address, stop, err := Transport{routes: o.routes}.Proxy()
	require.NoError(t, err)
	defer stop()
	for _, login := range []*url.Userinfo{nil, url.UserPassword("wayfare", "")} {
		local, err := url.Parse(address)
		require.NoError(t, err)
		local.User = login
		stranger := &http.Transport{Proxy: http.ProxyURL(local)}
		_, err = get(t, stranger, "https://shop.example/")
		require.ErrorContains(t, err, "Proxy Authentication Required")
		page, err := get(t, stranger, "http://shop.example/")
		require.NoError(t, err)
		require.Empty(t, page)
	}
	require.Empty(t, o.asked)
}

func TestTheUsersOwnBrowserSignsInToTheProxy(t *testing.T) {
	o := newOffice(t, bothProxies, 0)
	address, stop, err := relay{o.unguarded, o.network.Connect}.serve(o.network)
	require.NoError(t, err)
	defer stop()
	session, err := capture.Open(t.Context(), capture.Options{Proxy: address})
	require.NoError(t, err)
	defer session.Close()
	for _, step := range []capture.Step{
		// A site that asks for a proxy's login does not make the browser forget the relay's.
		{Action: capture.Goto, Value: "http://wiki.example:8080/tunnel"},
		{Action: capture.Wait, Selector: capture.WholePage, Value: "all were sent"},
		{Action: capture.Goto, Value: "http://shop.example/"},
		{Action: capture.Wait, Selector: capture.WholePage, Value: "page of shop.example"},
	} {
		require.NoError(t, session.Do(t.Context(), step))
	}
	result, err := session.Finish(t.Context(), "")
	require.NoError(t, err)
	require.NotEmpty(t, result.Recording.Exchanges)
	for _, e := range result.Recording.Exchanges {
		require.NotContains(t, e.RequestHeader, "Proxy-Authorization")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	require.Subset(t, o.asked, []string{"GET wiki.example:8080", "CONNECT shop.example:443", "CONNECT socket.example:80"})
	require.NotContains(t, o.asked, "GET proxy-login.invalid")
	require.Empty(t, o.direct)
}
