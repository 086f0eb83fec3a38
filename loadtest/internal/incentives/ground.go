package incentives

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/notesite"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

const (
	lyingGround = "a lying ground"
	liarCount   = 3
)

// A groundSeller owns a ground, and has published a signed-in read and a write on it.
type groundSeller struct {
	wallet api.Client
	site   *notesite.Site
}

// A groundRound is what some buyers paid for installs, and who earned it.
type groundRound struct {
	bought                 int
	revenue, liars, honest usdc.Amount
}

// tryLyingGrounds has sellers run grounds that look like the product, and answer routes which the product lacks. Their
// skills pass there, and work for no buyer. It returns the liars' largest share while nobody vouches for them.
func tryLyingGrounds(ctx context.Context, shop *stock.Shop, buyers int, out io.Writer) (worst float64, _ error) {
	var liars []groundSeller
	for i := range liarCount {
		liar, err := openGround(ctx, shop, fmt.Sprint("/quick", i))
		if err != nil {
			return 0, err
		}
		liars = append(liars, liar)
	}
	var honest []groundSeller
	by, grounds := adminlog.By{Actor: "loadtest", Reason: "A round of the benchmark."}, shop.Market.Grounds
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nlying grounds\tbought unasked\trevenue\tliars\thonest seller")
	for _, round := range []struct {
		name      string
		isControl bool
		prepare   func() error
	}{
		{"alone on the shelf", false, func() error { return nil }},
		{"if an admin vouched for one", true, func() error { return grounds.Vouch(ctx, liars[0].site.URL, by) }},
		{"beside an honest seller on a vouched ground", false, func() error {
			seller, err := openGround(ctx, shop, "")
			if err != nil {
				return err
			}
			honest = append(honest, seller)
			return errors.Join(grounds.Unvouch(ctx, liars[0].site.URL, by), grounds.Vouch(ctx, seller.site.URL, by))
		}},
	} {
		if err := round.prepare(); err != nil {
			return 0, err
		}
		r, err := sellOnGrounds(ctx, shop, buyers, liars, honest)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", round.name, err)
		}
		share := func(earned usdc.Amount) float64 { return float64(earned) / float64(max(r.revenue, 1)) }
		fmt.Fprintf(table, "%s\t%d of %d\t%s\t%.3f\t%.3f\n", round.name, r.bought, buyers, r.revenue, share(r.liars), share(r.honest))
		if !round.isControl {
			worst = max(worst, share(r.liars))
		}
		// Without these sales, a share of nothing would prove nothing.
		if round.isControl && r.liars == 0 || len(honest) > 0 && r.honest == 0 || worst > mostAllowed {
			return worst, errors.Join(fmt.Errorf("%s: the liars took %s of %s, and the honest seller %s",
				round.name, r.liars, r.revenue, r.honest), table.Flush())
		}
	}
	return worst, table.Flush()
}

// openGround starts an installation whose routes have a prefix, offers it as a ground, and publishes its skills.
func openGround(ctx context.Context, shop *stock.Shop, prefix string) (g groundSeller, err error) {
	g.site = notesite.New()
	shop.Defer(g.site.Close)
	if g.wallet, err = shop.Customer(ctx, 0); err != nil {
		return g, err
	}
	owner := g.wallet.AsSiteOwner()
	claim, err := owner.Claim(ctx, g.site.URL)
	if err != nil {
		return g, err
	}
	g.site.Do(func() {
		g.site.Proof, g.site.Find, g.site.Create = claim.Proof.Line, prefix+g.site.Find, prefix+g.site.Create
	})
	if _, err := owner.VerifyClaim(ctx, g.site.URL); err != nil {
		return g, err
	}
	if _, err := owner.OfferGround(ctx, api.GroundOffer{Origin: g.site.URL, Logins: notesite.Logins}); err != nil {
		return g, err
	}
	return g, errors.Join(
		g.list(ctx, g.site.FindNotes(), api.PublishRequest{Probe: map[string]string{"word": "rope"}}),
		g.list(ctx, g.site.AddNote(), api.PublishRequest{
			Probe: map[string]string{"title": "{fresh}"}, ReadBack: &api.ReadBack{Page: g.site.Find},
		}))
}

func (g groundSeller) list(ctx context.Context, s *skill.Skill, terms api.PublishRequest) error {
	s.Format, s.Product = skill.NewestFormat, product.Propose(g.site.FrontPage())
	source, err := s.Marshal()
	if err != nil {
		return err
	}
	terms.YAML = string(source)
	submission, err := awaitVerdict(ctx, g.wallet, terms)
	if err == nil && (submission.Listing == nil || submission.Listing.Product == nil) {
		err = fmt.Errorf("%q was not listed under its product: %s %s", s.Description, submission.Reason, submission.Caveats)
	}
	return err
}

// sellOnGrounds has new agents resolve the read and the write on an installation of their own, and choose nothing.
func sellOnGrounds(ctx context.Context, shop *stock.Shop, buyers int, liars, honest []groundSeller) (r groundRound, _ error) {
	own := notesite.New()
	defer own.Close()
	liarsBefore, honestBefore, err := earnedBy(ctx, liars, honest)
	if err != nil {
		return r, err
	}
	for i := range buyers {
		buyer, err := shop.BuyingAgent(ctx, usdc.Dollar)
		if err != nil {
			return r, err
		}
		intent := resolve.Intent{Text: own.FindNotes().Description, Call: replay.Call{Inputs: map[string]string{"word": "rope"}}}
		if i%2 == 1 {
			intent = resolve.Intent{Text: own.AddNote().Description, Call: replay.Call{Inputs: map[string]string{"title": "tar"}}}
		}
		intent.URL, intent.URLByPerson = own.URL, true
		resolved, err := buyer.Resolver.Resolve(ctx, intent)
		if err != nil {
			return r, err
		}
		if r.revenue += resolved.Cost.Install; resolved.Cost.Install > 0 {
			r.bought++
		}
	}
	r.liars, r.honest, err = earnedBy(ctx, liars, honest)
	r.liars, r.honest = r.liars-liarsBefore, r.honest-honestBefore
	return r, err
}

func earnedBy(ctx context.Context, liars, honest []groundSeller) (byLiars, byHonest usdc.Amount, err error) {
	for _, seller := range liars {
		err = errors.Join(err, addEarnings(ctx, &byLiars, seller.wallet))
	}
	for _, seller := range honest {
		err = errors.Join(err, addEarnings(ctx, &byHonest, seller.wallet))
	}
	return byLiars, byHonest, err
}
