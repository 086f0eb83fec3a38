// Package siteproxy is a reverse proxy that charges for a site's requests over x402, with no change to the site.
//
// A request that the rules charge reaches the site only once it is paid, in USDC that goes straight to the owner. Every
// other request passes untouched.
package siteproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/probesig"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// Config describes a proxy.
type Config struct {
	// Upstream is the site's own origin, and PublicURL the one that callers use.
	Upstream, PublicURL string
	// UpstreamHost gives the site Upstream's name in the Host header, and not the caller's.
	UpstreamHost bool
	// Dir is the folder for the proxy's database of payments.
	Dir         string
	PayTo       chain.Address
	Chain       gate.Network
	Facilitator x402.FacilitatorClient
	Rules       Rules
	// Market is the URL of a market, and may be empty. The market's probes pass free of charge, and the proxy serves
	// the proof by which PayTo claims the site there.
	Market string
	// Fee is the price of a request. Zero follows the fee that Market lists for PayTo.
	Fee usdc.Amount
	// NoFeeHelp, if set, ends the warning that the market lists no fee. It tells the owner how to set one.
	NoFeeHelp string
	// Patience, Now and Logger default as in gate.Config.
	Patience time.Duration
	Now      func() time.Time
	Logger   *slog.Logger
}

// A Proxy is an http.Handler. Call Maintain every half minute or so.
type Proxy struct {
	config           Config
	upstream, public *url.URL
	store            *store
	gate             *gate.Gate
	free             *httputil.ReverseProxy
	paidTransport    *http.Transport
	// terms is nil until the market has answered.
	terms atomic.Pointer[api.SiteTerms]
}

// Open checks config, and locks Dir for this process.
func Open(ctx context.Context, config Config) (p *Proxy, err error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	p = &Proxy{config: config}
	if p.upstream, err = parseOrigin("the upstream", config.Upstream); err != nil {
		return nil, err
	}
	if p.public, err = parseOrigin("the public URL", config.PublicURL); err != nil {
		return nil, err
	}
	switch {
	case config.Fee < 0 || config.Fee == 0 && config.Market == "":
		return nil, errors.New("with no market to list a fee, the proxy needs one of its own")
	case *p.upstream == *p.public:
		return nil, errors.New("the upstream is the public URL, so the proxy would call itself")
	}
	if err := config.Rules.validate(); err != nil {
		return nil, err
	}
	if p.store, err = openStore(ctx, config.Dir, config.Now); err != nil {
		return nil, fmt.Errorf("open the proxy's claims: %w", err)
	}
	p.gate, err = gate.New(ctx, gate.Config{
		PublicURL: p.public.String(), PayTo: config.PayTo, Chain: config.Chain, Facilitator: config.Facilitator,
		Store: p.store, QuoteKeys: [][]byte{p.store.quoteKey}, Patience: config.Patience, Now: config.Now, Logger: config.Logger,
	})
	if err != nil {
		return nil, errors.Join(err, p.store.close())
	}
	// Without DisableCompression, net/http would ask the site for gzip although the caller did not.
	p.free = p.forwarder(&http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 100, IdleConnTimeout: time.Minute})
	// When a reused connection breaks, net/http sends some requests again. A paid request must reach the site only
	// once, so it gets a new connection.
	p.paidTransport = &http.Transport{DisableCompression: true, DisableKeepAlives: true}
	return p, nil
}

func parseOrigin(what, raw string) (*url.URL, error) {
	origin, err := skill.OriginOf(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	if u, _ := url.Parse(raw); u.User != nil || u.RequestURI() != "/" {
		return nil, fmt.Errorf("%s must be an origin, such as %s, with no path, query or login", what, origin)
	}
	return url.Parse(origin)
}

// Close waits for the settlements under way, and unlocks Dir. Stop the server first.
func (p *Proxy) Close(ctx context.Context) error {
	return errors.Join(p.gate.Drain(ctx), p.store.close())
}

const marketTimeout = 5 * time.Second

// Maintain reads the site's terms, resolves payments whose outcome is unknown, and prunes old ones.
func (p *Proxy) Maintain(ctx context.Context) error {
	return errors.Join(p.readTerms(ctx), p.gate.Resolve(ctx), p.store.prune(ctx))
}

func (p *Proxy) readTerms(ctx context.Context) error {
	if p.config.Market == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, marketTimeout)
	defer cancel()
	terms, err := api.Client{URL: p.config.Market}.SiteTerms(ctx, p.public.String())
	if err != nil {
		return fmt.Errorf("ask the market for the site's terms: %w", err)
	}
	old := p.terms.Swap(&terms)
	if old != nil && p.listedFee(old) == p.listedFee(&terms) {
		return nil
	}
	switch listed := p.listedFee(&terms); {
	case p.config.Fee > listed:
		p.config.Logger.WarnContext(ctx, "the market lists a lower fee for this wallet, or none, "+
			"so only agents that allow this origin will pay", "fee", p.config.Fee, "listed", listed)
	case listed == 0:
		warning := "requests are free until this wallet has claimed the site and set a fee"
		if p.config.NoFeeHelp != "" {
			warning += ": " + p.config.NoFeeHelp
		}
		p.config.Logger.WarnContext(ctx, warning)
	default:
		p.config.Logger.InfoContext(ctx, "charging", "fee", cmp.Or(p.config.Fee, listed))
	}
	return nil
}

