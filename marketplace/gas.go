package marketplace

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/gas"
)

func (m *Market) wireGas(config Config) {
	m.Gas = &gas.Tariff{Prices: gas.Store{DB: config.DB, Now: config.Now}, Policy: config.Policy, Network: config.Chain}
	m.gasFeed = config.GasFeed
}

// WatchGas reads the feed, if the market has one, and logs a warning while the gas price is stale.
func (m *Market) WatchGas(ctx context.Context) (feedErr error) {
	if m.gasFeed != nil {
		feedErr = m.Gas.Follow(ctx, m.gasFeed)
	}
	warning, err := gas.Warning(ctx, m.db, m.Gas.Network.ID(), m.Now())
	if err != nil {
		return err
	}
	if warning != "" {
		m.Logger.WarnContext(ctx, warning)
	}
	return feedErr
}
