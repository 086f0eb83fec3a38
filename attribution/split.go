// Package attribution decides who is paid what for a sale. It is pure, and every split adds up to the fee, to the last
// micro-USDC. Section and equation numbers refer to the paper that Wayfare implements (here, §5.2).
package attribution

import (
	"errors"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// wholeBPS is a whole in basis points.
const wholeBPS = 10_000

// Rates are the shares of an install fee, in basis points. The reserve takes the rest.
type Rates struct {
	ContributorsBPS   int64 `json:"contributors_bps"`
	MaintainersBPS    int64 `json:"maintainers_bps"`
	InfrastructureBPS int64 `json:"infrastructure_bps"`
}

// DefaultRates leave the reserve 5%.
var DefaultRates = Rates{ContributorsBPS: 7000, MaintainersBPS: 1500, InfrastructureBPS: 1000}

// Validate refuses rates that would pay out more than a fee.
func (r Rates) Validate() error {
	lowest := min(r.ContributorsBPS, r.MaintainersBPS, r.InfrastructureBPS)
	highest := max(r.ContributorsBPS, r.MaintainersBPS, r.InfrastructureBPS)
	if lowest < 0 || highest > wholeBPS || r.ContributorsBPS+r.MaintainersBPS+r.InfrastructureBPS > wholeBPS {
		return errors.New("the shares of a fee must not be negative, nor add up to more than 10000 basis points")
	}
	return nil
}

// Shares are the parts into which a fee is divided.
type Shares struct {
	// Contributors and Maintainers are in the order of the weights that were given.
	Contributors   []usdc.Amount
	Maintainers    []usdc.Amount
	Infrastructure usdc.Amount
	Reserve        usdc.Amount
}

// Split divides fee by equation 3. Contributors share theirs by their deltas,
// and maintainers equally; with no maintainers, that share goes to the
// contributors too. The reserve takes every rounding remainder.
func (r Rates) Split(fee usdc.Amount, deltas []int64, maintainers int) Shares {
	contributorsBPS := r.ContributorsBPS
	if maintainers == 0 {
		contributorsBPS += r.MaintainersBPS
	}
	s := Shares{Infrastructure: fee.Portion(r.InfrastructureBPS, wholeBPS)}
	s.Reserve = fee - s.Infrastructure

	var total int64
	for _, delta := range deltas {
		total += delta
	}
	for _, delta := range deltas {
		share := fee.Portion(contributorsBPS, wholeBPS).Portion(delta, max(total, 1))
		s.Contributors = append(s.Contributors, share)
		s.Reserve -= share
	}
	for range maintainers {
		share := fee.Portion(r.MaintainersBPS, wholeBPS).Portion(1, int64(maintainers))
		s.Maintainers = append(s.Maintainers, share)
		s.Reserve -= share
	}
	return s
}
