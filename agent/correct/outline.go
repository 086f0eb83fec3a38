package correct

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An Outline is what a skill's user checks, besides its inputs and fields, to see whether it was learned rightly.
type Outline struct {
	// Request is the method and path of the last request that may write, or else of the one that gives the answer.
	Request string `json:"request,omitempty"`
	// Fixed has the values that every run sends, by the labels with which each can be made an input.
	Fixed map[string]string `json:"fixed,omitempty"`
	// Effect is reads, writes or unproven. Because is the weightiest evidence against a read.
	Effect  effects.Effect `json:"effect"`
	Because string         `json:"because,omitempty"`
	// Unexplained names the values whose source was not found, which a caller or the vault must give.
	Unexplained []string `json:"unexplained,omitempty"`
	// Proof is how far a read got when it was tried with other values.
	Proof skill.ProofVerdict `json:"proof,omitempty"`
	// Lost has the user's corrections that did not fit when the skill was last learned or delivered.
	Lost string `json:"lost,omitempty"`
}

// OutlineOf returns a skill's outline. hide masks the secrets that its caller knows of, and may be nil.
func OutlineOf(s *skill.Skill, hide func(string) string) Outline {
	const mostFixed, longest = 20, 160
	shown := func(text string) string {
		if hide != nil {
			text = hide(text)
		}
		if runes := []rune(text); len(runes) > longest {
			return string(runes[:longest]) + "…"
		}
		return text
	}
	verdict := effects.Of(s)
	o := Outline{Effect: verdict.Effect, Unexplained: s.Unexplained, Proof: s.Local.Proof.Verdict, Fixed: map[string]string{}}
	o.Lost = Summary(s.Local.Corrections.Lost...)
	if verdict.Effect != effects.Reads && len(verdict.Evidence) > 0 {
		o.Because = shown(verdict.Evidence[0])
	}
	if s.Rendered {
		return o
	}
	last := s.Steps[len(s.Steps)-1]
	if writes := writingSteps(s); len(writes) > 0 {
		last = writes[len(writes)-1]
	}
	path := template.Rewrite(last.Path, func(ref template.Ref) string { return "{" + ref.Name + "}" })
	for _, v := range fixedValues(s) {
		if isHidden(v.Assessment) {
			path, v.Value = strings.ReplaceAll(path, v.Value, mask.TypedMark), mask.TypedMark
		}
		// The request shows its own path, and a path's words are seldom values.
		isRouteWord := v.Place == skill.InPath && !isRecordSegment(v.Assessment)
		isBrowsers := v.Place == skill.InHeader && slices.Contains(browserHeaders, strings.ToLower(v.Name))
		isProtocol := sharing.ByForm(s, v.Constant).Evidence == sharing.ProtocolEvidence
		if !isRouteWord && !isBrowsers && !isProtocol && len(o.Fixed) < mostFixed {
			o.Fixed[v.Label] = shown(v.Value)
		}
	}
	o.Request = shown(fmt.Sprintf("%s %s", last.Method, path))
	return o
}

// writingSteps returns the task's steps that are not shown to read. A label counts against every step, so those that
// may write by themselves are preferred.
func writingSteps(s *skill.Skill) (steps []skill.Step) {
	verdicts := effects.OfEachStep(s)
	for i, verdict := range verdicts[len(verdicts)-len(s.Steps):] {
		if verdict.Effect != effects.Reads {
			steps = append(steps, s.Steps[i])
		}
	}
	if slices.ContainsFunc(steps, effects.StepMayWrite) {
		return slices.DeleteFunc(steps, func(step skill.Step) bool { return !effects.StepMayWrite(step) })
	}
	return steps
}

// browserHeaders say how a request is spelt and where it came from, and never what is asked.
var browserHeaders = []string{"accept", "accept-language", "content-type", "origin", "referer", "x-requested-with"}

// fixedValues returns the constants that the task's own steps send as values.
func fixedValues(s *skill.Skill) []sharing.Value {
	sent := map[skill.Constant]bool{}
	for _, step := range s.Steps {
		for _, c := range sharing.SentBy(step) {
			sent[c] = c.Place != skill.InName && c.Place != skill.InDocument
		}
	}
	return slices.DeleteFunc(valuesOf(s), func(v sharing.Value) bool { return !sent[v.Constant] })
}

func valuesOf(s *skill.Skill) []sharing.Value { return sharing.Values(sharing.WithProvenance(s)) }

// isHidden reports whether a constant may be a secret of the user's, so that no caller is shown it.
func isHidden(a skill.Assessment) bool {
	return a.Standing != skill.Shareable && !sensitive.IsFlag(a.Value) &&
		(isSecretName(a.Name) && a.Place != skill.InField || sensitive.HoldsToken(a.Value))
}

// isSecretName leaves out the names, such as "key" and "session", that are as often those of ordinary data.
func isSecretName(name string) bool {
	return sensitive.IsPasswordName(name) || sensitive.IsTokenName(name)
}

// isRecordSegment reports whether a constant in a path names a record, and not a route.
func isRecordSegment(a skill.Assessment) bool {
	isProtocol := a.Evidence == sharing.ProtocolEvidence
	return a.Standing == skill.Private || strings.ContainsAny(a.Value, "0123456789") && !isProtocol
}
