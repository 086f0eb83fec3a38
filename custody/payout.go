package custody

import (
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// PayoutRoute signs one batch of payouts, all or none. It may refuse with OverPayoutLimit or OverDailyLimit.
const PayoutRoute Route[PayoutRequest, chain.Draft] = "/v1/payouts"

// A PayoutRequest asks for a batch.
type PayoutRequest struct {
	Network string `json:"network"`
	// From is a hot address. It defaults to the one that takes payments.
	From chain.Address `json:"from,omitzero"`
	// FeePayer pays the network's fee and the rent of new accounts. It cannot be an address of the treasury.
	FeePayer  chain.Address    `json:"fee_payer"`
	Transfers []chain.Transfer `json:"transfers"`
}

// The reasons for which a limit refuses a batch. Each comes with the refusal's Limit and Left.
const (
	OverPayoutLimit Code = "over_payout_limit"
	OverDailyLimit  Code = "over_daily_limit"
)

// AllowanceRoute says what the limits allow now.
const AllowanceRoute Route[AllowanceRequest, Allowance] = "/v1/allowance"

// An AllowanceRequest names a treasury.
type AllowanceRequest struct {
	Network string `json:"network"`
}

// An Allowance is a treasury's limits, and how much of the daily one is used.
type Allowance struct {
	Limits Limits `json:"limits"`
	// Used is what was signed in the last 24 hours, less what the chain has proved can never land.
	Used usdc.Amount `json:"used"`
	// Left is the most that the signer would sign now.
	Left usdc.Amount `json:"left"`
}
