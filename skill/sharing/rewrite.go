package sharing

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/internal/graphql"
	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An occurrence is a constant with what is needed to put an input in its place.
type occurrence struct {
	skill.Constant
	// segment is a path constant's position, from 1.
	segment int
	// filters escape an input for the languages around the constant.
	filters []string
}

// A substitute returns the input that takes a constant's place, or "" to leave the constant there.
type substitute func(occurrence) (input string)

// A rewriter offers each constant of a request to its substitute. While it works, each placeholder is replaced by a
// mark, which is one private-use character, so that a template can be decoded and encoded like any other text.
type rewriter struct {
	substitute   substitute
	placeholders []string
}

const (
	firstMark = 0xF0000
	lastMark  = 0xFFFFD
	// maxLayers is how many languages may be nested in one value. Each needs a filter, and a placeholder takes few.
	maxLayers = 2
)

func isMark(r rune) bool { return r >= firstMark && r <= lastMark }

func (w *rewriter) mark(placeholder string) string {
	w.placeholders = append(w.placeholders, placeholder)
	return string(rune(firstMark + len(w.placeholders) - 1))
}

// template applies change to a template's marked text, and returns the template that results.
func (w *rewriter) template(text string, change func(marked string) string) string {
	parts, err := template.Parse(text)
	if err != nil {
		return text
	}
	w.placeholders = w.placeholders[:0]
	var marked strings.Builder
	for _, part := range parts {
		if part.Ref != nil {
			marked.WriteString(w.mark(part.Ref.String()))
		}
		for _, r := range part.Text {
			if isMark(r) {
				marked.WriteString(w.mark(string(r)))
			} else {
				marked.WriteRune(r)
			}
		}
	}
	changed := change(marked.String())
	if changed == marked.String() {
		return text
	}
	var out strings.Builder
	for _, r := range template.Literal(changed) {
		if at := int(r - firstMark); isMark(r) && at < len(w.placeholders) {
			out.WriteString(w.placeholders[at])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var literalRun = lazyregexp.New(`[^\x{F0000}-\x{FFFFD}]+`)

// decoded applies change to the decoded form of text, and encodes the result only if it differs.
func decoded(text string, decode, encode func(string) string, change func(string) string) string {
	plain := literalRun().ReplaceAllStringFunc(text, decode)
	if changed := change(plain); changed != plain {
		return literalRun().ReplaceAllStringFunc(changed, encode)
	}
	return text
}

// step returns a copy of the step with the substitutions made.
func (w *rewriter) step(step skill.Step) skill.Step {
	step.Path = w.template(step.Path, func(path string) string { return w.path(path, step.Encode) })
	step.Query = w.pairs(step.Query, skill.InQuery)
	step.Headers = w.pairs(step.Headers, skill.InHeader)
	if step.Body == nil {
		return step
	}
	body := *step.Body
	body.Fields = w.pairs(body.Fields, skill.InBody)
	body.Text = w.template(body.Text, func(text string) string {
		at := occurrence{Constant: skill.Constant{Place: skill.InBody}}
		switch body.Kind {
		case skill.JSON:
			return w.json(text, at, false)
		case skill.XML:
			return w.xml(text, at)
		default:
			return w.value(text, at)
		}
	})
	step.Body = &body
	return withoutStalePointers(step)
}

// withoutStalePointers blanks the pointer to an encoded string if an input has replaced one of its keys, since the
// pointer would still name that key. The step is then invalid, and so is not shared.
func withoutStalePointers(step skill.Step) skill.Step {
	step.Encode = slices.Clone(step.Encode)
	for i, part := range step.Encode {
		if part.Path != "" && !step.HasPart(part) {
			step.Encode[i].Path = "/" + WithheldName
		}
	}
	return step
}

func (w *rewriter) path(path string, encoded []skill.EncodedPart) string {
	unescape := func(text string) string {
		plain, err := url.PathUnescape(text)
		if err != nil {
			return text
		}
		return plain
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = decoded(segment, unescape, url.PathEscape, func(plain string) string {
			// A page encodes its parameters, and not the name of a route, so they are judged as a query's are.
			if i > 0 && slices.ContainsFunc(encoded, func(part skill.EncodedPart) bool { return part.Segment == i }) {
				return w.value(plain, occurrence{Constant: skill.Constant{Place: skill.InQuery, Name: "value"}})
			}
			return w.literals(plain, occurrence{Constant: skill.Constant{Place: skill.InPath}, segment: i})
		})
	}
	return strings.Join(segments, "/")
}

func (w *rewriter) pairs(pairs []skill.Pair, place skill.Place) []skill.Pair {
	pairs = slices.Clone(pairs)
	for i, pair := range pairs {
		if origin, path, ok := skill.SplitReferer(pair); ok && place == skill.InHeader {
			// Its origin is assessed as a step's own is.
			pairs[i].Value = origin + w.template(path, func(path string) string { return w.path(path, nil) })
			continue
		}
		at := occurrence{Constant: skill.Constant{Place: place, Name: template.Anonymous(pair.Name)}}
		if place != skill.InHeader {
			pairs[i].Name = w.template(pair.Name, func(name string) string {
				return w.literals(name, occurrence{Constant: skill.Constant{Place: skill.InName}})
			})
		}
		pairs[i].Value = w.template(pair.Value, func(value string) string { return w.value(value, at) })
	}
	return pairs
}

// value looks inside JSON and GraphQL, so that only the private string in them is withheld, and not the whole value.
func (w *rewriter) value(text string, at occurrence) string {
	if len(at.filters) >= maxLayers || !strings.ContainsAny(text, "{[") {
		return w.literals(text, at)
	}
	filled := strings.Map(func(r rune) rune {
		if isMark(r) {
			return '1'
		}
		return r
	}, text)
	at.filters = slices.Clip(at.filters)
	switch trimmed := strings.TrimSpace(filled); {
	case (trimmed[0] == '{' || trimmed[0] == '[') && json.Valid([]byte(trimmed)):
		return w.json(text, at, true)
	case graphql.IsDocument(filled):
		return w.graphQL(text, at)
	default:
		return w.literals(text, at)
	}
}

// literals offers each run of literal text. Beside a placeholder, punctuation is syntax and stays.
func (w *rewriter) literals(text string, at occurrence) string {
	alone := !strings.ContainsFunc(text, isMark)
	return literalRun().ReplaceAllStringFunc(text, func(run string) string {
		if at.Value = run; !alone {
			at.Value = strings.TrimFunc(run, func(r rune) bool { return !words.IsPart(r) })
		}
		if at.Value == "" {
			return run
		}
		input := w.substitute(at)
		if input == "" {
			return run
		}
		ref := template.Ref{Scope: template.Input, Name: input, Filters: at.filters}
		return strings.Replace(run, at.Value, w.mark(ref.String()), 1)
	})
}

func unquoteJSON(text string) string {
	var plain string
	if json.Unmarshal([]byte(`"`+text+`"`), &plain) != nil {
		return text
	}
	return plain
}

var graphQLValue = lazyregexp.New(`(?:(\w+)\s*:\s*)?("(?:[^"\\]|\\.)*"|-?\b\d+(?:\.\d+)?\b)`)

// graphQL offers a document's strings and numbers, which are data, apart from the text around them.
func (w *rewriter) graphQL(text string, at occurrence) string {
	code := occurrence{Constant: skill.Constant{Place: skill.InDocument}, filters: at.filters}
	var out strings.Builder
	done := 0
	for _, m := range graphQLValue().FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(w.literals(text[done:m[4]], code))
		argument, token := at, text[m[4]:m[5]]
		if m[2] >= 0 {
			argument.Name = text[m[2]:m[3]]
		}
		if token[0] == '"' {
			argument.filters = slices.Concat([]string{"json"}, at.filters)
			inner := func(plain string) string { return w.literals(plain, argument) }
			token = `"` + decoded(token[1:len(token)-1], unquoteJSON, template.JSONText, inner) + `"`
		} else {
			argument.filters = slices.Concat([]string{"word"}, at.filters)
			token = w.literals(token, argument)
		}
		out.WriteString(token)
		done = m[5]
	}
	return out.String() + w.literals(text[done:], code)
}

// superJSONTypes are the names by which superjson marks the values that JSON has no type for.
var superJSONTypes = map[string]bool{"Date": true, "undefined": true, "bigint": true, "set": true, "map": true}

// json offers the keys and scalars of a JSON text. It is nested if it is sent inside another value, such as a query's.
func (w *rewriter) json(text string, at occurrence, nested bool) string {
	inString, outsideString := at.filters, []string{"bare"}
	if nested {
		inString, outsideString = slices.Concat([]string{"json"}, at.filters), slices.Concat([]string{"word"}, at.filters)
	}
	keyWithoutMarks := func(key span.Span) string {
		plain := literalRun().ReplaceAllStringFunc(key.In(text), unquoteJSON)
		return strings.Join(literalRun().FindAllString(plain, -1), "")
	}
	return span.Replace(text, span.InJSON(text, at.Name, keyWithoutMarks), func(s span.Span) string {
		leaf := occurrence{Constant: skill.Constant{Place: at.Place, Name: s.Name}, filters: inString}
		if s.Kind == span.Bare {
			leaf.filters = outsideString
			return w.literals(s.In(text), leaf)
		}
		return decoded(s.In(text), unquoteJSON, template.JSONText, func(plain string) string {
			if s.Kind == span.Key {
				return w.literals(plain, occurrence{Constant: skill.Constant{Place: skill.InName}, filters: inString})
			}
			if superJSONTypes[plain] && strings.Contains(text[:s.Start], `"meta":{"values":`) {
				leaf.Place, leaf.Name = skill.InDocument, ""
			}
			return w.value(plain, leaf)
		})
	})
}

// xml offers a document's text, comments and attribute values.
func (w *rewriter) xml(text string, at occurrence) string {
	return span.Replace(text, span.InXML(text), func(s span.Span) string {
		return decoded(s.In(text), html.UnescapeString, template.XMLText, func(plain string) string {
			return w.literals(plain, occurrence{Constant: skill.Constant{Place: at.Place, Name: cmp.Or(s.Attribute, s.Name)}})
		})
	})
}
