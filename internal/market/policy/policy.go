// Package policy holds the amounts, shares and periods that an operator may choose.
package policy

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
)

// A Policy is all of them together.
type Policy struct {
	SearchFee    usdc.Amount       `json:"search_fee"`
	InstallPrice pricing.Range     `json:"install_price"`
	Split        attribution.Rates `json:"split"`
	// HoldSeconds is how long a sale's earnings can still be refunded.
	HoldSeconds int64   `json:"hold_seconds"`
	Payouts     Payouts `json:"payouts"`
	Rank        Rank    `json:"rank"`
}

// Payouts says when earnings leave by themselves, and what a payout costs its payee.
type Payouts struct {
	// Minimum starts an automatic payout. A withdrawal under it costs SmallCharge.
	Minimum     usdc.Amount `json:"minimum"`
	SmallCharge usdc.Amount `json:"small_charge"`
	// OpeningCharge covers the rent of a payee's new token account.
	OpeningCharge usdc.Amount `json:"opening_charge"`
}

// Rank weighs search results (§3.3).
type Rank struct {
	Similarity   float64 `json:"similarity"`
	Reliability  float64 `json:"reliability"`
	Freshness    float64 `json:"freshness"`
	Verification float64 `json:"verification"`
	// Floor is the least similarity that is ranked at all.
	Floor float64 `json:"floor"`
}

// Default is the policy of a new market.
func Default() Policy {
	return Policy{
		SearchFee:    1_000,
		InstallPrice: pricing.DefaultRange,
		Split:        attribution.DefaultRates,
		HoldSeconds:  7 * 24 * 60 * 60,
		Payouts:      Payouts{Minimum: usdc.Dollar, SmallCharge: 2_000, OpeningCharge: 25 * usdc.Cent},
		Rank:         Rank{Similarity: 0.40, Reliability: 0.30, Freshness: 0.15, Verification: 0.15, Floor: 0.30},
	}
}

// Hold is HoldSeconds as a duration.
func (p Policy) Hold() time.Duration { return time.Duration(p.HoldSeconds) * time.Second }

// A Source gives the policy in force.
type Source interface {
	Current(ctx context.Context) (Policy, error)
}

// Current makes a Policy a Source that never changes.
func (p Policy) Current(context.Context) (Policy, error) { return p, nil }
