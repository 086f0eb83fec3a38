package guard

import (
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/skill"
)

// Proxy serves an HTTP proxy on loopback that applies the guard, for a browser to use. stop ends it.
func (g Transport) Proxy() (url string, stop func(), _ error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}

	plain := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }, Transport: g, FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				g.tunnel(w, r)
			} else {
				plain.ServeHTTP(w, r)
			}
		})}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (g Transport) tunnel(w http.ResponseWriter, r *http.Request) {
	dial := netguard.Dialer(g.Loopback)
	for _, scheme := range []string{"https://", "http://"} {
		if origin, _ := skill.OriginOf(scheme + r.Host); slices.Contains(g.Allowed, origin) {
			dial = new(net.Dialer).DialContext
		}
	}
	site, err := dial(r.Context(), "tcp", r.Host)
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
