package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// ErrUnverified means that nothing was bought, since the buyer has not confirmed the risk.
var ErrUnverified = errors.New("the market cannot vouch for this skill")

// A Purchase asks for one skill of a market.
type Purchase struct {
	Skill string
	// MaxPrice, if set, applies besides the wallet's caps. Zero allows only a skill that the wallet owns.
	MaxPrice *usdc.Amount
	// Confirm allows an unverified skill.
	Confirm bool
}

// An Installation is what came of a Purchase.
type Installation struct {
	Candidate Candidate   `json:"candidate"`
	Paid      usdc.Amount `json:"paid"`
	// AlreadyInstalled says that the skill was here, and has been left as it is.
	AlreadyInstalled bool `json:"already_installed"`
}

// Install buys and installs a skill, and does not run it. The person has chosen it, so it is not weighed against a browser.
// With ErrUnverified, the Candidate has the price.
func (a *Agent) Install(ctx context.Context, market api.Client, want Purchase) (Installation, error) {
	if !skill.ValidID(want.Skill) {
		return Installation{}, fmt.Errorf("%w: %.100q is not a skill's id", ErrInvalid, want.Skill)
	}
	// A skill of that id that was learned here is never replaced by a seller's.
	if entry, err := a.installed(want.Skill); err == nil {
		return Installation{Candidate: a.candidateOf(entry), AlreadyInstalled: true}, nil
	} else if !errors.Is(err, ErrNotInstalled) {
		return Installation{}, err
	}
	began := time.Now()
	chosen, err := lookUp(ctx, market, want.Skill)
	if err != nil {
		return Installation{}, fmt.Errorf("look up %s: %w", want.Skill, err)
	}
	most, err := want.mostFor(chosen)
	if err != nil {
		return Installation{Candidate: Candidate{Price: chosen.Price}}, err
	}
	entry, paid, err := a.acquire(ctx, market, chosen, most)
	a.noteShopping(Cost{Install: paid}, err == nil, time.Since(began))
	if err != nil {
		return Installation{Paid: paid}, err
	}
	return Installation{Candidate: a.candidateOf(entry), Paid: paid}, nil
}

// mostFor lets other buyers raise the listed price a little meanwhile, as Resolve does.
func (p Purchase) mostFor(chosen api.Result) (usdc.Amount, error) {
	most := chosen.Price + chosen.Price/10
	if p.MaxPrice != nil {
		if most = min(most, *p.MaxPrice); chosen.Price > most && !chosen.Owned {
			return 0, fmt.Errorf("%s costs %s, which is over your maximum of %s", p.Skill, chosen.Price, *p.MaxPrice)
		}
	}
	if boughtOnTrust(chosen) && !p.Confirm {
		return 0, fmt.Errorf("%w, which costs %s", ErrUnverified, chosen.Price)
	}
	return most, nil
}

// lookUp finds a skill by its id, for nothing.
func lookUp(ctx context.Context, market api.Client, id string) (api.Result, error) {
	listing, err := market.Listing(ctx, id)
	if err != nil {
		return api.Result{}, err
	}
	if listing.ID != id {
		return api.Result{}, errors.New("the market listed another skill than was asked for")
	}
	_, err = market.Source(ctx, id)
	return api.Result{Listing: listing, Owned: err == nil}, nil
}

func boughtOnTrust(found api.Result) bool {
	return found.Health.State == api.SkillUnverified && !found.Owned
}

// acquire installs a skill, and pays up to most unless the wallet owns it. It reports what was paid also with an error.
func (a *Agent) acquire(ctx context.Context, market api.Client, chosen api.Result, most usdc.Amount) (entry installed, paid usdc.Amount, err error) {
	defer func() {
		if err != nil && paid > 0 {
			err = fmt.Errorf("%s was paid, and installing again costs nothing more, but: %w", paid, err)
		}
	}()
	var bought api.Source
	var receipt wallet.Receipt
	if chosen.Owned {
		bought, err = market.Source(ctx, chosen.ID)
	} else {
		bought, receipt, err = market.Install(ctx, chosen.ID, most)
	}
	if paid = spent(receipt); err != nil {
		return installed{}, paid, fmt.Errorf("install %s: %w", chosen.ID, err)
	}
	if entry, err = delivered(market, bought, chosen.ID, chosen.Site); err == nil {
		err = a.install(entry.Skill, entry.Source)
	}
	if err != nil {
		return installed{}, paid, err
	}
	return entry, paid, nil
}
