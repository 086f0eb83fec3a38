// Package buy installs skills from a market, fetches their newer versions, and tells the market how they fare.
//
// A skill that was learned here is never replaced by a purchase, and whatever was paid is reported even if
// installing then fails.
package buy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Buyer gets skills from markets.
type Buyer struct {
	library *library.Library
	markets *markets.Gateway
	savings *savings.Tally
}

// New returns a Buyer. It reads and writes nothing.
func New(lib *library.Library, gateway *markets.Gateway, tally *savings.Tally) *Buyer {
	return &Buyer{library: lib, markets: gateway, savings: tally}
}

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
	Candidate library.Candidate `json:"candidate"`
	Paid      usdc.Amount       `json:"paid"`
	// AlreadyInstalled says that the skill was here, and has been left as it is.
	AlreadyInstalled bool `json:"already_installed"`
}

// Install buys and installs a skill, and does not run it. The person has chosen it, so it is not weighed against a browser.
// With ErrUnverified, the Candidate has the price.
func (b *Buyer) Install(ctx context.Context, market api.Client, want Purchase) (Installation, error) {
	if !skill.ValidID(want.Skill) {
		return Installation{}, fmt.Errorf("%w: %.100q is not a skill's id", home.ErrInvalid, want.Skill)
	}
	// A skill of that id that was learned here is never replaced by a seller's.
	if entry, err := b.library.Get(want.Skill); err == nil {
		return Installation{Candidate: b.library.Candidate(entry), AlreadyInstalled: true}, nil
	} else if !errors.Is(err, library.ErrNotInstalled) {
		return Installation{}, err
	}
	began := time.Now()
	chosen, err := LookUp(ctx, market, want.Skill)
	if err != nil {
		return Installation{}, fmt.Errorf("look up %s: %w", want.Skill, err)
	}
	most, err := want.mostFor(chosen)
	if err != nil {
		return Installation{Candidate: library.Candidate{Price: chosen.Price}}, err
	}
	entry, paid, err := b.Acquire(ctx, market, chosen, most)
	b.savings.NotePurchase(0, paid, err == nil, time.Since(began))
	if err != nil {
		return Installation{Paid: paid}, err
	}
	return Installation{Candidate: b.library.Candidate(entry), Paid: paid}, nil
}

// mostFor returns the most to pay. Other buyers may raise the listed price meanwhile, so it allows a tenth more.
func (p Purchase) mostFor(chosen api.Result) (usdc.Amount, error) {
	most := chosen.Price + chosen.Price/10
	if p.MaxPrice != nil {
		if most = min(most, *p.MaxPrice); chosen.Price > most && !chosen.Owned {
			return 0, fmt.Errorf("%s costs %s, which is over your maximum of %s", p.Skill, chosen.Price, *p.MaxPrice)
		}
	}
	if NeedsConfirmation(chosen) && !p.Confirm {
		return 0, fmt.Errorf("%w, which costs %s", ErrUnverified, chosen.Price)
	}
	return most, nil
}

// LookUp finds a listed skill by its id, which costs nothing.
func LookUp(ctx context.Context, market api.Client, id string) (api.Result, error) {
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

// NeedsConfirmation reports whether buying a skill would be a risk, since the market could not verify it.
func NeedsConfirmation(found api.Result) bool {
	return found.Health.State == api.SkillUnverified && !found.Owned
}

// IsVouched reports whether the market has verified a skill on a ground that an admin vouched for.
func IsVouched(l api.Listing) bool {
	return l.Health.State != api.SkillUnverified && l.Ground != nil && l.Ground.Vouched
}

// Acquire installs a skill, and pays up to most unless the wallet owns it. It reports what was paid also with an error.
func (b *Buyer) Acquire(
	ctx context.Context, market api.Client, chosen api.Result, most usdc.Amount,
) (entry library.Entry, paid usdc.Amount, err error) {
	defer func() {
		if err != nil && paid > 0 {
			err = fmt.Errorf("%s was paid, and installing again costs nothing more, but: %w", paid, err)
		}
	}()
	var bought api.Source
	var receipt wallet.Receipt
	if chosen.Owned {
		bought, err = market.Source(ctx, chosen.ID)
	} else if err = skill.RefuseNewer(chosen.Format); err == nil {
		bought, receipt, err = market.Install(ctx, chosen.ID, most)
	}
	if paid = Spent(receipt); err != nil {
		return library.Entry{}, paid, fmt.Errorf("install %s: %w", chosen.ID, err)
	}
	if entry, err = library.ParseDelivered(market, bought, chosen.ID, chosen.Site); err == nil {
		entry.Source.Vouched = IsVouched(chosen.Listing)
		err = b.library.Install(entry.Skill, entry.Source)
	}
	if err != nil {
		return library.Entry{}, paid, err
	}
	return entry, paid, nil
}

// Spent returns what a receipt cost, which is nothing unless it was paid. A transfer that went to the wallet's balance
// cost its network charge.
func Spent(receipt wallet.Receipt) usdc.Amount {
	switch receipt.State {
	case wallet.Paid:
		return receipt.Amount
	case wallet.Credited:
		return receipt.Charge
	default:
		return 0
	}
}
