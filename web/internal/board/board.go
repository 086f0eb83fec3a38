// Package board is the bounties' pages. They show nobody a bounty's requester, hidden inputs or delivered skill.
// Only its requester sees what the delivery answered in the market's check.
package board

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const ownPath = "/account/bounties"

// Pages holds the use cases that the area calls.
type Pages struct {
	Board      Board
	Requesters Requesters
	Validators Validators
	Wallets    Wallets
}

// A Board lists bounties.
type Board interface {
	List(ctx context.Context, q api.BountyQuery) (api.Bounties, error)
	Own(ctx context.Context, wallet chain.Address, q api.BountyQuery) (api.Bounties, error)
	History(ctx context.Context, id string) (api.BountyHistory, error)
}

// Requesters shows a bounty's requester what its delivery answered, and refuses any other wallet.
type Requesters interface {
	Trials(ctx context.Context, wallet chain.Address, id string) (api.Trials, error)
}

// Validators reads a wallet's stake and open cases.
type Validators interface {
	Validator(ctx context.Context, wallet chain.Address) (api.Validator, error)
}

// Wallets reads what the market holds for a wallet.
type Wallets interface {
	Account(ctx context.Context, wallet chain.Address) (api.Account, error)
}

// Routes lists the area's pages.
func (p Pages) Routes() []page.Route {
	const menu = "Bounties"
	return []page.Route{
		{Pattern: "GET " + ui.BountiesPath, Role: page.Anyone, Menu: menu, Label: "Board", Serve: p.board},
		{Pattern: "GET " + ui.BountiesPath + "/{id}", Role: page.Anyone, Serve: p.history},
		{Pattern: "GET " + ownPath, Role: page.SignedIn, Menu: menu, Label: "Your bounties", Serve: p.own},
	}
}

func (p Pages) board(r *page.Request) (page.Answer, error) {
	q := r.BountyQuery()
	found, err := p.Board.List(r.Context(), q)
	return page.Show("Bounties", boardPage(q, found), err)
}

func (p Pages) history(r *page.Request) (page.Answer, error) {
	found, err := p.Board.History(r.Context(), r.Path("id"))
	if err != nil {
		return page.Answer{}, err
	}
	trials, err := p.Requesters.Trials(r.Context(), r.Wallet(), found.ID)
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

func (p Pages) own(r *page.Request) (page.Answer, error) {
	q := r.BountyQuery()
	found, noBounties := p.Board.Own(r.Context(), r.Wallet(), q)
	account, noAccount := p.Wallets.Account(r.Context(), r.Wallet())
	validator, noValidator := p.Validators.Validator(r.Context(), r.Wallet())
	return page.Show("Your bounties", ownPage(ownView{q, found, account, validator}),
		errors.Join(noBounties, noAccount, noValidator))
}
