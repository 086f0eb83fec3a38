package capture

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

var inputPlace = lazyregexp.New(inputPattern)

// Literal writes text so that a step takes none of it for an input.
func Literal(text string) string { return inputPlace().ReplaceAllString(text, "{$0}") }

// Uses reports whether the step has a placeholder for the input.
func (s Step) Uses(name string) bool {
	return slices.ContainsFunc(append(s.selectors(), s.values()...), func(text *string) bool {
		return slices.Contains(placeholder().FindAllString(*text, -1), "{"+name+"}")
	})
}

// Generalized returns the step with {name} wherever it spells out an input's value.
func (s Step) Generalized(inputs map[string]string) Step {
	// The longest goes first, since it may hold another.
	names := slices.SortedFunc(maps.Keys(inputs), func(a, b string) int {
		return cmp.Or(len(inputs[b])-len(inputs[a]), cmp.Compare(a, b))
	})
	for _, name := range names {
		value := inputs[name]
		if value == "" || s.Action.isOneOf(Press, SwitchTab, CloseTab) {
			continue
		}
		if s.Action == SelectMany && template.IsList(value) && choosesJust(s.Values, template.Items(value)) {
			s.Values = []string{"{" + name + "}"}
		}
		for _, selector := range s.selectors() {
			*selector = strings.ReplaceAll(*selector, `[value="`+value+`"]`, `[value="{`+name+`}"]`)
		}
		if !s.Action.OpensURL() {
			for _, text := range s.values() {
				*text = withPlaceholder(*text, name, Literal(value))
			}
			continue
		}
		// An input never chooses the host.
		if parts := strings.SplitAfterN(s.Value, "/", 4); len(parts) == 4 {
			for _, spelling := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
				parts[3] = withPlaceholder(parts[3], name, spelling)
			}
			s.Value = strings.Join(parts, "")
		}
	}
	return s
}

// choosesJust reports whether a step's values are the items, in any order.
func choosesJust(values, items []string) bool {
	isLeftOut := func(item string) bool { return !slices.Contains(values, Literal(item)) }
	return len(values) == len(items) && !slices.ContainsFunc(items, isLeftOut)
}

// withPlaceholder replaces the value where it stands as whole words, and leaves existing placeholders alone.
func withPlaceholder(text, name, value string) string {
	var out strings.Builder
	done := 0
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(value, "?"))
	for _, at := range regexp.MustCompile(`(?i)(`+quoted+`)|`+placeholder().String()).FindAllStringSubmatchIndex(text, -1) {
		before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
		after, _ := utf8.DecodeRuneInString(text[at[1]:])
		if at[2] >= 0 && !words.IsPart(before) && !words.IsPart(after) && after != '=' {
			out.WriteString(text[done:at[0]] + "{" + name + "}")
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// Steps returns the steps that have succeeded, with a Login step in place of any that typed a username or password.
// It returns none if another kind of secret was typed, since the steps could not be repeated without it.
func (s *Session) Steps() []Step {
	if s.unrepeatable {
		return nil
	}
	return slices.Clone(s.done)
}

// SetInputs gives inputs to a session that has begun, in place of those that it had.
func (s *Session) SetInputs(inputs map[string]string) { s.options.Inputs = inputs }

// inputs are the task's named values, or else what was typed.
func (s *Session) inputs() (inputs map[string]string) {
	if inputs = maps.Clone(s.options.Inputs); len(inputs) == 0 {
		s.recorder.locked(func() { inputs = maps.Clone(s.recorder.seen.typed) })
	}
	maps.DeleteFunc(inputs, func(_, value string) bool { return slices.Contains(s.secrets, value) })
	return s.uploads.asInputs(inputs)
}
