package replay

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/message"
)

const (
	// maxPolls bounds the repeated requests of a whole run, however many of its steps poll.
	maxPolls = 30
	// Each pause is half as long again as the last, up to this or to the skill's own first pause.
	longestPollPause = 3 * time.Second
)

// await sends a step, waits for its response, and reads the scripts that it binds from.
func await(ctx context.Context, x *run, step preparedStep, request Request) (*extract.Doc, error) {
	doc, err := sendUntilDone(ctx, x, step, request)
	if err != nil || doc.Status/100 != 2 {
		return doc, err
	}
	for _, binding := range step.fromScripts {
		if x.bound[binding.Name], err = bindFromScripts(ctx, x, doc, step.Step, binding); err != nil {
			return nil, err
		}
	}
	return doc, nil
}

// sendUntilDone sends a step, and if it polls, sends it again until its job is done.
func sendUntilDone(ctx context.Context, x *run, step preparedStep, request Request) (*extract.Doc, error) {
	x.receiver.begin(x.Runner, step.Step, x.lookup(step.Step))
	if step.Poll == nil {
		return exchangeWithToken(ctx, x, step, request)
	}
	until, err := message.Filled(step.Poll.Until, x.lookup(step.Step))
	if err != nil {
		return nil, err
	}
	earlierWrote := x.wrote && !x.steered
	first := time.Duration(step.Poll.EveryMS) * time.Millisecond
	for wait := first; ; wait = min(wait+wait/2, max(first, longestPollPause)) {
		doc, err := exchangeWithToken(ctx, x, step, request)
		if err != nil {
			return nil, err
		}
		if pending, err := isPending(ctx, doc, step.Step, until); !pending {
			return doc, err
		}
		x.saver.discard() // What said "not yet" is not the file.
		asked, _ := pause.RetryAfter(doc.Header, time.Now())
		deadline, _ := ctx.Deadline()
		if x.polls++; x.polls > maxPolls || time.Until(deadline) < max(wait, asked) || !mayRepeat(step, earlierWrote) {
			f := fail(CodeTimeout, "%s says that its job is not done yet", label(step.Step))
			f.next = advice.Plain("The job may still finish. Calling again starts another, so look on the site first.")
			return nil, f
		}
		if err := pause.For(ctx, max(wait, asked)); err != nil {
			return nil, networkFailure(ctx, step.Step, err)
		}
	}
}

// mayRepeat keeps a poll from sending a write or a sign-in twice. A label makes every step of a skill a write, so such
// a step may be repeated only if it reads by itself, and an earlier request was a write by itself.
func mayRepeat(step preparedStep, earlierWrote bool) bool {
	if step.repeatable {
		return true
	}
	onlyLabelled := step.followsPlainWrite && !effects.StepMayWrite(step.Step)
	return earlierWrote && !step.opens && (!step.writes || onlyLabelled)
}

// isPending reports whether a response says "not yet". A response that is a refusal is left for judge to name.
func isPending(ctx context.Context, doc *extract.Doc, step skill.Step, until []skill.Condition) (bool, error) {
	view, _ := doc.Decoded()
	tree := view.Root
	hasPendingStatus := doc.Status == http.StatusAccepted || slices.Contains(step.Poll.Pending, doc.Status)
	switch {
	case doc.Status/100 != 2:
		return hasPendingStatus, nil
	case doc.Complains() && !saysSignedOut(doc) && obstacle(doc) == nil:
		return false, jobFailure("%s answered with an error in place of its job's result", step)
	case doc.Complains():
		return false, nil
	case jobFailed(tree, until):
		return false, jobFailure("%s says that its job failed", step)
	case hasPendingStatus:
		return true, nil
	case step.Poll.Element != "":
		element := skill.Selector{In: skill.HTML, Rows: step.Poll.Element}
		if err := checkSelectorCost(ctx, doc, element); err != nil || doc.HasRows(element) {
			return false, err
		}
	case message.Holds(tree, until...):
		return false, nil
	}
	states := slices.DeleteFunc(slices.Clone(until), func(c skill.Condition) bool { return c.Equals == "" })
	if len(states) > 0 && message.Holds(tree, states...) {
		return false, jobFailure("%s says that its job has ended, and gives no result", step)
	}
	if f := obstacle(doc); f != nil {
		return false, f
	}
	return true, nil
}

// errJobFailed marks a failure that signing in again would not mend, so that the job is not started twice.
var errJobFailed = errors.New("the job failed")

func jobFailure(format string, step skill.Step) error {
	return errors.Join(fail(CodeRejected, format, label(step)), errJobFailed)
}

// jobFailed looks for a word of failure in the job's state, and in the usual places for one.
func jobFailed(tree any, until []skill.Condition) bool {
	paths := []string{"/status", "/state", "/outcome"}
	for _, condition := range until {
		if condition.Equals != "" {
			paths = append(paths, condition.Path)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(extract.At(tree, path), func(value any) bool {
			state, _ := value.(string)
			return message.IsFailure(state)
		})
	})
}
