package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// CodeOtherSite means that the chosen skill is not for the site of the call's URL.
const CodeOtherSite replay.Code = "other_site"

const (
	// nearOverlap is the share of an intent's words that makes an installed skill worth showing.
	nearOverlap = 0.5
	// takesBonus is added to the similarity of a candidate that accepts the call's inputs, when candidates are ranked.
	takesBonus = 0.1
	// installedFirst is how many installed near misses come before what a search found.
	installedFirst = 3
)

// A match is a skill with its verdict for the intent.
type match struct {
	id string
	fit.Verdict
	subject fit.Skill
	// listing is set for a skill that a search found.
	listing api.Result
	// chosen is set if the caller chose it for this very intent and URL.
	chosen bool
	// elsewhere is set if it would run on the URL's host, which is another installation of its product.
	elsewhere bool
	// risk says why the skill is not bought or run unasked.
	risk string
}

func (m match) sure() bool { return m.Level == fit.Sure }

func (m match) isRisky() bool { return m.risk != "" }

func (m match) isElsewhere() bool { return m.elsewhere }

func describe(entry library.Entry) fit.Skill {
	s := entry.Skill
	described := fit.Skill{
		Site: s.Site, Description: s.Description, Origins: pageOrigins(s), Inputs: s.Inputs,
		ResultFields: s.ResultFields(), Writes: effects.MayWrite(s),
	}
	if s.Product != nil {
		described.Product = s.Product.Name
	}
	return described
}

// pageOrigins returns the origins that a skill calls, and those of the pages that it calls them from.
func pageOrigins(s *skill.Skill) []string {
	origins := s.Origins()
	for _, step := range s.Steps {
		for _, header := range step.Headers {
			if name := http.CanonicalHeaderKey(header.Name); name == "Origin" || name == "Referer" {
				origins = append(origins, header.Value)
			}
		}
	}
	return origins
}

func listed(found api.Result) fit.Skill {
	described := fit.Skill{
		Site: found.Site, Description: found.Description, Origins: []string{found.Origin}, Inputs: found.Inputs,
		ResultFields: found.ResultFields, Writes: found.Writes, Unverified: found.Health.State != api.SkillActive,
	}
	if found.Product != nil {
		described.Product = found.Product.Name
	}
	return described
}

// judge gives each match its verdict. One from elsewhere serves the URL whatever its site, and the intent may name
// either host.
func (r *attempt) judge(matches []match) {
	request, subjects := fit.Request{Intent: r.intent.Text, URL: r.intent.URL, Inputs: r.intent.Inputs}, subjectsOf(matches)
	for i, m := range matches {
		if subjects[i].Travels = m.elsewhere; m.elsewhere {
			subjects[i].Origins = append(slices.Clone(m.subject.Origins), r.intent.URL)
		}
	}
	for i, verdict := range fit.Judge(request, subjects) {
		matches[i].Verdict = verdict
	}
}

func subjectsOf(matches []match) []fit.Skill {
	subjects := make([]fit.Skill, len(matches))
	for i, m := range matches {
		subjects[i] = m.subject
	}
	return subjects
}

func listingsOf(matches []match) []api.Result {
	listings := make([]api.Result, len(matches))
	for i, m := range matches {
		listings[i] = m.listing
	}
	return listings
}

// surest returns the one skill that may be used without asking. A skill of the URL's own host goes before its product's,
// and one that has a risk yields to any that has none.
func surest(matches []match) (match, bool) {
	hasOwn := slices.ContainsFunc(matches, func(m match) bool { return m.Runs() && !m.elsewhere && m.risk == "" && !m.subject.Unverified })
	verdicts, subjects := make([]fit.Verdict, len(matches)), subjectsOf(matches)
	for i, m := range matches {
		if m.chosen {
			return m, true
		}
		if !hasOwn || !m.elsewhere {
			verdicts[i] = m.Verdict
		}
		subjects[i].Unverified = m.risk != "" || m.subject.Unverified && !m.elsewhere
	}
	if i, ok := fit.Choose(subjects, verdicts); ok {
		return matches[i], true
	}
	return match{}, false
}

// judgeInstalled returns the skills that may serve the intent, best first. An empty intent keeps all of the site's.
// The URL is looked at only if a skill from elsewhere would be among them, and none of its own host settles the call.
func (r *attempt) judgeInstalled(ctx context.Context, entries []library.Entry) ([]match, error) {
	matches, err := r.judgeEntries(entries, r.target.mayTravel)
	if err != nil || !slices.ContainsFunc(matches, match.isElsewhere) {
		return matches, err
	}
	if sure, ok := surest(matches); ok && !sure.elsewhere {
		return slices.DeleteFunc(matches, match.isElsewhere), nil
	}
	return r.judgeEntries(entries, func(entry library.Entry) bool { return r.target.travels(ctx, entry) })
}

