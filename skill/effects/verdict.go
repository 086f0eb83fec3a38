// Package effects judges whether a request, or a whole skill, only reads or may change something on its site.
//
// A request counts as a read only if its method, its protocol, its teacher or its user says so, and nothing
// disagrees. A word in a request, a page or a seller's label can make a verdict stricter, and never looser.
package effects

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An Effect is what a request, or a whole skill, does to a site.
type Effect string

// The effects.
const (
	// Reads means that the method, the protocol, the teacher or the user says so, and nothing disagrees.
	Reads Effect = "reads"
	// Unproven is not shown to read. It is treated as a write until somebody says that it reads.
	Unproven Effect = "unproven"
	// Writes has evidence of a write, which only a person can overrule.
	Writes Effect = "writes"
)

func (e Effect) strictness() int { return slices.Index([]Effect{Reads, Unproven, Writes}, e) }

// IsStricterThan reports whether e is further from a read than other is.
func (e Effect) IsStricterThan(other Effect) bool { return e.strictness() > other.strictness() }

// A Verdict is an effect, with its evidence in plain words. The evidence may quote a site or a seller.
type Verdict struct {
	Effect   Effect   `json:"effect"`
	Evidence []string `json:"evidence"`
}

// Of judges a skill by its requests, its description, its label and what is known of it here.
func Of(s *skill.Skill) Verdict { return judge(s).Verdict }

// OfEachStep returns the verdict on each of Requests. Signing in counts as a read.
func OfEachStep(s *skill.Skill) []Verdict { return judge(s).steps }

// MayWrite reports whether a skill must be treated as a write, which is whenever it is not shown to read.
func MayWrite(s *skill.Skill) bool { return Of(s).Effect != Reads }

// OfStep judges a request by itself.
func OfStep(s skill.Step) Verdict { return OfRecordedStep(s, nil, false) }

// StepMayWrite reports whether a request, by itself, is not shown to read.
func StepMayWrite(s skill.Step) bool { return OfStep(s).Effect != Reads }

// OfRecordedStep judges the request with the evidence from its recording.
// intentReads says that its teacher's intent plainly reads.
func OfRecordedStep(s skill.Step, recorded []skill.Finding, intentReads bool) Verdict {
	r := requestOf(s)
	return weigh(r, append(r.findings(), recorded...), intentReads)
}

func weigh(r request, findings []skill.Finding, intentReads bool) Verdict {
	var heaviest skill.Weight
	for _, f := range findings {
		heaviest = max(heaviest, f.Weight)
	}
	switch because := r.readsBecause(); {
	case heaviest == skill.Proof:
		return Verdict{Writes, textsOf(findings)}
	case heaviest == skill.Doubt, heaviest == skill.Hint && !intentReads:
		return Verdict{Unproven, textsOf(findings)}
	case because != "":
		return Verdict{Reads, []string{because + ", and nothing says that it writes"}}
	case intentReads && r.method == http.MethodPost:
		return Verdict{Reads, []string{"its teacher's intent plainly reads, and nothing says that it writes"}}
	}
	return Verdict{Unproven, []string{"neither its method nor its protocol says that it reads"}}
}

// textsOf puts the heaviest findings first.
func textsOf(findings []skill.Finding) []string {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b skill.Finding) int { return int(b.Weight - a.Weight) })
	var texts []string
	for _, f := range findings[:min(len(findings), maxEvidence)] {
		if !slices.Contains(texts, f.Text) {
			texts = append(texts, f.Text)
		}
	}
	return texts
}

// maxEvidence limits the findings that a verdict shows for one request.
const maxEvidence = 8

// A judgement is the verdict on a skill, and on each of its Requests.
type judgement struct {
	Verdict
	steps []Verdict
}

func judge(s *skill.Skill) judgement {
	local, claims := s.Local.Effects, claims(s)
	j := judgeWith(s, claims, false)
	switch {
	case j.Effect == Reads:
	case local.Statement.Says == skill.SaysRead && (j.Effect == Unproven || local.Statement.ByPerson):
		said := "its user or teacher said that it reads"
		if j.Effect == Writes {
			said = "a person said that it reads, and overruled the evidence below"
		}
		for i, step := range j.steps {
			if step.Effect != Reads {
				j.steps[i] = Verdict{Reads, []string{said}}
			}
		}
		j.Verdict = Verdict{Reads, append([]string{said}, j.Evidence...)}
	case j.Effect == Unproven && len(claims) == 0 && JudgeIntent(local.Intent).Reads:
		// If the intent says "read" and one request has evidence of a write, the intent cannot be trusted for the
		// others either. So it makes every request a read, or none.
		if vouched := judgeWith(s, nil, true); vouched.Effect == Reads {
			j = vouched
		}
	}
	return j
}

