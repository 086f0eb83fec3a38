package gate

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A State is where a payment stands. It only moves forward: from Claimed to
// Failed or Settled, and from Settled to Closed.
type State string

// The states of a payment.
const (
	// Claimed may have been sent, and its outcome is unknown.
	Claimed State = "claimed"
	// Failed moved no money and never will.
	Failed State = "failed"
	// Settled is on the chain, and its request is still owed.
	Settled State = "settled"
	// Closed was delivered, or its money was given back.
	Closed State = "closed"
)

// A Payment is a claimed transfer.
type Payment struct {
	// Its Amount is the whole transfer, of which Charge is the network charge.
	Purchase
	Charge      usdc.Amount
	MessageHash string
	// Source is the token account that pays.
	Source chain.Address
	// ClaimedAt is a block no earlier than the transaction's blockhash.
	ClaimedAt chain.Position
	State     State
	// Signature is set from Settled on.
	Signature chain.TxID
	// Failure is set in Failed.
	Failure Reason
	// FailedIn is the transaction that failed on the chain, and so cost its fee. Only a Store's Fail is given it.
	FailedIn *chain.Transaction
	// Answer is set in Closed, for at least 24 hours.
	Answer *Answer
}

// Errors that a Store returns and the gate acts on.
var (
	ErrNotFound       = errors.New("no such payment")
	ErrAlreadyClaimed = errors.New("the quote or the transaction is already claimed")
	ErrBusy           = errors.New("try again shortly")
)

// MaxUnsettled is how many payments one payer may have in Claimed. They were all verified against the same funds, so
// all but one may fail on the chain, and each failure costs the seller a network fee.
const MaxUnsettled = 4

// A PaymentStore keeps payments durably. All replicas of a seller share one.
type PaymentStore interface {
	// Claim saves a new payment in Claimed. It returns ErrAlreadyClaimed if its ID
	// or message hash is known, and ErrBusy if its payer has MaxUnsettled claims. It may also
	// return ErrTransfersLimited.
	Claim(ctx context.Context, p Payment) error
	// Payment returns a payment, or ErrNotFound.
	Payment(ctx context.Context, id string) (Payment, error)
	// Unsettled returns the payments in Claimed.
	Unsettled(ctx context.Context) ([]Payment, error)
	// Settle moves a payment from Claimed to Settled. It succeeds if that was
	// done before, and returns an error if the payment is Failed.
	Settle(ctx context.Context, p Payment, landed chain.Transaction) error
	// Fail moves a payment from Claimed to Failed, and leaves any other as it is.
	Fail(ctx context.Context, p Payment, reason Reason) error
}

// A Store is a PaymentStore that also keeps the answers of the handlers behind Charge.
type Store interface {
	PaymentStore
	// Deliver calls handle for a Settled payment and returns its answer. If the answer is a success, Deliver first
	// stores it and closes the payment. After a failure it closes the payment only if it gives the money back.
	// It returns ErrBusy without calling handle if the payment is not Settled, or is being delivered.
	Deliver(ctx context.Context, p Payment, handle func(context.Context) Answer) (Answer, error)
}
