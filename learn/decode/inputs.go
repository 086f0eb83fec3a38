package decode

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Piece of a value is literal text, or an input as some filters spell it.
type Piece struct {
	Text, Input string
	filters     []string
	// Bound says that Input names a binding.
	Bound bool
}

// spellings are the ways in which pages pass on what was typed.
var spellings = [][]string{
	nil, {"lower"}, {"upper"}, {"dashes"}, {"lower", "dashes"}, {"sql"}, {"json"}, {"url"},
	{"underscores"}, {"lower", "underscores"}, {"upper", "underscores"},
}

// FindInputs reads all the values side by side. Where each has its own
// recording's input, that is the input; everywhere else they must agree.
func (s Sample) FindInputs() (pieces []Piece, found bool) {
	forms := s.inputForms()
	rests := slices.Clone(s.Values)
	start := 0
	read := func() int { return len(s.Value) - len(rests[0]) }
	for len(forms) > 0 && rests[0] != "" {
		if at := slices.IndexFunc(forms, func(f inputForm) bool { return f.starts(rests, s.Value[:read()]) }); at >= 0 {
			pieces = append(append(pieces, Piece{Text: s.Value[start:read()]}), forms[at].pieces()...)
			for i := range rests {
				rests[i] = rests[i][len(forms[at].texts[i]):]
			}
			start = read()
			continue
		}
		next := rests[0][0]
		for i, rest := range rests {
			if rest == "" || rest[0] != next {
				return nil, false
			}
			rests[i] = rest[1:]
		}
	}
	return append(pieces, Piece{Text: s.Value[start:]}), len(pieces) > 0 && AllEqual(rests)
}

// An inputForm is one spelling of one input, in each recording.
type inputForm struct {
	Piece
	texts []string
	// respelt takes the place of Piece for a date or an amount, which may need several placeholders.
	respelt []Piece
	// lead is the word that a number follows with no break, as in issue2.
	lead string
}

func (f inputForm) pieces() []Piece {
	if f.respelt != nil {
		return f.respelt
	}
	return []Piece{f.Piece}
}

// ShortInput is the length below which an input may match a value by coincidence.
const ShortInput = 3

// inputForms returns the spellings of inputs that the value holds in every recording, longest first.
func (s Sample) inputForms() []inputForm {
	var forms []inputForm
	for _, name := range s.Series[0].Example.InputNames() {
		forms = append(forms, s.respeltForms(name)...)
		for _, filters := range spellings {
			form := inputForm{Piece: Piece{Input: name, filters: filters}}
			held := s.Every(func(c *Call, value string) bool {
				text, _ := template.Ref{Filters: filters}.Apply(c.Example.Inputs[name]) // These filters accept any text.
				// Browsers send a form's line breaks as CRLF.
				if crlf := strings.ReplaceAll(text, "\n", "\r\n"); strings.Contains(value, crlf) {
					text = crlf
				}
				form.texts = append(form.texts, text)
				return strings.Contains(value, text)
			})
			if !held {
				continue
			}
			form.lead = s.leadOf(name, form.texts[0])
			if !AllEqual(form.texts) || form.lead != "" || s.isSurelyInput(name, form.texts[0]) {
				forms = append(forms, form)
			}
		}
	}
	slices.SortStableFunc(forms, func(a, b inputForm) int { return len(b.texts[0]) - len(a.texts[0]) })
	return forms
}

var numberedWord = lazyregexp.New(`^(\pL{3,}[-_]?)(\d+)(\.[a-z]+)?$`)

// leadOf returns "issue" for a value such as issue2, if the input is that number and the teacher used that word.
func (s Sample) leadOf(name, text string) string {
	parts := numberedWord().FindStringSubmatch(s.Value)
	if parts == nil || parts[2] != text || s.Place == InHeader {
		return ""
	}
	if said := words.NewSet(name + " " + s.Series[0].Example.Teaching.Intent); !said.In(parts[1]) {
		return ""
	}
	return parts[1]
}

// isSurelyInput is for an input that was the same in every recording, and so may be in a value by coincidence. It
// reports whether the match is still convincing: the input is long, or the parameter is named after it, or no other
// place in the request could hold it.
func (s Sample) isSurelyInput(name, text string) bool {
	if s.Place == InHeader && text != s.Value {
		return false
	}
	return len(text) >= ShortInput || words.NewSet(name).In(s.Name) || text == s.Value && s.isOnlyPlaceOf(name)
}

