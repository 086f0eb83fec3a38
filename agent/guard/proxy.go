package guard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
)

// Proxy serves an HTTP proxy on loopback that applies the guard, for a browser to use. stop ends it.
func (g Transport) Proxy() (url string, stop func(), _ error) {
	return relay{g, g.dial}.serve(g.routes.network)
}

// UnguardedProxy serves an HTTP proxy on loopback that only follows the proxy variables, so that a browser goes the way
// that its skill will. Chromium ignores them on most desktops, and takes no password from them. If they name no proxy,
// url is empty.
func UnguardedProxy() (url string, stop func(), _ error) {
	if len(netguard.ProxyVariables()) == 0 {
		return "", func() {}, nil
	}
	return relay{machine().unguarded, machine().network.Connect}.serve(machine().network)
}

// A relay passes a browser's requests and tunnels on.
type relay struct {
	transport http.RoundTripper
	dial      func(ctx context.Context, scheme, address string) (net.Conn, error)
}

// serve puts a password in the URL if the network's proxy has a login. Any account on this machine can connect to a
// relay, and would otherwise have the use of that login.
func (via relay) serve(over netguard.Network) (url string, stop func(), _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}

	plain := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: via.transport, FlushInterval: -1,
		ModifyResponse: func(answer *http.Response) error {
			// The browser would take this for the relay's own refusal, and forget its password.
			if answer.StatusCode == http.StatusProxyAuthRequired {
				return fmt.Errorf("through the proxy: %w", &netguard.RefusalError{Status: answer.StatusCode})
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				via.tunnel(w, r)
			} else {
				plain.ServeHTTP(w, r)
			}
		})}
	address := listener.Addr().String()
	if over.HasProxyLogin() {
		login := "wayfare:" + rand.Text()
		address, server.Handler = login+"@"+address, requireLogin(login, server.Handler)
	}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	return "http://" + address, func() { _ = server.Close() }, nil
}

func requireLogin(login string, next http.Handler) http.Handler {
	want := []byte("Basic " + base64.StdEncoding.EncodeToString([]byte(login)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), want) != 1:
			w.Header().Set("Proxy-Authenticate", `Basic realm="Wayfare"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
		case strings.HasSuffix(r.Host, ".invalid"):
			// The browser signs in by asking for such a name, which is reserved.
			http.Error(w, "no such host", http.StatusBadGateway)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (via relay) tunnel(w http.ResponseWriter, r *http.Request) {
	// A browser does not say what a tunnel is for. Besides TLS, it uses one for a plain WebSocket.
	scheme := "https"
	if r.URL.Port() == "80" {
		scheme = "http"
	}
	site, err := via.dial(r.Context(), scheme, r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = site.Close() }()
	browser, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	// When either side ends or fails, both connections are closed.
	_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(browser, site)
		_ = browser.Close()
	}()
	_, _ = io.Copy(site, buffered)
}
