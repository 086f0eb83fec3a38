package chain

import (
	"context"
	"errors"
	"fmt"
	"time"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// An Acceptor is a network's side of taking payments: it states terms, reads a payment, and finds its outcome.
// It stores nothing durable. The gate owns the order of the steps, and every change of a payment's state.
type Acceptor interface {
	// Terms say how to pay quote on this network. They carry quote.Token as "quote" in their extra fields.
	Terms(quote Quote) x402.PaymentRequirements
	// Read decodes the network's own part of an x402 payment, and checks that it pays exactly quote.
	// It makes no request. It returns a *RejectionError for a payment that does not.
	Read(quote Quote, payload map[string]any) (Authorization, error)
	// Outcome returns the confirmed transaction that carried out a claim, even if that transaction failed.
	// It returns ErrNotSeen while one may still land, and ErrExpired only once the chain proves that none can.
	Outcome(ctx context.Context, claim Claim) (Transaction, error)
}

// A Quote is a seller's price for one request.
type Quote struct {
	// ID is public, and may be written on the chain. Token is the signed quote, which only the buyer may see.
	ID, Token string
	PayTo     Address
	Amount    usdc.Amount
	IssuedAt  time.Time
	Lifetime  time.Duration
}

// An Authorization is a payer's signed permission to move money, as a request carries it.
type Authorization interface {
	// Claim identifies the authorization. Its At is not set: Verify returns that.
	Claim() Claim
	// Verify checks that the payment would succeed now, and returns a block from which its expiry can be counted.
	// It returns a *RejectionError if the payer is at fault, and ErrNodeBehind if the answer may soon be different.
	// It runs before the payment is claimed, so it may show a third party only what cannot pay another quote.
	Verify(ctx context.Context) (Position, error)
	// Submit sends a claimed payment, and may be repeated. It returns the transaction if the chain itself showed it.
	// Otherwise the outcome is unknown, whatever went wrong. justVerified means that Verify has only just succeeded.
	Submit(ctx context.Context, justVerified bool) (landed Transaction, seen bool)
}

// A Claim is what must be stored about an authorization to find its outcome later, perhaps in another process.
type Claim struct {
	QuoteID string
	// MessageHash is the same for every encoding of one authorization, and differs between any two.
	// A unique index on it is what stops one transfer from paying twice.
	MessageHash string
	Payer       Address
	// Source is the USDC account that the money leaves.
	Source Address
	// Fee is the most that carrying it out can cost the seller, in native units. It is known only when it is read.
	Fee int64
	// At is the block that Verify returned.
	At Position
}

// Errors that the gate acts on.
var (
	ErrExpired    = errors.New("the payment has expired, and can never land")
	ErrNodeBehind = errors.New("the node has not caught up with the payment yet")
)

// A Defect is what is wrong with a rejected payment.
type Defect int

// The defects.
const (
	Malformed Defect = iota
	// WrongQuote means that the payment was signed for another quote.
	WrongQuote
	Underpaid
	InsufficientFunds
	// Stale means that the payer must sign new terms, since these can no longer be settled.
	Stale
)

// A RejectionError refuses a payment that was not sent. Message is a sentence for the payer.
type RejectionError struct {
	Defect  Defect
	Message string
}

func (e *RejectionError) Error() string { return e.Message }

// Reject returns a *RejectionError.
func Reject(defect Defect, format string, args ...any) error {
	return &RejectionError{defect, fmt.Sprintf(format, args...)}
}
