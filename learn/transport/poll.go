package transport

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/message"
)

// A repetition is a request that a page sent several times, with no request in between that could have changed its
// answer.
type repetition struct {
	last *decode.Call
	// earlier are the calls before last. Those that were refused, as with 404, are not among the example's calls.
	earlier []*decode.Call
}

// findPolls marks the requests that waited for a job, and removes their earlier, pending answers from the examples.
func findPolls(examples []*decode.Example) {
	repetitions := map[*decode.Call]repetition{}
	for _, example := range examples {
		findRepetitions(example, repetitions)
	}
	isLast := func(c *decode.Call) float64 { return float64(min(1, len(repetitions[c].earlier))) }
	var repeated []*decode.Call
	for _, example := range examples[1:] {
		found := slices.DeleteFunc(slices.Clone(example.Calls), func(c *decode.Call) bool { return isLast(c) == 0 })
		repeated = append(repeated, found[max(0, len(found)-decode.MaxExamined):]...)
	}
	pending := map[*decode.Call]bool{}
	examined := 0
	for _, c := range slices.Backward(examples[0].Calls) {
		own, ok := repetitions[c]
		if !ok || c.Wait.Receive != nil || examined >= decode.MaxExamined {
			continue
		}
		// Lining a call up across the recordings is slow, and most calls show no sign of a job.
		if len(own.earlier) == 0 && !own.followsJob() && !slices.ContainsFunc(repeated, c.SameRoute) {
			continue
		}
		examined++
		var all []repetition
		for _, call := range c.Across(examples, isLast) {
			if r, ok := repetitions[call]; ok {
				all = append(all, r)
			}
		}
		if len(all) < len(examples) {
			continue
		}
		poll := learnPoll(all)
		for _, r := range all {
			if poll != nil {
				r.markAsPoll(poll, pending)
			}
		}
	}
	for _, example := range examples {
		isPending := func(c *decode.Call) bool { return pending[c] }
		example.SetCalls(slices.DeleteFunc(example.Calls, isPending))
		example.Refused = slices.DeleteFunc(example.Refused, isPending)
	}
}

// findRepetitions adds each of an example's repetitions under its last call. A request that was sent once is one too.
func findRepetitions(example *decode.Example, found map[*decode.Call]repetition) {
	refused := map[string][]*decode.Call{}
	for _, c := range example.Refused {
		if slices.Contains(skill.PendingStatuses, c.Doc.Status) {
			refused[requestKey(c)] = append(refused[requestKey(c)], c)
		}
	}
	open := map[string]repetition{}
	for _, c := range example.Calls {
		key := requestKey(c)
		r, repeats := open[key]
		if repeats {
			delete(found, r.last)
			r.earlier = append(r.earlier, r.last)
		} else {
			r.earlier = slices.DeleteFunc(slices.Clone(refused[key]), func(other *decode.Call) bool { return other.Started.After(c.Started) })
		}
		if !repeats && mayChangeAnswers(c) {
			clear(open)
		}
		r.last = c
		open[key], found[c] = r, r
	}
}

func mayChangeAnswers(c *decode.Call) bool {
	return c.Writes || c.Method != http.MethodGet || c.Kind == "document" || len(c.Sets) > 0 || c.Redirected
}

var (
	counterNames = words.NewSet("_ t ts attempt try poll nocache rand")
	fraction     = lazyregexp.New(`^0\.\d{8,}$`)
)

// requestKey is equal for requests that differ only in a value, such as a timestamp, that is added to bypass caches.
func requestKey(c *decode.Call) string {
	var key strings.Builder
	key.WriteString(c.Method + " " + c.Origin)
	for _, s := range c.Slots {
		_, at := decode.ReadTime(s.Value)
		isNow := !at.IsZero() && at.Sub(c.Started).Abs() < time.Minute
		defeatsCache := s.Place == decode.InQuery && (counterNames[s.Name] || fraction().MatchString(s.Value))
		if s.Place != decode.InHeader && !isNow && !defeatsCache {
			key.WriteString("\x00" + s.Name + "=" + s.Value)
		}
	}
	return key.String()
}

