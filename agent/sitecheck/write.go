package sitecheck

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// A writeTrial is one write on the copy, between two reads.
type writeTrial struct {
	*trial
	finding *Finding
	plan    readback.Adapted
	values  *readback.Values
	// setup has no skill if nothing is made first, and reader has none if a page shows the write.
	write, setup, reader library.Entry
}

// prove passes a write only if the read that its probe names shows the change.
func (t *trial) prove(ctx context.Context, found api.Result, plan readback.Adapted, f *Finding) error {
	w, inputs := writeTrial{trial: t, finding: f, plan: plan}, plan.WriteInputs
	if err := w.obtainAll(ctx, found); err != nil {
		return err
	}
	w.values = readback.NewValues(t.runner.Username(w.write))
	w.values.Pin(plan.Texts)
	w.values.Declare(w.write.Skill, inputs)
	if err := w.makeRecord(ctx); err != nil {
		return fmt.Errorf("its record could not be made by %s: %w", plan.Setup, err)
	}
	before, err := w.read(ctx)
	if err != nil {
		return err
	}
	appear, vanish := plan.Changes(inputs)
	// A read may repeat what it was asked for, which proves nothing. The owner's own text may be there from the last check.
	appear = slices.DeleteFunc(appear, func(name string) bool { return before.has(name) && !before.isGiven(name) })
	if len(appear)+len(vanish) == 0 || !all(vanish, before.has) {
		return skip{CodeReadBack, "before the write, its read-back showed what was to appear, or lacked what was to go"}
	}
	if err := t.judge(ctx, w.write, w.values, inputs, f); err != nil || f.Verdict != Passed {
		return err
	}
	after, err := w.read(ctx)
	if err != nil {
		f.leaveUnconfirmed(err.Error())
		// The write was sent, so it was not skipped.
		return nil
	}
	isNew := func(name string) bool { return after.isTelling(name) && after.count(name) > before.count(name) }
	switch {
	case !all(appear, after.has) || slices.ContainsFunc(vanish, after.has):
		f.Verdict, f.Code, f.Reason = Broken, CodeNotShown, "the copy accepted the write, and its read-back does not show the change"
	case len(vanish) > 0 || slices.ContainsFunc(appear, isNew):
		f.ReadBack = true
	default:
		f.leaveUnconfirmed("its text was there before, or is too short to tell; put {fresh} in it")
	}
	return nil
}

func all(names []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(name) })
}

// obtainAll buys nothing unless the owner allows each skill that the plan names.
func (w *writeTrial) obtainAll(ctx context.Context, found api.Result) error {
	setup, err := w.lookUpHelper(ctx, w.plan.Setup)
	if err != nil {
		return err
	}
	reader, err := w.lookUpHelper(ctx, w.plan.Skill)
	if err != nil {
		return err
	}
	if w.write, err = w.obtain(ctx, found, w.finding); err == nil && setup.ID != "" {
		w.setup, err = w.obtain(ctx, setup, w.finding)
	}
	if err == nil && reader.ID != "" {
		w.reader, err = w.obtain(ctx, reader, w.finding)
	}
	return err
}

func (w *writeTrial) lookUpHelper(ctx context.Context, id string) (api.Result, error) {
	if id == "" {
		return api.Result{}, nil
	}
	found, err := buy.LookUp(ctx, w.market, id)
	switch {
	case err != nil:
		return found, skip{CodeNotBought, fmt.Sprintf("it needs %s: %v", id, err)}
	case w.leavesOut(found.Listing):
		return found, skip{CodeNeedsLeftOut, fmt.Sprintf("it needs %s, which you left out", id)}
	case !w.mayRun(found.Listing):
		return found, skip{CodeNotTrusted, fmt.Sprintf("it needs %s, and %s", id, notVouched)}
	}
	return found, nil
}

// makeRecord gives a write that changes a record, as closing an issue does, one that another skill has just made.
func (w *writeTrial) makeRecord(ctx context.Context) error {
	if w.setup.Skill == nil {
		return nil
	}
	made, err := w.run(ctx, w.setup, w.values, w.plan.SetupInputs, w.finding)
	if err == nil && made.Status != replay.Succeeded {
		return skip{made.Code, made.Reason}
	}
	w.values.SetMade(made.Result)
	return err
}

// read runs the read-back.
func (w *writeTrial) read(ctx context.Context) (_ reading, err error) {
	reader, inputs := w.reader, w.plan.Inputs
	if reader.Skill == nil {
		if reader, inputs, err = w.pageReader(); err != nil {
			return reading{}, skip{CodeReadBack, err.Error()}
		}
	}
	result, err := w.run(ctx, reader, w.values, inputs, w.finding)
	isAbsent := result.Code == replay.CodeNotFound || result.Code == replay.CodeNoMatch
	switch {
	case err != nil:
		return reading{}, err
	case result.Status != replay.Succeeded && !isAbsent:
		return reading{}, skip{result.Code, "its read-back did not work: " + result.Reason}
	}
	return newReading(result.Result, w.values, w.plan.Texts), nil
}

func (w *writeTrial) pageReader() (library.Entry, map[string]string, error) {
	staging, _ := w.Staging.Base() // Check has read it.
	s, inputs, err := readback.PageReader(w.write.Skill, staging, w.plan.Page, w.plan.WriteInputs, w.values)
	if err != nil {
		return library.Entry{}, nil, err
	}
	// The whole body is read, since a page may show a value only in its markup. The fingerprint keeps the login from
	// a copy that runs another product.
	s.Outcome, s.Product = skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}}, w.write.Skill.Product
	reader := library.NewEntry(s, w.write.Source)
	reader.Approved, reader.Route = w.write.Approved, w.write.Route
	return reader, inputs, nil
}
