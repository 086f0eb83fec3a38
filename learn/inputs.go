package learn

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A piece of a value is literal text, or an input as some filters spell it.
type piece struct {
	text, input string
	filters     []string
	// bound says that input names a binding.
	bound bool
}

// spellings are the ways in which pages pass on what was typed.
var spellings = [][]string{nil, {"lower"}, {"upper"}, {"dashes"}, {"lower", "dashes"}, {"sql"}, {"json"}, {"url"}}

// findInputs reads all the values side by side. Where each has its own
// recording's input, that is the input; everywhere else they must agree.
func (s sample) findInputs() (pieces []piece, found bool) {
	forms := s.inputForms()
	rests := slices.Clone(s.values)
	start := 0
	read := func() int { return len(s.value) - len(rests[0]) }
	for len(forms) > 0 && rests[0] != "" {
		if at := slices.IndexFunc(forms, func(f inputForm) bool { return f.starts(rests, s.value[:read()]) }); at >= 0 {
			pieces = append(pieces, piece{text: s.value[start:read()]}, forms[at].piece)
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
	return append(pieces, piece{text: s.value[start:]}), len(pieces) > 0 && allEqual(rests)
}

// An inputForm is one spelling of one input, in each recording.
type inputForm struct {
	piece
	texts []string
}

const shortInput = 3

// inputForms returns the spellings that every value holds, longest first.
func (s sample) inputForms() []inputForm {
	var forms []inputForm
	for _, name := range s.track[0].take.inputNames() {
		for _, filters := range spellings {
			form := inputForm{piece: piece{input: name, filters: filters}}
			held := s.every(func(c *call, value string) bool {
				text, _ := template.Ref{Filters: filters}.Apply(c.take.inputs[name]) // These filters accept any text.
				// Browsers send a form's line breaks as CRLF.
				if crlf := strings.ReplaceAll(text, "\n", "\r\n"); strings.Contains(value, crlf) {
					text = crlf
				}
				form.texts = append(form.texts, text)
				return strings.Contains(value, text)
			})
			// An input that never varied can match by chance, so it needs more evidence.
			doubtful := allEqual(form.texts) && (s.place == inHeader && form.texts[0] != s.value ||
				len(form.texts[0]) < shortInput && !words.NewSet(name).In(s.name))
			if held && !doubtful {
				forms = append(forms, form)
			}
		}
	}
	slices.SortStableFunc(forms, func(a, b inputForm) int { return len(b.texts[0]) - len(a.texts[0]) })
	return forms
}

func (f inputForm) starts(rests []string, before string) bool {
	for i, rest := range rests {
		if !strings.HasPrefix(rest, f.texts[i]) {
			return false
		}
	}
	if !allEqual(f.texts) {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(rests[0][len(f.texts[0]):])
	return !words.IsPart(last) && !words.IsPart(next)
}

var (
	sqlText  = lazyregexp.New(`(?i)\b(select|where|i?like|eq|and|or)\b`)
	codeText = lazyregexp.New(`(?i)[(){}=<>]|\bselect\b`)
)

// join writes the pieces as a template, escaping each input for the language around it.
func (s sample) join(pieces []piece) string {
	var out, around strings.Builder
	for _, p := range pieces {
		around.WriteString(p.text + " ")
	}
	read := 0
	for _, p := range pieces {
		out.WriteString(s.text(p.text))
		if p.input != "" {
			filters := slices.DeleteFunc(slices.Clone(p.filters), func(f string) bool { return f == "sql" || f == "json" })
			if escape := escapeAt(around.String(), read); escape != "" && s.place != inPath && !slices.Contains(filters, "url") {
				filters = append(filters, escape)
			}
			scope := template.Input
			if p.bound {
				scope = template.Bind
			}
			out.WriteString(s.ref(scope, p.input, filters...))
		}
		read += len(p.text) + 1
	}
	return out.String()
}

var quoted = lazyregexp.New(`"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'`)

// escapeAt names the filter that keeps a value from changing the meaning of the text around it.
func escapeAt(text string, offset int) string {
	for _, span := range quoted().FindAllStringIndex(text, -1) {
		if span[0] < offset && offset < span[1] {
			return escapeIn(text, text[span[0]])
		}
	}
	if codeText().MatchString(text) {
		return "word"
	}
	return ""
}

var sqlStatement = lazyregexp.New(`(?i)^\s*(select|with)\b`)

func escapeIn(text string, quote byte) string {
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

// carried returns the inputs that the track's requests hold.
func (t track) carried() []string {
	var names []string
	for _, s := range t.samples() {
		pieces, _ := s.findInputs()
		named, _ := s.with(s.names).findInputs()
		for _, p := range slices.Concat(pieces, named) {
			if p.input != "" && !slices.Contains(names, p.input) {
				names = append(names, p.input)
			}
		}
	}
	return names
}
