package gas

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Public is the charges as anybody may see them.
func (t *Tariff) Public(ctx context.Context) (api.Charges, error) {
	c, err := t.Charges(ctx)
	if err != nil {
		return api.Charges{}, err
	}
	return api.Charges{Payment: c.Payment(), Payout: c.For(c.Fees.Payout), CoinPrice: c.Coin, Stale: c.Stale}, nil
}
