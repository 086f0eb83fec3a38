package replay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// Prepared is a valid skill with all that can be worked out before a call.
// It is safe for concurrent use, as long as nobody changes the skill.
type Prepared struct {
	skill              *skill.Skill
	writes, needsLogin bool
	// opening is the visit, then the sign-in.
	opening, renewal, main []preparedStep
	// sources are by the name of the binding.
	sources map[string]source
	// sessionKey lets skills share a session only if they open it by the same requests. It is empty if they open none.
	sessionKey string
}

type preparedStep struct {
	skill.Step
	// opens marks a step of a session. It has no effect to report, but may not be repeatable.
	writes, opens, repeatable bool
}

// A source is what is known of a binding before it has a value.
type source struct {
	origin string
	// secret marks what was obtained with a secret, and token what looks like one.
	secret, token bool
	choosable     bool
	// needs names the inputs and bindings that decide its value.
	needs []string
}

var tokenNames = words.NewSet("token csrf xsrf csrftoken csrfmiddlewaretoken sectok nonce authorization secret session signature jwt")

// Prepare validates a skill and analyses it once, for many runs.
func Prepare(s *skill.Skill) (*Prepared, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	p := &Prepared{skill: s, writes: s.Writes(), needsLogin: s.NeedsLogin(), sources: map[string]source{}}
	var inHeaders []string
	for _, step := range s.Requests() {
		inHeaders = append(inHeaders, skill.Step{Headers: step.Headers}.Uses(template.Bind)...)
	}
	opening := slices.Concat(s.Visit, s.SignIn)
	p.opening, p.renewal, p.main = p.prepare(opening, true, inHeaders), p.prepare(s.Refresh, true, inHeaders), p.prepare(s.Steps, false, inHeaders)
	for i, step := range s.Visit {
		p.opening[i].writes = s.StepWrites(step)
	}
	for _, steps := range [][]preparedStep{p.opening[len(s.Visit):], p.renewal} {
		for i, step := range steps {
			// Whatever is sent there besides the sign-in itself is a write like any other.
			steps[i].writes = (&skill.Skill{Inputs: s.Inputs, SignIn: []skill.Step{step.Step}}).Writes()
		}
	}
	if len(opening) > 0 {
		for i := range opening {
			opening[i].Description = ""
		}
		steps, _ := json.Marshal(opening) // Strings, numbers and lists always encode.
		p.sessionKey = fmt.Sprintf("%.16x", sha256.Sum256(steps))
	}
	return p, nil
}

func (p *Prepared) prepare(steps []skill.Step, opens bool, inHeaders []string) []preparedStep {
	var prepared []preparedStep
	for _, step := range steps {
		writes := (opens || p.writes) && p.skill.StepWrites(step)
		// A label does not say which step writes, so then any may.
		prepared = append(prepared, preparedStep{Step: step, writes: !opens && (writes || p.skill.Write), opens: opens, repeatable: !writes})
		if len(step.Bind) == 0 {
			continue
		}
		bound := step.Uses(template.Bind)
		secret := opens || p.skill.UsesSavedCookies() || len(step.Uses(template.Vault)) > 0 ||
			slices.ContainsFunc(bound, func(name string) bool { return p.sources[name].secret })
		needs := slices.Concat(step.Uses(template.Input), bound)
		for _, binding := range step.Bind {
			s := source{origin: step.Origin, secret: secret, needs: slices.Clip(needs)}
			for _, match := range binding.From.Where {
				for _, ref := range template.Refs(match.Value) {
					s.needs = append(s.needs, ref.Name)
				}
			}
			s.token = len(binding.From.Where) == 0 && (tokenNames.In(binding.Name) || slices.Contains(inHeaders, binding.Name))
			s.choosable = !opens && !s.token && binding.From.Rows != ""
			if _, known := p.sources[binding.Name]; !known {
				p.sources[binding.Name] = s
			}
		}
	}
	return prepared
}

func (p *Prepared) last() preparedStep { return p.main[len(p.main)-1] }
