package trust

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Misfit notes that a skill did not do what a buyer wanted. The market cannot check that, so it only shows the count in
// the listing. It moves no rank, price or state, so a rival gains nothing by reporting it falsely.
func (s *Service) Misfit(ctx context.Context, wallet chain.Address, id string) (receipt api.MisfitReceipt, _ error) {
	used, err := s.bought(ctx, wallet, id)
	if err != nil {
		return receipt, err
	}
	tag, err := s.DB.Exec(ctx, `INSERT INTO misfits (skill, version, wallet) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id, used.version, wallet.String())
	if err != nil {
		return receipt, fmt.Errorf("save a misfit of %s: %w", id, err)
	}
	return api.MisfitReceipt{Counted: tag.RowsAffected() > 0}, nil
}
