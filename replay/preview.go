package replay

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Preview is what a call would change, for the person who is to approve it. It holds no secret.
type Preview struct {
	Changes []Change
	// Others are the rest of its requests, which sign in or read.
	Others []Change
	// Unread says why the site's present values could not be read, if that was tried.
	Unread string
	// TurnedAway says that the site refused the caller, and not this one call.
	TurnedAway bool
}

// A Change is one request of a Preview.
type Change struct {
	Method, Address string
	Values          []Value
	// Spelled names the inputs that the address or a value shows whole, as the caller gave them.
	Spelled []string
	// PickedBy names the inputs by which the record in the address is looked up.
	PickedBy []string
	// Present is what the address of a PUT, a PATCH or a DELETE holds now, if no Value has a Before that says more.
	Present string
	// IsNew says that the site has nothing at that address yet.
	IsNew bool
}

// previewTimeout is short, since a person is waiting for the question.
const previewTimeout = 10 * time.Second

// Preview describes the writes of a call, and sends none. With look, it signs in and sends the reads that come before
// the first write, to find what that would replace. refused is set if the inputs are not those of a call.
func (r *Runner) Preview(ctx context.Context, p *Prepared, call Call, look bool) (preview Preview, refused *Result) {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	unpaid := *r
	unpaid.Payer, call.Confirm = nil, false
	x := newRun(&unpaid, p, call)
	if err := x.checkInputs(); err != nil {
		x.end(asFailure(err))
		return Preview{}, &x.result
	}
	var read present
	if look {
		if err := read.from(ctx, x); err != nil {
			preview.Unread, preview.TurnedAway = x.mask(asFailure(err).reason), asFailure(err).code.Inconclusive()
		}
	}
	masker, show := x.masker(), showing{x}
	describe := func(step preparedStep, compares bool) Change {
		change := Change{Method: step.Method, Address: masker.Text(show.address(step.Step)), Values: show.values(step.Step)}
		change.Spelled, change.PickedBy = show.spelled(step.Step), show.pickers(step.Step)
		if compares {
			read.compare(x, step.Step, &change)
		}
		change.Present = shortened(masker.Text(change.Present), maxShownWords)
		for i, v := range change.Values {
			change.Values[i].Name, change.Values[i].Text = masker.Text(v.Name), masker.Text(v.Text)
			if v.Before != nil {
				change.Values[i].Before = new(shortened(masker.Text(*v.Before), maxShownWords))
			}
		}
		return change
	}
	changing, others := changingSteps(x)
	for i, step := range changing {
		// What was read is the state before the first write only.
		preview.Changes = append(preview.Changes, describe(step, i == 0 && preview.Unread == ""))
	}
	for _, step := range others {
		preview.Others = append(preview.Others, describe(step, false))
	}
	return preview, nil
}

// changingSteps returns the steps that may write, and the others. If no request is a write by itself, as when only its
// teacher says that the skill writes, any of the task's steps may be the one.
func changingSteps(x *run) (changing, others []preparedStep) {
	for _, step := range slices.Concat(x.opening, x.refreshSteps, x.main) {
		if step.writes || step.steeredBy(x.call.Inputs, x.bound) != "" {
			changing = append(changing, step)
		} else {
			others = append(others, step)
		}
	}
	if len(changing) == 0 {
		return x.main, slices.Concat(x.opening, x.refreshSteps)
	}
	return changing, others
}

// present holds what the site shows before a write.
type present struct {
	// pages are the answers to the reads that lead to it, the latest first.
	pages []*extract.Doc
	// target is the answer to a GET of the write's own address.
	target *extract.Doc
}

// HasPresent reports whether a preview has anything to read from the site.
func (p *Prepared) HasPresent() bool {
	reads, target := p.readsBeforeWrite()
	return len(reads) > 0 || target != nil
}

// readsBeforeWrite returns only what is shown to read, and nothing unless a request is a write by itself: otherwise
// one of the steps that look like reads is the write.
func (p *Prepared) readsBeforeWrite() (reads []preparedStep, target *preparedStep) {
	writes := func(step preparedStep) bool { return step.writes }
	first := slices.IndexFunc(p.main, writes)
	if first < 0 || !effects.StepMayWrite(p.main[first].Step) || slices.ContainsFunc(slices.Concat(p.opening, p.refreshSteps), writes) {
		return nil, nil
	}
	if slices.ContainsFunc(p.main[:first], func(step preparedStep) bool { return !step.repeatable }) {
		return nil, nil
	}
	return p.main[:first], readOfTarget(p.main[first])
}

func (p *present) from(ctx context.Context, x *run) error {
	reads, target := x.readsBeforeWrite()
	if len(reads) == 0 && target == nil {
		return nil
	}
	if err := x.loadSavedCookies(); err != nil {
		return err
	}
	if x.sessionKey != "" && x.resumeSession() && p.read(ctx, x, reads, target) == nil {
		return nil
	}
	if err := x.openSession(ctx); err != nil {
		return err
	}
	return p.read(ctx, x, reads, target)
}

func (p *present) read(ctx context.Context, x *run, reads []preparedStep, target *preparedStep) error {
	defer x.receiver.hangUp()
	*p = present{}
	for _, step := range reads {
		doc, err := x.step(ctx, step)
		if err != nil {
			return err
		}
		p.pages = slices.Insert(p.pages, 0, doc)
	}
	if target == nil {
		return nil
	}
	x.latest = attempt{}
	_, err := x.step(ctx, *target)
	// Many an address that takes a PUT takes no GET, which is no failure of the preview.
	if answer := x.latest.answer; answer != nil && (err == nil || !slices.Contains(loginRefusals, asFailure(err).code)) {
		p.target = answer
		return nil
	}
	return err
}

// readOfTarget returns a GET of the address that a write replaces or deletes, if such a GET is shown to read.
func readOfTarget(write preparedStep) *preparedStep {
	if !slices.Contains([]string{http.MethodPut, http.MethodPatch, http.MethodDelete}, write.Method) || write.UsesSocket() {
		return nil
	}
	read := skill.Step{
		Method: http.MethodGet, Origin: write.Origin, Path: write.Path, Query: write.Query, Spelling: write.Spelling,
		Encode: slices.DeleteFunc(slices.Clone(write.Encode), func(part skill.EncodedPart) bool { return part.Segment == 0 }),
		Headers: slices.DeleteFunc(slices.Clone(write.Headers), func(header skill.Pair) bool {
			name := http.CanonicalHeaderKey(header.Name)
			return name == "Content-Type" || name == "If-Match" || name == "If-None-Match"
		}),
	}
	if effects.StepMayWrite(read) {
		return nil
	}
	return &preparedStep{Step: read, repeatable: true, steerable: effects.Steerable(read)}
}

// compare adds to a change what it would replace.
func (p *present) compare(x *run, step skill.Step, change *Change) {
	lookup := p.lookupFor(x, step, change.Values)
	found := false
	for i, v := range change.Values {
		before, has := lookup(v)
		if found = found || has; has && v.Source != FromSite && differs(before, v) {
			change.Values[i].Before = &before
		}
	}
	switch {
	case p.target == nil:
	case p.target.Status == http.StatusNotFound:
		// A 404 may also mean that the address takes no GET, so it counts only for a method that can create.
		change.IsNew = step.Method == http.MethodPut
	case p.target.Status/100 == 2 && !found:
		change.Present = cmp.Or(p.target.Readable(), "nothing")
	}
}
