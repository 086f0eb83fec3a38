package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// buy installs the best skill that takes the intent's inputs and meets the adoption
// condition. It sets a Status only if the caller must act first.
func (a *Agent) buy(ctx context.Context, marketURL string, intent Intent, site string, settings Settings) (r Resolution, err error) {
	market, err := a.Market(ctx, marketURL)
	if err != nil {
		return r, err
	}
	keys := wasteKeys(market.URL, intent.Text, site)
	defer func(start time.Time) {
		// However it ended: a caller that repeats a call which cannot buy must not pay for ever.
		gotSkill := err == nil && r.Skill != "" && r.Status == ""
		r.Cost.Total = r.Cost.Search + r.Cost.Install
		a.noteShopping(r.Cost, gotSkill, time.Since(start))
		err = errors.Join(err, a.noteSearch(keys, r.Cost.Search, gotSkill), market.Wallet.Close())
	}(time.Now())
	best, decision, paid, err := a.shop(ctx, market, intent, site, settings, keys)
	r = Resolution{Path: PathMarket, Cost: Cost{Search: paid}, Adoption: &decision}
	if err != nil || !decision.Adopted {
		return r, err
	}
	r.Skill, r.Cost.Rediscovery = best.ID, decision.Rediscovery
	missing := slices.DeleteFunc(slices.Clone(best.Inputs), func(in skill.Input) bool {
		_, given := intent.Inputs[in.Name]
		return given || !in.Required
	})
	if len(missing) > 0 && intent.Resume == "" {
		r.Result = replay.Result{
			Status: replay.InputRequired, Code: replay.CodeMissingInput, Missing: missing,
			Reason: fmt.Sprintf("the skill that fits needs the input %q, and was not bought", missing[0].Name), Next: "Call again with the missing inputs.",
		}
		return r, nil
	}
	// A skill of that id that was learned here is never replaced by a seller's.
	if _, err := a.Skill(best.ID); errors.Is(err, ErrNotInstalled) {
		if r.Cost.Install, err = a.installFrom(ctx, market, best, decision.mostForInstall()); err != nil {
			return r, fmt.Errorf("install %s: %w", best.ID, err)
		}
	}
	return r, writePrivate(a.intentPath(intent.Text, site), []byte(best.ID))
}

// shop searches, if that is worth its fee, and weighs what it finds. It installs nothing.
func (a *Agent) shop(ctx context.Context, market api.Client, intent Intent, site string, settings Settings, keys []string) (best api.Result, d Adoption, paid usdc.Amount, err error) {
	wasted, err := a.wastes()
	if err != nil {
		return best, d, 0, err
	}
	fees, err := market.Fees(ctx)
	if err != nil {
		return best, d, 0, fmt.Errorf("ask the market for its fees: %w", err)
	}
	// To a wallet, a limit of zero is no limit.
	if d = weighSearch(settings, wasted.most(keys, a.now()), max(fees.Search, 1)); !d.Adopted {
		return best, d, 0, nil
	}
	found, receipt, err := market.SearchFor(ctx, api.SearchRequest{Query: intent.Text, Site: site}, d.Search)
	if err != nil {
		return best, d, spent(receipt), fmt.Errorf("search the market: %w", err)
	}
	for i, result := range found.Results {
		if _, err := a.Skill(result.ID); err == nil {
			found.Results[i].Owned = true
		}
	}
	best, d = d.choose(found.Results, intent.Inputs)
	return best, d, spent(receipt), nil
}

// installFrom returns what was paid, also with an error.
func (a *Agent) installFrom(ctx context.Context, market api.Client, listed api.Result, most usdc.Amount) (cost usdc.Amount, err error) {
	var bought api.Source
	var receipt wallet.Receipt
	if listed.Owned {
		bought, err = market.Source(ctx, listed.ID)
	} else {
		bought, receipt, err = market.Install(ctx, listed.ID, most)
	}
	cost = spent(receipt)
	if err != nil {
		return cost, err
	}
	s, err := skill.Parse([]byte(bought.YAML))
	if err != nil {
		return cost, err
	}
	if s.ID != listed.ID || s.Site != listed.Site {
		return cost, errors.New("the market delivered another skill than it listed")
	}
	return cost, a.install(s, source{Market: market.URL})
}

func spent(receipt wallet.Receipt) usdc.Amount {
	if receipt.State != wallet.Paid {
		return 0
	}
	return receipt.Amount
}
