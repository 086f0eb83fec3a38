package resolve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// useMarket buys and runs the skill that a search finds, if it surely fits. It keeps the others as candidates.
// Whatever goes wrong at the market is only a note.
func (r *attempt) useMarket(ctx context.Context) error {
	return r.buying(ctx, func(v markets.Live) (match, error) {
		found, err := r.search(ctx, v)
		if err != nil || len(found) == 0 {
			return match{}, err
		}
		judged := r.judgeListings(ctx, found)
		found, *r.Adoption = r.Adoption.worthHaving(listingsOf(judged))
		judged = slices.DeleteFunc(judged, func(m match) bool {
			return !slices.ContainsFunc(found, func(worthwhile api.Result) bool { return worthwhile.ID == m.id })
		})
		sure, ok := surest(judged)
		if !ok || sure.risk != "" {
			r.near = append(r.near, judged...)
			return match{}, nil
		}
		r.rename(sure.Verdict)
		*r.Adoption = r.Adoption.weighSkill(sure.listing)
		return sure, nil
	})
}

// buyChosen buys and runs a skill by its id, with no search.
func (r *attempt) buyChosen(ctx context.Context, id string) error {
	if !skill.ValidID(id) {
		return nil
	}
	err := r.buying(ctx, func(v markets.Live) (m match, _ error) {
		chosen, err := buy.LookUp(ctx, v.Client, id)
		if err != nil {
			return m, err
		}
		if m = (match{id: id, subject: listed(chosen), listing: chosen}); r.intent.Site.Address == "" {
			m = r.target.forSale(ctx, chosen)
		}
		r.Adoption = new(weighSearch(r.settings, 0, 0).weighSkill(m.listing))
		switch {
		case !r.admits(m):
		case r.intent.DryRun && !chosen.Owned:
			reason := fmt.Sprintf("the skill costs %s, and its requests can be shown only once it is bought", chosen.Price)
			r.Result = r.unpaidPlan(reason)
		case buy.NeedsConfirmation(chosen) && !r.intent.Confirm:
			r.Result = replay.Result{
				Status: replay.InputRequired, Code: replay.CodeConfirmRequired, Next: advice.Of(advice.ConfirmPurchase),
				Reason: fmt.Sprintf("%v, which costs %s", buy.ErrUnverified, chosen.Price),
			}
		case r.approvedPrice != nil && chosen.Price > *r.approvedPrice && !chosen.Owned:
			r.Result = replay.Result{
				Status: replay.InputRequired, Code: replay.CodeConfirmRequired, Next: advice.Of(advice.ConfirmPurchase),
				Reason: fmt.Sprintf("the skill now costs %s, and %s was approved", chosen.Price, *r.approvedPrice),
			}
		case !r.Adoption.Adopted:
			r.Result = replay.Result{
				Status: replay.Failed, Code: CodeCheaperToBrowse, Reason: r.Adoption.Reason,
				Next: advice.Of(advice.BrowseOrPayFees),
			}
		default:
			return m, nil
		}
		r.Skill, r.Path, r.Candidates = id, PathMarket, []library.Candidate{r.offered(m)}
		return match{}, nil
	})
	if err == nil && r.Status == "" && r.Adoption != nil {
		r.Result = replay.Result{
			Status: replay.Failed, Code: CodeNotBought, Reason: r.marketErr.Error(), Next: markets.Advice(r.marketErr),
		}
	}
	return err
}

// buying installs and runs what choose returns, if anything.
func (r *attempt) buying(ctx context.Context, choose func(markets.Live) (match, error)) error {
	if r.Markets.URL == "" {
		return nil
	}
	began := time.Now()
	var entry library.Entry
	var chosen match
	r.marketErr = r.Markets.At(ctx, r.Markets.URL, func(v markets.Live) (err error) {
		if chosen, err = choose(v); err == nil && chosen.id != "" {
			entry, err = r.obtain(ctx, v.Client, chosen)
		}
		return err
	})
	// The search is counted however it ended. Otherwise a caller that repeats a call which cannot buy would pay for
	// searches for ever.
	gotSkill := entry.Skill != nil
	r.Savings.NotePurchase(r.Cost.Search, r.Cost.Install, gotSkill, time.Since(began))
	if r.marketErr != nil {
		r.note("The market gave no skill: %v. %s", r.marketErr, markets.Advice(r.marketErr))
	}
	keys := wasteKeys(r.Markets.URL, r.intent.Text, r.site)
	if gotSkill {
		// A call that chooses a skill by id has no URL, though the search that offered the skill had one. So that
		// site's count is reset too.
		keys = append(keys, wasteKeys(r.Markets.URL, r.intent.Text, entry.Skill.Site)...)
	}
	if err := r.searches.note(keys, r.Cost.Search, gotSkill); err != nil {
		r.note("The search was not counted: %v.", err)
	}
	if !gotSkill {
		return ctx.Err()
	}
	if chosen.elsewhere || r.intent.Site.Address == "" && r.target.travels(ctx, entry) {
		r.sendToHost(ctx, entry)
	}
	r.keepChoice(entry)
	return r.use(ctx, entry, PathMarket)
}

