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
	"github.com/wayfare-market/wayfare/skill"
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
	Writes      bool            `json:"writes"`
	NeedsLogin  bool            `json:"needs_login"`
	Installed   bool            `json:"installed"`
	// Warmth is Warm, Rendered or Cold.
	Warmth string `json:"warmth"`
	// Price and SiteFee are the market's, for a skill that is not installed. Unverified is set if it cannot vouch for it.
	Price      usdc.Amount `json:"price,omitempty"`
	SiteFee    usdc.Amount `json:"site_fee,omitempty"`
	Unverified bool        `json:"unverified,omitempty"`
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

// Arguments are those of a run.
type Arguments struct {
	Skill  string            `json:"skill"`
	Inputs map[string]string `json:"inputs"`
}

func newCandidate(id, site, name, description string, inputs []skill.Input) Candidate {
	next := Arguments{Skill: id, Inputs: map[string]string{}}
	for _, in := range missing(inputs, nil) {
		next.Inputs[in.Name] = strings.ToUpper(in.Name)
	}
	return Candidate{ID: id, Site: site, Name: name, Description: description, InputSchema: skill.InputSchema(inputs), Warmth: Cold, Arguments: next}
}

func (a *Agent) candidateOf(entry installed) Candidate {
	s, u := entry.Skill, a.usage(entry)
	c := newCandidate(s.ID, s.Site, s.Name, s.Description, s.Inputs)
	c.Writes, c.NeedsLogin, c.Installed = s.Writes(), s.NeedsLogin(), true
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

func (a *Agent) candidatesOf(fits []fit) []Candidate {
	candidates := make([]Candidate, len(fits))
	for i, f := range fits {
		candidates[i] = a.candidateOf(f.installed)
	}
	return candidates
}

func (a *Agent) candidatesFound(results []api.Result) (candidates []Candidate) {
	for _, found := range results {
		if entry, err := a.installed(found.ID); err == nil {
			candidates = append(candidates, a.candidateOf(entry))
			continue
		}
		c := newCandidate(found.ID, found.Site, found.Name, found.Description, found.Inputs)
		c.Writes, c.NeedsLogin, c.SiteFee, c.Unverified = found.Writes, found.NeedsLogin, found.SiteFee, found.Health.State == api.SkillUnverified
		if !found.Owned {
			c.Price = found.Price
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// A Discovery is the skills that may serve an intent, installed ones first.
type Discovery struct {
	Candidates []Candidate `json:"candidates"`
	Cost       Cost        `json:"cost"`
	Notes      []string    `json:"notes,omitempty"`
}

// Discover lists the installed skills that may serve text, which are all of them if it is empty.
// If none surely does, it pays for a search of the market. It installs and runs nothing. url may be empty.
func (a *Agent) Discover(ctx context.Context, text, url string) (Discovery, error) {
	// No skill is being asked for, and an empty text is allowed.
	r, err := a.newResolver(Intent{Text: text, URL: url, Skill: "any"})
	if err != nil {
		return Discovery{}, err
	}
	fits, err := a.fits(r.intent.Text, r.site, nil)
	if err != nil {
		return Discovery{}, err
	}
	candidates := a.candidatesOf(fits)
	if r.intent.Text != "" && a.market != "" && !slices.ContainsFunc(fits, fit.sure) {
		for _, c := range r.searchOnly(ctx) {
			if !slices.ContainsFunc(candidates, func(local Candidate) bool { return local.ID == c.ID }) {
				candidates = append(candidates, c)
			}
		}
	}
	r.Cost.Total = r.Cost.Search
	return Discovery{candidates, r.Cost, r.Notes}, nil
}

// searchOnly counts its fee as wasted, until a skill is bought for the intent.
func (r *resolver) searchOnly(ctx context.Context) []Candidate {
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
	return r.candidatesFound(found)
}

// An Inspection is all that this machine knows of an installed skill.
type Inspection struct {
	Candidate
	Digest string      `json:"digest"`
	State  skill.State `json:"state"`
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
		ResultSchema: entry.Skill.ResultSchema(), Intents: u.Intents, CheckedAt: u.CheckedAt,
	}
	for _, route := range entry.Skill.Routes() {
		i.Routes = append(i.Routes, route.Key())
	}
	return i, nil
}
