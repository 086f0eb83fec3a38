package sales

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A SiteFee is the payment of a site's owner for one run of a skill.
type SiteFee struct {
	gate.Purchase
	Payee chain.Address
	// Scope is the domain or origin that the payee has proved to own.
	Run, Skill, Scope string
	PaidAt            time.Time
}

// Sale gives the whole fee to the site's owner. A wallet pays for a run only once. The fee is not held, because the
// run has already succeeded, so a refund by an admin comes out of the market's revenue.
func (f SiteFee) Sale() Sale {
	return Sale{Kind: SiteFees, Shares: []Share{{accounts.Earnings.Of(f.Payee), f.Amount}}, Record: f.record}
}

func (f SiteFee) record(ctx context.Context, tx pgx.Tx) error {
	tag, err := tx.Exec(ctx, `
		INSERT INTO site_fees (payer, run, purchase, scope, skill, payee, amount, paid_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		f.Payer.String(), f.Run, f.ID, f.Scope, f.Skill, f.Payee.String(), f.Amount, f.PaidAt)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrAlreadyOwned
	}
	return err
}
