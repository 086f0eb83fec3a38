package policy

import (
	"errors"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// SiteFee is the range in which a site's owner may set a fee (§5.3).
type SiteFee struct {
	Lowest  usdc.Amount `json:"lowest"`
	Highest usdc.Amount `json:"highest"`
}

var defaultSiteFee = SiteFee{Lowest: 1_000, Highest: usdc.Cent}

// Validate returns an error that names each setting out of range.
func (f SiteFee) Validate() error {
	return errors.Join(
		within("site_fee.lowest", f.Lowest, 1, maxFee),
		within("site_fee.highest", f.Highest, min(f.Lowest, maxFee), maxFee),
	)
}
