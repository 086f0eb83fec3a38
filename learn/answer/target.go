// Package answer finds where a response holds the answer that the teacher saw, and the checks that tell
// that answer from an error or from another page.
package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	// MinCoverage is the share of an answer's words that its response must hold. Pages add labels and reformat numbers.
	MinCoverage = 0.5
	// NearlyAll is how close to the best a share must be to count as the same.
	NearlyAll = 0.9
	// MaxCandidates bounds the responses that are tried as the answer's.
	MaxCandidates = 12
)

// A Target is the answer that the teacher saw, as words to look for in the responses.
type Target struct {
	// Telling is, for each recording, the words of its answer that the other answers lack.
	Telling map[*decode.Example]words.Set
}

// NewTarget reads the answers of a task's recordings.
func NewTarget(examples []*decode.Example) *Target {
	t := &Target{Telling: map[*decode.Example]words.Set{}}
	answers := make([]words.Set, len(examples))
	for i, example := range examples {
		answers[i] = words.NewSet(asServed(example))
	}
	for i, example := range examples {
		own := answers[i]
		distinct := without(own, func(word string) bool {
			return len(examples) > 1 && !slices.ContainsFunc(answers, func(other words.Set) bool { return !other[word] })
		})
		typed := words.NewSet(strings.Join(slices.Collect(maps.Values(example.Inputs)), " "))
		for _, set := range []words.Set{own, distinct, without(distinct, func(word string) bool { return typed[word] })} {
			if len(set) > 0 {
				t.Telling[example] = set
			}
		}
		if len(examples) == 1 && len(example.Calls) > 0 && !example.HasSocket {
			t.Telling[example] = withoutLabels(example, t.Telling[example])
		}
	}
	return t
}

var codeWord = lazyregexp.New(`\d.{3}|.{3}\d`)

// withoutLabels drops the words that the page put around an answer, which a second recording would have shown up.
// It needs a code or number to go by: the words that count are those served along with one.
func withoutLabels(t *decode.Example, answer words.Set) words.Set {
	address := words.NewSet(t.Calls[0].Origin)
	codes := without(answer, func(word string) bool { return address[word] || !codeWord().MatchString(word) })
	if len(codes) == 0 {
		return answer
	}
	sources := slices.DeleteFunc(slices.Clone(t.Calls), func(c *decode.Call) bool { return Share(codes, c.Vocabulary()) == 0 })
	labels := words.Set{}
	for _, c := range sources {
		if c.Doc.Format() == skill.HTML {
			// A page has its table's headers, and the data that a script asks for has not.
			maps.Copy(labels, words.NewSet(extract.VisibleText(c.Doc.HTML().Find("thead th"))))
		}
	}
	return without(answer, func(word string) bool {
		return !codes[word] &&
			(address[word] || labels[word] || !slices.ContainsFunc(sources, func(c *decode.Call) bool { return c.Vocabulary()[word] }))
	})
}

func without(set words.Set, drop func(string) bool) words.Set {
	kept := maps.Clone(set)
	maps.DeleteFunc(kept, func(word string, _ bool) bool { return drop(word) })
	return kept
}

// Share returns how much of want is in have.
func Share(want, have words.Set) float64 {
	held := 0
	for word := range want {
		if have[word] {
			held++
		}
	}
	return float64(held) / float64(max(1, len(want)))
}

// Coverage is how much of the answer a response holds. With no answer, any that has a body will do.
func (t *Target) Coverage(c *decode.Call) float64 {
	if len(t.Telling[c.Example]) == 0 {
		return float64(min(1, len(c.Doc.Body)))
	}
	return Share(t.Telling[c.Example], c.Vocabulary())
}

// Least returns the lowest coverage of any call in the series.
func (t *Target) Least(candidate decode.Series) float64 {
	least := 1.0
	for _, c := range candidate {
		least = min(least, t.Coverage(c))
	}
	return least
}

// HoldsWholeAnswer reports whether each response has most of its recording's answer. Unlike Coverage, it also counts
// the words that the teacher typed.
func HoldsWholeAnswer(series decode.Series) bool {
	return !slices.ContainsFunc(series, func(c *decode.Call) bool {
		return Share(words.NewSet(c.Example.Answer), c.Vocabulary()) < MinCoverage
	})
}
