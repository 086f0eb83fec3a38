package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/siteproxy"
)

// proxyCommands run the site owner's proxy.
type proxyCommands struct {
	term  *terminal
	home  *home.Home
	purse *purse.Purse
}

// proxyDrainTimeout outlasts the time that a site has to answer.
const proxyDrainTimeout = 35 * time.Second

const maintainEvery = 30 * time.Second

type proxyFlags struct {
	siteproxy.Config
	listen, tlsCert, tlsKey                          string
	payTo, network, rpcURL, facilitatorURL, feePayer string
}

func (g proxyCommands) siteProxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "proxy --upstream URL",
		Short: "Charge agents for each request to your site, with no change to it",
		Long: `Charge agents for each request to your site, with no change to it.

Callers that declare themselves agents get a 402, and pay your wallet directly.
People's browsers pass through. The proxy serves the proof that claims the site,
and charges the fee that the market in WAYFARE_MARKET lists for it.`,
		Example: `  wayfare site proxy --upstream http://127.0.0.1:3000 --listen 127.0.0.1:8402 \
    --public-url https://example.com --fee-payer fee-payer.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return g.proxy(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Upstream, "upstream", "", "the `URL` of the site itself")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8402", "the `address` to serve on")
	flags.StringVar(&f.PublicURL, "public-url", "", "the `URL` by which callers reach the proxy; on loopback, its own address by default")
	flags.BoolVar(&f.UpstreamHost, "upstream-host", false, "send the upstream's name as Host, and not the caller's")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "serve HTTPS with this certificate `file`")
	flags.StringVar(&f.tlsKey, "tls-key", "", "the certificate's key `file`")
	flags.Var(dollars{&f.Fee}, "fee", "the price of a request, in place of the listed fee")
	flags.BoolVar(&f.Rules.Agents, "agents", true, "charge callers that declare themselves agents, on every path")
	flags.StringArrayVar(&f.Rules.AgentNames, "agent", nil, "another `word` that marks an agent's User-Agent; repeat for each")
	flags.StringArrayVar(&f.Rules.Paid, "path", nil, "charge everybody at and below this `path`; repeat for each")
	flags.StringArrayVar(&f.Rules.Free, "free", nil, "charge nobody at and below this `path`; repeat for each")
	flags.StringVar(&f.payTo, "pay-to", "", "the `wallet` that is paid, if not this home's")
	flags.StringVar(&f.network, "network", "", "mainnet or devnet, if not the wallet's")
	flags.StringVar(&f.rpcURL, "rpc-url", "", "the `URL` of a Solana RPC, if not the wallet's")
	flags.StringVar(&f.facilitatorURL, "facilitator-url", "", "the `URL` of an x402 facilitator that settles payments")
	flags.StringVar(&f.feePayer, "fee-payer", "", "settle payments here, with the SOL of this keypair `file`")
	flags.StringVar(&f.Dir, "dir", "", "the `folder` for claims, if not one in the agent's home")
	cmd.MarkFlagsMutuallyExclusive("facilitator-url", "fee-payer")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	_ = cmd.MarkFlagRequired("upstream")
	return cmd
}

// proxyReady is printed once the proxy serves.
type proxyReady struct {
	Listen    string `json:"listen"`
	PublicURL string `json:"public_url"`
	PayTo     string `json:"pay_to"`
}

func (g proxyCommands) proxy(ctx context.Context, f proxyFlags) error {
	if f.PublicURL == "" && !netguard.IsLoopbackURL("http://"+f.listen) {
		return errors.New("give --public-url, the address by which callers reach the site")
	}
	if f.Market = marketURL(); f.Market == "" && f.Fee == 0 {
		return errors.New("give --fee, or set WAYFARE_MARKET to a market that lists the site's fee")
	}
	if f.tlsCert != "" {
		if _, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey); err != nil {
			return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
		}
	}
	if err := f.findPayments(ctx, g.purse); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w: choose another port with --listen", err)
	}
	defer func() { _ = listener.Close() }()
	own := url.URL{Scheme: "http", Host: listener.Addr().String()}
	if f.tlsCert != "" {
		own.Scheme = "https"
	}
	f.PublicURL = cmp.Or(f.PublicURL, own.String())
	f.Dir = cmp.Or(f.Dir, g.home.ProxyDir(f.PublicURL))
	f.NoFeeHelp = "see `wayfare site --help`"
	f.Logger = slog.New(slog.NewTextHandler(g.term.stderr, nil))
	proxy, err := siteproxy.Open(ctx, f.Config)
	if err != nil {
		return err
	}
	return g.serveProxy(ctx, f, proxy, listener)
}

func (g proxyCommands) serveProxy(ctx context.Context, f proxyFlags, proxy *siteproxy.Proxy, listener net.Listener) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	server := &http.Server{Handler: proxy, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() {
		if f.tlsCert != "" {
			failed <- server.ServeTLS(listener, f.tlsCert, f.tlsKey)
		} else {
			failed <- server.Serve(listener)
		}
		stop(nil)
	}()
	maintain := func() {
		if err := proxy.Maintain(ctx); err != nil && ctx.Err() == nil {
			f.Logger.WarnContext(ctx, "will try again", "error", err)
		}
	}
	maintain()
	var err error
	if ctx.Err() == nil {
		err = g.term.print(proxyReady{listener.Addr().String(), f.PublicURL, f.PayTo.String()},
			fmt.Sprintf("Serving %s at %s. Fees go to %s.", f.PublicURL, listener.Addr(), f.PayTo))
	}
	for err == nil && pause.For(ctx, maintainEvery) == nil {
		maintain()
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), proxyDrainTimeout)
	defer cancel()
	// A stream may outlast any wait.
	_ = server.Shutdown(ctx)
	if served := <-failed; !errors.Is(served, http.ErrServerClosed) {
		err = served
	}
	return errors.Join(err, server.Close(), proxy.Close(context.WithoutCancel(ctx)))
}
