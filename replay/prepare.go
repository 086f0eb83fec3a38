package replay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Prepared is a valid skill with all that can be worked out before a call.
// It is safe for concurrent use, as long as nobody changes the skill.
type Prepared struct {
	skill              *skill.Skill
	writes, needsLogin bool
	// unproven marks a skill that is treated as a write only for want of evidence that it reads.
	unproven bool
	// opening is the skill's Visit and SignIn, which open a session, and main is its Steps.
	opening, refreshSteps, main []preparedStep
	// sources are by the name of the binding.
	sources map[string]source
	// sessionKey lets skills share a session only if they open it by the same requests. It is empty if they open none.
	sessionKey string
}

type preparedStep struct {
	skill.Step
	// place is for a message, as in "sign-in 1 of 2".
	place string
	// opens marks a step that opens or renews a session. A step is repeatable if it may be retried after an error.
	writes, opens, repeatable bool
	// steerable marks a read that a run's values could turn into a write.
	steerable bool
	// followsPlainWrite says that an earlier step is a write by its own request, and not only by the skill's label.
	followsPlainWrite bool
	// fromScripts are the bindings that take further requests. Bind has only those that the response itself gives.
	fromScripts []skill.Binding
	// lists are those of its placeholders that stand for several values.
	lists []template.Ref
}

// A source is what is known of a binding before it has a value.
type source struct {
	origin string
	// secret marks a value that was obtained with a secret, and token one whose name or use shows it to be a token.
	secret, token bool
	// choosable marks a row's value, which the caller may choose if several rows fit.
	choosable bool
	// chosen marks a value whose row is picked by matching, as a label's id is by the label.
	chosen bool
	// each marks a binding that takes all the values that it finds.
	each bool
	// list names the input whose items each pick one of those values, if there is one.
	list string
	// needs names the inputs and bindings that decide its value.
	needs []string
}

// Prepare validates a skill and analyses it once, for many runs.
func Prepare(s *skill.Skill) (*Prepared, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s = s.InASCII()
	effect := effects.Of(s).Effect
	p := &Prepared{
		skill: s, writes: effect != effects.Reads, unproven: effect == effects.Unproven,
		needsLogin: s.NeedsLogin(), sources: map[string]source{},
	}
	var inHeaders []string
	for _, step := range s.Requests() {
		inHeaders = append(inHeaders, skill.Step{Headers: step.Headers}.Uses(template.Bind)...)
	}
	opening := slices.Concat(s.Visit, s.SignIn)
	verdicts := effects.OfEachStep(s)
	p.opening = p.prepare(opening, verdicts, true, inHeaders)
	p.refreshSteps = p.prepare(s.Refresh, verdicts[len(opening):], true, inHeaders)
	p.main = p.prepare(s.Steps, verdicts[len(opening)+len(s.Refresh):], false, inHeaders)
	if len(opening) > 0 {
		for i := range opening {
			opening[i].Description = ""
		}
		steps, _ := json.Marshal(opening) // Strings, numbers and lists always encode.
		p.sessionKey = fmt.Sprintf("%.16x", sha256.Sum256(steps))
	}
	return p, nil
}

func (p *Prepared) prepare(steps []skill.Step, verdicts []effects.Verdict, opens bool, inHeaders []string) []preparedStep {
	var prepared []preparedStep
	for i, step := range steps {
		writes := verdicts[i].Effect != effects.Reads
		// A sign-in is no write, but repeating one can lock an account.
		isSignIn := opens && effects.StepMayWrite(step)
		// In a skill that writes, a step that sends the task's values and binds nothing could be the write itself.
		sendsValues := len(step.Uses(template.Input))+len(step.Uses(template.Bind)) > 0
		isInAnswer := func(b skill.Binding) bool { return !b.InRefusal }
		mayAct := p.writes && !opens && sendsValues && !slices.ContainsFunc(step.Bind, isInAnswer)
		prepared = append(prepared, withScriptsApart(preparedStep{
			Step: step, writes: writes, opens: opens, repeatable: !writes && !isSignIn && !mayAct && len(step.Uploads()) == 0,
			steerable:         !writes && !isSignIn && effects.Steerable(step),
			place:             placeOf(i, len(steps), opens),
			lists:             slices.DeleteFunc(step.Refs(), func(ref template.Ref) bool { return !p.skill.IsList(ref) }),
			followsPlainWrite: slices.ContainsFunc(steps[:i], effects.StepMayWrite),
		}))
		if len(step.Bind) == 0 {
			continue
		}
		bound := step.Uses(template.Bind)
		secret := opens || p.skill.UsesSavedCookies() || len(step.Uses(template.Vault)) > 0 ||
			slices.ContainsFunc(bound, func(name string) bool { return p.sources[name].secret })
		needs := slices.Concat(step.Uses(template.Input), bound)
		for _, binding := range step.Bind {
			s := source{origin: step.Origin, secret: secret, needs: slices.Clip(needs), each: binding.Each}
			s.list, _ = p.skill.ListOf(binding)
			s.chosen = len(binding.From.Where) > 0
			for _, match := range binding.From.Where {
				for _, ref := range template.Refs(match.Value) {
					s.needs = append(s.needs, ref.Name)
				}
			}
			looksLikeToken := binding.InRefusal || sensitive.IsTokenName(binding.Name) || slices.Contains(inHeaders, binding.Name)
			s.token = len(binding.From.Where) == 0 && looksLikeToken
			// A whole record may hold keys and passwords, which an option would show to the caller.
			s.choosable = !opens && !s.token && binding.From.Rows != "" && !binding.From.Whole
			if _, known := p.sources[binding.Name]; !known {
				p.sources[binding.Name] = s
			}
		}
	}
	return prepared
}

func placeOf(index, steps int, opens bool) string {
	place := fmt.Sprintf("%d of %d", index+1, steps)
	if opens {
		return "sign-in " + place
	}
	return place
}

func (p *Prepared) last() preparedStep { return p.main[len(p.main)-1] }
