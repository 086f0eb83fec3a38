package learn

import (
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
)

// Repeat cuts a further example out of a browser's whole recording. first is what that browser had recorded when the
// task was first done, and earlier is what it had when the task was last done.
//
// The example has what happened since, after what led up to the first one: the page's load and any sign-in, which
// need not be done twice but may have given a token.
func Repeat(first, earlier, whole trace.Recording, intent string) trace.Recording {
	began := taskBegan(first, intent)
	leadsUp := func(at time.Time) bool { return began.IsZero() || at.Before(began) }
	var ended time.Time
	for _, e := range earlier.Exchanges {
		ended = e.Started
	}
	repeat := whole
	repeat.Exchanges = slices.DeleteFunc(slices.Clone(whole.Exchanges), func(e trace.Exchange) bool {
		return !e.Started.After(ended) && !leadsUp(e.Started) && e.Kind != "script"
	})
	repeat.Clicks = slices.Concat(
		slices.DeleteFunc(slices.Clone(first.Clicks), func(c trace.Click) bool { return !leadsUp(c.At) || isLastBefore(first, c, began) }),
		whole.Clicks[min(len(earlier.Clicks), len(whole.Clicks)):])
	return repeat
}

// isLastBefore reports whether a click is the last before a time, and so is the one that began the task.
func isLastBefore(r trace.Recording, click trace.Click, began time.Time) bool {
	return !slices.ContainsFunc(r.Clicks, func(c trace.Click) bool { return c.At.After(click.At) && c.At.Before(began) })
}

// taskBegan returns when a recording first sent an input or a write, after any sign-in. It is zero if it never did.
func taskBegan(r trace.Recording, intent string) time.Time {
	t := decode.NewExample(r)
	classify.Calls([]*decode.Example{t}, []trace.Recording{r}, intent)
	for _, c := range t.Calls {
		signsIn := t.Login != nil && c.Index <= t.Login.Call.Index
		if !signsIn && (c.Effect.Held || len(decode.Series{c}.Carried()) > 0) {
			return c.Started
		}
	}
	return time.Time{}
}
