package plan

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
)

// ForTask makes the one skill that does what the examples did.
func ForTask(examples []*decode.Example, intent string, all classify.Accesses) (*skill.Skill, error) {
	t := newTask(examples)
	p, err := t.learn()
	// A write is the same write whichever page showed its result.
	if t.laterOnly > 0 && (err == nil && !p.writes() || err != nil && t.findWrite() == nil) {
		return nil, refuseLaterAnswer(t.laterOnly)
	}
	if err != nil {
		return nil, err
	}
	return p.finish(intent, all)
}

// A task is several performances of one intent.
type task struct {
	examples []*decode.Example
	*answer.Target
	// before are requests that a plan must send before its write.
	before []decode.Series
	// amendment is set if the write sends back a whole document.
	amendment *amendment
	// later holds the calls for a list's later pages, none of which may stand for the task.
	later turns
	// laterOnly is the number, from 1, of a recording whose answer only such a page held. It is 0 if there is none.
	laterOnly int
}

func newTask(examples []*decode.Example) *task {
	later := turnsBeyondTask(examples, examples[0].Teaching.Intent)
	laterOnly := 0
	for i, example := range examples {
		if later.narrowAnswer(example) {
			laterOnly = i + 1
		}
	}
	return &task{examples: examples, Target: answer.NewTarget(examples), later: later, laterOnly: laterOnly}
}

// candidates returns the series that hold the answer about as well as any does, latest first.
func (t *task) candidates(write decode.Series) []decode.Series {
	calls := slices.DeleteFunc(slices.Clone(t.examples[0].Calls), func(c *decode.Call) bool {
		isLogin := c.Example.Login != nil && c.Example.Login.Call == c
		return isLogin || t.later.has(c) || t.Coverage(c) < answer.MinCoverage || (write != nil && c.Index < write[0].Index)
	})
	slices.Reverse(calls)
	slices.SortStableFunc(calls, func(a, b *decode.Call) int { return cmp.Compare(t.Coverage(b), t.Coverage(a)) })
	var series []decode.Series
	best := answer.MinCoverage
	for _, c := range calls[:min(len(calls), answer.MaxCandidates)] {
		if candidate := c.Across(t.examples, t.Coverage); candidate != nil {
			candidate = t.later.firstPages(candidate)
			series, best = append(series, candidate), max(best, t.Least(candidate))
		}
	}
	series = slices.DeleteFunc(series, func(candidate decode.Series) bool {
		return t.Least(candidate) < max(answer.MinCoverage, best*answer.NearlyAll)
	})
	slices.SortStableFunc(series, func(a, b decode.Series) int { return b[0].Index - a[0].Index })
	return series
}

// bestPlan plans each candidate outcome and keeps the one that leaves least to chance.
func (t *task) bestPlan(write decode.Series) (*plan, error) {
	if write != nil {
		if t.amendment = findAmendment(write); t.amendment != nil {
			t.amendment.narrow(write)
		}
	}
	candidates := t.candidates(write)
	if write != nil && write[0].Doc.Format() != skill.HTML && len(candidates) == 0 {
		candidates = append(candidates, write)
	}
	if write == nil {
		candidates = t.withoutLists(candidates)
	}
	var best *plan
	var firstErr error
	for _, outcome := range candidates {
		if p, err := t.plan(write, outcome); err != nil {
			firstErr = cmp.Or(firstErr, err)
		} else if best == nil || slices.Compare(p.cost(), best.cost()) < 0 {
			best = p
		}
	}
	switch {
	case best != nil:
		return best, nil
	case firstErr != nil:
		return nil, firstErr
	default:
		return nil, t.unanswered()
	}
}

// plan builds the steps to one outcome. If that leaves an input unused, it looks again for an id that the input chose,
// and then for a chosen row that shows the input.
func (t *task) plan(write, outcome decode.Series) (*plan, error) {
	goal := outcome
	if write != nil {
		goal = write
	}
	attempt := func(seeking, spare []string) (*plan, error) {
		p := newPlan(outcome)
		p.Seeking, p.Spare, p.Writing = seeking, spare, write != nil
		err := t.addSteps(p, write)
		if err != nil {
			return p, err
		}
		if idle := p.idle(goal); len(idle) > 0 {
			return p, refuseIdle(idle[0])
		}
		p.result, err = t.ChooseResult(p.Outcome, p.unused(), p.writes())
		return p, err
	}
	p, err := attempt(nil, nil)
	if unused := append(p.unused(), p.idle(goal)...); len(unused) > 0 && (err != nil || p.filtersLoneRecord()) {
		p, err = attempt(unused, nil)
	}
	// A write's answer comes too late to say which row was meant, so a row that shows the input is better.
	if spare := p.unused(); len(spare) > 0 && (err != nil || write != nil) {
		if narrower, failed := attempt(p.Seeking, spare); failed == nil {
			return narrower, nil
		}
	}
	return p, err
}

// addSteps plans the task's write, if it has one, and its outcome, with the choices that came before them.
func (t *task) addSteps(p *plan, write decode.Series) error {
	if write == nil {
		p.build(p.Outcome)
		return t.keepChoices(p, p.Outcome)
	}
	p.build(append(slices.Clone(t.before), write, p.Outcome)...)
	if t.amendment != nil {
		p.sendBack(t.amendment, write)
		return t.keepChoices(p, write)
	}
	return cmp.Or(t.keepChoices(p, write), p.protectContent(write))
}

// unused returns the inputs that neither reach a request nor pick a row for one.
func (p *plan) unused() []string {
	return slices.DeleteFunc(p.Outcome[0].Example.InputNames(), func(name string) bool { return p.steps.uses(name, true) })
}

// filtersLoneRecord reports whether the result's filter had only one row to judge, as when the request had already chosen it.
func (p *plan) filtersLoneRecord() bool {
	return len(p.result.From.Where) > 0 &&
		!slices.ContainsFunc(p.Outcome, func(c *decode.Call) bool { return len(c.Doc.Rows(p.result.From)) > 1 })
}

func (t *task) socketHint() string {
	if t.examples[0].HasSocket {
		return "; the page may write over its WebSocket, whose messages do not hold the answer"
	}
	return ""
}

func (p *plan) cost() []int {
	writes, vouchedFor := 0, 0
	for c := range p.steps {
		if c.Writes {
			writes++
		} else if !c.ReadsByItself() {
			vouchedFor++
		}
	}
	// A write's own response may have the new record's number, and none of the text that the page went on to show.
	onlyReceipt := 0
	if writes > 0 && !answer.HoldsWholeAnswer(p.Outcome) {
		onlyReceipt = 1
	}
	return []int{p.unexplained, writes, p.unsent(), vouchedFor, onlyReceipt, len(p.steps)}
}

// unsent counts the inputs that the site never sees. Filtering here finds only the rows that one response holds.
func (p *plan) unsent() int {
	return len(slices.DeleteFunc(p.Outcome[0].Example.InputNames(), func(name string) bool { return p.steps.uses(name, false) }))
}
