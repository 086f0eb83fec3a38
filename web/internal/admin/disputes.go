package admin

import (
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func (p Pages) disputes(r *page.Request) (page.Answer, error) {
	q := r.BountyQuery()
	found, err := p.Board.Disputes(r.Context(), q)
	return page.Show("Disputes", disputesPage(q, found), err)
}

func (p Pages) showDispute(r *page.Request) (page.Answer, error) {
	dispute, err := p.Disputes.Dispute(r.Context(), r.Path("id"))
	return page.Show("Dispute", disputePage(dispute), err)
}

func (p Pages) replayDispute(r *page.Request) (page.Answer, error) {
	dispute, err := p.Disputes.Dispute(r.Context(), r.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	verdict, err := p.Disputes.Replay(r.Context(), dispute)
	return page.Show("Replay", replayed(verdict), err)
}

func (p Pages) decideDispute(r *page.Request) (page.Answer, error) {
	_, err := p.Disputes.Decide(r.Context(), r.Path("id"), api.BountyState(r.Field("outcome")), by(r))
	return page.Done(ui.Path(disputesPath, r.Path("id")), "The dispute is decided.", err)
}

func (p Pages) slash(r *page.Request) (page.Answer, error) {
	validator, err := accounts.ParseWallet(r.Field("validator"))
	if err == nil {
		_, err = p.Disputes.Slash(r.Context(), r.Path("id"), validator, by(r))
	}
	return page.Done(ui.Path(disputesPath, r.Path("id")), "The stake is in the reserve.", err)
}
