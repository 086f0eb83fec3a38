// Package words splits names and prose into lower-case words, so that every
// rule about a word holds in camelCase, snake_case and plain text alike.
package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Of returns the words of a name, splitting also where lower case turns upper.
func Of(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		last = r
	}
	return InText(spaced.String())
}

// InText returns the runs of letters and digits in text.
func InText(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !IsPart(r) })
}

// IsPart reports whether r can be part of a word.
func IsPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Squeeze trims text and turns each run of white space into one space.
func Squeeze(text string) string { return joined(strings.FieldsSeq(text), len(text)) }

// joined puts a space between words. It makes no list of them, which for a large response would be larger than its text.
func joined(words iter.Seq[string], maxBytes int) string {
	var out strings.Builder
	out.Grow(maxBytes)
	for word := range words {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

// Fold returns text in a form that ignores letter case and spacing.
func Fold(text string) string { return strings.ToLower(Squeeze(text)) }

// Holds reports whether part is in text, even inside a longer word. Punctuation is
// left out because sites restyle it, so a part that is only punctuation is in every text.
func Holds(text, part string) bool {
	onlyWords := func(text string) string {
		return joined(strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !IsPart(r) }), len(text))
	}
	return strings.Contains(onlyWords(text), onlyWords(part))
}

// A Set is a set of words in lower case.
type Set map[string]bool

// NewSet returns the set of the words in text.
func NewSet(text string) Set {
	set := Set{}
	for _, word := range InText(text) {
		set[word] = true
	}
	return set
}

// In reports whether any word of name belongs to the set.
func (s Set) In(name string) bool {
	return slices.ContainsFunc(Of(name), func(word string) bool { return s[word] })
}

// SortedSet sorts texts in place, and returns them without repeats.
func SortedSet(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
