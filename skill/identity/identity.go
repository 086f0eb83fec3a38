// Package identity derives a skill's id from what it asks of its site, and compares skills in the same terms.
//
// Ids are stored by homes and markets, so they must stay the same between releases. Nothing here may depend on
// a name that an author chose, on prose, or on the lexicon, whose lists grow.
package identity

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

var notIDText = lazyregexp.New(`[^a-z0-9]+`)

// Derive returns the id that anybody who learns this task arrives at. It follows what the steps send, where
// the answer is read and whether a login is needed, but no name, prose or judgement of what writes. Tasks that
// differ in one constant, such as state=open, have different ids. It is safe in a URL path and as a file name.
//
// It depends on private constants too, so the id to share is that of the skill's shape.
func Derive(s *skill.Skill) string {
	from := s.Outcome.From
	lines := append(requestLines(s), fmt.Sprintf("answer %s %q %q", s.Outcome.As, from.Rows, from.Path))
	for _, step := range s.Steps {
		for _, binding := range step.Bind {
			lines = append(lines, fmt.Sprintf("bind %q %q", binding.From.Rows, binding.From.Path))
		}
	}
	site := strings.Trim(notIDText().ReplaceAllString(s.Site, "-"), "-")
	sum := sha256.Sum256([]byte(s.Site + "\n" + strings.Join(words.SortedSet(lines), "\n")))
	return fmt.Sprintf("%.60s-%x", site, sum[:8])
}

// SameRequests reports whether two skills make the same requests of their site, whatever their names for things.
func SameRequests(s, other *skill.Skill) bool {
	return slices.Equal(requestLines(s), requestLines(other))
}

// framingHeaders say how a request is spelt and who sends it. They differ between browsers, and never between tasks.
var framingHeaders = []string{"accept", "accept-language", "content-type", "origin", "referer", "x-requested-with"}

// A Term is one of the things that a skill asks of its site, and that its id follows.
type Term struct {
	// Line is the whole term as text, which is what is compared and hashed.
	Line string
	// Place is path, query, header or body if the term is a parameter with a constant in it, and otherwise empty.
	Place, Name string
	// Constant is the parameter's value without its variables. An optional input counts as its default.
	Constant string
}

// TermsNotIn returns the terms of s that other lacks. Of the steps, only those on routes that both use are compared.
func TermsNotIn(s, other *skill.Skill) []Term {
	theirs := requestLines(onRoutesOf(other, s))
	return slices.DeleteFunc(termsOf(onRoutesOf(s, other)), func(t Term) bool { return slices.Contains(theirs, t.Line) })
}

func onRoutesOf(s, other *skill.Skill) *skill.Skill {
	shared := *s
	shared.Steps = slices.DeleteFunc(slices.Clone(s.Steps), func(step skill.Step) bool {
		return !slices.ContainsFunc(other.Steps, func(theirs skill.Step) bool { return theirs.Route().Key() == step.Route().Key() })
	})
	return &shared
}

// requestLines describes what the steps ask for, in sorted lines.
func requestLines(s *skill.Skill) (lines []string) {
	for _, term := range termsOf(s) {
		lines = append(lines, term.Line)
	}
	return words.SortedSet(lines)
}

func termsOf(s *skill.Skill) []Term {
	terms := []Term{{Line: fmt.Sprintf("login %t", s.NeedsLogin())}}
	for i, step := range s.Steps {
		terms = append(terms, Term{Line: "route " + step.Route().Key()})
		terms = append(terms, receiveTerms(step)...)
		terms = append(terms, encodingTerms(step)...)
		terms = append(terms, uploadTerms(s, step)...)
		for _, p := range step.Parameters() {
			// A parameter with no placeholder counts even if it is empty, since ?archived alone may choose the task.
			isFixed := len(template.Refs(p.Value)) == 0
			p.Value = withoutOptions(s, p.Value)
			constant := template.Rewrite(p.Value, func(template.Ref) string { return "" })
			isFraming := p.Place == skill.InHeader && slices.Contains(framingHeaders, p.Name)
			// A cursor from an earlier step tells the second page of a list from the first.
			isCursor := i == len(s.Steps)-1 && p.Place == skill.InQuery && template.Uses(p.Value, template.Bind)
			switch {
			case (isFixed || constant != "") && !isFraming:
				terms = append(terms, Term{Line: p.Line(), Place: string(p.Place), Name: p.Name, Constant: constant})
			case usesRequiredInput(s, p.Name+p.Value) || isCursor:
				terms = append(terms, Term{Line: p.Line()})
			}
		}
		for _, binding := range step.Bind {
			terms = append(terms, matchTerms(s, "pick", binding.From)...)
			if binding.From.In == skill.Script {
				// Two server actions at one address differ only in the name that their ids are found by.
				terms = append(terms, Term{Line: "script " + binding.From.Pattern})
			}
		}
	}
	return append(terms, matchTerms(s, "where", s.Outcome.From)...)
}

// uploadTerms says where a step sends the content of one of the caller's files. Sending the text of a path is another
// task than sending the file at that path, so no version of a skill can turn the one into the other.
func uploadTerms(s *skill.Skill, step skill.Step) (terms []Term) {
	for _, p := range step.Parameters() {
		name, _ := skill.ContentOf(p.Value)
		if ref, isEmbedded := skill.EmbeddedIn(p.Value); isEmbedded {
			name = ref.Name
		}
		if in, _ := s.Input(name); in.Type == skill.TypeFile {
			terms = append(terms, Term{Line: "file " + p.Line()})
		}
	}
	return terms
}

func matchTerms(s *skill.Skill, kind string, from skill.Selector) (terms []Term) {
	for _, match := range from.Where {
		value := withoutOptions(s, match.Value)
		if value == "" && match.Value != "" {
			// The match is an optional input with no default, so by default it filters nothing.
			continue
		}
		line := kind + " " + match.Path + " " + template.Anonymous(value)
		// For a constant, "contains" and "equals" are different tasks: "inactive" contains "active". For a variable the
		// way of comparing is left out, since two people who record one task may well get different ones.
		if match.Is != skill.Equals && len(template.Refs(value)) == 0 {
			line = match.Is + " " + line
		}
		terms = append(terms, Term{Line: line})
	}
	return terms
}

// withoutOptions writes each optional input as its default, so that turning a constant into an option keeps the id.
func withoutOptions(s *skill.Skill, text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		if in, ok := s.Input(ref.Name); ok && ref.Scope == template.Input && !in.Required {
			return template.Literal(in.Default)
		}
		return ref.String()
	})
}

func usesRequiredInput(s *skill.Skill, text string) bool {
	return slices.ContainsFunc(template.Refs(text), func(ref template.Ref) bool {
		return ref.Scope == template.Input &&
			slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == ref.Name && in.Required })
	})
}
