package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Report is how a batch stands.
type Report struct {
	Status replay.Status `json:"status"`
	Reason string        `json:"reason"`
	// Call is set if the batch can be resumed. While it waits for the person, it is the approval's id.
	Call string `json:"call,omitempty"`
	// Remedy is what would let a batch that has stopped go on.
	Remedy advice.Text `json:"next,omitzero"`
	// Counts has the number of items with each status, in all steps.
	Counts map[replay.Status]int `json:"counts"`
	// Results leaves out a read that only fed a later step, unless its step names fields.
	Results []Result    `json:"result"`
	SiteFee usdc.Amount `json:"site_fee,omitempty"`
	// Timing and Via are for the calls that were made since the batch was begun or last resumed. Via is rendered if
	// any of them needed a browser.
	Timing replay.Timing `json:"timing"`
	Via    string        `json:"via"`
	Notes  []string      `json:"notes,omitempty"`
	// Question is set while the batch waits for the person.
	Question *approval.Approval `json:"-"`
	// ByPerson says that the batch was begun on the command line, and Wrote that a write may have reached its site.
	ByPerson bool `json:"-"`
	Wrote    bool `json:"-"`
}

// A Result is one item of a report.
type Result struct {
	// Item is the place in the caller's list, and Step the step. Each counts from 1, and is left out if there is only one.
	Item int `json:"item,omitempty"`
	Step int `json:"step,omitempty"`
	// Inputs are those that tell the item from the others of its step.
	Inputs skill.Values `json:"inputs,omitempty"`
	Ending
	Rows *rows.Counts `json:"rows,omitempty"`
}

func (it item) hasFailed() bool { return it.Status != NotRun && it.Status != replay.Succeeded }

func (b *batch) resultOf(it item) Result {
	r := Result{Inputs: maps.Clone(it.Inputs), Ending: it.Ending}
	if len(b.Plan.Each) > 0 {
		r.Item = it.Run
	}
	if len(b.Plan.Steps) > 1 {
		r.Step = it.Step
	}
	step := b.Plan.Steps[it.Step-1]
	maps.DeleteFunc(r.Inputs, func(name, value string) bool {
		_, isFixed := step.Inputs[name]
		shared, isShared := b.Plan.Inputs[name]
		return isFixed || isShared && shared == value && step.From[name] == ""
	})
	return r
}

func (b *batch) planned() Report {
	r := Report{Status: replay.Planned, Via: replay.ViaHTTP, Counts: map[replay.Status]int{}}
	for _, it := range b.items {
		if it.Status == NotRun {
			it.Status = replay.Planned
		}
		result := b.resultOf(it)
		result.Inputs = it.Inputs
		r.Results = append(r.Results, result)
		r.Counts[it.Status]++
	}
	r.Reason = fmt.Sprintf("nothing was sent. %d of these calls would need approval", len(b.unapproved()))
	if later := len(b.stages) - len(b.listed); later > 0 {
		r.Notes = []string{fmt.Sprintf("The calls of %d later steps are not known until these have run.", later)}
	}
	return r
}

func (b *batch) report() Report {
	r := Report{Counts: map[replay.Status]int{}, Results: []Result{}, Timing: b.timing, Question: b.question}
	r.Via = cmp.Or(b.via, replay.ViaHTTP)
	r.ByPerson, r.Wrote = b.Folder != "", b.hasWritten()
	for i := range b.items {
		it := &b.items[i]
		if it.Status == NotRun && b.dropped != "" {
			it.Ending = Ending{Status: replay.Cancelled}
		}
		r.Counts[it.Status]++
		r.SiteFee += it.Fee
	}
	for step := range len(b.Plan.Steps) {
		b.reportStep(&r, step+1)
	}
	r.Status, r.Reason = statusOf(r.Counts), tally(r.Counts)
	switch {
	case b.question != nil:
		r.Status, r.Call = replay.InputRequired, b.question.ID
		r.Reason = "the person must approve a list of calls. " + r.Reason
	case b.halt != "" || b.dropped != "":
		r.Reason = cmp.Or(b.dropped, b.halt) + ". " + r.Reason
		if !b.isOver() && b.journal.length > 0 {
			r.Call, r.Remedy = b.id, b.remedy
		}
		if r.Status == replay.Succeeded && len(b.listed) < len(b.Plan.Steps) {
			r.Status = Partial
		}
		if b.dropped != "" && r.Status != replay.OutcomeUnknown {
			r.Status = replay.Cancelled
		}
	}
	return r
}

func (b *batch) reportStep(r *Report, step int) {
	var s stage
	if b.broken == nil {
		s = *b.stages.numbered(step)
	}
	items := b.itemsOf(step)
	chosen, among := choose(items, s.Query)
	if among != nil {
		r.note(step, "%d of its %d results matched", among.Matched, among.Total)
	}
	if len(items) == 0 && slices.Contains(b.listed, step) {
		r.note(step, "it made no call, since step %d left it no rows", s.parent)
	}
	for _, v := range chosen {
		result := b.resultOf(v.item)
		result.Result, result.Rows = v.view.Value, v.view.Counts
		if v.More {
			r.note(step, "the site has more pages than were read")
		}
		if v.view.Note != "" {
			r.note(step, "%s", strings.TrimSuffix(v.view.Note, "."))
		}
		if v.err != nil && !s.feeds && !v.Writes {
			// The result stays, since a long batch may have been slow to fetch, or paid for.
			result.Status, result.Code = replay.Failed, rows.CodeInvalidQuery
			result.Reason = fmt.Sprintf("no rows were chosen, so the result is whole: %v", v.err)
			r.recount(replay.Succeeded, replay.Failed)
		} else if v.err != nil {
			r.note(step, "no rows were chosen: %v", v.err)
		}
		hasRows := !v.Empty && (result.Rows == nil || result.Rows.Matched > 0)
		onlyFed := s.feeds && len(s.Fields) == 0 && !v.Writes && v.Status == replay.Succeeded && hasRows
		// The person reads the list in the question, so the model need not pay for it too.
		isAsked := b.question != nil && v.Status == NotRun
		if !onlyFed && !isAsked {
			r.Results = append(r.Results, result)
		}
	}
}

func (r *Report) recount(from, to replay.Status) {
	r.Counts[to]++
	if r.Counts[from]--; r.Counts[from] == 0 {
		delete(r.Counts, from)
	}
}

const maxNotes = 10

func (r *Report) note(step int, format string, args ...any) {
	note := fmt.Sprintf("Step %d: %s.", step, fmt.Sprintf(format, args...))
	if len(r.Notes) < maxNotes && !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func statusOf(counts map[replay.Status]int) replay.Status {
	switch {
	case counts[replay.OutcomeUnknown] > 0:
		return replay.OutcomeUnknown
	case counts[replay.Succeeded] == 0:
		return replay.Failed
	case len(counts) > 1:
		return Partial
	default:
		return replay.Succeeded
	}
}

func tally(counts map[replay.Status]int) string {
	var parts []string
	for _, status := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return strings.Join(parts, ", ")
}
