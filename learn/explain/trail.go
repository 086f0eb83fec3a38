package explain

import (
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Trail remembers which inputs decide each value of the earlier requests, so that each is worked out once.
// It holds for one situation.
type Trail struct {
	// firstTyped is the index of the first call that holds an input, or else the number of calls.
	firstTyped func() int
	marks      map[trailKey]trailMark
}

// NewTrail returns an empty trail through a recording.
func NewTrail(t *decode.Example) *Trail {
	return &Trail{marks: map[trailKey]trailMark{}, firstTyped: sync.OnceValue(func() int {
		at := slices.IndexFunc(t.Calls, func(c *decode.Call) bool { return len(decode.Series{c}.Carried()) > 0 })
		if at < 0 {
			return len(t.Calls)
		}
		return at
	})}
}

type trailKey struct {
	call *decode.Call
	slot string
}

type trailMark struct {
	inputs []string
	// supplied are the parts of the value that a response gave, and that would be others for other inputs.
	supplied []Need
}

// mark says which inputs decide a request's value, by being in it or by leading to the response that gave it.
func (in Situation) mark(s decode.Sample) trailMark {
	key := trailKey{s.Series[0], s.Key()}
	mark, known := in.Trail.marks[key]
	if known || s.Place == decode.InHeader || s.Value == "" {
		return mark
	}
	// The mark is empty while it is worked out, since explaining one value of a request may ask about its others.
	in.Trail.marks[key] = mark
	explained := in.Value(s)
	mark.inputs = inputsIn(explained.Template)
	for _, n := range explained.Needs {
		if inputs := in.inputsBehind(n); len(inputs) > 0 {
			mark.inputs, mark.supplied = append(mark.inputs, inputs...), append(mark.supplied, n)
		}
	}
	in.Trail.marks[key] = mark
	return mark
}

// inputsBehind returns the inputs that decide a binding's value. None decides a token, whichever page gave it.
func (in Situation) inputsBehind(n Need) []string {
	if n.Kind != NeedsBinding || len(n.From.Where) == 0 && sensitive.IsTokenName(n.Sample.Name) {
		return nil
	}
	inputs := in.deciding(n.Producer)
	for _, match := range n.From.Where {
		inputs = append(inputs, inputsIn(match.Value)...)
	}
	return inputs
}

// deciding returns the inputs on which a request, and so its response, depends.
func (in Situation) deciding(t decode.Series) (inputs []string) {
	if in.Outcome.SignsIn(t[0]) || t[0].Index < in.trailStart() {
		return nil
	}
	for _, s := range t.Samples() {
		inputs = append(inputs, in.mark(s).inputs...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// trailStart is the index of the first call that could depend on an input.
func (in Situation) trailStart() int {
	if len(in.Seeking) > 0 {
		return 0
	}
	return in.Trail.firstTyped()
}

func inputsIn(text string) (names []string) {
	for _, ref := range template.Refs(text) {
		if ref.Scope == template.Input {
			names = append(names, ref.Name)
		}
	}
	return names
}
