package admin

import (
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func (p Pages) suspense(r *page.Request) (page.Answer, error) {
	strays, err := p.Payouts.Strays(r.Context())
	return page.Show("Suspense", suspensePage(strays), err)
}

func (p Pages) assignDeposit(r *page.Request) (page.Answer, error) {
	signature := r.Path("signature")
	order, err := p.Approvals.Assign(r.Context(), chain.TxID(signature), r.Field("owner"), by(r))
	if order != nil {
		return opened(*order, err)
	}
	return page.Done(ui.Path(entriesPath, accounts.Stray.Key(signature)), "The deposit has its owner.", err)
}

func (p Pages) bookLoss(r *page.Request) (page.Answer, error) {
	signature, err := chain.ParseTxID(r.Path("signature"))
	if err != nil {
		return page.Answer{}, fault.NotFound.Errorf("%.100q is not a transaction's signature", r.Path("signature"))
	}
	err = p.Payouts.BookLoss(r.Context(), signature, by(r))
	return page.Done(ui.Path(entriesPath, accounts.Stray.Key(signature.String())),
		"The loss is booked. Payouts stay frozen until you resume them.", err)
}

func (p Pages) writeOff(r *page.Request) (page.Answer, error) {
	return opened(p.Approvals.WriteOff(r.Context(), chain.TxID(r.Path("signature")), by(r)))
}
