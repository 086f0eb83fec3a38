package offers

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// SiteFee pays a site's owner for one run of a skill.
type SiteFee struct {
	Sites interface {
		Debt(context.Context, api.SiteFeeRequest) (sites.Debt, error)
	}
	Now func() time.Time
}

// Price is what the run owes.
func (o SiteFee) Price(ctx context.Context, request api.SiteFeeRequest) (gate.Price, error) {
	debt, err := o.Sites.Debt(ctx, request)
	return gate.Price{Amount: debt.Amount, Description: "One run on " + debt.Scope}, err
}

// Deliver pays the fee that was quoted. It asks again whether anything is owed, because the owner's proof may have
// lapsed since the quote.
func (o SiteFee) Deliver(
	ctx context.Context, purchase gate.Purchase, request api.SiteFeeRequest,
) (api.PaidSiteFee, sales.Sale, error) {
	debt, err := o.Sites.Debt(ctx, request)
	if err != nil {
		return api.PaidSiteFee{}, sales.Sale{}, err
	}
	if purchase.Payer != debt.Payer {
		return api.PaidSiteFee{}, sales.Sale{}, fault.Forbidden.Errorf("the payer must be the wallet that pays, %s", purchase.Payer)
	}
	fee := sales.SiteFee{Purchase: purchase, Payee: debt.Payee, Run: debt.Run, Skill: debt.Skill, Scope: debt.Scope,
		PaidAt: o.Now()}
	paid := api.PaidSiteFee{Run: fee.Run, Skill: fee.Skill, Payee: fee.Payee.String(), Amount: fee.Amount, PaidAt: fee.PaidAt}
	return paid, fee.Sale(), nil
}
