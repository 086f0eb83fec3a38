package learn

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	// minCoverage is the share of an answer's words that its response must hold. Pages add labels and reformat numbers.
	minCoverage = 0.5
	// nearlyAll is how close to the best a share must be to count as the same.
	nearlyAll     = 0.9
	maxCandidates = 12
)

// A task is several performances of one intent.
type task struct {
	takes []*take
	*target
	// before are requests that a plan must send before its write.
	before []track
}

func newTask(takes []*take) *task { return &task{takes: takes, target: newTarget(takes)} }

// A target is the answer that the teacher saw, as words to look for in the responses.
type target struct {
	// telling is, for each recording, the words of its answer that the other answers lack.
	telling map[*take]words.Set
}

// newTarget reads the answers of a task's recordings.
func newTarget(takes []*take) *target {
	t := &target{telling: map[*take]words.Set{}}
	answers := make([]words.Set, len(takes))
	for i, take := range takes {
		answers[i] = words.NewSet(take.answer)
	}
	for i, take := range takes {
		own := answers[i]
		distinct := without(own, func(word string) bool {
			return len(takes) > 1 && !slices.ContainsFunc(answers, func(other words.Set) bool { return !other[word] })
		})
		typed := words.NewSet(strings.Join(slices.Collect(maps.Values(take.inputs)), " "))
		for _, set := range []words.Set{own, distinct, without(distinct, func(word string) bool { return typed[word] })} {
			if len(set) > 0 {
				t.telling[take] = set
			}
		}
		if len(takes) == 1 && len(take.calls) > 0 && !take.hasSocket {
			t.telling[take] = take.withoutLabels(t.telling[take])
		}
	}
	return t
}

var codeWord = lazyregexp.New(`\d.{3}|.{3}\d`)

// withoutLabels drops the words that the page put around an answer, which a second recording would have shown up.
// It needs a code or number to go by: the words that count are those served along with one.
func (t *take) withoutLabels(answer words.Set) words.Set {
	address := words.NewSet(t.calls[0].origin)
	codes := without(answer, func(word string) bool { return address[word] || !codeWord().MatchString(word) })
	if len(codes) == 0 {
		return answer
	}
	sources := slices.DeleteFunc(slices.Clone(t.calls), func(c *call) bool { return share(codes, c.vocabulary()) == 0 })
	return without(answer, func(word string) bool {
		return !codes[word] && (address[word] || !slices.ContainsFunc(sources, func(c *call) bool { return c.vocabulary()[word] }))
	})
}

func without(set words.Set, drop func(string) bool) words.Set {
	kept := maps.Clone(set)
	maps.DeleteFunc(kept, func(word string, _ bool) bool { return drop(word) })
	return kept
}

// share returns how much of want is in have.
func share(want, have words.Set) float64 {
	held := 0
	for word := range want {
		if have[word] {
			held++
		}
	}
	return float64(held) / float64(max(1, len(want)))
}

// coverage is how much of the answer a response holds. With no answer, any that has a body will do.
func (t *target) coverage(c *call) float64 {
	if len(t.telling[c.take]) == 0 {
		return float64(min(1, len(c.doc.Body)))
	}
	return share(t.telling[c.take], c.vocabulary())
}

// candidates returns the tracks that hold the answer about as well as any does, latest first.
func (t *task) candidates(write track) []track {
	calls := slices.DeleteFunc(slices.Clone(t.takes[0].calls), func(c *call) bool {
		isLogin := c.take.login != nil && c.take.login.call == c
		return isLogin || t.coverage(c) < minCoverage || (write != nil && c.index < write[0].index)
	})
	slices.Reverse(calls)
	slices.SortStableFunc(calls, func(a, b *call) int { return cmp.Compare(t.coverage(b), t.coverage(a)) })
	var tracks []track
	best := minCoverage
	for _, c := range calls[:min(len(calls), maxCandidates)] {
		if candidate := c.across(t.takes, t.coverage); candidate != nil {
			tracks, best = append(tracks, candidate), max(best, t.least(candidate))
		}
	}
	tracks = slices.DeleteFunc(tracks, func(candidate track) bool { return t.least(candidate) < max(minCoverage, best*nearlyAll) })
	slices.SortStableFunc(tracks, func(a, b track) int { return b[0].index - a[0].index })
	return tracks
}

func (t *target) least(candidate track) float64 {
	least := 1.0
	for _, c := range candidate {
		least = min(least, t.coverage(c))
	}
	return least
}

// bestPlan plans each candidate outcome and keeps the one that leaves least to chance.
func (t *task) bestPlan(write track) (*plan, error) {
	candidates := t.candidates(write)
	if write != nil && write[0].doc.Format() != skill.HTML && len(candidates) == 0 {
		candidates = append(candidates, write)
	}
	var best *plan
	var refusal error
	for _, outcome := range candidates {
		if p, err := t.plan(write, outcome); err != nil {
			refusal = cmp.Or(refusal, err)
		} else if best == nil || slices.Compare(p.cost(), best.cost()) < 0 {
			best = p
		}
	}
	switch {
	case best != nil:
		return best, nil
	case refusal != nil:
		return nil, refusal
	case t.takes[0].hasSocket:
		return nil, refuse(CodeWebSocketAnswer, "no HTTP response holds the answer, so it came over the page's WebSocket, which a skill cannot replay")
	default:
		return nil, refuse(CodeAnswerNotFound, "no request of every recording has a response that holds the answer: export the HAR with content, and check the examples' order")
	}
}

// plan builds the steps to one outcome. If that leaves an input unused, it looks again for an id that the input chose.
func (t *task) plan(write, outcome track) (*plan, error) {
	attempt := func(seeking []string) (*plan, error) {
		p := newPlan(outcome)
		if p.seeking = seeking; write != nil {
			p.build(append(slices.Clone(t.before), write, outcome)...)
		} else {
			p.build(outcome)
		}
		var err error
		p.result, err = t.chooseResult(p.outcome, p.unused(), p.writes())
		return p, err
	}
	p, err := attempt(nil)
	if unused := p.unused(); len(unused) > 0 && (err != nil || p.filtersLoneRecord()) {
		return attempt(unused)
	}
	return p, err
}

// unused returns the inputs that neither reach a request nor pick a row for one.
func (p *plan) unused() []string {
	return slices.DeleteFunc(p.outcome[0].take.inputNames(), func(name string) bool { return p.steps.uses(name, true) })
}

// filtersLoneRecord reports whether the result's filter had only one row to judge, as when the request had already chosen it.
func (p *plan) filtersLoneRecord() bool {
	return len(p.result.From.Where) > 0 && !slices.ContainsFunc(p.outcome, func(c *call) bool { return len(c.doc.Rows(p.result.From)) > 1 })
}

func (t *task) socketHint() string {
	if t.takes[0].hasSocket {
		return "; the page may write over its WebSocket, which a skill cannot replay"
	}
	return ""
}

func (p *plan) cost() []int {
	writes, vouchedFor := 0, 0
	for c := range p.steps {
		if c.writes {
			writes++
		} else if !c.readsByItself() {
			vouchedFor++
		}
	}
	return []int{p.unexplained, writes, p.unsent(), vouchedFor, len(p.steps)}
}

// unsent counts the inputs that the site never sees. Filtering here finds only the rows that one response holds.
func (p *plan) unsent() int {
	return len(slices.DeleteFunc(p.outcome[0].take.inputNames(), func(name string) bool { return p.steps.uses(name, false) }))
}
