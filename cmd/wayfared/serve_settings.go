package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/replica"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	roleAll    = "all"
	roleAPI    = "api"
	roleWorker = "worker"
)

// serveSettings are what a replica starts from.
type serveSettings struct {
	market                             marketplace.Config
	replica                            replica.Config
	listen, metricsListen, databaseURL string
	model                              *modelFlags
}

// serveFlags hold the settings that flags set directly, and the text of those that must be parsed or read from a file.
type serveFlags struct {
	serveSettings
	role, network, treasury, logLevel, logFormat string
	database, rpc, facilitator                   *secretURL
	signer                                       *signerFlags
	feePayerKeyFile, quoteKeyFile                string
	groundKeyFile                                string
	proxies                                      []string
	gasFeed                                      *gasFeedFlags
}

func addServeFlags(cmd *cobra.Command) *serveFlags {
	f, flags := &serveFlags{}, cmd.Flags()
	flags.StringVar(&f.role, "role", roleAll, "api for requests alone, worker for jobs alone, or all")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8402", "the `address` of the API and the console")
	flags.StringVar(&f.metricsListen, "metrics-listen", "", "a private `address` for metrics, profiles and health")
	flags.StringVar(&f.market.PublicURL, "public-url", "", "the `URL` at which callers reach the market")
	flags.StringVar(&f.network, "network", "", "mainnet or devnet")
	f.database = addSecretURL(cmd, "database-url", "the `URL` of a PostgreSQL with pgvector")
	f.rpc = addSecretURL(cmd, "rpc-url", "the `URL` of a Solana RPC that keeps history")
	f.facilitator = addSecretURL(cmd, "facilitator-url",
		"the `URL` of an x402 facilitator, in place of settling with the fee payer's key")
	flags.StringVar(&f.treasury, "treasury", "", "an `address` that must be the signer's treasury, now or formerly")
	f.signer = addSignerFlags(flags)
	flags.StringVar(&f.feePayerKeyFile, "fee-payer-key-file", "", "the keypair `file` of the wallet that pays network fees in SOL")
	flags.StringVar(&f.quoteKeyFile, "quote-key-file", "",
		"a `file` of secrets, one a line and 32 bytes or more; the first signs quotes")
	flags.StringVar(&f.groundKeyFile, "ground-key-file", "",
		"a `file` of secrets like the quote keys; the first seals the logins of proving grounds, which are off without it")
	f.gasFeed = addGasFeedFlags(cmd)
	f.model = addModelFlags(cmd)
	flags.DurationVar(&f.market.Tick, "tick", 10*time.Second, "how often open payments are resolved and due payouts sent")
	flags.DurationVar(&f.market.SiteInterval, "site-interval", marketplace.DefaultSiteInterval,
		"the time between two requests to one site, across all replicas")
	flags.StringSliceVar(&f.proxies, "trusted-proxies", nil, "the `addresses` or networks whose X-Forwarded-For is believed")
	flags.Float64Var(&f.replica.Limits.Rate, "rate", 50, "the requests a second that this replica takes from one address")
	flags.IntVar(&f.replica.Limits.MaxRequests, "max-requests", 256,
		"the requests that this replica has under way before it refuses more")
	flags.DurationVar(&f.replica.DrainDelay, "drain-delay", 0, "how long to go on serving after SIGTERM, while /readyz fails")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error; info has a line for each request")
	flags.StringVar(&f.logFormat, "log-format", "json", "json or text")
	return f
}

// read reports every setting that is missing or wrong at once, and makes no request.
func (f *serveFlags) read(logs io.Writer) (serveSettings, error) {
	f.market.Now = time.Now
	var noDatabase error
	f.databaseURL, noDatabase = f.database.read()
	_, noModel := f.model.source()
	err := errors.Join(f.readRole(), f.readPublicURL(), noDatabase, f.readChain(), f.readWallets(), f.readKeys(),
		noModel, f.gasFeed.read(&f.market.GasFeed), f.readLimits(), f.readLogger(logs))
	if err == nil && f.market.Facilitator == nil {
		f.market.Facilitator = solana.NewFacilitator(f.market.Chain, f.market.FeePayer)
	}
	return f.serveSettings, err
}

func (f *serveFlags) readRole() error {
	f.replica.Jobs = f.role != roleAPI
	switch f.role {
	case roleWorker:
		f.listen = ""
		return nil
	case roleAll, roleAPI:
		return required("listen", f.listen)
	}
	return fmt.Errorf("--role must be api, worker or all, not %q", f.role)
}

func (f *serveFlags) readPublicURL() (err error) {
	f.market.PublicURL, err = parsePublicURL(f.market.PublicURL)
	return err
}

