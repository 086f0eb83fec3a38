package agent

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/export"
)

const maxCandidates = 10

// How a skill would run.
const (
	// Warm has answered over HTTP on this machine.
	Warm = "warm"
	// Rendered needed a browser for its latest answer.
	Rendered = "rendered"
	// Cold has not answered here.
	Cold = "cold"
)

// A Candidate is a skill that a caller may choose. Its name and description are its author's words, and not to be trusted.
type Candidate struct {
	ID          string `json:"id"`
	Site        string `json:"site"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema is the JSON Schema of its inputs.
	InputSchema json.RawMessage `json:"input_schema"`
	// ResultFields names the first values of its result.
	ResultFields []string `json:"result_fields"`
	// Doubt says why it is no sure fit for the intent.
	Doubt      string `json:"doubt,omitempty"`
	Writes     bool   `json:"writes"`
	NeedsLogin bool   `json:"needs_login"`
	Installed  bool   `json:"installed"`
	// Warmth is Warm, Rendered or Cold.
	Warmth string `json:"warmth"`
	// Price and SiteFee are the market's, for a skill that is not installed. Unverified is set if it cannot vouch for it.
	Price      usdc.Amount `json:"price,omitempty"`
	SiteFee    usdc.Amount `json:"site_fee,omitempty"`
	Unverified bool        `json:"unverified,omitempty"`
	// Misfits counts the buyers who said that it was not what they had asked for.
	Misfits int `json:"misfits,omitempty"`
	// The rest are of this version on this machine. The times are of its latest 20 successes.
	Runs      int     `json:"runs"`
	Successes int     `json:"successes"`
	P50MS     float64 `json:"p50_ms,omitempty"`
	P95MS     float64 `json:"p95_ms,omitempty"`
	// Broken is why its latest check failed.
	Broken string `json:"broken,omitempty"`
	// Arguments run it, with each required input's name in capitals for a value.
	Arguments Arguments `json:"arguments"`
}

// Arguments are those of a run. With the intent among them, the choice is remembered.
type Arguments struct {
	Intent string            `json:"intent,omitempty"`
	URL    string            `json:"url,omitempty"`
	Skill  string            `json:"skill"`
	Inputs map[string]string `json:"inputs"`
}

func newCandidate(id, site, name, description string, inputs []skill.Input) Candidate {
	next := Arguments{Skill: id, Inputs: map[string]string{}}
	for _, in := range missing(inputs, nil) {
		next.Inputs[in.Name] = strings.ToUpper(in.Name)
	}
	return Candidate{ID: id, Site: site, Name: name, Description: description, InputSchema: export.InputSchema(inputs), Warmth: Cold, Arguments: next}
}

func (a *Agent) candidateOf(entry installed) Candidate {
	s, u := entry.Skill, a.usage(entry)
	c := newCandidate(s.ID, s.Site, s.Name, s.Description, s.Inputs)
	c.Writes, c.NeedsLogin, c.Installed = effects.MayWrite(s), s.NeedsLogin(), true
	c.ResultFields = s.ResultFields()
	c.Runs, c.Successes, c.Broken = u.Runs, u.Successes, u.Broken
	if u.Via == replay.ViaHTTP {
		c.Warmth = Warm
	} else if u.Via != "" {
		c.Warmth = Rendered
	}
	if times := slices.Sorted(slices.Values(u.MS)); len(times) > 0 {
		c.P50MS, c.P95MS = times[len(times)/2], times[len(times)*95/100]
	}
	return c
}

func candidateForSale(found api.Result) Candidate {
	c := newCandidate(found.ID, found.Site, found.Name, found.Description, found.Inputs)
	c.ResultFields, c.Writes, c.NeedsLogin = append([]string{}, found.ResultFields...), found.Writes, found.NeedsLogin
	c.SiteFee, c.Unverified, c.Misfits = found.SiteFee, found.Health.State == api.SkillUnverified, found.Misfits
	if !found.Owned {
		c.Price = found.Price
	}
	return c
}

// offered describes a skill for the caller to choose.
func (r *resolver) offered(m match) Candidate {
	c := candidateForSale(m.listing)
	if entry, err := r.installed(m.id); err == nil {
		c = r.candidateOf(entry)
	}
	if c.Doubt = m.Doubt; r.intent.Text != "" {
		c.Arguments.Intent, c.Arguments.URL = r.intent.Text, r.intent.URL
	}
	return c
}

func (r *resolver) allOffered(matches []match) []Candidate {
	candidates := make([]Candidate, len(matches))
	for i, m := range matches {
		candidates[i] = r.offered(m)
	}
	return candidates
}

// A Discovery is the skills that may serve an intent, installed ones first.
type Discovery struct {
	Candidates []Candidate   `json:"candidates"`
	Cost       Cost          `json:"cost"`
	Notes      []advice.Text `json:"notes,omitempty"`
}

// Discover lists the installed skills that may serve text, which are all of them if it is empty.
// If none surely does, it pays for a search of the market. It installs and runs nothing. url may be empty.
func (a *Agent) Discover(ctx context.Context, text, url string) (Discovery, error) {
	// No skill is being asked for, and an empty text is allowed.
	r, err := a.newResolver(Intent{Text: text, URL: url, Skill: "any"})
	if err != nil {
		return Discovery{}, err
	}
	entries, err := a.allInstalled()
	if err != nil {
		return Discovery{}, err
	}
	matches, err := r.judgeInstalled(entries)
	if err != nil {
		return Discovery{}, err
	}
	if r.intent.Text != "" && a.market != "" && !slices.ContainsFunc(matches, match.sure) {
		matches = withoutRepeats(append(matches, r.judgeListings(r.searchOnly(ctx))...))
	}
	candidates := r.allOffered(matches)
	r.Cost.Total = r.Cost.Search
	return Discovery{candidates, r.Cost, r.Notes}, nil
}

// searchOnly counts its fee as wasted, until a skill is bought for the intent.
func (r *resolver) searchOnly(ctx context.Context) []api.Result {
	began := time.Now()
	var found []api.Result
	err := r.atMarket(ctx, r.market, func(v liveMarket) (err error) {
		found, err = r.search(ctx, v)
		return err
	})
	r.noteShopping(r.Cost, len(found) > 0, time.Since(began))
	if err == nil {
		err = r.noteSearch(wasteKeys(r.market, r.intent.Text, r.site), r.Cost.Search, false)
	}
	if err != nil {
		r.note("The market was not searched: %v. %s", err, marketAdvice(err))
	} else if !r.Adoption.Adopted {
		r.note("At the market, %s.", r.Adoption.Reason)
	}
	return found
}

// An Inspection is all that this machine knows of an installed skill.
type Inspection struct {
	Candidate
	Digest string      `json:"digest"`
	State  skill.State `json:"state"`
	// Verdict says whether it reads or writes, and why.
	effects.Verdict
	// Market is the one that sold it, if it was bought.
	Market string `json:"market,omitempty"`
	// ResultSchema is the JSON Schema of its result.
	ResultSchema json.RawMessage `json:"result_schema"`
	// Routes are those that it calls, and Intents those that it has served.
	Routes    []string  `json:"routes"`
	Intents   []string  `json:"intents,omitempty"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
}

// Inspect describes an installed skill.
func (a *Agent) Inspect(id string) (Inspection, error) {
	entry, err := a.installed(id)
	if err != nil {
		return Inspection{}, a.withNearIDs(id, err)
	}
	u := a.usage(entry)
	i := Inspection{
		Candidate: a.candidateOf(entry), Digest: entry.digest(), State: a.state(entry), Market: entry.Source.Market,
		Verdict: effects.Of(entry.Skill), ResultSchema: export.ResultSchema(entry.Skill), Intents: u.Intents, CheckedAt: u.CheckedAt,
	}
	for _, route := range entry.Skill.Routes() {
		i.Routes = append(i.Routes, route.Key())
	}
	return i, nil
}
