package api

import (
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// An Account is what the market holds for a wallet.
type Account struct {
	Wallet  string      `json:"wallet"`
	Balance usdc.Amount `json:"balance"`
	// EarningsDue can be spent or withdrawn. EarningsHeld cannot yet.
	EarningsDue  usdc.Amount `json:"earnings_due"`
	EarningsHeld usdc.Amount `json:"earnings_held"`
	// Undelivered is money that the wallet paid for requests whose answers it has not yet fetched.
	Undelivered usdc.Amount `json:"undelivered"`
	// Escrow is the fees of the wallet's bounties that have not closed, and Stake its stake as a validator.
	Escrow usdc.Amount `json:"escrow"`
	Stake  usdc.Amount `json:"stake"`
	// Payouts are the latest hundred, newest first.
	Payouts []Payout `json:"payouts"`
}

// A TopUp is the request to add to a balance, and its answer.
type TopUp struct {
	Amount usdc.Amount `json:"amount"`
}

// A Withdrawal asks for funds to be sent to the wallet that signs it.
type Withdrawal struct {
	Amount usdc.Amount `json:"amount"`
}

// A PayoutState is where a payout stands.
type PayoutState string

// The states of a payout.
const (
	PayoutDue     PayoutState = "due"
	PayoutSending PayoutState = "sending"
	PayoutPaid    PayoutState = "paid"
	// PayoutReturned could not be received by the wallet, so the money is back in its earnings or balance.
	PayoutReturned PayoutState = "returned"
)

// A Payout is USDC on its way to a wallet, which receives Amount less Charges.
type Payout struct {
	ID      string      `json:"id"`
	State   PayoutState `json:"state"`
	Amount  usdc.Amount `json:"amount"`
	Charges usdc.Amount `json:"charges"`
	// Transaction is its signature on the chain, once one is signed.
	Transaction string    `json:"transaction,omitempty"`
	Reason      string    `json:"reason,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
}

// A KeyRequest describes a new API key. Days are UTC.
type KeyRequest struct {
	Name       string      `json:"name"`
	PerCallCap usdc.Amount `json:"per_call_cap"`
	DailyCap   usdc.Amount `json:"daily_cap"`
}

// A Key spends a wallet's funds as a bearer token.
type Key struct {
	ID string `json:"id"`
	KeyRequest
	SpentToday usdc.Amount `json:"spent_today"`
	CreatedAt  time.Time   `json:"created_at"`
	// Secret is given once, when the key is made.
	Secret string `json:"secret,omitempty"`
}

// Keys is a wallet's API keys.
type Keys struct {
	Keys []Key `json:"keys"`
}
