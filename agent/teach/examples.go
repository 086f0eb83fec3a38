package teach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// examples are what a session remembers of the times that its task has been done. The zero value has none.
type examples struct {
	first *recordedTask
	// said is how the first was finished, and whole is all that the browser had recorded by the latest.
	said  Finish
	whole trace.Recording
	// overHTTP is set while the examples so far have given a skill that needs no browser.
	overHTTP bool
}

// complete fills in what a further example need not say again.
func (e *examples) complete(finish Finish) Finish {
	if e.first == nil {
		return finish
	}
	// Recordings are kept by their description, so another wording would make this the first example of another task.
	finish.Description, finish.Statement = e.said.Description, cmp.Or(finish.Statement, e.said.Statement)
	inputs := map[string]string{}
	maps.Copy(inputs, e.said.Inputs)
	maps.Copy(inputs, finish.Inputs)
	finish.Inputs = inputs
	return finish
}

// add takes all that the browser has recorded, and returns the example that has just been done.
func (e *examples) add(done recordedTask, finish Finish) (recordedTask, error) {
	if done.intent == "" {
		return done, nil
	}
	if e.first == nil {
		*e = examples{first: new(done), said: finish, whole: done.Recording}
		return done, nil
	}
	whole, names := done.Recording, slices.Sorted(maps.Keys(e.whole.Inputs))
	hasSameNames := slices.Equal(names, slices.Sorted(maps.Keys(whole.Inputs)))
	if !hasSameNames || len(names) > 0 && maps.Equal(whole.Inputs, e.whole.Inputs) {
		return done, fmt.Errorf("%w: a further example has the same inputs as the first (%s), with another value: "+
			"do the task again and give its values as inputs, or close the page", home.ErrInvalid, strings.Join(names, ", "))
	}
	done.Recording, done.isRepeat = learn.Repeat(e.first.Recording, e.whole, whole, done.intent), true
	done.mustAgree = e.overHTTP
	// The session's steps now do the task twice. If it has none, they may have written, and none are kept.
	if e.whole = whole; len(done.steps.Steps) > 0 {
		done.steps = e.first.steps
	}
	return done, nil
}

// wantsSecondExample reports whether doing a read again would settle an input, or might explain a value.
func (b Browsed) wantsSecondExample() bool {
	return b.Outline.Effect == effects.Reads && (b.SecondExample != nil || len(b.Outline.Unexplained) > 0)
}
