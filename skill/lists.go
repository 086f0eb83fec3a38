package skill

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// MaxListItems bounds the value of an input of TypeArray.
const MaxListItems = 100

// List returns the value of an input of TypeArray. Such an input also takes any JSON array of strings and numbers,
// a plain text as one item, and an empty text as none.
func List(items ...string) string { return template.List(items...) }

func (in Input) checkList(value string) error {
	_, isFlat := template.ParseList(value)
	switch {
	case in.Type != TypeArray && template.IsList(value):
		return fmt.Errorf("input %s takes one value, and was given several or a list", in.Name)
	case in.Type != TypeArray:
		return nil
	case !isFlat && jsontext.Value(value).Kind() == '[' && jsontext.Value(value).IsValid():
		return fmt.Errorf("input %s must be a list of strings, numbers or booleans", in.Name)
	case len(template.Items(value)) > MaxListItems:
		return fmt.Errorf("input %s has more than %d items", in.Name, MaxListItems)
	}
	return nil
}

// IsList reports whether a placeholder stands for several values: an input of TypeArray, or a binding with Each.
func (s *Skill) IsList(ref template.Ref) bool {
	if ref.Scope == template.Input {
		in, _ := s.Input(ref.Name)
		return in.Type == TypeArray
	}
	return ref.Scope == template.Bind && slices.ContainsFunc(s.Requests(), func(step Step) bool {
		return slices.ContainsFunc(step.Bind, func(b Binding) bool { return b.Each && b.Name == ref.Name })
	})
}

// ListOf returns the input whose items each pick one of a binding's values.
func (s *Skill) ListOf(binding Binding) (input string, ok bool) {
	for _, match := range binding.From.Where {
		for _, ref := range template.Refs(match.Value) {
			if binding.Each && ref.Scope == template.Input && s.IsList(ref) {
				return ref.Name, true
			}
		}
	}
	return "", false
}

// A Counter says how many items a placeholder has, if it is a list's.
type Counter func(template.Ref) (items int, isList bool)

// Repeated returns the step with each parameter, field and item of a JSON array that holds a list written once for
// each of the list's items. A list that a filter joins is one value, and stays.
func (s Step) Repeated(count Counter) Step {
	s.Query = count.pairs(s.Query)
	if s.Body != nil {
		body := *s.Body
		if body.Fields = count.pairs(body.Fields); body.Kind == JSON {
			body.Text = count.json(body.Text)
		}
		s.Body = &body
	}
	return s
}

// firstList returns the first list in a template that is not joined.
func (count Counter) firstList(text string) (list template.Ref, items int, found bool) {
	for _, ref := range template.Refs(text) {
		if items, isList := count(ref); isList && !ref.Joins() {
			return ref, items, true
		}
	}
	return list, 0, false
}

// withItem points a template at one item of a list.
func withItem(text string, list template.Ref, position int) string {
	return template.Repoint(text, func(source template.Source) template.Source {
		if source.Scope == list.Scope && source.Name == list.Name {
			return source.Item(position)
		}
		return source
	})
}

func (count Counter) pairs(pairs []Pair) (repeated []Pair) {
	for _, pair := range pairs {
		list, items, found := count.firstList(pair.Value)
		if !found {
			repeated = append(repeated, pair)
		}
		for i := range items {
			item := pair
			item.Name, item.Value = withItem(pair.Name, list, i), withItem(pair.Value, list, i)
			repeated = append(repeated, item)
		}
	}
	return repeated
}

// json repeats the content of the innermost array around each list. It goes from the inside out, so an outer array
// no longer holds the lists of its inner ones.
func (count Counter) json(text string) string {
	if _, _, found := count.firstList(text); !found {
		return text
	}
	var out []byte
	var opened []int
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\' && i+1 < len(text):
			out, i = append(out, c), i+1
		case c == '"':
			inString = !inString
		case !inString && c == '[':
			opened = append(opened, len(out)+1)
		case !inString && c == ']' && len(opened) > 0:
			start := opened[len(opened)-1]
			opened = opened[:len(opened)-1]
			out = append(out[:start], count.jsonItems(string(out[start:]))...)
		}
		out = append(out, text[i])
	}
	return string(out)
}

func (count Counter) jsonItems(item string) string {
	list, items, found := count.firstList(item)
	// An array with other items beside the list's is left as it is, and so is invalid.
	if !found || !jsontext.Value(template.QuoteBare(item)).IsValid() {
		return item
	}
	repeated := make([]string, items)
	for i := range repeated {
		repeated[i] = withItem(item, list, i)
	}
	return strings.Join(repeated, ",")
}

// lists refuses a list in a place that holds one value, and lists within lists, which would multiply a request's size.
func (v *validator) lists(s *Skill) {
	one := Counter(func(ref template.Ref) (int, bool) { return 1, s.IsList(ref) })
	refuse := func(text string) {
		list, _, found := one.firstList(text)
		v.require(!found, "the list %s must be joined by a filter, or stand in a parameter, a field or a JSON array's only item", list.Name)
	}
	if v.err != nil || !s.hasLists() {
		return
	}
	for _, step := range s.Requests() {
		for _, text := range step.Repeated(one).templates() {
			refuse(text)
		}
		// Each further item must add as much as the one before, which it would not if lists were nested.
		size := func(items int) int {
			return len(step.Repeated(func(ref template.Ref) (int, bool) { return items, s.IsList(ref) }).Refs())
		}
		v.require(size(2)-size(1) == size(1)-size(0), "a list cannot stand inside another's item")
		for _, binding := range step.Bind {
			if _, picksEach := s.ListOf(binding); !picksEach {
				for _, match := range binding.From.Where {
					refuse(match.Value)
				}
			}
		}
	}
}

func (s *Skill) hasLists() bool {
	return slices.ContainsFunc(s.Inputs, func(in Input) bool { return in.Type == TypeArray }) ||
		slices.ContainsFunc(s.Requests(), func(step Step) bool {
			return slices.ContainsFunc(step.Bind, func(b Binding) bool { return b.Each })
		})
}