// search pays for a search, if that is worth its fee.
func (r *attempt) search(ctx context.Context, v markets.Live) ([]api.Result, error) {
	wasted, err := r.searches.read()
	if err != nil {
		return nil, err
	}
	spentInVain := wasted.most(wasteKeys(r.Markets.URL, r.intent.Text, r.site), r.Home.Now())
	r.Adoption = new(weighSearch(r.settings, spentInVain, v.Prices.Search))
	if !r.Adoption.Adopted {
		return nil, nil
	}
	request, err := r.target.searchRequest(ctx, r.intent.Text)
	if err != nil {
		return nil, err
	}
	found, receipt, err := v.Search(ctx, request, r.Adoption.Search)
	if r.Cost.Search = buy.Spent(receipt); err != nil {
		return nil, fmt.Errorf("search the market: %w", err)
	}
	// A market should leave these out itself.
	found.Results = slices.DeleteFunc(found.Results, func(found api.Result) bool { return skill.RefuseNewer(found.Format) != nil })
	if found.TooNew > 0 {
		r.note("The market also has skills that only a newer Wayfare can read.")
	}
	for i, result := range found.Results {
		if _, err := r.Library.Get(result.ID); err == nil {
			found.Results[i].Owned = true
		}
	}
	if len(found.Results) == 0 {
		r.Adoption.Adopted, r.Adoption.Reason = false, nothingFound
	}
	return slices.DeleteFunc(found.Results, func(found api.Result) bool { return !skill.ValidID(found.ID) }), nil
}

// obtain installs a skill, unless the call could not run it.
func (r *attempt) obtain(ctx context.Context, market api.Client, m match) (library.Entry, error) {
	chosen := m.listing
	r.Cost.Rediscovery = r.Adoption.Rediscovery
	// A skill of that id that was learned here is never replaced by a seller's.
	if entry, err := r.Library.Get(chosen.ID); !errors.Is(err, library.ErrNotInstalled) {
		return entry, err
	}
	if refusal, refused := refuseInputs(chosen.Inputs, r.intent.Inputs); refused && r.intent.Resume == "" {
		r.Skill, r.Path, r.Result = chosen.ID, PathMarket, refusal
		r.Candidates = []library.Candidate{r.offered(m)}
		return library.Entry{}, nil
	}
	most := r.Adoption.mostForInstall()
	if r.approvedPrice != nil {
		most = min(most, *r.approvedPrice)
	}
	entry, paid, err := r.Buyer.Acquire(ctx, market, chosen, most)
	// The confirmation was for the purchase. It does not carry over to the run, since nobody has seen this skill's
	// requests yet.
	r.Cost.Install, r.intent.Confirm = paid, false
	return entry, err
}

// refuseInputs says why a skill could not run with the given inputs, so that it is not bought in vain.
func refuseInputs(inputs []skill.Input, given map[string]string) (refusal replay.Result, refused bool) {
	const spares = ", and with this skill's id, which spares a search."
	if absent := library.MissingInputs(inputs, given); len(absent) > 0 {
		return replay.Result{
			Status: replay.InputRequired, Code: replay.CodeMissingInput, Missing: absent,
			Reason: fmt.Sprintf("the skill needs the input %q, and was not bought", absent[0].Name),
			Next:   advice.Plain("Call again with the missing inputs" + spares),
		}, true
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		err := fmt.Errorf("it has no input %q", name)
		if at := slices.IndexFunc(inputs, func(in skill.Input) bool { return in.Name == name }); at >= 0 {
			err = inputs[at].Check(given[name])
		}
		if err != nil {
			return replay.Result{
				Status: replay.Failed, Code: replay.CodeInvalidInput, Reason: "the skill was not bought: " + err.Error(),
				Next: advice.Plain("Call again with the inputs that its schema names" + spares),
			}, true
		}
	}
	return refusal, false
}

// unpaidPlan ends a dry run that could go on only by paying.
func (r *attempt) unpaidPlan(reason string) replay.Result {
	r.note("A dry run pays for nothing: %s.", reason)
	return replay.Result{
		Status: replay.Planned, Code: CodeNotBought, Reason: reason, Requests: []replay.Request{},
		Next: advice.Of(advice.PayForPlan),
	}
}
