package admin

import (
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func suspense(v *page.Visit) (page.Answer, error) {
	strays, err := v.Payouts.Strays(v.Context())
	return page.Show("Suspense", suspensePage(strays), err)
}

func assignDeposit(v *page.Visit) (page.Answer, error) {
	signature := v.Path("signature")
	owner, err := payout.DepositAccount(v.Field("owner"))
	if err == nil {
		err = v.Payouts.AssignDeposit(v.Context(), signature, owner, by(v))
	}
	return page.Done(ui.Path(entriesPath, accounts.Stray.Key(signature)), "The deposit has its owner.", err)
}

func bookLoss(v *page.Visit) (page.Answer, error) {
	signature, err := chain.ParseTxID(v.Path("signature"))
	if err != nil {
		return page.Answer{}, fault.NotFound.Errorf("%.100q is not a transaction's signature", v.Path("signature"))
	}
	err = v.Payouts.BookLoss(v.Context(), signature, by(v))
	return page.Done(ui.Path(entriesPath, accounts.Stray.Key(signature.String())), "The loss is booked. Payouts stay frozen until you resume them.", err)
}
