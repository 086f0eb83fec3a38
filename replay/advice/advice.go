// Package advice is how the core tells a caller what to do next, without knowing who the caller is.
//
// A person at a terminal needs "call again with" a flag, and a model needs a tool's argument. So the core names
// no command, flag or tool. It returns a Remedy, which is a code with facts, inside a Text or attached to an
// error, and the command line and the local server each put it in their own words with a Wording.
package advice

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Wording puts a remedy in the words of one kind of caller.
type Wording func(Remedy) string

// neutral is the wording for a program that uses the core as a library, and has none of its own.
func neutral(r Remedy) string { return string(r.Kind) }

// A Text is a message that may hold remedies. In JSON it is a string. The zero value is empty.
type Text struct {
	format string
	args   []any
}

// Plain returns a text that is the same for every caller.
func Plain(text string) Text { return Text{format: text} }

// Of returns a text that is only a remedy, which needs no facts.
func Of(kind Kind) Text { return Textf("%s", kind) }

// Textf returns a text that is formatted when its wording is known. An argument that is a Remedy, a Kind,
// a Text or an error is put in that wording, and any other is formatted as fmt would.
func Textf(format string, args ...any) Text { return Text{format, args} }

// IsZero reports whether the text is empty.
func (t Text) IsZero() bool { return t.format == "" }

// Then returns the text followed by another sentence.
func (t Text) Then(next Text) Text {
	switch {
	case t.IsZero():
		return next
	case next.IsZero():
		return t
	default:
		return Textf("%s %s", t, next)
	}
}

// Holds reports whether the text recommends a remedy of this kind.
func (t Text) Holds(kind Kind) (found bool) {
	Wording(func(r Remedy) string {
		found = found || r.Kind == kind
		return ""
	}).Text(t)
	return found
}

// String returns the text in neutral words.
func (t Text) String() string { return Wording(neutral).Text(t) }

// MarshalText uses neutral words.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a plain text.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Plain(string(text))
	return nil
}

// Text returns t in this wording.
func (w Wording) Text(t Text) string {
	if len(t.args) == 0 {
		return t.format
	}
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Remedy:
			args[i] = w(arg)
		case Kind:
			args[i] = w(Remedy{Kind: arg})
		case Text:
			args[i] = w.Text(arg)
		case error:
			args[i] = w.Explain(arg)
		}
	}
	return fmt.Sprintf(t.format, args...)
}

// Explain returns an error's message, followed by its remedies in this wording.
func (w Wording) Explain(err error) string {
	parts := []string{err.Error()}
	for _, remedy := range RemediesOf(err) {
		parts = append(parts, w(remedy))
	}
	return strings.Join(parts, ": ")
}

type remediedError struct {
	error
	remedies []Remedy
}

func (e *remediedError) Unwrap() error { return e.error }

// With attaches remedies to an error. Its message stays the same, so that only an edge words them.
func With(err error, remedies ...Remedy) error { return &remediedError{err, remedies} }

// NewError returns an error with a remedy that needs no facts.
func NewError(message string, kind Kind) error { return With(errors.New(message), Remedy{Kind: kind}) }

// RemediesOf returns the distinct remedies of an error and of all the errors that it wraps.
func RemediesOf(err error) (remedies []Remedy) {
	add := func(more []Remedy) {
		for _, remedy := range more {
			if !slices.Contains(remedies, remedy) {
				remedies = append(remedies, remedy)
			}
		}
	}
	switch err := err.(type) { //nolint:errorlint // This walks the whole tree, and errors.As stops at the first match.
	case *remediedError:
		add(RemediesOf(err.error))
		add(err.remedies)
	case interface{ Unwrap() error }:
		add(RemediesOf(err.Unwrap()))
	case interface{ Unwrap() []error }:
		for _, wrapped := range err.Unwrap() {
			add(RemediesOf(wrapped))
		}
	}
	return remedies
}
