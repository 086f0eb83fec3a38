package skill

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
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

// A Verdict is an effect, with its evidence in plain words. The evidence may quote a site or a seller.
type Verdict struct {
	Effect   Effect   `json:"effect"`
	Evidence []string `json:"evidence"`
}

// A Finding is one piece of evidence against a request being a read.
type Finding struct {
	Weight Weight `json:"weight"`
	Text   string `json:"text"`
}

// A Weight is what it takes to set a finding aside.
type Weight int

// The weights. Homes store them, so their numbers stay.
const (
	// Hint gives way to a teacher's intent that plainly reads.
	Hint Weight = 1
	// Doubt gives way to anybody's statement that the skill reads.
	Doubt Weight = 2
	// Proof gives way only to a person's statement.
	Proof Weight = 3
)

// Verdict judges the skill by its requests, its description, its label and what is known of it here.
func (s *Skill) Verdict() Verdict { return s.judge().Verdict }

// StepVerdicts returns the verdict on each of Requests. Signing in counts as a read.
func (s *Skill) StepVerdicts() []Verdict { return s.judge().steps }

// Writes reports whether the skill must be treated as a write, which is whenever it is not shown to read.
func (s *Skill) Writes() bool { return s.Verdict().Effect != Reads }

// Verdict judges the request by itself.
func (s Step) Verdict() Verdict { return s.VerdictGiven(nil, false) }

// Writes reports whether the request, by itself, is not shown to read.
func (s Step) Writes() bool { return s.Verdict().Effect != Reads }

// VerdictGiven judges the request with what a recording showed of it, and whether its teacher's intent plainly reads.
func (s Step) VerdictGiven(recorded []Finding, intentReads bool) Verdict {
	r := s.request()
	return weigh(r, append(r.findings(), recorded...), intentReads)
}

func weigh(r request, findings []Finding, intentReads bool) Verdict {
	var heaviest Weight
	for _, f := range findings {
		heaviest = max(heaviest, f.Weight)
	}
	switch because := r.readsBecause(); {
	case heaviest == Proof:
		return Verdict{Writes, textsOf(findings)}
	case heaviest == Doubt, heaviest == Hint && !intentReads:
		return Verdict{Unproven, textsOf(findings)}
	case because != "":
		return Verdict{Reads, []string{because + ", and nothing says that it writes"}}
	case intentReads && r.method == http.MethodPost:
		return Verdict{Reads, []string{"its teacher's intent plainly reads, and nothing says that it writes"}}
	}
	return Verdict{Unproven, []string{"neither its method nor its protocol says that it reads"}}
}

// textsOf puts the heaviest findings first.
func textsOf(findings []Finding) []string {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return int(b.Weight - a.Weight) })
	var texts []string
	for _, f := range findings[:min(len(findings), maxEvidence)] {
		if !slices.Contains(texts, f.Text) {
			texts = append(texts, f.Text)
		}
	}
	return texts
}

// maxEvidence is as many findings about one request as are worth reading.
const maxEvidence = 8

// A judgement is the verdict on a skill, and on each of its Requests.
type judgement struct {
	Verdict
	steps []Verdict
}

func (s *Skill) judge() judgement {
	local, claims := s.Local.Effects, s.claims()
	j := s.judgeWith(claims, false)
	switch {
	case j.Effect == Reads:
	case local.Statement.Says == SaysRead && (j.Effect == Unproven || local.Statement.ByPerson):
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
		// An intent that is wrong about one request is no evidence about the others, so it settles all or none.
		if vouched := s.judgeWith(nil, true); vouched.Effect == Reads {
			j = vouched
		}
	}
	return j
}

// claims returns the evidence that the skill writes which does not say in which step.
func (s *Skill) claims() (claims []Finding) {
	local := s.Local.Effects
	if local.Statement.Says == SaysWrite {
		claims = append(claims, Finding{Proof, "its user or teacher said that it writes"})
	}
	if s.Write && !local.Labelled {
		claims = append(claims, Finding{Proof, "its author labelled it a write"})
	}
	if against := JudgeIntent(local.Intent).Against; against.Weight != 0 {
		return append(claims, Finding{against.Weight, "its teacher's intent " + against.Text})
	}
	if against := JudgeIntent(s.Description).Against; against.Weight != 0 && !s.isDescribedByItsRoute() {
		claims = append(claims, Finding{against.Weight, "its description " + against.Text})
	}
	return claims
}

// isDescribedByItsRoute is true of a description that learning wrote for want of an intent, such as
// "Send cart items by id". Its verb only repeats an earlier verdict, so it is no evidence.
func (s *Skill) isDescribedByItsRoute() bool {
	verb, subject, _ := strings.Cut(s.Description, " ")
	if verb != "Read" && verb != "Send" || len(s.Steps) == 0 {
		return false
	}
	subject, _, _ = strings.Cut(subject, ",")
	subject, _, _ = strings.Cut(subject, " by ")
	last := s.Steps[len(s.Steps)-1]
	route := words.Of(last.Path + " " + last.Operation())
	return subject == "the top page" || !slices.ContainsFunc(words.Of(subject), func(word string) bool { return !slices.Contains(route, word) })
}

func (s *Skill) judgeWith(claims []Finding, intentReads bool) judgement {
	var j judgement
	for _, step := range s.Visit {
		j.steps = append(j.steps, s.judgeStep(step, nil, intentReads))
	}
	j.steps = append(j.steps, s.judgeSession()...)
	firstMain := len(j.steps)
	for i, step := range s.Steps {
		var recorded []Finding
		for _, f := range s.Local.Effects.Recorded {
			if f.Step == i {
				recorded = append(recorded, f.Finding)
			}
		}
		j.steps = append(j.steps, s.judgeStep(step, recorded, intentReads))
	}

	j.Effect = Reads
	if len(claims) > 0 {
		j.Verdict = weigh(request{}, claims, false)
	}
	claimed, requests := j.Verdict, s.Requests()
	for _, step := range j.steps {
		if step.Effect.strictness() > j.Effect.strictness() {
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

	// A label is set when a step writes that does not look it, so any step may be that one. Other claims
	// are taken to be about the steps that are not shown to read, if there are any.
	main := j.steps[firstMain:]
	hasSuspect := slices.ContainsFunc(main, func(step Verdict) bool { return step.Effect != Reads })
	for i := range main {
		if len(claims) > 0 && main[i].Effect == Reads && (!hasSuspect || s.Write && !s.Local.Effects.Labelled) {
			main[i] = claimed
		}
	}
	return j
}

// judgeStep also sees the words that the inputs' defaults put in the request.
func (s *Skill) judgeStep(step Step, recorded []Finding, intentReads bool) Verdict {
	filled := step
	filled.Path = s.withDefaults(step.Path, url.PathEscape)
	filled.Query = slices.Clone(step.Query)
	for i, pair := range filled.Query {
		if filled.Query[i].Name = s.withDefaults(pair.Name, template.Literal); selectors.Is(pair.Name) {
			filled.Query[i].Value = s.withDefaults(pair.Value, template.Literal)
		}
	}
	if filled.Path != step.Path || !slices.Equal(filled.Query, step.Query) {
		recorded = append(filled.request().findings(), recorded...)
	}
	return step.VerdictGiven(recorded, intentReads)
}

func (s *Skill) withDefaults(text string, escape func(string) string) string {
	if !usesScope(text, template.Input) {
		return text
	}
	return template.Rewrite(text, func(ref template.Ref) string {
		if in, ok := s.input(ref.Name); ok && ref.Scope == template.Input && in.Default != "" {
			return escape(in.Default)
		}
		return ref.String()
	})
}