// learnPoll returns what told the page that its job was done, or nil if the recordings show no job.
func learnPoll(all []repetition) *skill.Poll {
	poll := &skill.Poll{EveryMS: interval(all)}
	var done, running []*decode.Call
	sawPendingStatus := false
	for _, r := range all {
		if slices.Contains(skill.PendingStatuses, r.last.Doc.Status) {
			return nil
		}
		done = append(done, r.last)
		for _, c := range r.earlier {
			switch status := c.Doc.Status; {
			case slices.Contains(skill.PendingStatuses, status):
				if sawPendingStatus = true; status != http.StatusAccepted && !slices.Contains(poll.Pending, status) {
					poll.Pending = append(poll.Pending, status)
				}
			case !bytes.Equal(c.Doc.Body, r.last.Doc.Body):
				running = append(running, c)
			}
		}
	}
	followsJob := !slices.ContainsFunc(all, func(r repetition) bool { return !r.followsJob() })
	switch {
	case len(running) > 0 && done[0].Doc.Format() == skill.HTML:
		poll.Element = finishedElement(done, running)
	case len(running) > 0:
		poll.Until = finishedState(done, running)
	case followsJob && !sawPendingStatus:
		// In every recording the job was done at the first poll, so there is no pending answer to compare with. The
		// finished state can only be recognised by a word such as "done".
		poll.Until = slices.DeleteFunc(shared(factsOfCalls(done)), func(c skill.Condition) bool {
			return rank(c) != rankState || !saysEnd(c) || strings.Count(c.Path, "/") > 2
		})
	}
	if len(poll.Until) == 0 && poll.Element == "" && (!sawPendingStatus || len(running) > 0) {
		return nil
	}
	return poll
}

// interval is the page's own shortest pause, within the format's limits.
func interval(all []repetition) int {
	shortest := time.Duration(0)
	for _, r := range all {
		if n := len(r.earlier); n > 0 {
			if gap := r.last.Started.Sub(r.earlier[n-1].Started); shortest == 0 || gap < shortest {
				shortest = gap
			}
		}
	}
	return min(max(int(shortest.Round(skill.MinPollMS*time.Millisecond).Milliseconds()), skill.MinPollMS), skill.MaxPollMS)
}

func factsOfCalls(calls []*decode.Call) []facts {
	var all []facts
	for _, c := range calls {
		view, _ := c.Doc.Decoded()
		all = append(all, factsOf(view.Root))
	}
	return all
}

// finishedState returns the state that only the last answers have. If there is none, the condition is that the result
// is present.
func finishedState(done, running []*decode.Call) []skill.Condition {
	finished, unfinished := factsOfCalls(done), factsOfCalls(running)
	answer := words.NewSet(done[0].Example.Answer)
	var states, results []skill.Condition
	candidates := shared(finished)
	if _, hasData := finished[0].present["/data"]; hasData {
		candidates = append(candidates, skill.Condition{Path: "/data"})
	}
	for _, c := range append(candidates, finishedNumbers(finished)...) {
		holds := func(f facts) bool { return message.Holds(f.tree, c) }
		if slices.ContainsFunc(unfinished, holds) || slices.ContainsFunc(finished, func(f facts) bool { return !holds(f) }) {
			continue
		}
		wasThere := slices.ContainsFunc(unfinished, func(f facts) bool { return f.present[c.Path] })
		isShown := rank(c) == rankWord && answer.In(c.Equals) && len(done) == 1
		switch {
		case c.Equals != "" && (wasThere && !isShown || rank(c) == rankState):
			states = append(states, c)
		case c.Equals == "" && answer.In(extract.Flatten(extract.At(finished[0].tree, c.Path))):
			results = append(results, c)
		}
	}
	if len(states) == 0 {
		return results[:min(len(results), 1)]
	}
	// A finished job may have no rows, but it must have the result that was not there before.
	results = slices.DeleteFunc(results, func(c skill.Condition) bool {
		return extract.TypeOf(extract.At(finished[0].tree, c.Path)[0]) == skill.TypeArray
	})
	return append(states[:1:1], results[:min(len(results), 1)]...)
}