func parsePublicURL(text string) (string, error) {
	if err := required("public-url", text); err != nil {
		return "", err
	}
	text = strings.TrimRight(text, "/")
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http://" + u.Host, "https://" + u.Host}, text) {
		return "", errors.New("--public-url must be a scheme and a host with no path, such as https://market.example")
	}
	return text, nil
}

func (f *serveFlags) readChain() error {
	network, noNetwork := solana.NetworkNamed(f.network)
	if f.network == "" {
		noNetwork = required("network", f.network)
	}
	rpcURL, noRPC := f.rpc.read()
	if noRPC == nil {
		f.market.Chain, noRPC = solana.NewChain(rpcURL, network)
	}
	var noFacilitator error
	if f.facilitator.given() {
		var url string
		if url, noFacilitator = f.facilitator.read(); noFacilitator == nil {
			f.market.Facilitator, noFacilitator = solana.RemoteFacilitator(url)
		}
	}
	return errors.Join(noNetwork, noRPC, noFacilitator)
}

func (f *serveFlags) readWallets() error {
	m := &f.market
	var noTreasury, noIdentity, noSigner, noFeePayer error
	if f.treasury != "" {
		m.Treasury, noTreasury = parseWalletFlag("treasury", f.treasury)
	}
	m.SignerIdentity, noIdentity = f.signer.readIdentity()
	if f.replica.Jobs {
		m.Signer, noSigner = f.signer.readClient()
	}
	// With a remote facilitator, only payouts cost the market fees.
	if f.replica.Jobs || f.feePayerKeyFile != "" || !f.facilitator.given() {
		m.FeePayer, noFeePayer = readKey("fee-payer-key-file", f.feePayerKeyFile)
	}
	return errors.Join(noTreasury, noIdentity, noSigner, noFeePayer)
}

func (f *serveFlags) readKeys() error {
	var noQuoteKeys, noGroundKeys error
	f.market.QuoteKeys, noQuoteKeys = readKeyFile("quote-key-file", f.quoteKeyFile)
	if f.groundKeyFile != "" {
		f.market.GroundKeys, noGroundKeys = readKeyFile("ground-key-file", f.groundKeyFile)
	}
	return errors.Join(noQuoteKeys, noGroundKeys)
}

func readKeyFile(flag, path string) (keys [][]byte, _ error) {
	text, err := readSetting(flag, path)
	for line := range strings.Lines(text) {
		key := strings.TrimSpace(line)
		if key == "" {
			continue
		}
		if len(key) < gate.MinQuoteKeyBytes {
			return nil, fmt.Errorf("each line of --%s needs at least %d bytes: make one with `openssl rand -hex 32`",
				flag, gate.MinQuoteKeyBytes)
		}
		keys = append(keys, []byte(key))
	}
	return keys, err
}

func (f *serveFlags) readLimits() (err error) {
	require := func(holds bool, format string, args ...any) {
		if !holds {
			err = errors.Join(err, fmt.Errorf(format, args...))
		}
	}
	limits := &f.replica.Limits
	require(f.market.SiteInterval > 0 && f.market.SiteInterval <= 5*time.Second,
		"--site-interval must be above 0 and at most 5s, or a probe would run out of time between its requests")
	require(f.market.Tick >= time.Second, "--tick must be at least 1s")
	require(limits.Rate >= 1 && limits.Rate <= 1e6, "--rate must be from 1 to 1000000")
	require(limits.MaxRequests >= 8 && limits.MaxRequests <= 1e6, "--max-requests must be from 8 to 1000000")
	require(f.replica.DrainDelay >= 0 && f.replica.DrainDelay <= time.Minute, "--drain-delay must be from 0 to 1m")
	for _, text := range f.proxies {
		text = strings.TrimSpace(text)
		network, _ := netip.ParsePrefix(text)
		if address, unread := netip.ParseAddr(text); unread == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		}
		require(network.IsValid(), "--trusted-proxies takes addresses and networks, such as 10.0.0.0/8, and not %q", text)
		require(network.Bits() != 0, "--trusted-proxies %s would let every caller choose its own address", text)
		limits.Proxies = append(limits.Proxies, network)
	}
	return err
}

func (f *serveFlags) readLogger(logs io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("--log-level must be debug, info, warn or error, not %q", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	handler, known := map[string]slog.Handler{"json": slog.NewJSONHandler(logs, options),
		"text": slog.NewTextHandler(logs, options)}[f.logFormat]
	if !known {
		return fmt.Errorf("--log-format must be json or text, not %q", f.logFormat)
	}
	f.market.Logger = slog.New(ingress.WithRequestIDs(handler))
	return nil
}
