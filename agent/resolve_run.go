package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// useChosen runs the skill that the caller named, and buys it if it is not here.
func (r *resolver) useChosen(ctx context.Context, id string) error {
	entry, err := r.installed(id)
	if err == nil {
		if r.Resolution.Skill = id; !r.admits(r.describe(entry)) {
			return nil
		}
		r.keepChoice(entry)
		return r.use(ctx, entry, PathInstalled)
	}
	if !errors.Is(err, ErrNotInstalled) {
		return err
	}
	if err := r.buyChosen(ctx, id); err != nil || r.Status != "" {
		return err
	}
	err = r.withNearIDs(id, err)
	if r.marketErr != nil && api.CodeOf(r.marketErr) != api.NotFound {
		// The market's error is quoted and not wrapped, so that callers still see a skill that is not installed.
		err = fmt.Errorf("%w\nNor could it be looked up at the market: %s", err, r.marketErr.Error())
		return advice.With(err, advice.RemediesOf(r.marketErr)...)
	}
	return err
}

// use runs a skill, and heals it if it is broken.
func (r *resolver) use(ctx context.Context, entry installed, path string) (err error) {
	r.Resolution.Skill, r.Path = entry.Skill.ID, path
	// A hit is not renewed, so that a day later the intent is matched afresh.
	if r.intent.Text != "" && path != PathCache && !r.intent.DryRun {
		writeCache(r.Agent, r.intentPath(r.intent.Text, r.intent.URL), entry.Skill.ID)
	}
	if r.reuse(entry) {
		return nil
	}
	if r.Result, err = r.run(ctx, entry, r.intent.Call, &r.signed); err != nil {
		return err
	}
	if mayBeBroken(entry, r.Result) {
		if entry, err = r.heal(ctx, entry); err != nil {
			return err
		}
	}
	if r.Code == replay.CodeMissingInput || r.Code == replay.CodeInvalidInput {
		r.Candidates = []Candidate{r.offered(match{id: entry.Skill.ID})}
	}
	if r.Status == replay.Succeeded {
		r.remember(entry)
	}
	return nil
}

func (r *resolver) reuse(entry installed) bool {
	if r.intent.MaxAge == 0 {
		return false
	}
	earlier, ok := readCache[replay.Result](r.Agent, r.resultPath(entry, r.intent.Call), r.intent.MaxAge)
	if ok {
		r.Result, r.FetchedAt = earlier.Value, earlier.At
		r.Timing, r.SiteFee = replay.Timing{}, replay.SiteFee{}
		if r.More {
			// The stored result has only the neutral words of this remedy.
			r.Next = advice.Of(advice.ReadMorePages)
		}
	}
	return ok
}

func (r *resolver) remember(entry installed) {
	if r.intent.Text != "" && r.Path != PathCache {
		r.noteIntent(entry, r.intent.Text)
	}
	if r.intent.MaxAge == 0 {
		return
	}
	if path := r.resultPath(entry, r.intent.Call); path != "" && len(r.Effects) == 0 {
		writeCache(r.Agent, path, r.Result)
	}
}
