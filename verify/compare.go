package verify

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// maxDepth is far deeper than any field of a skill. Without it, paths cost the square of a hostile answer's depth.
const maxDepth = 32

// decode returns nil for what is not JSON.
func decode(answer json.RawMessage) any {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return clipped(value, 0)
}

// maxPathBytes stops one huge key from being copied into the path of all below it.
const maxPathBytes = maxDepth * 16

// clipped turns what lies deeper than a path may go into one string.
func clipped(value any, pathBytes int) any {
	const step = maxPathBytes / maxDepth
	if _, isScalar := extract.Scalar(value); pathBytes > maxPathBytes && !isScalar && value != nil {
		return extract.Flatten(value)
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = clipped(item, pathBytes+step)
		}
	case map[string]any:
		for key, member := range value {
			value[key] = clipped(member, pathBytes+max(step, len(key)))
		}
	}
	return value
}

// columns are an answer's scalars by path, in the answer's order.
type columns map[string][]string

func columnsOf(answer json.RawMessage, normalise func(string) string) columns {
	found := columns{}
	found.add("", []any{decode(answer)}, normalise)
	return found
}

// add takes all the values at a path together, so that each path is spelled once however many rows there are.
func (c columns) add(path string, values []any, normalise func(string) string) {
	var texts []string
	var items []any
	members := map[string][]any{}
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			items = append(items, value...)
		case map[string]any:
			for key, member := range value {
				members[key] = append(members[key], member)
			}
		default:
			if text, ok := extract.Scalar(value); ok {
				texts = append(texts, normalise(text))
			}
		}
	}
	if len(texts) > 0 {
		c[path] = append(c[path], texts...)
	}
	if len(items) > 0 {
		c.add(path+"/*", items, normalise)
	}
	// Two keys may be normalised alike, so their order matters.
	for _, key := range slices.Sorted(maps.Keys(members)) {
		c.add(extract.Child(path, normalise(key)), members[key], normalise)
	}
}

// A Baseline is what two runs with the same inputs agree on. Where they differ is noise, such as a timestamp.
// The run that is compared with it should come between the two, so that a clock has had time to differ in them too.
type Baseline struct {
	first, again columns
	normalise    func(string) string
}

// NewBaseline takes the answers of two runs.
func NewBaseline(first, again json.RawMessage) Baseline {
	return normalisedBaseline(first, again, func(text string) string { return text })
}

// BaselineApartFrom is a Baseline that ignores where an answer only repeats one of the values.
func BaselineApartFrom(first, again json.RawMessage, values ...string) Baseline {
	return normalisedBaseline(first, again, words.Blanking(values...))
}

func normalisedBaseline(first, again json.RawMessage, normalise func(string) string) Baseline {
	return Baseline{columnsOf(first, normalise), columnsOf(again, normalise), normalise}
}

// Same reports whether answer differs from the two runs no more than they do from each other.
// Order counts where they agree on it.
func (b Baseline) Same(answer json.RawMessage) bool {
	other := columnsOf(answer, b.normalise)
	keysVary := b.keysVary()
	for path := range other {
		if b.first[path] == nil && !keysVary {
			return false
		}
	}
	for path, first := range b.first {
		if slices.Equal(first, b.again[path]) {
			if !slices.Equal(first, other[path]) {
				return false
			}
			continue
		}
		steady, noise := b.steadyWords(path)
		// A third run's noise may have more words than the first two had, but not more than twice as many.
		if theirs := countWords(other[path]); !theirs.holds(steady) || theirs.total()-steady.total() > 2*noise {
			return false
		}
	}
	return true
}

// keysVary reports whether even the keys are noise, as when they are times.
func (b Baseline) keysVary() bool {
	for path := range b.again {
		if b.first[path] == nil {
			return true
		}
	}
	return false
}

// Within reports whether answer holds all that the two runs agree on, under the same paths and in any order.
func (b Baseline) Within(answer json.RawMessage) bool {
	other := columnsOf(answer, b.normalise)
	for path, first := range b.first {
		if b.again[path] == nil {
			continue
		}
		values := count(first)
		if len(first) == len(b.again[path]) && count(b.again[path]).holds(values) {
			if !count(other[path]).holds(values) {
				return false
			}
		} else if steady, _ := b.steadyWords(path); other[path] == nil || !countWords(other[path]).holds(steady) {
			return false
		}
	}
	return true
}

// steadyWords returns the words that both runs have at path, and how many other words the longer of them has.
func (b Baseline) steadyWords(path string) (steady tally, noise int) {
	first, again := countWords(b.first[path]), countWords(b.again[path])
	steady = tally{}
	for word, n := range first {
		steady[word] = min(n, again[word])
	}
	return steady, max(first.total(), again.total()) - steady.total()
}

type tally map[string]int

func count(texts []string) tally {
	t := tally{}
	for _, text := range texts {
		t[text]++
	}
	return t
}

func countWords(texts []string) tally { return count(strings.Fields(strings.Join(texts, " "))) }

func (t tally) total() int {
	sum := 0
	for _, n := range t {
		sum += n
	}
	return sum
}

func (t tally) holds(part tally) bool {
	for text, n := range part {
		if t[text] < n {
			return false
		}
	}
	return true
}