// isOnlyPlaceOf reports whether the sample is the one segment or parameter of its request that a short input can be.
func (s Sample) isOnlyPlaceOf(input string) bool {
	c := s.Series[0]
	places := slices.DeleteFunc(slices.Clone(c.Slots), func(o Slot) bool {
		isVersion := o.Place == InPath && o.Name == "api"
		return o.Value != s.Value || o.Place == InHeader || isVersion || o.Place != InPath && OptionName().MatchString(o.Name)
	})
	isNamed := func(o Slot) bool { return o.Value == s.Value && words.NewSet(input).In(o.Name) }
	if slices.ContainsFunc(places, isNamed) {
		return false
	}
	if IsFlagOrEmpty(s.Value) {
		// Many requests send a 1. It is the input only if no request of the recording has a likelier place for it.
		isInPath := func(o Slot) bool { return o.Place == InPath && o.Value == s.Value && o.Name != "api" }
		hasLikelier := slices.ContainsFunc(c.Example.Calls[:min(len(c.Example.Calls), MaxExamined)], func(other *Call) bool {
			return slices.ContainsFunc(other.Slots, isNamed) || slices.ContainsFunc(other.Slots, isInPath)
		})
		places = slices.DeleteFunc(places, func(o Slot) bool { return hasLikelier && o.Place != InPath })
	}
	return len(places) == 1 && places[0].Key() == s.Key()
}

func (f inputForm) starts(rests []string, before string) bool {
	for i, rest := range rests {
		if !strings.HasPrefix(rest, f.texts[i]) {
			return false
		}
	}
	if f.respelt != nil {
		return standsAlone(before, rests[0][len(f.texts[0]):])
	}
	if !AllEqual(f.texts) || f.lead != "" && before == f.lead {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(rests[0][len(f.texts[0]):])
	return !words.IsPart(last) && !words.IsPart(next)
}

var (
	sqlText = lazyregexp.New(`(?i)\b(select|where|i?like|eq|and|or)\b`)
	// CodeText matches text that is a query or a script, and not prose.
	CodeText = lazyregexp.New(`(?i)[(){}=<>]|\bselect\b`)
)

// Join writes the pieces as a template, escaping each input for the language around it.
func (s Sample) Join(pieces []Piece) string {
	var out, around strings.Builder
	for _, p := range pieces {
		around.WriteString(p.Text + " ")
	}
	read := 0
	for _, p := range pieces {
		out.WriteString(s.Text(p.Text))
		if p.Input != "" {
			filters := slices.DeleteFunc(slices.Clone(p.filters), func(f string) bool { return f == "sql" || f == "json" })
			if escape := escapeAt(around.String(), read); escape != "" && s.Place != InPath && !slices.Contains(filters, "url") {
				filters = append(filters, escape)
			}
			scope := template.Input
			if p.Bound {
				scope = template.Bind
			}
			out.WriteString(s.Ref(scope, p.Input, filters...))
		}
		read += len(p.Text) + 1
	}
	return out.String()
}

// Quoted matches a string literal in a query language or a script.
var Quoted = lazyregexp.New(`"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'`)

// escapeAt names the filter that keeps a value from changing the meaning of the text around it.
func escapeAt(text string, offset int) string {
	for _, span := range Quoted().FindAllStringIndex(text, -1) {
		if span[0] < offset && offset < span[1] {
			return EscapeIn(text, text[span[0]])
		}
	}
	if CodeText().MatchString(text) {
		return "word"
	}
	return ""
}

var sqlStatement = lazyregexp.New(`(?i)^\s*(select|with)\b`)

// EscapeIn names the filter that keeps a value inside a string that text opens with quote.
func EscapeIn(text string, quote byte) string {
	switch {
	case quote == '"' && sqlStatement().MatchString(text):
		return "sqlname"
	case quote == '"':
		return "json"
	case sqlText().MatchString(text):
		return "sql"
	default:
		return "single"
	}
}

// Carried returns the inputs that the series' requests hold.
func (t Series) Carried() []string {
	var names []string
	for _, s := range t.Samples() {
		pieces, _ := s.FindInputs()
		named, _ := s.With(s.Names).FindInputs()
		for _, p := range slices.Concat(pieces, named) {
			if p.Input != "" && !slices.Contains(names, p.Input) {
				names = append(names, p.Input)
			}
		}
	}
	return names
}
