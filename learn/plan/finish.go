package plan

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// finish makes the skill, with all that surrounds its steps: paging, sessions, descriptions and the graph.
func (p *plan) finish(intent string, all classify.Accesses) (*skill.Skill, error) {
	paging, refresh, auth := p.paging(), p.refresh(all), p.authentication(all)
	s, err := p.skill(intent)
	if err != nil {
		return nil, err
	}
	s.Auth, s.Refresh = auth, refresh
	if p.noteEffects(s); !p.writes() {
		s.Paging = paging
	}
	if s.UsesSavedCookies() || len(s.SignIn) > 0 {
		last := &s.Steps[len(s.Steps)-1]
		last.Guards = append(last.Guards, answer.SignedInGuard(p.Outcome)...)
	}
	if !s.UsesSavedCookies() {
		s.Visit = p.visit()
	}
	if s.UsesSavedCookies() || len(s.SignIn) > 0 {
		s.Local.Witnesses = answer.Witnesses(p.Outcome)
	}
	s.Unexplained = p.unexplainedNames(s)
	describeSteps(s)
	if intent == "" {
		s.Description += returning(s.Outcome)
	}
	if !p.Surveying {
		s.Graph = p.prefetched(s)
	}
	s.Graph = graph.Edges(s)
	s.Local.Provenance, s.Local.Recorded = p.provenance(s, all), recordedSecrets(p.Outcome, s)
	s.Product, s.Local.Why = p.product(s, all), p.why(s)
	s.ID = sharing.ShapeOf(s).ID()
	return s, checkSkill(p.Outcome, s)
}

// checkSkill refuses a skill that cannot be run, or that holds a secret.
func checkSkill(t decode.Series, s *skill.Skill) error {
	if err := s.Validate(); err != nil {
		return refusal.New(refusal.CodeUnsupported, "%v", err)
	}
	if err := checkWaits(t, s); err != nil {
		return err
	}
	// The whole skill is checked, and not only its shape, since a secret must not be stored as a local value either.
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if len(text) > skill.MaxBytes {
		return refusal.New(refusal.CodeUnsupported, "the skill would be larger than %d KiB", skill.MaxBytes>>10)
	}
	if !holdsSecret(t, text) {
		return nil
	}
	where := "its result or description"
	for i, step := range s.Requests() {
		if text, err := json.Marshal(step); err == nil && holdsSecret(t, text) {
			where = fmt.Sprintf("its request %d (a %s)", i+1, step.Method)
		}
	}
	return refusal.New(refusal.CodeUnsupported, "the skill would hold a password or a cookie in %s: "+
		"record the task again from before signing in, so that the value can be traced", where)
}

func holdsSecret(t decode.Series, encoded []byte) bool {
	return slices.ContainsFunc(t, func(c *decode.Call) bool {
		return slices.ContainsFunc(c.Example.Secrets, func(secret string) bool {
			return decode.IsTelling(secret) && bytes.Contains(encoded, []byte(template.JSONText(secret)))
		})
	})
}

// unexplainedNames returns the inputs that nobody typed, and the secrets that are no known kind of credential.
func (p *plan) unexplainedNames(s *skill.Skill) []string {
	var names []string
	inPath := skill.Step{Path: s.Steps[len(s.Steps)-1].Path}.Uses(template.Input)
	for key, name := range p.added {
		// Without examples, an id or a plain word is an ordinary input, and does not count as unexplained.
		chosen := p.Surveying && (slices.Contains(inPath, name) || decode.IDNames.In(name) || !sensitive.HoldsToken(key))
		if !chosen && slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name && in.Required }) {
			names = append(names, name)
		}
	}
	for _, name := range s.Secrets() {
		stored := s.Auth != nil && slices.ContainsFunc(s.Auth.Stored, func(stored skill.Stored) bool { return stored.Secret == name })
		known := name == "username" || name == "basic" || sensitive.MayBeSignInPassword(name) || strings.HasPrefix(name, "client_") ||
			classify.KeyName().MatchString(name) || tokenName().MatchString(name) && !classify.IsForgeryToken(name)
		if !stored && !known && !slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func describeSteps(s *skill.Skill) {
	for i := range s.Visit {
		s.Visit[i].Description = "Get a guest's cookies"
	}
	for i := range s.Refresh {
		s.Refresh[i].Description = "Renew the session"
	}
	for i, step := range s.SignIn {
		s.SignIn[i].Description = "Prepare to sign in" + giving(step)
		if i == len(s.SignIn)-1 {
			s.SignIn[i].Description = "Sign in" + giving(step)
		}
	}
	writes := stepWrites(s)
	for i, step := range s.Steps {
		text := describe(step, writes[i])
		if inputs := (skill.Step{Query: step.Query, Body: step.Body}).Uses(template.Input); len(inputs) > 0 {
			text += ", given " + someOf(inputs)
		}
		if text += giving(step); i == len(s.Steps)-1 {
			text += returning(s.Outcome)
		}
		s.Steps[i].Description = text
	}
}

func giving(step skill.Step) string {
	names := bindingNames(step)
	if len(names) == 0 {
		return ""
	}
	return ", to get " + someOf(names)
}

// returning names the outermost fields of a result.
func returning(o skill.Outcome) string {
	var names []string
	for _, field := range o.Fields {
		if name := decode.Identifier(decode.LastKey(field.Path), ""); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return skill.Returning + someOf(names)
}

const maxNamed = 8

func someOf(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// withoutTyped writes an input's name where the intent repeats its value.
func withoutTyped(t decode.Series, intent string) string {
	for _, c := range t {
		for _, name := range c.Example.InputNames() {
			if value := c.Example.Inputs[name]; c.Example.IsSensitive(value) {
				intent = regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(value, ""))).ReplaceAllLiteralString(intent, "{"+name+"}")
			}
		}
	}
	return intent
}
