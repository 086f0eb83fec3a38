package learn

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A track is the same request in each recording. Its first call is the model for the step.
type track []*call

// lookup gives a selector the inputs of this recording.
func (t *take) lookup() extract.Lookup {
	return func(ref template.Ref) (string, error) { return t.inputs[ref.Name], nil }
}

// mask replaces the recording's inputs in text by their names, so that two recordings can be compared.
func (t *take) mask(text string) string {
	text = strings.ToLower(text)
	for _, name := range t.inputNames() {
		text = strings.ReplaceAll(text, strings.ToLower(t.inputs[name]), "\x00"+strings.ToUpper(name))
	}
	return text
}

// counterparts returns, for each slot of c, the slot of other that plays its part, or nil.
func (c *call) counterparts(other *call) []*slot {
	masked := func(t *take, s slot) string {
		s.name = t.mask(s.name)
		return "\x00" + s.key()
	}
	byKey := map[string]*slot{}
	for i, s := range other.slots {
		byKey[s.key()], byKey[masked(other.take, s)] = &other.slots[i], &other.slots[i]
	}
	found := make([]*slot, len(c.slots))
	for i, s := range c.slots {
		if found[i] = byKey[s.key()]; found[i] == nil {
			found[i] = byKey[masked(c.take, s)]
		}
	}
	return found
}

// sameRoute allows one segment, such as a slug, to differ for no known reason.
func (c *call) sameRoute(other *call) bool {
	ours, theirs := c.segments(), other.segments()
	if c.method != other.method || c.origin != other.origin || c.operation != other.operation || len(ours) != len(theirs) {
		return false
	}
	differing := 0
	for i := range ours {
		if a, b := ours[i].value, theirs[i].value; a != b && c.take.mask(a) != other.take.mask(b) && (!isID(a) || !isID(b)) {
			differing++
		}
	}
	return differing <= 1
}

func (c *call) similarity(other *call) int {
	score := -len(other.slots)
	for i, theirs := range c.counterparts(other) {
		switch ours := c.slots[i]; {
		case theirs == nil:
			score--
		case ours.value != theirs.value && c.take.mask(ours.value) != other.take.mask(theirs.value):
			score += 2
		case ours.place == inPath:
			score += 8
		default:
			score += 3
		}
	}
	return score
}

// nearest returns the call most like c. Of equals it takes the one that rate likes best, then the latest.
func (c *call) nearest(among []*call, rate func(*call) float64) *call {
	var best *call
	bestScore := 0.0
	for _, other := range among {
		if !c.sameRoute(other) {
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

// across returns c's track through whole recordings, or nil if one lacks it.
func (c *call) across(takes []*take, rate func(*call) float64) track {
	t := track{c}
	for _, other := range takes[1:] {
		t = append(t, c.nearest(other.calls, rate))
	}
	if slices.Contains(t, nil) {
		return nil
	}
	return t
}

// before returns c's track among the calls that came before consumer's, or nil if a recording lacks it.
func (c *call) before(consumer track) track {
	t := track{c}
	for _, later := range consumer[1:] {
		t = append(t, c.nearest(later.take.calls[:later.index], nil))
	}
	if slices.Contains(t, nil) {
		return nil
	}
	return t
}

// A sample is one slot as each call of a track filled it.
type sample struct {
	slot
	track         track
	names, values []string
	// partial says that some call lacks the slot. The first call's value stands in for it.
	partial bool
	// escapes are the filters that a value needs because the slot lies inside another value.
	escapes []string
}

func (t track) samples() []sample {
	samples := make([]sample, len(t[0].slots))
	for _, c := range t {
		for i, theirs := range t[0].counterparts(c) {
			s := &samples[i]
			spans := s.spans || (theirs != nil && theirs.spans)
			s.slot, s.track = t[0].slots[i], t
			s.spans = spans
			if theirs == nil {
				s.partial, theirs = true, &s.slot
			}
			s.names, s.values = append(s.names, theirs.name), append(s.values, theirs.value)
		}
	}
	return samples
}

// with returns the sample for a part of its values.
func (s sample) with(values []string) sample {
	s.values, s.value = values, values[0]
	return s
}

func (s sample) varies() bool { return !allEqual(s.values) }

func allEqual(values []string) bool {
	return !slices.ContainsFunc(values, func(v string) bool { return v != values[0] })
}

// every reports whether a test holds for the value of each call.
func (s sample) every(test func(c *call, value string) bool) bool {
	for i, c := range s.track {
		if !test(c, s.values[i]) {
			return false
		}
	}
	return true
}

// ref writes a placeholder for the sample's position.
func (s sample) ref(scope, name string, filters ...string) string {
	filters = slices.Concat(filters, s.escapes)
	if s.bare && len(s.escapes) == 0 && s.place == inJSON {
		filters = append(filters, "bare")
	}
	if s.spans {
		filters = append(filters, "segments")
	}
	return template.Ref{Scope: scope, Name: name, Filters: filters}.String()
}

// text writes literal text for the sample's position.
func (s sample) text(text string) string {
	text, _ = template.Ref{Filters: s.escapes}.Apply(text) // Escapes accept any text.
	return s.literal(text)
}
