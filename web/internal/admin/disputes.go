package admin

import (
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

func disputes(v *page.Visit) (page.Answer, error) {
	q := v.BountyQuery()
	found, err := v.Bounties.Board.Disputes(v.Context(), q)
	return page.Show("Disputes", disputesPage(q, found), err)
}

func showDispute(v *page.Visit) (page.Answer, error) {
	dispute, err := v.Bounties.Admins.Dispute(v.Context(), v.Path("id"))
	return page.Show("Dispute", disputePage(dispute), err)
}

func replayDispute(v *page.Visit) (page.Answer, error) {
	dispute, err := v.Bounties.Admins.Dispute(v.Context(), v.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	verdict, err := v.Bounties.Admins.Replay(v.Context(), dispute)
	return page.Show("Replay", replayed(verdict), err)
}

func decideDispute(v *page.Visit) (page.Answer, error) {
	_, err := v.Bounties.Admins.Decide(v.Context(), v.Path("id"), api.BountyState(v.Field("outcome")), by(v))
	return page.Done(ui.Path(disputesPath, v.Path("id")), "The dispute is decided.", err)
}

func slash(v *page.Visit) (page.Answer, error) {
	validator, err := accounts.ParseWallet(v.Field("validator"))
	if err == nil {
		_, err = v.Bounties.Admins.Slash(v.Context(), v.Path("id"), validator, by(v))
	}
	return page.Done(ui.Path(disputesPath, v.Path("id")), "The stake is in the reserve.", err)
}
