package resolve

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// useChosen runs the skill that the caller named, and buys it if it is not here.
func (r *attempt) useChosen(ctx context.Context, id string) error {
	entry, err := r.Library.Get(id)
	if err == nil {
		m := match{id: id, subject: describe(entry), elsewhere: r.intent.Site.Address == "" && r.target.travels(ctx, entry)}
		if r.Skill = id; !r.admits(m) {
			return nil
		}
		if m.elsewhere {
			r.sendToHost(ctx, entry)
		}
		r.keepChoice(entry)
		return r.use(ctx, entry, PathInstalled)
	}
	if !errors.Is(err, library.ErrNotInstalled) {
		return err
	}
	if err := r.buyChosen(ctx, id); err != nil || r.Status != "" {
		return err
	}
	err = r.Library.WithNearIDs(id, err)
	if r.marketErr != nil && !api.IsNotFound(r.marketErr) {
		// The market's error is quoted and not wrapped, so that callers still see a skill that is not installed.
		err = fmt.Errorf("%w\nNor could it be looked up at the market: %s", err, r.marketErr.Error())
		return advice.With(err, advice.RemediesOf(r.marketErr)...)
	}
	return err
}

// use runs an installed skill, on the intent's Site if it has one.
func (r *attempt) use(ctx context.Context, entry library.Entry, path string) error {
	if !r.intent.DryRun {
		r.Runner.LookAhead(ctx, entry, r.intent.Site)
	}
	entry, err := r.Library.At(entry, r.intent.Site)
	if err != nil {
		return err
	}
	return r.run(ctx, entry, path)
}

// run learns a broken skill again only on its own installation, since a failure on another says nothing about it.
func (r *attempt) run(ctx context.Context, entry library.Entry, path string) (err error) {
	r.Skill, r.Path = entry.Skill.ID, path
	// A cache hit does not renew its entry, so that a day later the intent is matched against all skills again.
	if r.intent.Text != "" && path != PathCache && !r.intent.DryRun && !entry.IsElsewhere() {
		writeCache(r.cache, r.cache.intentPath(r.intent.Text, r.intent.URL), entry.Skill.ID)
	}
	if r.reuse(entry) {
		return nil
	}
	if r.Result, err = r.Runner.RunEntry(ctx, entry, r.intent.Call, &r.signed); err != nil {
		return err
	}
	switch {
	case !library.MayBeBroken(entry, r.Result):
	case entry.IsElsewhere():
		err = r.mendElsewhere(ctx, entry)
	default:
		entry, err = r.heal(ctx, entry)
	}
	if err != nil {
		return err
	}
	if r.Code == replay.CodeMissingInput || r.Code == replay.CodeInvalidInput {
		r.Candidates = []library.Candidate{r.offered(match{id: entry.Skill.ID, elsewhere: r.byProduct})}
	}
	if r.Status == replay.Succeeded {
		r.remember(entry)
	}
	return nil
}

func (r *attempt) reuse(entry library.Entry) bool {
	if r.intent.MaxAge == 0 {
		return false
	}
	earlier, ok := readCache[replay.Result](r.cache, r.cache.resultPath(entry, r.intent.Call), r.intent.MaxAge)
	if ok {
		r.Result, r.FetchedAt = earlier.Value, earlier.At
		r.Timing, r.SiteFee = replay.Timing{}, replay.SiteFee{}
		if r.More && r.Next.String() != replay.CannotReadOn {
			// The stored result has only the neutral words of this remedy.
			r.Next = advice.Of(advice.ReadMorePages)
		}
	}
	return ok
}

func (r *attempt) remember(entry library.Entry) {
	if r.intent.Text != "" && r.Path != PathCache {
		r.Library.Usages().NoteIntent(entry, r.intent.Text)
	}
	if r.intent.MaxAge == 0 {
		return
	}
	if path := r.cache.resultPath(entry, r.intent.Call); path != "" && len(r.Effects) == 0 {
		writeCache(r.cache, path, r.Result)
	}
}
