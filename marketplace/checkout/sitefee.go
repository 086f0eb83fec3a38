package checkout

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// SiteFee is the sale that gives a run's fee, as quoted, to the site's owner, with its receipt.
// It is not held, since the run has succeeded. An admin's refund comes out of revenue.
func (c *Checkout) SiteFee(purchase gate.Purchase, debt sites.Debt) (sales.Sale, api.PaidSiteFee, error) {
	if purchase.Payer != debt.Payer {
		return sales.Sale{}, api.PaidSiteFee{}, fault.Forbidden.Errorf("the payer must be the wallet that pays, %s", purchase.Payer)
	}
	paid := api.PaidSiteFee{Run: debt.Run, Skill: debt.Skill, Payee: debt.Payee.String(), Amount: purchase.Amount, PaidAt: c.now()}
	return sales.Sale{
		Kind: sales.SiteFees, Shares: []sales.Share{{To: accounts.Earnings.Of(debt.Payee), Amount: paid.Amount}},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			tag, err := tx.Exec(ctx, `
				INSERT INTO site_fees (payer, run, purchase, scope, skill, payee, amount, paid_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
				ON CONFLICT DO NOTHING`, debt.Payer.String(), paid.Run, purchase.ID, debt.Scope, paid.Skill, paid.Payee, paid.Amount, paid.PaidAt)
			if err == nil && tag.RowsAffected() == 0 {
				return sales.ErrAlreadyOwned
			}
			return err
		},
	}, paid, nil
}
