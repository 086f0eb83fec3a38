package library

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/export"
)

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
	// Doubt says why the skill is not a sure fit for the intent.
	Doubt string `json:"doubt,omitempty"`
	// Risk says why the skill is not bought or run unasked, however well it fits.
	Risk       string `json:"risk,omitempty"`
	Writes     bool   `json:"writes"`
	NeedsLogin bool   `json:"needs_login"`
	Installed  bool   `json:"installed"`
	// Warmth is Warm, Rendered or Cold.
	Warmth string `json:"warmth"`
	// Price and SiteFee are the market's figures, for a skill that is not installed. Unverified is set if the market
	// could not verify the skill.
	Price      usdc.Amount `json:"price,omitempty"`
	SiteFee    usdc.Amount `json:"site_fee,omitempty"`
	Unverified bool        `json:"unverified,omitempty"`
	// Misfits counts the buyers who said that it was not what they had asked for.
	Misfits int `json:"misfits,omitempty"`
	// The remaining figures are for this version on this machine. The times cover its latest 20 successes.
	Runs      int     `json:"runs"`
	Successes int     `json:"successes"`
	P50MS     float64 `json:"p50_ms,omitempty"`
	P95MS     float64 `json:"p95_ms,omitempty"`
	// Broken is why its latest check failed.
	Broken string `json:"broken,omitempty"`
	// Arguments are those of a call that runs the skill. Each required input has a placeholder, such as WORD for word.
	Arguments Arguments `json:"arguments"`
}

// Arguments are those of a run. With the intent among them, the choice is remembered.
type Arguments struct {
	Intent string       `json:"intent,omitempty"`
	URL    string       `json:"url,omitempty"`
	Skill  string       `json:"skill"`
	Inputs skill.Values `json:"inputs"`
	// Brief asks the MCP server for a short reply.
	Brief bool `json:"brief,omitempty"`
}

func newCandidate(id, site, name, description string, inputs []skill.Input) Candidate {
	next := Arguments{Skill: id, Inputs: map[string]string{}}
	for _, in := range MissingInputs(inputs, nil) {
		if next.Inputs[in.Name] = strings.ToUpper(in.Name); in.Type == skill.TypeArray {
			next.Inputs[in.Name] = skill.List(next.Inputs[in.Name])
		}
	}
	return Candidate{
		ID: id, Site: site, Name: name, Description: description, InputSchema: export.InputSchema(inputs), Warmth: Cold,
		Arguments: next,
	}
}

// Candidate describes an installed skill, with how it has fared here.
func (lib *Library) Candidate(entry Entry) Candidate {
	s, u := entry.Skill, lib.Usages().Of(entry)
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

// CandidateForSale describes a skill that a market lists.
func CandidateForSale(found api.Result) Candidate {
	c := newCandidate(found.ID, found.Site, found.Name, found.Description, found.Inputs)
	c.ResultFields, c.Writes, c.NeedsLogin = append([]string{}, found.ResultFields...), found.Writes, found.NeedsLogin
	c.SiteFee, c.Unverified, c.Misfits = found.SiteFee, found.Health.State == api.SkillUnverified, found.Misfits
	if !found.Owned {
		c.Price = found.Price
	}
	return c
}

// An Inspection is all that this machine knows of an installed skill.
type Inspection struct {
	Candidate
	Digest string      `json:"digest"`
	State  skill.State `json:"state"`
	// Verdict says whether it reads or writes, and why.
	effects.Verdict
	// Fingerprint is that of the product which the skill was learned on, if its pages showed any.
	Fingerprint *skill.Product `json:"fingerprint,omitempty"`
	// Market is the URL of the market that sold the skill, if it was bought.
	Market string `json:"market,omitempty"`
	// ResultSchema is the JSON Schema of its result.
	ResultSchema json.RawMessage `json:"result_schema"`
	// Routes are the routes that the skill calls, and Intents the intents that it has served.
	Routes    []string  `json:"routes"`
	Intents   []string  `json:"intents,omitempty"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// Proof is what the site showed when a read that was taught here was tried with other values.
	Proof skill.ReadProof `json:"proof,omitzero"`
	// Why is the evidence for each step and value. Only a skill that was learned here has any.
	Why []skill.StepReason `json:"why,omitempty"`
}

// WithoutWhy leaves out the evidence for each step, which is longer than all the rest.
func (i Inspection) WithoutWhy() Inspection {
	i.Why = nil
	return i
}

// Inspect describes an installed skill.
func (lib *Library) Inspect(id string) (Inspection, error) {
	entry, err := lib.Get(id)
	if err != nil {
		return Inspection{}, lib.WithNearIDs(id, err)
	}
	u := lib.Usages().Of(entry)
	i := Inspection{
		Candidate: lib.Candidate(entry), Digest: entry.Digest(), State: lib.state(entry), Market: entry.Source.Market,
		Verdict: effects.Of(entry.Skill), ResultSchema: export.ResultSchema(entry.Skill), Intents: u.Intents,
		CheckedAt: u.CheckedAt, Why: entry.Skill.Local.Why, Proof: entry.Skill.Local.Proof, Fingerprint: entry.Skill.Product,
	}
	for _, route := range entry.Skill.Routes() {
		i.Routes = append(i.Routes, route.Key())
	}
	return i, nil
}

// MissingInputs returns the required inputs that are not given.
func MissingInputs(inputs []skill.Input, given map[string]string) []skill.Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(in skill.Input) bool {
		_, ok := given[in.Name]
		return ok || !in.Required
	})
}
