package offers

import (
	"context"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// A Catalog has the skills that are for sale.
type Catalog interface {
	Offer(ctx context.Context, id string) (api.Listing, error)
	Goods(ctx context.Context, id string) (catalog.Goods, error)
	Earners(ctx context.Context, id string, rules attribution.Rules) (catalog.Earners, error)
}

// Install sells a skill, by its id, with all its later versions.
type Install struct {
	Catalog Catalog
	Policy  policy.Source
	Now     func() time.Time
}

// An InstallRequest names a skill, and the N of the newest wayfare/vN that its buyer reads.
type InstallRequest struct {
	ID    string
	Reads int
}

// Price is the skill's listed price. A buyer that could not read the skill is refused, and so is never asked to pay.
func (o Install) Price(ctx context.Context, request InstallRequest) (gate.Price, error) {
	listing, err := o.Catalog.Offer(ctx, request.ID)
	if err == nil {
		err = catalog.RequireReadable(listing.ID, skill.FormatNumber(listing.Format), request.Reads)
	}
	return gate.Price{Amount: listing.Price, Description: "Install " + listing.ID}, err
}

// Deliver returns the skill's source, and splits the price among its earners under the policy in force.
func (o Install) Deliver(
	ctx context.Context, purchase gate.Purchase, request InstallRequest,
) (api.Source, sales.Sale, error) {
	goods, err := o.Catalog.Goods(ctx, request.ID)
	if err == nil {
		// A version in a newer format may have been listed since the quote.
		err = catalog.RequireReadable(goods.ID, goods.Format, request.Reads)
	}
	if err != nil {
		return api.Source{}, sales.Sale{}, err
	}
	source, err := catalog.SourceFor(goods.Source, request.Reads)
	if err != nil {
		return api.Source{}, sales.Sale{}, err
	}
	current, err := o.Policy.Current(ctx)
	if err != nil {
		return api.Source{}, sales.Sale{}, err
	}
	earners, err := o.Catalog.Earners(ctx, goods.ID, current.Attribution)
	if err != nil {
		return api.Source{}, sales.Sale{}, err
	}
	earnings, shares := split(purchase.Amount, earners, current.Split)
	now := o.Now()
	return source, sales.Install{
		Purchase: purchase, Skill: goods.ID, Digest: goods.Digest,
		OwnSkill:      purchase.Payer == goods.Publisher || purchase.Payer.String() == goods.Commissioner,
		PolicyVersion: current.Version, Rates: current.Split, Credits: earners.Credits, Repairs: earners.Repairs,
		Earnings: earnings, Infrastructure: shares.Infrastructure, Reserve: shares.Reserve,
		SoldAt: now, ReleaseAt: now.Add(current.Hold()),
	}.Sale(), nil
}

// split divides price among earners, and leaves out those whose part rounds to nothing.
// A wallet that made several repairs gets one earning, whose weight is their number.
func split(price usdc.Amount, earners catalog.Earners, rates attribution.Rates) ([]sales.Earning, attribution.Shares) {
	deltas, total := make([]int64, len(earners.Contributors)), int64(0)
	for i, contributor := range earners.Contributors {
		deltas[i], total = int64(contributor.Delta), total+int64(contributor.Delta)
	}
	shares := rates.Split(price, deltas, len(earners.Maintainers))
	var earnings []sales.Earning
	for i, wallet := range earners.Maintainers {
		at := slices.IndexFunc(earnings, func(e sales.Earning) bool { return e.Wallet == wallet })
		if at < 0 {
			at = len(earnings)
			earnings = append(earnings,
				sales.Earning{Wallet: wallet, Role: sales.Maintainer, OutOf: int64(len(earners.Maintainers))})
		}
		earnings[at].Weight++
		earnings[at].Amount += shares.Maintainers[i]
	}
	for i, contributor := range earners.Contributors {
		earnings = append(earnings, sales.Earning{
			Wallet: contributor.Wallet, Role: sales.Contributor, Weight: deltas[i], OutOf: total, Amount: shares.Contributors[i],
		})
	}
	return slices.DeleteFunc(earnings, func(e sales.Earning) bool { return e.Amount == 0 }), shares
}
