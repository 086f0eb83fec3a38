package agent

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

// guardProxy holds a browser to a bought skill's address guard, since a seller's
// page could lead it anywhere. For one's own skill there is no proxy.
func (a *Agent) guardProxy(from source) (url string, stop func(), _ error) {
	if from.guardedBy() == "" {
		return "", func() {}, nil
	}
	settings, err := a.Settings()
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	guard := guarded{netguard.IsLoopbackURL(from.guardedBy()), settings.PrivateOrigins}
	plain := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }, Transport: guard, FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			guard.tunnel(w, r)
		} else {
			plain.ServeHTTP(w, r)
		}
	})}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

func (g guarded) tunnel(w http.ResponseWriter, r *http.Request) {
	dial := netguard.Dialer(g.loopback)
	for _, scheme := range []string{"https://", "http://"} {
		if origin, _ := skill.OriginOf(scheme + r.Host); slices.Contains(g.allowed, origin) {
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
	// Either side's end, or failure, closes both.
	_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(browser, site)
		_ = browser.Close()
	}()
	_, _ = io.Copy(site, buffered)
}
