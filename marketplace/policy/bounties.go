package policy

import (
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// Bounties are the amounts and periods of bounties and their disputes.
type Bounties struct {
	LowestFee  usdc.Amount `json:"lowest_fee"`
	HighestFee usdc.Amount `json:"highest_fee"`
	// RejectionBPS sets what a requester pays to reject a delivery, in basis points of the bounty's fee and on top of
	// it. A bounty keeps the rate that it was posted under.
	RejectionBPS int64 `json:"rejection_bps"`
	LeaseSeconds int64 `json:"lease_seconds"`
	// SilenceSeconds is how long a requester has to accept or reject a delivery, before the market goes on without it.
	// VerdictSeconds is how long the validators have for their verdicts.
	SilenceSeconds int64 `json:"silence_seconds"`
	VerdictSeconds int64 `json:"verdict_seconds"`
	// LowestStake is the least that a validator must stake. A validator judges no bounty whose fee is above its stake.
	LowestStake usdc.Amount `json:"lowest_stake"`
	// UnstakeSeconds is how long a leaving validator waits for its stake, during which it can still be slashed.
	UnstakeSeconds int64 `json:"unstake_seconds"`
}

var defaultBounties = Bounties{
	LowestFee: usdc.Cent, HighestFee: 100 * usdc.Dollar, RejectionBPS: 1000, LeaseSeconds: 10 * 60,
	SilenceSeconds: daySeconds, VerdictSeconds: 6 * hourSeconds, LowestStake: usdc.Dollar, UnstakeSeconds: 7 * daySeconds,
}

// Validate returns an error that names each setting out of range.
func (b Bounties) Validate() error {
	const most = 1000 * usdc.Dollar
	return errors.Join(
		within("bounties.lowest_fee", b.LowestFee, 1_000, most),
		within("bounties.highest_fee", b.HighestFee, min(b.LowestFee, most), most),
		within("bounties.rejection_bps", b.RejectionBPS, 100, 10_000),
		within("bounties.lease_seconds", b.LeaseSeconds, 1, daySeconds),
		within("bounties.silence_seconds", b.SilenceSeconds, 1, yearSeconds),
		within("bounties.verdict_seconds", b.VerdictSeconds, 1, yearSeconds),
		within("bounties.lowest_stake", b.LowestStake, usdc.Cent, most),
		within("bounties.unstake_seconds", b.UnstakeSeconds, 1, yearSeconds),
	)
}

// Lease is LeaseSeconds as a duration.
func (b Bounties) Lease() time.Duration { return time.Duration(b.LeaseSeconds) * time.Second }

// Silence is SilenceSeconds as a duration.
func (b Bounties) Silence() time.Duration { return time.Duration(b.SilenceSeconds) * time.Second }

// VerdictTime is VerdictSeconds as a duration.
func (b Bounties) VerdictTime() time.Duration { return time.Duration(b.VerdictSeconds) * time.Second }

// UnstakeDelay is UnstakeSeconds as a duration.
func (b Bounties) UnstakeDelay() time.Duration { return time.Duration(b.UnstakeSeconds) * time.Second }
