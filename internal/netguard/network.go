package netguard

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// A Network is how this machine reaches others. It guards nothing.
type Network struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	// ProxyFor returns the proxy for an address, or nil.
	ProxyFor func(*url.URL) (*url.URL, error)
}

// Direct returns the machine's network with no proxy.
func Direct() Network {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	return Network{Resolve: net.DefaultResolver.LookupNetIP, Dial: dialer.DialContext, ProxyFor: noProxy}
}

func noProxy(*url.URL) (*url.URL, error) { return nil, nil } //nolint:nilnil // It is how net/http says so.

// FromEnvironment returns the machine's network with the proxies that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose.
func FromEnvironment() Network {
	n := Direct()
	n.ProxyFor = httpproxy.FromEnvironment().ProxyFunc()
	return n
}

// ProxyVariables returns the names of the variables that are set and name a proxy.
func ProxyVariables() (names []string) {
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		if os.Getenv(name) != "" {
			names = append(names, name)
		}
	}
	return names
}

// HasProxyLogin reports whether a proxy of the network is given a login.
func (n Network) HasProxyLogin() bool {
	return slices.ContainsFunc([]string{"http", "https"}, func(scheme string) bool {
		// No list of exceptions has this name.
		via, _ := n.ProxyFor(&url.URL{Scheme: scheme, Host: rand.Text()})
		return via != nil && via.User != nil
	})
}

// Transport returns a transport that reaches any address.
func (n Network) Transport() http.RoundTripper {
	return &http.Transport{
		Proxy:       func(r *http.Request) (*url.URL, error) { return n.ProxyFor(r.URL) },
		DialContext: n.Dial, ForceAttemptHTTP2: true,
		MaxIdleConns: 100, IdleConnTimeout: 90 * time.Second, TLSHandshakeTimeout: 10 * time.Second,
	}
}

// Connect reaches any host and port, through the proxy that a request of that scheme would use.
func (n Network) Connect(ctx context.Context, scheme, address string) (net.Conn, error) {
	via, err := n.ProxyFor(&url.URL{Scheme: scheme, Host: address})
	if err != nil {
		return nil, err
	}
	return n.connect(ctx, via, address)
}

// tunnelTimeout covers reaching the proxy, and the proxy's own attempt to reach the site.
const tunnelTimeout = 30 * time.Second

func (n Network) connect(ctx context.Context, via *url.URL, address string) (conn net.Conn, err error) {
	if via == nil {
		return n.Dial(ctx, "tcp", address)
	}
	ctx, cancel := context.WithTimeout(ctx, tunnelTimeout)
	defer cancel()
	at, err := ProxyAddress(via)
	if err != nil {
		return nil, err
	}
	if via.Scheme == "http" || via.Scheme == "https" {
		conn, err = n.httpTunnel(ctx, via, at, address)
	} else {
		conn, err = n.socksTunnel(ctx, via, at, address)
	}
	if err != nil {
		return nil, fmt.Errorf("through the proxy %s: %w", at, err)
	}
	return conn, nil
}

var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ProxyAddress returns a proxy's host and port, which may be shown: they hold no password.
func ProxyAddress(via *url.URL) (string, error) {
	usualPort, known := proxyPorts[via.Scheme]
	if !known {
		return "", errors.New("the proxy's address must start with http://, https:// or socks5://")
	}
	return net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), usualPort)), nil
}

// A RefusalError is a proxy's answer that it opens no tunnel.
type RefusalError struct{ Status int }

func (e *RefusalError) Error() string {
	if e.Status == http.StatusProxyAuthRequired {
		return "it wants a login: give a right one in the proxy's variable, as http://user:password@host:port"
	}
	return fmt.Sprintf("it refused the tunnel with %d %s", e.Status, http.StatusText(e.Status))
}

func (n Network) httpTunnel(ctx context.Context, via *url.URL, at, address string) (net.Conn, error) {
	raw, err := n.Dial(ctx, "tcp", at)
	if err != nil {
		return nil, err
	}
	conn := raw
	if via.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: via.Hostname(), MinVersion: tls.VersionTLS12})
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = raw.Close() })
	err = askForTunnel(conn, via.User, address)
	if !stopWatching() {
		err = ctx.Err()
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, login *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if login != nil {
		password, _ := login.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The buffer takes none of the site's bytes, since in HTTP and in TLS the client speaks first.
	const maxAnswerBytes = 64 << 10
	answer, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxAnswerBytes)), request) //nolint:bodyclose // It is the tunnel.
	if err != nil {
		return fmt.Errorf("it does not answer as an HTTP proxy: %w", err)
	}
	if answer.StatusCode/100 != 2 {
		return &RefusalError{answer.StatusCode}
	}
	return nil
}

func (n Network) socksTunnel(ctx context.Context, via *url.URL, at, address string) (net.Conn, error) {
	var login *proxy.Auth
	if via.User != nil {
		password, _ := via.User.Password()
		login = &proxy.Auth{User: via.User.Username(), Password: password}
	}
	socks, err := proxy.SOCKS5("tcp", at, login, dialer(n.Dial))
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address) //nolint:forcetypeassert // SOCKS5 returns one.
}

// A dialer is a function as the proxy package takes it.
type dialer func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}
