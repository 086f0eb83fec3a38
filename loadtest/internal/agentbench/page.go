package agentbench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A role is a kind of element, under one name for both servers.
type role string

const (
	roleLink     role = "link"
	roleButton   role = "button"
	roleField    role = "field"
	roleDropdown role = "dropdown"
	// roleMenu is a thing that opens when clicked, and is no native control.
	roleMenu role = "menu"
	// roleGroup holds other elements, as a table or a list does.
	roleGroup role = "group"
	roleOther role = "other"
)

// An element is one item of a snapshot. It has no ref if the server offers no way to act on it.
type element struct {
	ref  string
	role role
	text string
}

// A page is what a server showed of a page, in reading order.
type page []element

// A control says which element a step means, as a person would: by its role and name or, where the application gave it
// no name, by the text beside it.
type control struct {
	// role is empty if any will do.
	role role
	// name is the start of the element's name or text.
	name string
	// has is text anywhere in the name, if the task does not say how that starts.
	has string
	// With after, the control is the first after that text. With before, it is the last before it.
	after, before string
}

func link(name string) control   { return control{role: roleLink, name: name} }
func button(name string) control { return control{role: roleButton, name: name} }
func field(name string) control  { return control{role: roleField, name: name} }
func text(words string) control  { return control{name: words} }

func (c control) String() string {
	described := strings.TrimSpace(fmt.Sprintf("%s %q", c.role, c.name+c.has))
	if c.after != "" {
		described += fmt.Sprintf(" after %q", c.after)
	}
	if c.before != "" {
		described += fmt.Sprintf(" before %q", c.before)
	}
	return described
}

// find returns the ref of a control, or "" if the page does not show it.
func (p page) find(c control) string {
	candidates := p.from(c.after)
	if c.before != "" {
		candidates = slices.Clone(candidates[:max(0, candidates.indexOf(c.before))])
		slices.Reverse(candidates)
	}
	for _, e := range candidates {
		isNamed := strings.HasPrefix(e.text, c.name) && strings.Contains(e.text, c.has)
		if e.ref != "" && (c.role == "" || c.role == e.role) && isNamed {
			return e.ref
		}
	}
	return ""
}

func (p page) indexOf(words string) int {
	return slices.IndexFunc(p, func(e element) bool { return strings.Contains(e.text, words) })
}

// from returns the page from the first element that has these words, and nothing if none has.
func (p page) from(words string) page {
	if at := p.indexOf(words); at >= 0 {
		return p[at:]
	}
	return nil
}

// A question says what a task wants to read in its last page.
type question struct {
	// mark is the form of what is wanted, such as that of a serial number.
	mark *regexp.Regexp
	// fieldWords are what a field that holds the mark is likely to be called, likeliest first.
	fieldWords []string
	// all asks for every mark in a list, and not only the first.
	all bool
	// inTable says that the list is a table.
	inTable bool
	// after is text that comes before the answer, if the page has other marks too.
	after string
}

// likeliestField returns the field of a result that an agent would ask for, going by the names alone, or "".
func (q question) likeliestField(fields []string) string {
	for _, word := range q.fieldWords {
		for _, name := range fields {
			if lower := strings.ToLower(name); lower == word || strings.HasSuffix(lower, "."+word) {
				return name
			}
		}
	}
	return ""
}

func (q question) everyOne() question {
	q.all = true
	return q
}

func (q question) everyRow() question {
	q.all, q.inTable = true, true
	return q
}

func (q question) following(words string) question {
	q.after = words
	return q
}

// answer returns the marks that a question asks for, or "" if the page shows none.
func (p page) answer(q question) string {
	var marks []string
	for _, e := range p.from(q.after) {
		marks = append(marks, q.mark.FindAllString(e.text, -1)...)
	}
	if !q.all {
		marks = marks[:min(1, len(marks))]
	}
	return strings.Join(marks, " ")
}

// holder returns the ref of the element that holds an answer. For a list, that is the group in which it starts.
func (p page) holder(q question) string {
	var group string
	for _, e := range p.from(q.after) {
		switch {
		case e.role == roleGroup:
			group = e.ref
		case q.mark.MatchString(e.text) && q.all:
			return group
		case q.mark.MatchString(e.text):
			return e.ref
		}
	}
	return ""
}
