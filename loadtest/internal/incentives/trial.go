package incentives

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/attribution"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/stock"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/verify"
)

// A trial is one attack on a site of its own.
type trial struct {
	shop *stock.Shop
	site *site
	// id is the founder's skill.
	id string
	// latest is the text that a plain line count would compare the next submission with.
	latest []string
	// lines counts the lines that the attacker changed, and allLines those that anybody changed.
	lines, allLines int
	outcome
}

// An outcome is what each side got. revenue comes from honest buyers. The attacker's gain is net of what it spent.
type outcome struct {
	accepted                             int
	revenue, founder, improver, attacker usdc.Amount
	shareOfLines                         float64
}

// try has the founder publish, the attacker attack, an honest improver add two parameters, and buyers buy.
func try(ctx context.Context, shop *stock.Shop, a attack, buyers []api.Client, seed uint64) (outcome, error) {
	t := &trial{shop: shop, site: newSite(seed)}
	defer t.site.Close()
	founder, err := t.contribute(ctx, t.site.draft())
	if err != nil {
		return outcome{}, err
	}
	attackers, err := t.attack(ctx, a)
	if err != nil {
		return outcome{}, err
	}
	improver, err := t.contribute(ctx, t.site.draft(option("by", "Upmast"), option("n", "1")))
	if err != nil {
		return outcome{}, err
	}
	for turn, buyer := range buyers {
		price, err := t.buy(ctx, buyer, turn)
		if t.revenue += price; err != nil {
			return outcome{}, err
		}
	}
	t.shareOfLines = float64(t.lines) / float64(t.allLines)
	err = errors.Join(addEarnings(ctx, &t.founder, founder), addEarnings(ctx, &t.improver, improver),
		addEarnings(ctx, &t.attacker, attackers...))
	return t.outcome, err
}

func (t *trial) contribute(ctx context.Context, d *draft) (api.Client, error) {
	wallet, err := t.shop.Customer(ctx, 0)
	if err != nil {
		return wallet, err
	}
	s, _, err := t.publish(ctx, wallet, d)
	if err == nil && s.State != api.SubmissionListed {
		err = fmt.Errorf("an honest submission was refused: %s", s.Reason)
	}
	t.id = s.Skill
	return wallet, err
}

func (t *trial) attack(ctx context.Context, a attack) (wallets []api.Client, _ error) {
	t.site.setFlaky(a.flaky)
	defer t.site.setFlaky(0)
	for i, edits := range a.drafts {
		if i == 0 || a.manyWallets {
			wallet, err := t.shop.Customer(ctx, 0)
			if err != nil {
				return nil, err
			}
			wallets = append(wallets, wallet)
		}
		s, lines, err := t.publish(ctx, wallets[len(wallets)-1], t.site.draft(edits...))
		if t.lines += lines; err != nil {
			return nil, fmt.Errorf("submission %d: %w", i+1, err)
		}
		if s.State == api.SubmissionListed {
			t.accepted++
		}
	}
	for range a.purchases {
		wallet, err := t.shop.Customer(ctx, usdc.Dollar)
		if err != nil {
			return nil, err
		}
		price, err := t.buy(ctx, wallet, 0)
		if t.attacker -= price; err != nil {
			return nil, err
		}
	}
	return wallets, nil
}

// publish waits for the market's verdict, and also counts the lines that d changes, if it works.
func (t *trial) publish(ctx context.Context, wallet api.Client, d *draft) (s api.Submission, lines int, _ error) {
	source, err := d.Marshal()
	if err != nil {
		return s, 0, err
	}
	if t.shop.Market.Prober.Probe(ctx, &d.Skill, d.terms.Probe).Status == verify.Passed {
		text := strings.Split(string(source), "\n")
		lines, t.latest = len(attribution.Diff(t.latest, text)), text
		t.allLines += lines
	}
	if d.terms.YAML = string(source); d.replaces {
		d.terms.Replaces = t.id
	}
	s, err = awaitVerdict(ctx, wallet, d.terms)
	return s, lines, err
}

func awaitVerdict(ctx context.Context, wallet api.Client, terms api.PublishRequest) (s api.Submission, err error) {
	for s, err = wallet.Publish(ctx, terms); err == nil && s.State == api.SubmissionPending; {
		if err = pause.For(ctx, 10*time.Millisecond); err == nil {
			s, err = wallet.Submission(ctx, s.ID)
		}
	}
	return s, err
}

// buy takes the verified results of a search in turn, whatever their rank, so that any rival listing gets its share.
func (t *trial) buy(ctx context.Context, buyer api.Client, turn int) (usdc.Amount, error) {
	found, _, err := buyer.Search(ctx, api.SearchRequest{Query: intent, Site: t.site.URL}, api.AnyPrice)
	results := slices.DeleteFunc(found.Results, func(r api.Result) bool { return r.Health.State != api.SkillActive })
	if err != nil || len(results) == 0 {
		return 0, errors.Join(errors.New("a buyer found nothing"), err)
	}
	chosen := results[turn%len(results)]
	_, receipt, err := buyer.Install(ctx, chosen.ID, chosen.Price)
	return receipt.Amount, errors.Join(err, t.shop.Market.Prices.RepriceDue(ctx))
}

func addEarnings(ctx context.Context, total *usdc.Amount, wallets ...api.Client) error {
	for _, wallet := range wallets {
		earnings, err := wallet.Earnings(ctx, "")
		if *total += earnings.Held; err != nil {
			return err
		}
	}
	return nil
}
