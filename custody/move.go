package custody

import (
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// MoveRoute signs a transfer within the treasury: from a retired address to the one that takes payments, or from that
// one to the cold address. The signer picks the destination, so a move counts against no limit on payouts.
// It may refuse with TooSoon.
const MoveRoute Route[MoveRequest, chain.Draft] = "/v1/moves"

// A MoveRequest asks for a move.
type MoveRequest struct {
	Network string        `json:"network"`
	From    chain.Address `json:"from"`
	// To is where the caller expects the money to go. The signer refuses any destination but its own.
	To       chain.Address `json:"to"`
	Amount   usdc.Amount   `json:"amount"`
	FeePayer chain.Address `json:"fee_payer"`
}

// TooSoon means that the last sweep may still land, or that the hour's moves are used up.
const TooSoon Code = "too_soon"

// MovesPerHour bounds the sweeps, and apart from them the moves between keys, since each costs a network fee.
const MovesPerHour = 12

// AfterSweep is what a sweep leaves hot. It is under the limit, so that the next payment does not cause another sweep.
func (t Treasury) AfterSweep() usdc.Amount { return t.HotLimit - t.HotLimit/4 }