func (p *Proxy) listedFee(terms *api.SiteTerms) usdc.Amount {
	if terms == nil || terms.Wallet != p.config.PayTo.String() {
		return 0
	}
	return terms.Fee
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	terms := p.terms.Load()
	fee := cmp.Or(p.config.Fee, p.listedFee(terms))
	listedAsFree := terms != nil && fee == 0
	switch {
	case r.URL.Opaque != "":
		// For a target such as "http:host/path", the rules would see an empty path, but the site would get the whole
		// URL.
		http.Error(w, "Ask for a path.", http.StatusBadRequest)
	case r.URL.Path == api.ProofPath && p.config.Market != "":
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, api.ProofLine(p.config.Market, p.config.PayTo.String()))
	case fee == 0 && r.Header.Get(wire.PaymentHeader) != "":
		// This may repeat a write that was paid for before the fee ended. It must get the stored answer, and not reach
		// the site a second time.
		p.sell(w, r, noPrice)
	case !p.config.Rules.charges(r), listedAsFree, p.isProbe(r, terms):
		p.free.ServeHTTP(w, r)
	case fee == 0:
		p.gate.Refuse(w, r, nil, &gate.RefusalError{
			Status: http.StatusServiceUnavailable, Reason: gate.Unavailable,
			Message: "The fee is not known yet. Nothing was charged.",
		})
	case r.Header.Get("Upgrade") != "" && r.Header.Get("Http2-Settings") == "":
		p.gate.Refuse(w, r, nil, &gate.RefusalError{
			Status: http.StatusForbidden, Reason: gate.Malformed,
			Message: "This request has a price, and a WebSocket cannot be paid for.",
		})
	default:
		// An Upgrade header that gets this far offers cleartext HTTP/2, which a server may ignore.
		r.Header.Del("Upgrade")
		p.sell(w, r, gate.Fixed(fee, "One request to "+p.public.Host))
	}
}

// isProbe reports whether the market itself has signed r.
func (p *Proxy) isProbe(r *http.Request, terms *api.SiteTerms) bool {
	return terms != nil && probesig.Verify(r, terms.ProbeKey, p.public.Host, p.config.Now())
}

func noPrice(*http.Request) (gate.Price, error) {
	return gate.Price{}, &gate.RefusalError{
		Status: http.StatusConflict, Reason: gate.Malformed, Message: "This request has no price now. Send it without a payment.",
	}
}

func (p *Proxy) forwarder(transport http.RoundTripper) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorHandler: p.siteFailed,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(p.upstream)
			// ReverseProxy drops the parameters that it cannot parse.
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			if !p.config.UpstreamHost {
				r.Out.Host = r.In.Host
			}
			r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
			r.SetXForwarded()
			r.Out.Header.Set("X-Forwarded-Proto", p.public.Scheme)
			// Anybody who has the payment's header can fetch its stored answer, so it must stay out of the site's logs.
			// Some frameworks take the path from X-Original-Url or X-Rewrite-Url, and would then serve another path
			// than the one that the rules saw.
			for _, name := range []string{wire.PaymentHeader, probesig.Header, "X-Original-Url", "X-Rewrite-Url"} {
				r.Out.Header.Del(name)
			}
		},
	}
}

func (p *Proxy) siteFailed(w http.ResponseWriter, r *http.Request, err error) {
	if !errors.Is(err, context.Canceled) {
		p.config.Logger.WarnContext(r.Context(), "the site did not answer", "path", r.URL.Path, "error", err)
	}
	http.Error(w, "The site did not answer.", http.StatusBadGateway)
}

// receipt returns the receipt header for the purchase in ctx. The gate adds that header itself, but a streamed answer
// bypasses the gate.
func (p *Proxy) receipt(ctx context.Context) (string, error) {
	purchase, _ := gate.PurchaseFrom(ctx)
	payment, err := p.store.Payment(ctx, purchase.ID)
	if err != nil {
		return "", err
	}
	return wire.Encode(x402.SettleResponse{
		Success: true, Payer: payment.Payer.String(), Transaction: payment.Signature.String(),
		Network: x402.Network(p.config.Chain.ID()),
	})
}
