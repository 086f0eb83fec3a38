package plan

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const (
	maxWrites = 50
	// maxSuspects is how many requests that look like reads are all sent, when one of them must be the write.
	maxSuspects = 3
)

// learn plans the task as a write if its teacher or its recordings say that it is one, and otherwise as a read.
func (t *task) learn() (*plan, error) {
	taught := t.examples[0].Teaching
	write := t.findWrite()
	switch asked := taught.AsksToWrite(); {
	case asked == skill.Proof && (write == nil || t.isBackground(write)):
		return t.planDisguisedWrite(write)
	case write != nil && asked != 0 && !t.isBackground(write):
		return t.bestPlan(write)
	case write != nil && isDeliberateWrite(write[0]) && !taught.Judged.Reads:
		// The page that a write leads to can be read without it, and would then pass for the task.
		return t.bestPlan(write)
	}
	read, err := t.bestPlan(nil)
	if write == nil || err == nil && read.unsent() == 0 || !t.isShownByAnswer(write, read) {
		return read, err
	}
	// Finding what was typed in a list is no read if the task put it there.
	if !write[0].Writes {
		treatAsWrite(write, skill.Finding{Weight: skill.Doubt, Text: "what it sent was new to the site, and a later answer showed it"})
	}
	return t.bestPlan(write)
}

// isDeliberateWrite reports whether the user, and not only a script, sent a request that has evidence of a write.
func isDeliberateWrite(c *decode.Call) bool {
	// Scripts save drafts and counters by POST, PUT and PATCH.
	unlikeAScript := c.Kind == "document" || c.Method == http.MethodGet || c.Method == http.MethodDelete
	return c.Writes && (c.Effect.Chosen || c.Effect.Own == effects.Writes && unlikeAScript)
}

// afterSignIn returns the first recording's calls that may be the task's own.
func (t *task) afterSignIn() []*decode.Call {
	first := t.examples[0]
	if first.Login == nil {
		return slices.Clone(first.Calls)
	}
	return slices.DeleteFunc(slices.Clone(first.Calls), func(c *decode.Call) bool { return c.Index <= first.Login.Call.Index })
}

// findWrite returns, of the calls that are no read by themselves, the one that carries most of the inputs.
func (t *task) findWrite() (write decode.Series) {
	writes := slices.DeleteFunc(t.afterSignIn(), func(c *decode.Call) bool { return c.ReadsByItself() || t.later.has(c) })
	if len(writes) > maxWrites {
		// Comparing each with every other recording would be quadratic.
		typed := slices.DeleteFunc(slices.Clone(writes), func(c *decode.Call) bool { return len(decode.Series{c}.Carried()) == 0 })
		if len(typed) > 0 {
			writes = typed
		}
		writes = writes[max(0, len(writes)-maxWrites):]
	}
	best := -1
	for _, c := range writes {
		candidate := c.Across(t.examples, nil)
		if candidate == nil {
			continue
		}
		candidate = t.later.firstPages(candidate)
		score := 4 * len(candidate.Carried())
		if slices.ContainsFunc(candidate.Samples(), decode.Sample.Varies) {
			score += 2
		}
		// Pages save drafts and their own layout as they go. The task's write is a navigation or shows its effect.
		mayBeDraft := c.Method == http.MethodPut || c.Method == http.MethodPatch
		if c.Kind == "document" || c.Effect.Own == effects.Writes && !mayBeDraft || len(c.Effect.Recorded) > 0 {
			score++
		}
		if c.Effect.Chosen {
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
func (t *task) isShownByAnswer(write decode.Series, read *plan) bool {
	c := write[0]
	if c.Example.Teaching.SaysItReads(effects.Unproven) && !c.Writes {
		return false
	}
	return slices.ContainsFunc(write.Carried(), func(name string) bool {
		// A search sends what its answer shows too, and so the teacher's word stands if the read has that search.
		isSearch := !c.Writes && (read == nil || read.steps.uses(name, false))
		return !isSearch && isNewAndShown(c, name)
	})
}

// isBackground reports whether a write is a script's own, such as a counter, beside a GET that does the task.
func (t *task) isBackground(write decode.Series) bool {
	c := write[0]
	if c.Kind == "document" || c.Effect.Chosen || c.Method == http.MethodGet {
		return false
	}
	suspects := slices.DeleteFunc(t.suspects(), func(s decode.Series) bool { return len(s.Carried()) == 0 || t.Least(s) < answer.MinCoverage })
	if len(suspects) == 0 || len(t.Telling[c.Example]) == 0 {
		return false
	}
	namesSubject := len(write.Carried()) > 0 || slices.ContainsFunc(write.Samples(), func(s decode.Sample) bool {
		return s.Place != decode.InHeader && (s.Varies() || decode.IsID(s.Value)) && slices.ContainsFunc(suspects, func(read decode.Series) bool {
			return read[0].Index < c.Index && locate.Mentions(read[0], s.Value)
		})
	})
	answerFollows := len(t.candidates(write)) > 0
	return !namesSubject || !answerFollows && c.Effect.Own != effects.Writes
}

// suspects returns the reads that could be the task's write: those that carry an input, or else all but the first page.
func (t *task) suspects() []decode.Series {
	var all []decode.Series
	for _, c := range t.afterSignIn() {
		if !c.ReadsByItself() || c.Example.IsLaterHop(c.Index) || c.Method != http.MethodGet || len(all) > maxWrites {
			continue
		}
		if candidate := c.Across(t.examples, nil); candidate != nil {
			all = append(all, candidate)
		}
	}
	carriesInput := func(s decode.Series) bool { return len(s.Carried()) > 0 }
	if first := slices.IndexFunc(all, carriesInput); first >= 0 {
		// What follows the first may act on an id that it gave.
		return slices.DeleteFunc(all[first:], func(s decode.Series) bool { return !carriesInput(s) && !namesRecord(s[0]) })
	}
	return slices.DeleteFunc(all, func(s decode.Series) bool { return s[0].Index == 0 && len(s[0].Example.Calls) > 1 })
}

// namesRecord reports whether the call's path or query has an id.
func namesRecord(c *decode.Call) bool {
	return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
		return (s.Place == decode.InPath || s.Place == decode.InQuery) && decode.IsID(s.Value)
	})
}

// planDisguisedWrite plans a task that its teacher calls a write, although every request of it looks like a read.
// Nothing says which of them writes, so each that could is kept, and treated as the write.
func (t *task) planDisguisedWrite(background decode.Series) (*plan, error) {
	suspects := t.suspects()
	if len(suspects) == 0 || len(suspects) > maxSuspects || t.examples[0].HasSocket {
		if background != nil {
			return t.bestPlan(background)
		}
		return nil, refusal.New(refusal.CodeAnswerNotFound, "the task is said to change something, but the recordings do "+
			"not show which request does%s: record it again, starting on the page where the change is made", t.socketHint())
	}
	for _, suspect := range suspects {
		treatAsWrite(suspect, skill.Finding{Weight: skill.Doubt, Text: "the task is a write, and this request may be the one that makes it"})
	}
	t.before = suspects[:len(suspects)-1]
	return t.bestPlan(suspects[len(suspects)-1])
}
