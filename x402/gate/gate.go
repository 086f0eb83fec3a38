// Package gate sells HTTP requests over x402, in USDC.
//
// One payment buys one request, which is delivered once. The gate checks a payment against its own signed quote,
// claims it durably, settles it even if the caller hangs up, and believes only the chain about the outcome. While the
// outcome is unknown it answers 503, never a new 402. Sending a payment again returns the stored answer.
//
// Sell does all this as a function. Charge is net/http middleware on top of Sell, for any handler.
package gate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"
	"golang.org/x/sync/singleflight"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Limits on what the gate holds in memory for one request.
const (
	MaxRequestBytes = 2 << 20
	MaxAnswerBytes  = 16 << 20
)

// A Network is the chain on which a gate is paid.
type Network interface {
	chain.Verifier
	// ID is the network's CAIP-2 identifier.
	ID() string
	// TokenAccount is the account that holds a wallet's USDC.
	TokenAccount(wallet chain.Address) chain.Address
	// Acceptor fails if facilitator does not settle payments on this network.
	Acceptor(ctx context.Context, facilitator x402.FacilitatorClient, now func() time.Time) (chain.Acceptor, error)
}

// Config describes a seller. Fields without a stated default are required.
type Config struct {
	// PublicURL is where callers reach this server. Quotes name it, never the Host header.
	PublicURL string
	// PayTo is the seller's wallet: a chain.Address, or the address type of the network's SDK, such as solana-go's.
	PayTo fmt.Stringer
	// Payees takes the place of PayTo for a seller that changes its wallet while it runs.
	Payees Payees
	// Chain is a *solana.Chain.
	Chain Network
	// Facilitator is solana.NewFacilitator, solana.RemoteFacilitator, or any other client of the x402 SDK.
	Facilitator x402.FacilitatorClient
	// Store keeps the payments, and the answers of the handlers behind Charge.
	Store Store
	// Payments takes the place of Store for a seller that calls only Sell, and so stores its answers itself.
	Payments PaymentStore
	// QuoteKeys are secrets of at least 32 bytes, the same on every replica. The
	// first signs quotes. Keep a retired key after it for as long as answers are stored.
	QuoteKeys [][]byte
	// OfferSignIn adds sign-in-with-x to every 402, for a seller that keeps
	// balances and checks them with SignIn. It is off by default.
	OfferSignIn bool
	// Patience is how long a request waits for its payment before a 503. The default is 25 s.
	Patience time.Duration
	// Now defaults to time.Now, and Logger to slog.Default().
	Now    func() time.Time
	Logger *slog.Logger
}

// A Gate takes payments for one seller. It is safe for concurrent use.
type Gate struct {
	config    Config
	publicURL *url.URL
	acceptor  chain.Acceptor

	attempts singleflight.Group
	// Each settlement holds a read lock on detached, since it may outlive its request. Drain waits for the write lock.
	detached sync.RWMutex
}

// MinQuoteKeyBytes is the length of the shortest quote key.
const MinQuoteKeyBytes = 32

// New checks config and asks the facilitator what it supports.
func New(ctx context.Context, config Config) (*Gate, error) {
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	publicURL, err := url.Parse(config.PublicURL)
	isWebURL := err == nil && publicURL.Host != "" && (publicURL.Scheme == "http" || publicURL.Scheme == "https")
	if !isWebURL {
		return nil, fmt.Errorf("the public URL must be an http or https URL, not %q", config.PublicURL)
	}
	if config.Payees, err = payeesOf(config); err != nil {
		return nil, err
	}
	if config.Store != nil {
		if config.Payments != nil {
			return nil, errors.New("a gate takes Store or Payments, not both")
		}
		config.Payments = config.Store
	}
	if config.Payees == nil || config.Chain == nil || config.Facilitator == nil || config.Payments == nil ||
		len(config.QuoteKeys) == 0 {
		return nil, errors.New("a gate needs a payee, a chain, a facilitator, a store and a quote key")
	}
	for _, key := range config.QuoteKeys {
		if len(key) < MinQuoteKeyBytes {
			return nil, fmt.Errorf("a quote key needs at least %d bytes", MinQuoteKeyBytes)
		}
	}
	if config.Patience == 0 {
		config.Patience = 25 * time.Second
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Logger == nil {
		config.Logger = slog.Default()
	}
	g := &Gate{config: config, publicURL: publicURL}
	if g.acceptor, err = config.Chain.Acceptor(ctx, config.Facilitator, config.Now); err != nil {
		return nil, err
	}
	return g, nil
}

// A Price is what one request costs.
type Price struct {
	Amount      usdc.Amount
	Description string
	// Charge is added to a payment by transfer. It is for a seller that calls Sell, and whose store keeps Payment.Charge.
	Charge NetworkCharge
	// ChargeIncluded takes the charge out of Amount instead, for a request that only a transfer can pay, such as a top-up.
	ChargeIncluded bool
}

// Drain waits until the settlements under way have ended, or ctx has. Call it
// after the server has stopped. A settlement that is cut short is finished later by Resolve.
func (g *Gate) Drain(ctx context.Context) error {
	idle := make(chan struct{})
	go func() {
		g.detached.Lock()
		defer g.detached.Unlock()
		close(idle)
	}()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for settlements: %w", ctx.Err())
	}
}

// A Purchase says who is paying for a request.
type Purchase struct {
	// ID is the hash of the purchase's quote, and the memo of its transaction.
	ID     string
	Payer  chain.Address
	Amount usdc.Amount
}
