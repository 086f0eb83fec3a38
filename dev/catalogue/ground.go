package catalogue

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// start starts the shelf's installation behind a proxy. The proxy serves the seller's proof of ownership, for which
// few products have a place, and passes everything else on as it is.
func (s *Shelf) start(ctx context.Context, dir string, progress io.Writer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", apps.Address(0))
	if err != nil {
		return err
	}
	config := apps.Config{Dir: dir, Data: s.data, PublicURL: "http://" + listener.Addr().String(), Furnished: true}
	if s.Ground, err = s.Product.Start(ctx, config, progress); err != nil {
		_ = listener.Close()
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: apps.Address(s.Ground.Port)})
	// A browser that closes leaves requests unfinished, which is no news.
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	s.front = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == api.ProofPath {
			_, _ = io.WriteString(w, api.ProofLine(s.market.URL, s.Seller.Wallet)+"\n")
		} else {
			proxy.ServeHTTP(w, r)
		}
	})}
	go func() { _ = s.front.Serve(listener) }()
	return nil
}

// offer makes the installation a proving ground, and vouches for it as the sandbox's operator.
func (s *Shelf) offer(ctx context.Context) error {
	origin := s.Ground.PublicURL
	for _, step := range []string{"claim", "verify"} {
		if err := s.Seller.Do(ctx, "", "site", step, origin); err != nil {
			return err
		}
	}
	var logins strings.Builder
	for _, account := range s.data.Accounts() {
		if s.Product.PasswordOnly {
			account = apps.Account{Password: s.data.Password}
		}
		logins.WriteString(account.Username + "\n" + account.Password + "\n")
	}
	if err := s.Seller.Do(ctx, logins.String(), append([]string{"site", "ground", "offer", origin}, s.Suite.Ground...)...); err != nil {
		return err
	}
	return s.market.vouch(ctx, origin)
}
