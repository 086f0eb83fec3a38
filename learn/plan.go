package learn

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A plan is the steps that lead to one outcome. It grows backwards: explaining
// a step's values adds the steps that produce them.
type plan struct {
	situation
	steps  stepsByCall
	inputs []skill.Input
	// unexplained counts the values that have no known source.
	unexplained int
	// localValues are the constants that look like data, and not like the site's vocabulary.
	localValues []string
	names       skill.Names
	// added and made give the same recorded value the same placeholder again.
	added, made map[string]string
	result      skill.Outcome
}

// stepsByCall holds the steps of a plan, each under the first call of its track.
type stepsByCall map[*call]*skill.Step

func newPlan(outcome track) *plan {
	p := &plan{steps: stepsByCall{}, names: skill.Names{}, added: map[string]string{}, made: map[string]string{}}
	p.situation = situation{outcome: outcome, planned: func(c *call) bool { return p.steps[c] != nil }}
	for _, name := range outcome[0].take.inputNames() {
		p.names[name] = true
		p.inputs = append(p.inputs, skill.Input{Name: name, Type: skill.TypeString, Required: true})
	}
	return p
}

// build adds the sign-in, then the tracks in order.
func (p *plan) build(tracks ...track) {
	if l := p.outcome[0].take.login; l != nil && l.call.index < p.outcome[0].index {
		for _, c := range l.calls() {
			// A later recording may have been signed in already.
			signIn := c.before(p.outcome)
			if signIn == nil {
				signIn = track{c}
			}
			p.add(signIn)
		}
	}
	for _, t := range tracks {
		p.add(t)
	}
}

// add returns the step for a track, and explains it if it is new.
func (p *plan) add(t track) *skill.Step {
	if step := p.steps[t[0]]; step != nil {
		return step
	}
	samples := t.samples()
	step := t[0].step(func(slot) (skill.Pair, bool) {
		s := samples[0]
		samples = samples[1:]
		return p.pair(s)
	})
	step.Errors = t.errorShapes()
	p.steps[t[0]] = &step
	return &step
}

// label is a name for the sample's value.
func (s sample) label() string {
	if s.track[0].take.holdsData(s.name) {
		return "id"
	}
	if s.place != inPath {
		return identifier(s.name, "value")
	}
	if isID(s.name) || s.track[0].take.mask(s.name) != strings.ToLower(s.name) || slices.Contains(s.track[0].take.usernames, s.name) {
		return "id"
	}
	return identifier(strings.TrimSuffix(s.name, "s"), "id")
}

func identifier(name, fallback string) string {
	return fmt.Sprintf("%.*s", skill.MaxDerivedInputName, cmp.Or(skill.InputNameFor(name), fallback))
}

// addInput declares an input for a value that no example named.
func (p *plan) addInput(s sample, in skill.Input) string {
	key := s.label() + "\x00" + strings.Join(s.values, "\x00")
	if p.added[key] != "" {
		return p.added[key]
	}
	in.Name, in.Type = p.names.Claim(s.label()), skill.TypeString
	for _, narrower := range []string{skill.TypeBoolean, skill.TypeNumber, skill.TypeInteger} {
		fits := s.every(func(_ *call, value string) bool { return skill.Input{Type: narrower}.Check(value) == nil })
		if fits && (s.bare || (optionName().MatchString(s.name) && narrower == skill.TypeInteger)) {
			in.Type = narrower
		}
	}
	p.inputs, p.added[key] = append(p.inputs, in), in.Name
	return in.Name
}

// uses reports whether an input reaches a request or, with picks, chooses a row for one.
func (steps stepsByCall) uses(name string, picks bool) bool {
	for _, step := range steps {
		texts := []string{step.Path}
		pairs := slices.Concat(step.Query, step.Headers)
		if step.Body != nil {
			texts, pairs = append(texts, step.Body.Text), append(pairs, step.Body.Fields...)
		}
		for _, pair := range pairs {
			texts = append(texts, pair.Name, pair.Value)
		}
		for _, binding := range step.Bind {
			for _, match := range binding.From.Where {
				if picks {
					texts = append(texts, match.Value)
				}
			}
		}
		if slices.ContainsFunc(template.Refs(strings.Join(texts, " ")), func(r template.Ref) bool { return r.Scope == template.Input && r.Name == name }) {
			return true
		}
	}
	return false
}

func (p *plan) writes() bool {
	for c := range p.steps {
		if c.writes && !p.outcome.signsIn(c) {
			return true
		}
	}
	return false
}

func (t track) signsIn(c *call) bool {
	l := c.take.login
	return l != nil && c.index <= l.call.index && l.call.index < t[0].index
}

// skill puts the plan together.
func (p *plan) skill(description string) (*skill.Skill, error) {
	s := &skill.Skill{Format: skill.Format, Inputs: p.inputs, Outcome: p.result}
	for _, c := range p.steps.calls() {
		if c.opaque {
			return nil, refuse(CodeUnsupported, "the task uploads a file or sends bytes that are not text, which a skill cannot hold")
		}
		if c.namesHoldData(p.steps[c]) {
			return nil, refuse(CodeUnsupported, "a request has an id, an input or a personal value in a name, a JSON key or XML markup, which a skill cannot hold")
		}
		if p.outcome.signsIn(c) {
			s.SignIn = append(s.SignIn, *p.steps[c])
		} else {
			s.Steps = append(s.Steps, *p.steps[c])
		}
	}
	last := &s.Steps[len(s.Steps)-1]
	last.Guards = append(p.outcome.guards(p.result), p.outcome.acceptance()...)
	s.Site, _ = skill.SiteOf(last.Origin) // Only calls with an origin are kept.
	s.Description = cmp.Or(p.outcome.withoutTyped(description), describe(*last, effects.MayWrite(s)))
	s.Name = skill.NameFor(s.Description)
	return s, nil
}

// isTelling reports whether a secret could not be in a skill by chance, as a plain word could.
func isTelling(secret string) bool {
	return len(secret) >= 8 && strings.ContainsFunc(secret, func(r rune) bool { return r < 'a' || r > 'z' })
}

var versionWord = lazyregexp.New(`^(api|v?\d+|json|xml|php|graphql)$`)

func describe(step skill.Step, writes bool) string {
	path := template.Rewrite(step.Path, func(template.Ref) string { return "" })
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	subject := slices.DeleteFunc(words.Of(path+" "+step.Operation()), versionWord().MatchString)
	verb := "Read"
	if writes {
		verb = "Send"
	}
	text := verb + " " + cmp.Or(strings.Join(subject, " "), "the top page")
	if refs := template.Refs(step.Path); len(refs) > 0 {
		text += " by " + refs[len(refs)-1].Name
	}
	return text
}