// finishedNumbers proposes the numbers that may be a state, such as status: 2 and progress: 100.
func finishedNumbers(finished []facts) (found []skill.Condition) {
	for _, c := range shared(finished) {
		value := finished[0].values[c.Path]
		isCode := len(value) == 1 && (len(finished) > 1 || stateKeys.In(decode.LastKey(c.Path)))
		if c.Equals == "" && (isCode || value == "100") {
			found = append(found, skill.Condition{Path: c.Path, Equals: value})
		}
	}
	return found
}

var steadyName = lazyregexp.New(`^[A-Za-z][A-Za-z_-]{1,40}$`)

// finishedElement returns a selector for a part of the answer that every last page has, and no earlier one.
func finishedElement(done, running []*decode.Call) string {
	answer := words.NewSet(done[0].Example.Answer)
	tried := map[string]bool{}
	for _, element := range done[0].Doc.HTML().Find("body [id], body [class], body table").EachIter() {
		selectors := []string{"#" + element.AttrOr("id", "")}
		for class := range strings.FieldsSeq(element.AttrOr("class", "")) {
			selectors = append(selectors, "."+class)
		}
		if element.Is("table") {
			selectors = append(selectors, " table")
		}
		for _, css := range selectors {
			if tried[css] || len(tried) >= decode.MaxExamined || !steadyName().MatchString(css[1:]) {
				continue
			}
			tried[css] = true
			has := func(c *decode.Call) bool { return c.Doc.HTML().Find(css).Length() > 0 }
			inAll := !slices.ContainsFunc(done, func(c *decode.Call) bool { return !has(c) })
			if inAll && !slices.ContainsFunc(running, has) && answer.In(extract.VisibleText(element)) {
				return strings.TrimSpace(css)
			}
		}
	}
	return ""
}

// start returns the request that began the job: the latest before the poll that was accepted, or that posted an input.
func (r repetition) start() *decode.Call {
	key := requestKey(r.last)
	for _, c := range slices.Backward(r.last.Example.Calls[:r.last.Index]) {
		if r.last.Index-c.Index > decode.MaxLookBack+len(r.earlier) {
			break
		}
		postsInput := c.Method != http.MethodGet && len(decode.Series{c}.Carried()) > 0
		if (c.Doc.Status == http.StatusAccepted || postsInput) && requestKey(c) != key {
			return c
		}
	}
	return nil
}

// ids returns the values by which a request may name a job.
func ids(c *decode.Call) (found []string) {
	for _, s := range c.Slots {
		if s.Place != decode.InHeader && (decode.IsID(s.Value) || isID(s.Name, s.Value)) {
			found = append(found, s.Value)
		}
	}
	return found
}

// followsJob reports whether the request reads a thing that the site had only just accepted, or called a job.
func (r repetition) followsJob() bool {
	if r.last.Method != http.MethodGet || r.last.Doc.Format() != skill.JSON || len(ids(r.last)) == 0 {
		return false
	}
	start := r.start()
	if start == nil {
		return false
	}
	said := string(start.Doc.Body) + start.Doc.Header.Get("Location")
	isJob := start.Doc.Status == http.StatusAccepted || jobWords.In(r.last.Address().Path)
	return isJob && slices.ContainsFunc(ids(r.last), func(id string) bool { return strings.Contains(said, id) })
}

var jobWords = words.NewSet("job jobs task tasks status operation operations")

// markAsPoll makes the last call a poll. It needs the job's start, and a later request for the job's result needs it.
func (r repetition) markAsPoll(poll *skill.Poll, pending map[*decode.Call]bool) {
	r.last.Wait.Poll = poll
	if start := r.start(); start != nil {
		r.last.Wait.After = append(r.last.Wait.After, start)
	}
	for _, c := range r.earlier {
		pending[c] = true
	}
	job := ids(r.last)
	for i, later := range r.last.Example.Following(r.last) {
		namesJob := slices.ContainsFunc(ids(later), func(id string) bool { return slices.Contains(job, id) })
		if namesJob || i == 0 && len(r.last.Wait.After) > 0 {
			later.Wait.After = append(later.Wait.After, r.last)
		}
	}
}
