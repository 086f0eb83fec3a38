// Package template reads and fills the placeholders of a skill, written
// ${scope.name|filter}. A value is escaped for its place and never read again
// as a template, so it stays data.
package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// The scopes that a placeholder can draw from.
const (
	Input  = "input"
	Bind   = "bind"
	Cookie = "cookie"
	Vault  = "vault"
	Now    = "now"
	New    = "new"
)

// A Ref is one placeholder.
type Ref struct {
	Scope, Name string
	Filters     []string
}

func (r Ref) String() string {
	return "${" + strings.Join(append([]string{r.Scope + "." + r.Name}, r.Filters...), "|") + "}"
}

// A Part is literal text, or a placeholder when Ref is set.
type Part struct {
	Text string
	Ref  *Ref
}

// A Template is text with placeholders.
type Template []Part

// These limits are not in the pattern, where counted repeats would slow every start-up.
const maxNameBytes, maxFilters = 80, 4

var refPattern = lazyregexp.New(`^(input|bind|cookie|vault|now|new)\.([\pL\pM\pN_.+-]+(?: [\pL\pM\pN_-]+)*)((?:\|[a-z][a-z0-9]*)*)$`)

// Literal returns the template that stands for exactly text.
func Literal(text string) string { return strings.ReplaceAll(text, "${", "${$}{") }

// Parse reads a template.
func Parse(text string) (Template, error) {
	var t Template
	for text != "" {
		before, rest, found := strings.Cut(text, "${")
		if before != "" {
			t = append(t, Part{Text: before})
		}
		if !found {
			break
		}
		inner, after, closed := strings.Cut(rest, "}")
		if !closed {
			return nil, errors.New("a placeholder is not closed")
		}
		part, err := parsePlaceholder(inner)
		if err != nil {
			return nil, err
		}
		t, text = append(t, part), after
	}
	return t, nil
}

func parsePlaceholder(inner string) (Part, error) {
	if inner == "$" {
		return Part{Text: "$"}, nil
	}
	m := refPattern().FindStringSubmatch(inner)
	if m == nil || len(m[2]) > maxNameBytes || strings.Count(m[3], "|") > maxFilters {
		return Part{}, fmt.Errorf("%.40q is not a placeholder such as input.name", inner)
	}
	if m[1] != Input && m[1] != Bind && strings.ContainsFunc(m[2], func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }) {
		return Part{}, fmt.Errorf("%.40q is not the name of a %s value", m[2], m[1])
	}
	ref := &Ref{Scope: m[1], Name: m[2], Filters: strings.Split(m[3], "|")[1:]}
	for _, name := range ref.Filters {
		if filters[name] == nil {
			return Part{}, fmt.Errorf("%.40q is not a filter", name)
		}
	}
	if (ref.Scope == Now || ref.Scope == New) && !generatedPattern().MatchString(ref.Scope+"."+ref.Name) {
		return Part{}, fmt.Errorf("%s cannot be generated", ref)
	}
	return Part{Ref: ref}, nil
}

// Refs returns the placeholders of text, and none if it is malformed.
func Refs(text string) []Ref {
	t, _ := Parse(text)
	var refs []Ref
	for _, part := range t {
		if part.Ref != nil {
			refs = append(refs, *part.Ref)
		}
	}
	return refs
}

// Rewrite returns text with each placeholder replaced, unescaped, by what
// replace gives. Use it only to analyse a template: a request needs [Fill].
func Rewrite(text string, replace func(Ref) string) string {
	t, err := Parse(text)
	if err != nil {
		return text
	}
	var out strings.Builder
	for _, part := range t {
		if part.Ref != nil {
			out.WriteString(replace(*part.Ref))
		}
		out.WriteString(part.Text)
	}
	return out.String()
}

// A ValueError says that a value cannot stand in its place.
type ValueError struct {
	Ref Ref
	Err error
}

func (e *ValueError) Error() string { return fmt.Sprintf("%s %s %v", e.Ref.Scope, e.Ref.Name, e.Err) }

// maxFilled stops a template from multiplying a large value.
const maxFilled = 16 << 20

// Fill returns text with each placeholder's value filtered, then escaped for place.
func Fill(text string, place Place, lookup func(Ref) (string, error)) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	t, err := Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, part := range t {
		if part.Ref == nil {
			out.WriteString(part.Text)
			continue
		}
		value, err := lookup(*part.Ref)
		if err != nil {
			return "", err
		}
		if value, err = part.Ref.Apply(value); err == nil {
			value, err = place(value, *part.Ref)
		}
		if err == nil && out.Len()+len(value) > maxFilled {
			err = fmt.Errorf("makes the text longer than %d MiB", maxFilled>>20)
		}
		if err != nil {
			return "", &ValueError{Ref: *part.Ref, Err: err}
		}
		out.WriteString(value)
	}
	return out.String(), nil
}

// A Source is where a placeholder takes its value from.
type Source struct{ Scope, Name string }

// Repoint returns text with each placeholder's source changed. Filters and literal text stay as they were written.
func Repoint(text string, to func(Source) Source) string {
	pieces := strings.Split(text, "${")
	for i := 1; i < len(pieces); i++ {
		inner, after, closed := strings.Cut(pieces[i], "}")
		if part, _ := parsePlaceholder(inner); closed && part.Ref != nil {
			source := to(Source{part.Ref.Scope, part.Ref.Name})
			part.Ref.Scope, part.Ref.Name = source.Scope, source.Name
			pieces[i] = strings.TrimPrefix(part.Ref.String(), "${") + after
		}
	}
	return strings.Join(pieces, "${")
}

// Uses reports whether text has a placeholder of a scope.
func Uses(text, scope string) bool {
	return slices.ContainsFunc(Refs(text), func(ref Ref) bool { return ref.Scope == scope })
}

// Anonymous drops the names that a template's author chose: "${input.town}" gives "{input}".
func Anonymous(text string) string {
	return Rewrite(text, func(ref Ref) string { return "{" + ref.Scope + "}" })
}

// QuoteBare makes a JSON template readable as JSON, by quoting the placeholders that stand outside a string.
func QuoteBare(text string) string {
	return Rewrite(text, func(ref Ref) string {
		if ref.Has("bare") || ref.Has("nullable") {
			return `"` + ref.String() + `"`
		}
		return ref.String()
	})
}

// FillInput returns the template with one input's value written in as literal text, filtered and escaped as Fill would.
func FillInput(text string, place Place, name, value string) (string, error) {
	t, err := Parse(text)
	isInput := func(p Part) bool { return p.Ref != nil && p.Ref.Scope == Input && p.Ref.Name == name }
	if err != nil || !slices.ContainsFunc(t, isInput) {
		return text, err
	}
	var out, literal strings.Builder
	for _, part := range t {
		switch {
		case isInput(part):
			filled, err := Fill(part.Ref.String(), place, func(Ref) (string, error) { return value, nil })
			if err != nil {
				return text, err
			}
			literal.WriteString(filled)
		case part.Ref != nil:
			out.WriteString(Literal(literal.String()) + part.Ref.String())
			literal.Reset()
		default:
			literal.WriteString(part.Text)
		}
	}
	return out.String() + Literal(literal.String()), nil
}
