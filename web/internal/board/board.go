// Package board is the bounties, as anybody may see them: with no requester, no hidden input and no delivery.
// A requester also sees what its own bounty's delivery answered.
package board

import (
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

const ownPath = "/account/bounties"

// Routes lists the area's pages.
func Routes() []page.Route {
	const menu = "Bounties"
	return []page.Route{
		{Pattern: "GET " + ui.BountiesPath, Role: page.Anyone, Menu: menu, Label: "Board", Serve: board},
		{Pattern: "GET " + ui.BountiesPath + "/{id}", Role: page.Anyone, Serve: history},
		{Pattern: "GET " + ownPath, Role: page.SignedIn, Menu: menu, Label: "Your bounties", Serve: own},
	}
}

func board(v *page.Visit) (page.Answer, error) {
	q := v.BountyQuery()
	found, err := v.Bounties.Board.Board(v.Context(), q)
	return page.Show("Bounties", boardPage(q, found), err)
}

func history(v *page.Visit) (page.Answer, error) {
	found, err := v.Bounties.Board.History(v.Context(), v.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	trials, err := v.Bounties.Requesters.Trials(v.Context(), v.Wallet(), found.ID)
	if _, notTheirs := errors.AsType[*fault.Error](err); notTheirs {
		return page.Show("Bounty", historyPage(found, nil), nil)
	}
	return page.Show("Bounty", historyPage(found, &trials), err)
}

type ownView struct {
	query     api.BountyQuery
	found     api.Bounties
	account   api.Account
	validator api.Validator
}

func own(v *page.Visit) (page.Answer, error) {
	q := v.BountyQuery()
	found, noBounties := v.Bounties.Board.Own(v.Context(), v.Wallet(), q)
	account, noAccount := v.Account(v.Context(), v.Wallet())
	validator, noValidator := v.Bounties.Validators.Validator(v.Context(), v.Wallet())
	return page.Show("Your bounties", ownPage(ownView{q, found, account, validator}), errors.Join(noBounties, noAccount, noValidator))
}
