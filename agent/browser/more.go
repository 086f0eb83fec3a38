package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var moreLabels = lexicon.Named("offers/more")

func offersMore(label string) bool { return moreLabels.Has(lexicon.Prose(label)) }

// withMoreControl takes the clicks on "Load more" off the end of a task's steps. How many a list needs depends on the
// inputs.
func withMoreControl(task library.Task, clicks []trace.Click) library.Task {
	if len(clicks) == 0 || len(task.Steps) == 0 {
		return task
	}
	last, label := task.Steps[len(task.Steps)-1], clicks[len(clicks)-1].Label
	if last.Action != capture.Click || !offersMore(label) || last.Check(nil) != nil {
		return task
	}
	task.More = &library.MoreControl{Click: last, Label: label}
	for len(task.Steps) > 1 && task.Steps[len(task.Steps)-1].String() == last.String() {
		task.Steps = task.Steps[:len(task.Steps)-1]
	}
	return task
}

const (
	// timeToFinish is kept for reading the answer, so that a list without end still gives its first rows.
	timeToFinish = 15 * time.Second
	// A page with fewer lines than this has no list that was cut short.
	shortestCutList = 10
)

// showMore uses a list's control until the page stops offering it, and reports whether the list may go on even so.
func (t *Tab) showMore(ctx context.Context, view capture.View, more *library.MoreControl) (_ capture.View, goesOn bool, err error) {
	if more == nil {
		return view, len(view.Lines) >= shortestCutList && isOffered(view, offersMore), nil
	}
	// The label may count the rows that are left.
	isControl := func(label string) bool { return withoutDigits(label) == withoutDigits(more.Label) }
	for pages := 1; isOffered(view, isControl); pages++ {
		if deadline, ok := ctx.Deadline(); pages == replay.MaxPages || ok && time.Until(deadline) < timeToFinish {
			return view, true, nil
		}
		before := view.Prose
		if t.DoUnlessChallenged(ctx, more.Click) != nil {
			return view, true, ctx.Err()
		}
		if view, err = t.Capture.View(ctx); err != nil || view.Prose == before {
			return view, isOffered(view, isControl), err
		}
	}
	return view, false, nil
}

func isOffered(view capture.View, isControl func(label string) bool) bool {
	return slices.ContainsFunc(view.Controls, func(label string) bool {
		return isControl(label) &&
			!slices.ContainsFunc(view.Lines, func(line string) bool { return strings.Contains(line, label+`" disabled]`) })
	})
}

func withoutDigits(label string) string {
	return strings.Join(strings.FieldsFunc(label, func(r rune) bool { return r == ' ' || r >= '0' && r <= '9' }), " ")
}