func (r *attempt) judgeEntries(entries []library.Entry, travels func(library.Entry) bool) ([]match, error) {
	choices, err := r.Library.Choices().Chosen(r.intent.Text)
	if err != nil {
		return nil, err
	}
	matches := make([]match, len(entries))
	for i, entry := range entries {
		matches[i] = match{id: entry.Skill.ID, subject: describe(entry), elsewhere: travels(entry)}
		if r.intent.URL != "" && skill.InASCII(entry.Skill.Site) == r.site {
			matches[i].subject.Origins = append(matches[i].subject.Origins, r.Library.Task(entry.Skill.ID).Start)
		}
	}
	r.judge(matches)
	for i := range matches {
		for _, c := range choices {
			matches[i].heed(c, r.intent.URL)
		}
		if matches[i].elsewhere && !matches[i].chosen {
			matches[i].risk = whyNotElsewhere(entries[i].Source)
		}
		if r.intent.Text == "" {
			matches[i].Doubt = ""
		}
	}
	matches = r.withoutRefused(slices.DeleteFunc(matches, func(m match) bool {
		tooFar := r.intent.Text != "" && !m.sure() && m.Overlap < nearOverlap
		return m.Level == fit.None || tooFar
	}))
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(b.Overlap, a.Overlap))
	})
	return matches, nil
}

// heed applies an earlier choice for the same intent. A choice that was made with the same host, or with no URL both
// times, decides the call. Any other only makes the skill a sure fit, which may still have rivals.
func (m *match) heed(c library.Choice, url string) {
	lacksInput := slices.ContainsFunc(c.Optional, func(name string) bool { _, given := m.Inputs[name]; return !given })
	if c.Skill != m.id || lacksInput {
		return
	}
	sameURL := c.Host == fit.Host(url) && c.Elsewhere == m.elsewhere
	servesURL := url == "" || m.elsewhere || fit.OnSite(url, m.subject.Site) && fit.AtHost(url, m.subject.Site, m.subject.Origins)
	if sameURL || servesURL {
		m.Level, m.Exact, m.Doubt, m.chosen = fit.Sure, true, "", m.chosen || sameURL
	}
}

// judgeListings returns what a search found that may serve the intent. The agent does not rely on the market's order.
func (r *attempt) judgeListings(ctx context.Context, found []api.Result) []match {
	matches := make([]match, len(found))
	for i, listing := range found {
		matches[i] = r.target.forSale(ctx, listing)
	}
	r.judge(matches)
	matches = r.withoutRefused(slices.DeleteFunc(matches, func(m match) bool { return m.Level == fit.None }))
	promise := func(m match) float64 {
		if m.Takes {
			return m.listing.Score.Similarity + takesBonus
		}
		return m.listing.Score.Similarity
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		if a.subject.Unverified != b.subject.Unverified {
			if a.subject.Unverified {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(promise(b), promise(a)))
	})
	return matches
}

func (r *attempt) withoutRefused(matches []match) []match {
	return slices.DeleteFunc(matches, func(m match) bool {
		if m.chosen || r.intent.Text == "" {
			return false
		}
		refused, err := r.Library.Choices().Refused(r.intent.Text, m.id)
		if err != nil {
			r.note("The skill %s was passed over: %v.", m.id, err)
		}
		return refused
	})
}

func withoutRepeats(matches []match) (distinct []match) {
	for _, m := range matches {
		if !slices.ContainsFunc(distinct, func(kept match) bool { return kept.id == m.id }) {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// useInstalled runs the installed skill that surely fits, or asks which if several do. It keeps the near misses.
func (r *attempt) useInstalled(ctx context.Context) error {
	// The cache only names a skill to judge first. If it fits, the other skills need not be read.
	if hit, ok := readCache[string](r.cache, r.cache.intentPath(r.intent.Text, r.intent.URL), cacheLifetime); ok {
		if entry, err := r.Library.Get(hit.Value); err == nil {
			matches, err := r.judgeInstalled(ctx, []library.Entry{entry})
			if err != nil {
				return err
			}
			// A resume token carries the inputs, and is refused by any other skill than its own.
			if sure, ok := surest(matches); ok && !sure.isRisky() || r.intent.Resume != "" {
				return r.useMatch(ctx, sure, entry, PathCache)
			}
		}
	}
	entries, err := r.installed()
	if err != nil {
		return err
	}
	matches, err := r.judgeInstalled(ctx, entries)
	if err != nil {
		return err
	}
	near := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !m.Takes && !m.sure() })
	matches = slices.DeleteFunc(matches, match.isRisky)
	sure, ok := surest(matches)
	if rivals := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !m.Runs() }); !ok && len(rivals) > 0 {
		r.offer(rivals, "several installed skills fit")
		return nil
	}
	// A skill fits the intent exactly, but not the inputs. It is run, so that the caller hears which input is wrong.
	if at := slices.IndexFunc(matches, func(m match) bool { return m.sure() && m.Exact }); !ok && at >= 0 {
		sure, ok = matches[at], true
	}
	if !ok {
		r.near = near
		return nil
	}
	at := slices.IndexFunc(entries, func(e library.Entry) bool { return e.Skill.ID == sure.id })
	return r.useMatch(ctx, sure, entries[at], PathInstalled)
}

