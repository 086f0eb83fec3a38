package judge

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

// maxVariedInputs bounds the requests that telling two skills apart costs their site.
const maxVariedInputs = 4

// A likeness is a submission that answered as a listed skill does. next has the listed skill's input names.
type likeness struct {
	*reviewer
	listed Listed
	next   *skill.Skill
	// probe and gate are the submission's own.
	probe map[string]string
	gate  verify.Verdict
}

// isCoincidence reports whether the two do different things, and only their probes happen to find the same records, as
// a search for "rope" and a filter on kind=rope may. A description is free to write, so it only earns the trial. The
// evidence is an input that the site answers differently through each skill.
func (k likeness) isCoincidence(ctx context.Context) bool {
	current := k.listed.Skill
	asksAlike := sameOutcomeRoute(current, k.next) && !k.takesOtherInputs()
	if asksAlike || fit.SameTask(current.Description, k.next.Description) {
		return false
	}
	// A skill that is broken differs from everything, its own repair included.
	if k.run(ctx, current, k.listed.Probe).Status != verify.Passed {
		return false
	}
	if slices.ContainsFunc(required(current), k.picksRecordBy) {
		return true
	}
	everAgreed := false
	for _, inputs := range k.trials() {
		ours, theirs := k.run(ctx, k.next, inputs), k.run(ctx, current, inputs)
		differs := false
		switch {
		case ours.Status == verify.Passed && theirs.Status == verify.Passed:
			differs = FingerprintOf(ours.Answer).isDistinctive() && !k.isDuplicate(ctx, k.listed, k.next, inputs)
			everAgreed = true
		case ours.Status == verify.Passed && findsNothing(theirs):
			differs = findsNothing(k.run(ctx, current, inputs))
		case theirs.Status == verify.Passed && findsNothing(ours):
			differs = k.siteChoseNothing(inputs, ours) && findsNothing(k.run(ctx, k.next, inputs))
		}
		if differs && !k.onlyReadsOtherwise(ctx, inputs, theirs) {
			return true
		}
	}
	// If no inputs could be sent through both, all that agreed was two answers to two different questions.
	return !everAgreed && k.takesOtherInputs()
}

// onlyReadsOtherwise reports whether the site gave the submission the listed skill's answer, and only its way of reading
// the response made another of it. A seller can predict the trials, and write a selector that goes astray on just those.
// Responses cannot be compared whole, since a page repeats its address and the time. So the submission's requests are
// sent again, and read as the listed skill reads.
func (k likeness) onlyReadsOtherwise(ctx context.Context, inputs map[string]string, theirs verify.Verdict) bool {
	crossed := k.next.Clone()
	crossed.Outcome = k.listed.Skill.Clone().Outcome
	// Where the site does not choose the rows, a filter is the task itself.
	if len(crossed.Outcome.From.Where) > 0 || !hasRequiredInputs(k.listed.Skill, k.next) {
		crossed.Outcome.From.Where = k.next.Outcome.From.Where
	}
	if reflect.DeepEqual(crossed.Outcome, k.next.Outcome) || crossed.Validate() != nil {
		return false
	}
	if findsNothing(theirs) {
		// Another route's markup may have nothing for the listed selector, whatever is asked.
		return findsNothing(k.run(ctx, crossed, inputs)) && k.run(ctx, crossed, k.probe).Status == verify.Passed
	}
	return k.isDuplicate(ctx, k.listed, crossed, inputs)
}

// picksRecordBy reports whether the submission never sends an input that the listed skill sends as a parameter. It finds
// the record of that name in a list, and asks for the record in another way. The issues with the label "rope" may
// be all that mention rope for every label, so no probe need tell the two apart.
func (k likeness) picksRecordBy(in skill.Input) bool {
	carries := func(p skill.Parameter) bool { return slices.Contains(inputsIn(p.Name+p.Value), in.Name) }
	theirs := k.listed.Skill.Steps[len(k.listed.Skill.Steps)-1].Parameters()
	at := slices.IndexFunc(theirs, carries)
	if at < 0 || theirs[at].Place == skill.InPath {
		return false
	}
	picks := false
	for _, step := range k.next.Steps {
		if slices.ContainsFunc(step.Parameters(), func(p skill.Parameter) bool {
			return carries(p) || strings.EqualFold(p.Name, theirs[at].Name) && len(template.Refs(p.Value)) > 0
		}) {
			return false
		}
		for _, binding := range step.Bind {
			picks = picks || slices.ContainsFunc(binding.From.Where, func(m skill.Match) bool {
				return m.Is == skill.Equals && slices.Contains(inputsIn(m.Value), in.Name)
			})
		}
	}
	return picks
}

func findsNothing(v verify.Verdict) bool {
	return v.Code == verify.CodeEmpty || v.Code == replay.CodeNotFound || v.Code == replay.CodeNoMatch
}

// takesOtherInputs reports whether the submission requires an input that the listed skill lacks, or sends elsewhere.
func (k likeness) takesOtherInputs() bool {
	return slices.ContainsFunc(required(k.next), func(in skill.Input) bool {
		return !hasInput(k.listed.Skill, in.Name) || !sendAlike(k.next, k.listed.Skill, in.Name)
	})
}

// trials returns both probes, and then the submission's with one input changed at a time.
func (k likeness) trials() []map[string]string {
	trials := []map[string]string{k.probe}
	if listed := overlay(k.probe, k.listed.Probe); !maps.Equal(listed, k.probe) {
		trials = append(trials, listed)
	}
	// The last inputs are usually the ones that set a task apart: the first name its database or project.
	inputs := required(k.next)
	for _, in := range slices.Backward(inputs[max(0, len(inputs)-maxVariedInputs):]) {
		values := verify.Harvest(in.Name, k.probe[in.Name], k.gate.Answer)
		values = slices.Clip(values[:min(len(values), 2)])
		if !hasInput(k.listed.Skill, in.Name) && k.showsInEveryRow(in.Name) {
			values = append(values, in.Nonsense(k.probe[in.Name]))
		}
		for _, value := range values {
			trials = append(trials, overlay(k.probe, map[string]string{in.Name: value}))
		}
	}
	return trials
}

func (k likeness) showsInEveryRow(input string) bool {
	return verify.AnswersAsSearch(k.gate, map[string]string{input: k.probe[input]})
}

// siteChoseNothing reports whether the submission found nothing because the site reads its inputs in another way. A
// copy can be made to find nothing too: by a constant, by a filter of its own, or by an input that spoils its request.
func (k likeness) siteChoseNothing(inputs map[string]string, ours verify.Verdict) bool {
	for name, value := range inputs {
		if !hasInput(k.listed.Skill, name) && value != k.probe[name] {
			return ours.Code == verify.CodeEmpty && k.showsInEveryRow(name)
		}
	}
	known := constantsOf(k.listed.Skill)
	addsConstant := slices.ContainsFunc(constantsOf(k.next), func(text string) bool { return !slices.Contains(known, text) })
	return k.takesOtherInputs() && !addsConstant && len(k.next.Outcome.From.Where) == 0
}

// constantsOf returns the fixed text that the last step sends in its query and body, whatever its route.
func constantsOf(s *skill.Skill) (constants []string) {
	for _, p := range s.Steps[len(s.Steps)-1].Parameters() {
		fixed := template.Rewrite(p.Value, func(template.Ref) string { return "" })
		if fixed != "" && (p.Place == skill.InQuery || p.Place == skill.InBody) {
			constants = append(constants, p.Name+"="+fixed)
		}
	}
	return constants
}
