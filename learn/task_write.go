package learn

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const (
	maxWrites = 50
	// maxSuspects is how many requests that look like reads are all sent, when one of them must be the write.
	maxSuspects = 3
)

// learnTask plans the task as a write if its teacher or its recordings say that it is one, and otherwise as a read.
func learnTask(takes []*take) (*plan, error) {
	t, taught := newTask(takes), takes[0].teaching
	write := t.findWrite()
	switch asked := taught.asksToWrite(); {
	case asked == skill.Proof && (write == nil || t.isBackground(write)):
		return t.planDisguisedWrite(write)
	case write != nil && asked != 0 && !t.isBackground(write):
		return t.bestPlan(write)
	case write != nil && write[0].isDeliberateWrite() && !taught.judged.Reads:
		// The page that a write leads to can be read without it, and would then pass for the task.
		return t.bestPlan(write)
	}
	read, err := t.bestPlan(nil)
	if write == nil || err == nil && read.unsent() == 0 || !t.isShownByAnswer(write, read) {
		return read, err
	}
	// Finding what was typed in a list is no read if the task put it there.
	if !write[0].writes {
		write.suspect(skill.Finding{Weight: skill.Doubt, Text: "what it sent was new to the site, and a later answer showed it"})
	}
	return t.bestPlan(write)
}

// isDeliberateWrite reports whether the user, and not only a script, sent a request that has evidence of a write.
func (c *call) isDeliberateWrite() bool {
	// Scripts save drafts and counters by POST, PUT and PATCH.
	unlikeAScript := c.kind == "document" || c.method == http.MethodGet || c.method == http.MethodDelete
	return c.writes && (c.effect.chosen || c.effect.own == effects.Writes && unlikeAScript)
}

// afterSignIn returns the first recording's calls that may be the task's own.
func (t *task) afterSignIn() []*call {
	first := t.takes[0]
	if first.login == nil {
		return slices.Clone(first.calls)
	}
	return slices.DeleteFunc(slices.Clone(first.calls), func(c *call) bool { return c.index <= first.login.call.index })
}

// findWrite returns, of the calls that are no read by themselves, the one that carries most of the inputs.
func (t *task) findWrite() (write track) {
	writes := slices.DeleteFunc(t.afterSignIn(), (*call).readsByItself)
	if len(writes) > maxWrites {
		// Comparing each with every other recording would be quadratic.
		typed := slices.DeleteFunc(slices.Clone(writes), func(c *call) bool { return len(track{c}.carried()) == 0 })
		if len(typed) > 0 {
			writes = typed
		}
		writes = writes[max(0, len(writes)-maxWrites):]
	}
	best := -1
	for _, c := range writes {
		candidate := c.across(t.takes, nil)
		if candidate == nil {
			continue
		}
		score := 4 * len(candidate.carried())
		if slices.ContainsFunc(candidate.samples(), sample.varies) {
			score += 2
		}
		// Pages save drafts and their own layout as they go. The task's write is a navigation or shows its effect.
		mayBeDraft := c.method == http.MethodPut || c.method == http.MethodPatch
		if c.kind == "document" || c.effect.own == effects.Writes && !mayBeDraft || len(c.effect.recorded) > 0 {
			score++
		}
		if c.effect.chosen {
			score += 3
		}
		if score >= best {
			best, write = score, candidate
		}
	}
	return write
}

// isShownByAnswer reports whether a request told the site something new that the answer then showed.
// read is the best plan without it, if there is one.
func (t *task) isShownByAnswer(write track, read *plan) bool {
	c := write[0]
	if c.take.teaching.saysItReads(effects.Unproven) && !c.writes {
		return false
	}
	return slices.ContainsFunc(write.carried(), func(name string) bool {
		value := c.take.inputs[name]
		// A search sends what its answer shows too, and so the teacher's word stands if the read has that search.
		isSearch := !c.writes && (read == nil || read.steps.uses(name, false))
		isNew := !slices.ContainsFunc(c.take.calls[:c.index], func(earlier *call) bool { return earlier.mentions(value) })
		return !isSearch && isNew && words.Holds(c.take.answer, value)
	})
}

// isBackground reports whether a write is a script's own, such as a counter, beside a GET that does the task.
func (t *task) isBackground(write track) bool {
	c := write[0]
	if c.kind == "document" || c.effect.chosen || c.method == http.MethodGet {
		return false
	}
	suspects := slices.DeleteFunc(t.suspects(), func(s track) bool { return len(s.carried()) == 0 || t.least(s) < minCoverage })
	if len(suspects) == 0 || len(t.telling[c.take]) == 0 {
		return false
	}
	namesSubject := len(write.carried()) > 0 || slices.ContainsFunc(write.samples(), func(s sample) bool {
		return s.place != inHeader && (s.varies() || isID(s.value)) && slices.ContainsFunc(suspects, func(read track) bool {
			return read[0].index < c.index && read[0].mentions(s.value)
		})
	})
	answerFollows := len(t.candidates(write)) > 0
	return !namesSubject || !answerFollows && c.effect.own != effects.Writes
}

// suspects returns the reads that could be the task's write: those that carry an input, or else all but the first page.
func (t *task) suspects() []track {
	var all []track
	for _, c := range t.afterSignIn() {
		if !c.readsByItself() || c.take.isLaterHop(c.index) || c.method != http.MethodGet || len(all) > maxWrites {
			continue
		}
		if candidate := c.across(t.takes, nil); candidate != nil {
			all = append(all, candidate)
		}
	}
	carriesInput := func(s track) bool { return len(s.carried()) > 0 }
	if first := slices.IndexFunc(all, carriesInput); first >= 0 {
		// What follows the first may act on an id that it gave.
		return slices.DeleteFunc(all[first:], func(s track) bool { return !carriesInput(s) && !s[0].namesRecord() })
	}
	return slices.DeleteFunc(all, func(s track) bool { return s[0].index == 0 && len(s[0].take.calls) > 1 })
}

// namesRecord reports whether the call's path or query has an id.
func (c *call) namesRecord() bool {
	return slices.ContainsFunc(c.slots, func(s slot) bool { return (s.place == inPath || s.place == inQuery) && isID(s.value) })
}

// planDisguisedWrite plans a task that its teacher calls a write, although every request of it looks like a read.
// Nothing says which of them writes, so each that could is kept, and treated as the write.
func (t *task) planDisguisedWrite(background track) (*plan, error) {
	suspects := t.suspects()
	if len(suspects) == 0 || len(suspects) > maxSuspects || t.takes[0].hasSocket {
		if background != nil {
			return t.bestPlan(background)
		}
		return nil, refuse(CodeAnswerNotFound, "the task is said to change something, but the recordings do not show which request does%s", t.socketHint())
	}
	for _, suspect := range suspects {
		suspect.suspect(skill.Finding{Weight: skill.Doubt, Text: "the task is a write, and this request may be the one that makes it"})
	}
	t.before = suspects[:len(suspects)-1]
	return t.bestPlan(suspects[len(suspects)-1])
}
