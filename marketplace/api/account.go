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

// A TopUp is the request to pay an amount into a balance. In the answer, it is what was added after the network charge.
type TopUp struct {
	Amount usdc.Amount `json:"amount"`
}

// A Withdrawal asks for funds to be sent to the wallet that signs it.
type Withdrawal struct {
	// Amount includes the charges.
	Amount usdc.Amount `json:"amount"`
	// MaxCharge, if set, is the most to pay in charges. A payout that would cost more is refused, or returned.
	MaxCharge *usdc.Amount `json:"max_charge,omitempty"`
}

// A PayoutTermsRequest asks what a withdrawal would cost. Without an amount, it is about all the wallet's funds.
type PayoutTermsRequest struct {
	Amount usdc.Amount `json:"amount,omitempty"`
}

// PayoutTerms are what withdrawing Amount would cost a wallet now, and when its earnings are paid out by themselves.
type PayoutTerms struct {
	Amount usdc.Amount `json:"amount"`
	Charge usdc.Amount `json:"charge"`
	// OpeningCharge is zero unless the wallet has no USDC account.
	OpeningCharge usdc.Amount `json:"opening_charge"`
	// Received is what would reach the wallet. It is zero if the charges are no less than Amount.
	Received usdc.Amount `json:"received"`
	// AutomaticFrom is the earnings that start a payout, and ToEarn is what those that are no longer held lack of it.
	AutomaticFrom usdc.Amount `json:"automatic_from"`
	ToEarn        usdc.Amount `json:"to_earn"`
}

// Charges is both charges together.
func (t PayoutTerms) Charges() usdc.Amount { return t.Charge + t.OpeningCharge }

// Charges are what the market charges now for the network's fees.
type Charges struct {
	// Payment is added to a price that is paid by transfer, and comes out of a top-up.
	Payment usdc.Amount `json:"payment"`
	// Payout comes out of each payout.
	Payout usdc.Amount `json:"payout"`
	// CoinPrice is the price of one coin of the network that they follow from. If Stale, it is a cautious guess.
	CoinPrice usdc.Amount `json:"coin_price"`
	Stale     bool        `json:"stale"`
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