func (r *attempt) useMatch(ctx context.Context, m match, entry library.Entry, path string) error {
	if r.rename(m.Verdict); m.elsewhere {
		r.sendToHost(ctx, entry)
	}
	return r.use(ctx, entry, path)
}

// offer asks the caller to choose.
func (r *attempt) offer(matches []match, reason string) {
	here := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.listing.ID != "" })
	r.Path = PathInstalled
	if forSale := matches[len(here):]; len(forSale) > 0 {
		r.Path, matches = PathMarket, withoutRepeats(slices.Concat(here[:min(len(here), installedFirst)], forSale))
	}
	// The market may list a write that surely fits in last place. It must not be cut from the candidates.
	if at := slices.IndexFunc(matches, match.sure); at >= maxCandidates {
		matches[maxCandidates-1] = matches[at]
	}
	r.Candidates = r.allOffered(matches[:min(len(matches), maxCandidates)])
	r.Result = replay.Result{
		Status: replay.InputRequired, Code: CodeSkillChoice, Reason: reason,
		Next: advice.Of(advice.ChooseSkill),
	}
}

// rename gives the call's inputs the skill's own names.
func (r *attempt) rename(v fit.Verdict) {
	if !v.Takes {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.intent.Inputs)) {
		if _, kept := v.Inputs[name]; !kept {
			r.note("The skill has its own name for the input %q.", name)
		}
	}
	r.intent.Inputs = v.Inputs
}

// admits refuses a chosen skill that would ignore the call's URL. With an intent, it also renames the inputs.
func (r *attempt) admits(m match) bool {
	s, url, reason := m.subject, r.intent.URL, ""
	switch {
	case url == "", m.elsewhere, r.intent.Site.Address != "", skill.InASCII(s.Site) == r.site && fit.AtHost(url, s.Site, s.Origins):
	case skill.InASCII(s.Site) != r.site:
		reason = fmt.Sprintf("the skill is for %s, and the URL is on %s", s.Site, r.site)
	case r.intent.Text == "":
		reason = fmt.Sprintf("the skill does not call %s, which is another host of its site", fit.Host(url))
	default:
		// The caller has chosen it from the candidates for this URL, which showed this doubt.
		r.note("The skill does not call %s, but another host of the same site.", fit.Host(url))
	}
	if reason != "" {
		r.Result = replay.Result{
			Status: replay.Failed, Code: CodeOtherSite, Reason: reason,
			Next: advice.Of(advice.DropURLOrSkill),
		}
		return false
	}
	if r.intent.Text != "" {
		m.elsewhere = m.elsewhere || r.intent.Site.Address != ""
		judged := []match{m}
		r.judge(judged)
		r.rename(judged[0].Verdict)
	}
	return true
}

// keepChoice remembers a skill that was chosen or bought for the intent.
func (r *attempt) keepChoice(entry library.Entry) {
	// A site that the caller named need not show the skill's product, so a later call could not find it again.
	if r.intent.Text == "" || r.intent.DryRun || r.intent.Site.Address != "" && !r.byProduct {
		return
	}
	c := library.Choice{Skill: entry.Skill.ID, Host: fit.Host(r.intent.URL), Elsewhere: r.byProduct}
	for _, in := range entry.Skill.Inputs {
		if _, given := r.intent.Inputs[in.Name]; given && !in.Required {
			c.Optional = append(c.Optional, in.Name)
		}
	}
	if err := r.Library.Choices().Choose(r.intent.Text, c); err != nil {
		r.note("The choice was not remembered: %v.", err)
	}
}

// refuse remembers that a skill does not serve the intent. The market that sold the skill is told its id, and nothing
// of the intent.
func (r *attempt) refuse(ctx context.Context, id string) error {
	if err := r.Library.Choices().Refuse(r.intent.Text, id); err != nil {
		return err
	}
	entry, err := r.Library.Get(id)
	learnedHere := err == nil && !entry.Source.Bought()
	if errors.Is(err, library.ErrNotInstalled) || learnedHere {
		return nil
	} else if err != nil {
		return err
	}
	if err := r.Markets.At(ctx, entry.Source.Market, func(v markets.Live) error {
		_, err := v.Misfit(ctx, id)
		return err
	}); err != nil {
		r.note("The market was not told that %s did not fit: %v.", id, err)
	}
	return nil
}

// checkChoice refuses arguments that contradict each other, or that the call would have to ignore.
func (i Intent) checkChoice() error {
	switch {
	case (len(i.Not) > 0 || i.NoneFits) && i.Text == "":
		return errors.New("refusing a skill needs the intent that it does not serve")
	case len(i.Not) > maxRefusedAtOnce:
		return fmt.Errorf("one call refuses at most %d skills", maxRefusedAtOnce)
	case slices.ContainsFunc(i.Not, func(id string) bool { return !skill.ValidID(id) }):
		return errors.New("a skill is refused by its id")
	case i.Skill != "" && (i.NoneFits || slices.Contains(i.Not, i.Skill)):
		return errors.New("a skill cannot be both chosen and refused")
	}
	return nil
}

const maxRefusedAtOnce = 50
