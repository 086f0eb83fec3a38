// Package wallet pays for requests over x402.
//
// It signs nothing for another network or asset than its own, and nothing past its caps, however many processes share
// its journal. A payment is saved before it is sent. Until its outcome is known, repeating the request sends that same
// payment again and signs no new one, even after a crash.
package wallet

import (
	"context"
	"errors"
	"net/http"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Signer holds a key, perhaps on another device.
type Signer interface {
	Address() string
	Sign(ctx context.Context, message []byte) ([]byte, error)
}

// A Network is a chain and the asset that the wallet pays in there.
type Network interface {
	// ID is a CAIP-2 identifier.
	ID() string
	Asset() string
	// Funds is how much of the asset an address can spend.
	Funds(ctx context.Context, address string) (usdc.Amount, error)
	// Transfer returns the signed payload of a payment. It sends nothing.
	Transfer(ctx context.Context, signer Signer, terms x402.PaymentRequirements) (x402.PaymentPayload, error)
}

// Caps bound what a wallet signs. A zero cap allows nothing.
type Caps struct {
	PerCall usdc.Amount `json:"per_call"`
	// Daily bounds, over any 24 hours, both what leaves the wallet and what is bought.
	Daily usdc.Amount `json:"daily"`
}

// Config describes a wallet. Fields without a stated default are required.
type Config struct {
	// Dir holds the journal of payments.
	Dir     string
	Signer  Signer
	Network Network
	Caps    Caps
	// Patience is how long a payment whose outcome is unknown is sent again, before the call ends with ErrPending. The
	// default is three minutes.
	Patience time.Duration
	// Transport defaults to http.DefaultTransport, and Now to time.Now.
	Transport http.RoundTripper
	Now       func() time.Time
}

// A Wallet is safe for concurrent use.
type Wallet struct {
	config  Config
	journal *journal
	client  *http.Client
}

// Errors that a caller acts on.
var (
	// ErrOverCap means that nothing was signed, since the price is past a cap or the request's Max.
	ErrOverCap = errors.New("the price is over the cap")
	// ErrNoFunds means that the wallet, or its balance at the seller, holds less than the price.
	ErrNoFunds = errors.New("insufficient funds")
	// ErrPending means that a payment's outcome is unknown. Send the same request again to learn it.
	ErrPending = errors.New("the payment's outcome is not known yet")
)

// Open opens the wallet's journal, and creates it if needed.
func Open(ctx context.Context, config Config) (*Wallet, error) {
	if config.Dir == "" || config.Signer == nil || config.Network == nil {
		return nil, errors.New("a wallet needs a folder, a signer and a network")
	}
	if config.Patience == 0 {
		config.Patience = 3 * time.Minute
	}
	if config.Transport == nil {
		config.Transport = http.DefaultTransport
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	j, err := openJournal(ctx, config.Dir)
	if err != nil {
		return nil, err
	}
	// A redirect would hand a payment to somebody else.
	client := &http.Client{
		Transport: config.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Wallet{config: config, journal: j, client: client}, nil
}

// Close closes the journal.
func (w *Wallet) Close() error { return w.journal.db.Close() }

// Transport returns the wallet's HTTP transport, for requests that pay nothing.
func (w *Wallet) Transport() http.RoundTripper { return w.config.Transport }

// Address is the wallet's address.
func (w *Wallet) Address() string { return w.config.Signer.Address() }

// Funds is what the wallet holds on its network.
func (w *Wallet) Funds(ctx context.Context) (usdc.Amount, error) {
	return w.config.Network.Funds(ctx, w.Address())
}

// A Means is how a request is paid for.
type Means string

// The means of paying.
const (
	// Transfer pays on the chain.
	Transfer Means = "transfer"
	// TopUp is a transfer that buys nothing but a balance.
	TopUp Means = "top-up"
	// Balance pays from what the seller holds for the wallet, by sign-in-with-x.
	Balance Means = "balance"
	// Signature pays nothing. It proves whose request this is.
	Signature Means = "signature"
)

// A State is where a payment stands.
type State string

// The states of a payment.
const (
	// Unfinished was signed, and has not bought its request yet.
	Unfinished State = "unfinished"
	Paid       State = "paid"
	// Credited was taken and put into the wallet's balance at the seller.
	Credited State = "credited"
	Refused  State = "refused"
	// Unconfirmed is no longer sent, although its seller never said whether it took the money. The chain can tell.
	Unconfirmed State = "unconfirmed"
)

// A Receipt is the journal's record of one payment.
type Receipt struct {
	ID     string      `json:"id"`
	At     time.Time   `json:"at"`
	URL    string      `json:"url"`
	Means  Means       `json:"means"`
	Amount usdc.Amount `json:"amount"`
	// Charge is the part of Amount that was a network charge. Only the call that paid knows it: the journal does not.
	Charge usdc.Amount `json:"network_charge,omitempty"`
	State  State       `json:"state"`
	// Transaction is the signature on the chain, as the seller gave it.
	Transaction string `json:"transaction,omitempty"`
}