// claims returns the evidence of a write that is about the whole skill and names no step: its statement,
// its label, its intent, its description and what it inherited.
func claims(s *skill.Skill) (claims []skill.Finding) {
	local := s.Local.Effects
	claims = slices.Clone(local.Inherited)
	if local.Statement.Says == skill.SaysWrite {
		claims = append(claims, skill.Finding{Weight: skill.Proof, Text: "its user or teacher said that it writes"})
	}
	if s.Write && !local.Labelled {
		claims = append(claims, skill.Finding{Weight: skill.Proof, Text: "its author labelled it a write"})
	}
	if against := JudgeIntent(local.Intent).Against; against.Weight != 0 {
		return append(claims, skill.Finding{Weight: against.Weight, Text: "its teacher's intent " + against.Text})
	}
	if against := JudgeIntent(s.Description).Against; against.Weight != 0 && !isDescribedByItsRoute(s) {
		claims = append(claims, skill.Finding{Weight: against.Weight, Text: "its description " + against.Text})
	}
	return claims
}

// isDescribedByItsRoute is true of a description that learning wrote for want of an intent, such as
// "Send cart items by id". Its verb only repeats an earlier verdict, so it is no evidence.
func isDescribedByItsRoute(s *skill.Skill) bool {
	verb, subject, _ := strings.Cut(s.Description, " ")
	if verb != "Read" && verb != "Send" || len(s.Steps) == 0 {
		return false
	}
	subject, _, _ = strings.Cut(subject, ",")
	subject, _, _ = strings.Cut(subject, " by ")
	last := s.Steps[len(s.Steps)-1]
	route := words.Of(last.Path + " " + last.Operation())
	hasOtherWords := slices.ContainsFunc(words.Of(subject), func(word string) bool { return !slices.Contains(route, word) })
	return subject == "the top page" || !hasOtherWords
}

func judgeWith(s *skill.Skill, claims []skill.Finding, intentReads bool) judgement {
	var j judgement
	for _, step := range s.Visit {
		j.steps = append(j.steps, judgeStep(s, step, nil, intentReads))
	}
	j.steps = append(j.steps, judgeSession(s)...)
	firstMain := len(j.steps)
	for i, step := range s.Steps {
		var recorded []skill.Finding
		for _, f := range s.Local.Effects.Recorded {
			if f.Step == i {
				recorded = append(recorded, f.Finding)
			}
		}
		j.steps = append(j.steps, judgeStep(s, step, recorded, intentReads))
	}

	j.Effect = Reads
	if len(claims) > 0 {
		j.Verdict = weigh(request{}, claims, false)
	}
	claimed, requests := j.Verdict, s.Requests()
	for _, step := range j.steps {
		if step.Effect.IsStricterThan(j.Effect) {
			j.Effect = step.Effect
		}
	}
	for i, step := range j.steps {
		if step.Effect != Reads || j.Effect == Reads {
			for _, text := range step.Evidence {
				j.Evidence = append(j.Evidence, fmt.Sprintf("%s %.100s: %s", requests[i].Method, requests[i].Route().Path, text))
			}
		}
	}
	j.Evidence = slices.Compact(j.Evidence)

	// An author labels a skill when one of its steps writes although it looks like a read, so the label counts against
	// every step. Other claims count against a step that reads only if there is no other step that they could be about.
	main := j.steps[firstMain:]
	hasSuspect := slices.ContainsFunc(main, func(step Verdict) bool { return step.Effect != Reads })
	isLabelledByAuthor := s.Write && !s.Local.Effects.Labelled
	for i := range main {
		if len(claims) > 0 && main[i].Effect == Reads && (!hasSuspect || isLabelledByAuthor) {
			main[i] = claimed
		}
	}
	return j
}

// judgeStep judges a step both as it is written and with its inputs' defaults filled in, since a default may be a verb.
func judgeStep(s *skill.Skill, step skill.Step, recorded []skill.Finding, intentReads bool) Verdict {
	filled := step
	filled.Path = withDefaults(s, step.Path, url.PathEscape)
	filled.Query = slices.Clone(step.Query)
	for i, pair := range filled.Query {
		if filled.Query[i].Name = withDefaults(s, pair.Name, template.Literal); selectors.Is(pair.Name) {
			filled.Query[i].Value = withDefaults(s, pair.Value, template.Literal)
		}
	}
	if filled.Path != step.Path || !slices.Equal(filled.Query, step.Query) {
		recorded = append(requestOf(filled).findings(), recorded...)
	}
	return OfRecordedStep(step, recorded, intentReads)
}

func withDefaults(s *skill.Skill, text string, escape func(string) string) string {
	if !template.Uses(text, template.Input) {
		return text
	}
	return template.Rewrite(text, func(ref template.Ref) string {
		if in, ok := s.Input(ref.Name); ok && ref.Scope == template.Input && in.Default != "" {
			return escape(in.Default)
		}
		return ref.String()
	})
}
