package decode

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Examples returns the recording of each call.
func (t Series) Examples() []*Example {
	var examples []*Example
	for _, c := range t {
		examples = append(examples, c.Example)
	}
	return examples
}

// Label is a name for the sample's value.
func (s Sample) Label() string {
	if s.Series[0].Example.HoldsData(s.Name) {
		return "id"
	}
	if s.Place != InPath {
		return Identifier(s.Name, "value")
	}
	if IsID(s.Name) || s.Series[0].Example.Mask(s.Name) != strings.ToLower(s.Name) || slices.Contains(s.Series[0].Example.Usernames, s.Name) {
		return "id"
	}
	return Identifier(strings.TrimSuffix(s.Name, "s"), "id")
}

// A Series is the same request in each recording. The skill's step is built from its first call.
type Series []*Call

// Lookup gives a selector the inputs of this recording.
func (t *Example) Lookup() extract.Lookup {
	return func(ref template.Ref) (string, error) { return t.Inputs[ref.Name], nil }
}

// Mask replaces the recording's inputs in text by their names, so that two recordings can be compared.
func (t *Example) Mask(text string) string {
	text = strings.ToLower(text)
	for _, name := range t.InputNames() {
		text = strings.ReplaceAll(text, strings.ToLower(t.Inputs[name]), "\x00"+strings.ToUpper(name))
	}
	return text
}

// counterparts returns, for each slot of c, the slot of other that plays its part, or nil.
func (c *Call) counterparts(other *Call) []*Slot {
	masked := func(t *Example, s Slot) string {
		s.Name = t.Mask(s.Name)
		return "\x00" + s.Key()
	}
	byKey := map[string]*Slot{}
	for i, s := range other.Slots {
		byKey[s.Key()], byKey[masked(other.Example, s)] = &other.Slots[i], &other.Slots[i]
	}
	found := make([]*Slot, len(c.Slots))
	for i, s := range c.Slots {
		if found[i] = byKey[s.Key()]; found[i] == nil {
			found[i] = byKey[masked(c.Example, s)]
		}
	}
	return found
}

// SameRoute reports whether two calls go to one route. Besides ids and inputs, one path segment may differ, since it
// may be a slug.
func (c *Call) SameRoute(other *Call) bool {
	ours, theirs := c.Segments(), other.Segments()
	if c.Method != other.Method || c.Origin != other.Origin || c.Operation != other.Operation || len(ours) != len(theirs) {
		return false
	}
	differing := 0
	for i := range ours {
		if a, b := ours[i].Value, theirs[i].Value; a != b && c.Example.Mask(a) != other.Example.Mask(b) && (!IsID(a) || !IsID(b)) {
			differing++
		}
	}
	return differing <= 1
}

func (c *Call) similarity(other *Call) int {
	score := -len(other.Slots)
	for i, theirs := range c.counterparts(other) {
		switch ours := c.Slots[i]; {
		case theirs == nil:
			score--
		case ours.Value != theirs.Value && c.Example.Mask(ours.Value) != other.Example.Mask(theirs.Value):
			score += 2
		case ours.Place == InPath:
			score += 8
		default:
			score += 3
		}
	}
	return score
}

// Nearest returns the call most like c. A tie goes to the call that rate scores highest, and then to the latest.
func (c *Call) Nearest(among []*Call, rate func(*Call) float64) *Call {
	var best *Call
	bestScore := 0.0
	for _, other := range among {
		if !c.SameRoute(other) {
			continue
		}
		score := float64(c.similarity(other))
		if rate != nil {
			score += rate(other) / 2
		}
		if best == nil || score >= bestScore {
			best, bestScore = other, score
		}
	}
	return best
}

// Across returns c's series through whole recordings, or nil if one lacks it.
func (c *Call) Across(examples []*Example, rate func(*Call) float64) Series {
	t := Series{c}
	for _, other := range examples[1:] {
		t = append(t, c.pastFetchedAhead(c.Nearest(other.Calls, rate), rate))
	}
	if slices.Contains(t, nil) {
		return nil
	}
	return t
}

// pastFetchedAhead returns nearest, unless that is the very same request as c and another record's rates clearly better.
// A page may fetch all of its records ahead, so each recording has the requests for the others' records too.
func (c *Call) pastFetchedAhead(nearest *Call, rate func(*Call) float64) *Call {
	if nearest == nil || rate == nil || c.Method != http.MethodGet || *c.Address() != *nearest.Address() {
		return nearest
	}
	const clearly = 0.9
	best := nearest
	for _, other := range nearest.Example.Calls {
		hasSameSlots := slices.EqualFunc(other.Slots, nearest.Slots, func(a, b Slot) bool { return a.Key() == b.Key() })
		if other.Writes || !hasSameSlots || !c.SameRoute(other) {
			continue
		}
		if rating := rate(other); rating >= rate(best) && clearly*rating > rate(nearest) {
			best = other
		}
	}
	return best
}

// Before returns c's series among the calls that came before consumer's, or nil if a recording lacks it.
func (c *Call) Before(consumer Series) Series {
	t := Series{c}
	for _, later := range consumer[1:] {
		t = append(t, c.Nearest(later.Example.Calls[:later.Index], nil))
	}
	if slices.Contains(t, nil) {
		return nil
	}
	return t
}

// A Sample is one slot as each call of a series filled it.
type Sample struct {
	Slot
	Series        Series
	Names, Values []string
	// Partial says that some call lacks the slot. The first call's value stands in for it.
	Partial bool
	// Escapes are the filters that a value needs because the slot lies inside another value.
	Escapes []string
}

// Samples returns each slot of the first call, with the values that every call gave it.
func (t Series) Samples() []Sample {
	samples := make([]Sample, len(t[0].Slots))
	for _, c := range t {
		for i, theirs := range t[0].counterparts(c) {
			s := &samples[i]
			spans := s.spans || (theirs != nil && theirs.spans)
			s.Slot, s.Series = t[0].Slots[i], t
			s.spans = spans
			if theirs == nil {
				s.Partial, theirs = true, &s.Slot
			}
			s.Names, s.Values = append(s.Names, theirs.Name), append(s.Values, theirs.Value)
		}
	}
	return samples
}

// With returns the sample for a part of its values.
func (s Sample) With(values []string) Sample {
	s.Values, s.Value = values, values[0]
	return s
}

// Varies reports whether the value differs between recordings.
func (s Sample) Varies() bool { return !AllEqual(s.Values) }

// AllEqual reports whether the values are all the same.
func AllEqual(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return v != values[0] })
}

// Every reports whether a test holds for the value of each call.
func (s Sample) Every(test func(c *Call, value string) bool) bool {
	for i, c := range s.Series {
		if !test(c, s.Values[i]) {
			return false
		}
	}
	return true
}

// Ref writes a placeholder for the sample's position.
func (s Sample) Ref(scope, name string, filters ...string) string {
	filters = slices.Concat(filters, s.Escapes)
	if s.Bare && len(s.Escapes) == 0 && s.Place == InJSON {
		filters = append(filters, "bare")
	}
	if s.spans {
		filters = append(filters, "segments")
	}
	return template.Ref{Scope: scope, Name: name, Filters: filters}.String()
}

// Text writes literal text for the sample's position.
func (s Sample) Text(text string) string {
	text, _ = template.Ref{Filters: s.Escapes}.Apply(text) // Escapes accept any text.
	return s.Literal(text)
}
