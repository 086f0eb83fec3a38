// Package policy holds the amounts, shares and periods that an operator may choose.
// A stored version never changes, is valid as a whole, and says who made it and why.
package policy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/pricing"
)

// A Policy is one version of all the settings.
type Policy struct {
	// Version is given by the store. A policy that was never stored has zero.
	Version int `json:"-"`

	SearchFee    usdc.Amount       `json:"search_fee"`
	InstallPrice pricing.Range     `json:"install_price"`
	SiteFee      SiteFee           `json:"site_fee"`
	Split        attribution.Rates `json:"split"`
	Attribution  attribution.Rules `json:"attribution"`
	// HoldSeconds is how long a sale's earnings can still be refunded.
	HoldSeconds int64    `json:"hold_seconds"`
	Payouts     Payouts  `json:"payouts"`
	Gas         Gas      `json:"gas"`
	Rank        Rank     `json:"rank"`
	Trust       Trust    `json:"trust"`
	Bounties    Bounties `json:"bounties"`
	// SubmissionsPerHour is how often one wallet may publish.
	SubmissionsPerHour int `json:"submissions_per_hour"`
}

// Payouts sets floors under what follows from the gas price. At zero, the gas price alone decides.
type Payouts struct {
	// Minimum is the least earnings that start an automatic payout. A withdrawal of less costs at least SmallCharge.
	Minimum     usdc.Amount `json:"minimum"`
	SmallCharge usdc.Amount `json:"small_charge"`
	// OpeningCharge is the least that opening a payee's token account costs.
	OpeningCharge usdc.Amount `json:"opening_charge"`
}

// Default is the policy of a new market.
func Default() Policy {
	return Policy{
		SearchFee:    1_000,
		InstallPrice: pricing.DefaultRange,
		SiteFee:      defaultSiteFee,
		Split:        attribution.DefaultRates,
		Attribution:  attribution.DefaultRules,
		HoldSeconds:  7 * 24 * 60 * 60,
		Gas:          defaultGas,
		Rank:         defaultRank,
		Trust:        defaultTrust,
		Bounties:     defaultBounties,

		SubmissionsPerHour: 120,
	}
}

// maxFee is far above any sensible fee, and catches micro-USDC typed as dollars.
const maxFee = usdc.Dollar

// Validate returns an error that names each setting out of range.
func (p Policy) Validate() error {
	return errors.Join(
		within("search_fee", p.SearchFee, 1, maxFee),
		within("install_price.lowest", p.InstallPrice.Lowest, 1, maxFee),
		within("install_price.highest", p.InstallPrice.Highest, min(p.InstallPrice.Lowest, maxFee), maxFee),
		p.SiteFee.Validate(),
		named("split", p.Split.Validate()),
		named("attribution", p.Attribution.Validate()),
		within("hold_seconds", p.HoldSeconds, 0, yearSeconds),
		within("payouts.minimum", p.Payouts.Minimum, 0, 1000*usdc.Dollar),
		within("payouts.small_charge", p.Payouts.SmallCharge, 0, maxFee),
		within("payouts.opening_charge", p.Payouts.OpeningCharge, 0, 10*usdc.Dollar),
		p.Gas.Validate(),
		p.Rank.Validate(),
		p.Trust.Validate(),
		p.Bounties.Validate(),
		within("submissions_per_hour", p.SubmissionsPerHour, 1, 1_000_000),
	)
}

func within[N ~int | ~int64](key string, value, lowest, highest N) error {
	if value < lowest || value > highest {
		return fmt.Errorf("%s must be from %v to %v, not %v", key, lowest, highest, value)
	}
	return nil
}

func named(key string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// Hold is HoldSeconds as a duration.
func (p Policy) Hold() time.Duration { return time.Duration(p.HoldSeconds) * time.Second }

// A Source gives the policy in force.
type Source interface {
	Current(ctx context.Context) (Policy, error)
}

// Current makes a Policy a Source that never changes.
func (p Policy) Current(context.Context) (Policy, error) { return p, nil }
