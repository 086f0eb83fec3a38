package skill

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Place is where in a skill a constant stands.
type Place string

// The places. A value in the first six is sent to the site, and an input can stand in for it.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InBody   Place = "body"
	// InName is the name of a parameter, or a key of a JSON body.
	InName Place = "name"
	// InDocument is the text of a GraphQL document around its strings and numbers.
	InDocument Place = "document"
	// InDefault is the default of an optional input.
	InDefault Place = "default"
	// InProse is a part of the description that names a value which a recording sent and the skill does not hold.
	InProse Place = "description"
	// InField is the name of a field of the answer.
	InField Place = "field"
	// InFixed is a name that nothing can stand in for: in a selector, a host, a header's name or XML markup.
	InFixed Place = "fixed"
)

// A Constant is a piece of literal text that a skill took from a recording.
type Constant struct {
	Place Place `json:"place"`
	// Name is the parameter, key or input that has the value. It is empty in the places that have none.
	Name  string `json:"name,omitempty"`
	Value string `json:"value"`
}

// An occurrence is a constant with what is needed to put an input in its place.
type occurrence struct {
	Constant
	// segment is a path constant's position, from 1.
	segment int
	// filters escape an input for the languages around the constant.
	filters []string
}

// A substitute returns the input that takes a constant's place, or "" to leave the constant there.
type substitute func(occurrence) (input string)

// A rewriter visits every constant of a request. While it works, each placeholder is one private-use
// character, so that a template can be decoded and encoded like any other text.
type rewriter struct {
	substitute   substitute
	placeholders []string
}

const (
	firstMark = 0xF0000
	lastMark  = 0xFFFFD
	// maxLayers is how many languages may be nested in one value. A placeholder has room for few filters.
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

var literalRun = regexp.MustCompile(`[^\x{F0000}-\x{FFFFD}]+`)

// decoded applies change to the decoded form of text, and encodes the result only if it differs.
func decoded(text string, decode, encode func(string) string, change func(string) string) string {
	plain := literalRun.ReplaceAllStringFunc(text, decode)
	if changed := change(plain); changed != plain {
		return literalRun.ReplaceAllStringFunc(changed, encode)
	}
	return text
}

// step returns a copy of the step with the substitutions made.
func (w *rewriter) step(step Step) Step {
	step.Path = w.template(step.Path, w.path)
	step.Query = w.pairs(step.Query, InQuery)
	step.Headers = w.pairs(step.Headers, InHeader)
	if step.Body == nil {
		return step
	}
	body := *step.Body
	body.Fields = w.pairs(body.Fields, InBody)
	body.Text = w.template(body.Text, func(text string) string {
		at := occurrence{Constant: Constant{Place: InBody}}
		switch body.Kind {
		case JSON:
			return w.json(text, at, false)
		case XML:
			return w.xml(text, at)
		default:
			return w.value(text, at)
		}
	})
	step.Body = &body
	return step
}

func (w *rewriter) path(path string) string {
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
			return w.literals(plain, occurrence{Constant: Constant{Place: InPath}, segment: i})
		})
	}
	return strings.Join(segments, "/")
}

func (w *rewriter) pairs(pairs []Pair, place Place) []Pair {
	pairs = slices.Clone(pairs)
	for i, pair := range pairs {
		at := occurrence{Constant: Constant{Place: place, Name: anonymous(pair.Name)}}
		if place != InHeader {
			pairs[i].Name = w.template(pair.Name, func(name string) string {
				return w.literals(name, occurrence{Constant: Constant{Place: InName}})
			})
		}
		pairs[i].Value = w.template(pair.Value, func(value string) string { return w.value(value, at) })
	}
	return pairs
}

// value looks inside JSON and GraphQL, so that one private string does not take the text around it along.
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
	case isGraphQL(filled):
		return w.graphQL(text, at)
	default:
		return w.literals(text, at)
	}
}

const maxGraphQLTokens = 20_000

func isGraphQL(text string) bool {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	return err == nil && len(document.Operations) > 0
}

// literals offers each run of literal text. Beside a placeholder, punctuation is syntax and stays.
func (w *rewriter) literals(text string, at occurrence) string {
	alone := !strings.ContainsFunc(text, isMark)
	return literalRun.ReplaceAllStringFunc(text, func(run string) string {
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

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*|true|false|null|[\[\]{}]`)

// json visits the keys and scalars of a JSON text. It is nested if it travels inside another value.
func (w *rewriter) json(text string, at occurrence, nested bool) string {
	inString, outsideString := at.filters, []string{"bare"}
	if nested {
		inString, outsideString = slices.Concat([]string{"json"}, at.filters), slices.Concat([]string{"word"}, at.filters)
	}
	keys := []string{at.Name}
	return jsonToken.ReplaceAllStringFunc(text, func(token string) string {
		last := len(keys) - 1
		leaf := occurrence{Constant: Constant{Place: at.Place, Name: keys[last]}, filters: inString}
		switch token[0] {
		case '{', '[':
			keys = append(keys, keys[last])
			return token
		case '}', ']':
			keys = keys[:max(last, 1)]
			return token
		case '"':
		default:
			leaf.filters = outsideString
			return w.literals(token, leaf)
		}
		end := strings.LastIndexByte(token, '"')
		return `"` + decoded(token[1:end], unquoteJSON, template.JSONText, func(plain string) string {
			if !strings.HasSuffix(token, ":") {
				return w.value(plain, leaf)
			}
			keys[last] = strings.Join(literalRun.FindAllString(plain, -1), "")
			return w.literals(plain, occurrence{Constant: Constant{Place: InName}, filters: inString})
		}) + token[end:]
	})
}

var graphQLValue = regexp.MustCompile(`(?:(\w+)\s*:\s*)?("(?:[^"\\]|\\.)*"|-?\b\d+(?:\.\d+)?\b)`)

// graphQL visits a document's strings and numbers, which are data, apart from the text around them.
func (w *rewriter) graphQL(text string, at occurrence) string {
	code := occurrence{Constant: Constant{Place: InDocument}, filters: at.filters}
	var out strings.Builder
	done := 0
	for _, m := range graphQLValue.FindAllStringSubmatchIndex(text, -1) {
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

var (
	xmlToken     = regexp.MustCompile(`(?s)<!\[CDATA\[.*?]]>|<!--.*?-->|<(?:[^>"']|"[^"]*"|'[^']*')*>|[^<]+`)
	xmlElement   = regexp.MustCompile(`^<(?:[\w.-]+:)?([\w.-]+)`)
	xmlAttribute = regexp.MustCompile(`([\w:.-]+)(\s*=\s*)("[^"]*"|'[^']*')`)
)

// xml visits the text and the attributes' values. Namespaces and the declaration are protocol.
func (w *rewriter) xml(text string, at occurrence) string {
	content := func(raw, name string) string {
		return decoded(raw, html.UnescapeString, template.XMLText, func(plain string) string {
			return w.literals(plain, occurrence{Constant: Constant{Place: at.Place, Name: name}})
		})
	}
	element := ""
	return xmlToken.ReplaceAllStringFunc(text, func(token string) string {
		switch {
		case strings.HasPrefix(token, "<![CDATA["):
			return "<![CDATA[" + content(token[len("<![CDATA["):len(token)-len("]]>")], element) + "]]>"
		case strings.HasPrefix(token, "<!--"):
			return "<!--" + content(token[len("<!--"):len(token)-len("-->")], element) + "-->"
		case token[0] != '<':
			return content(token, element)
		case strings.HasPrefix(token, "<?"):
			return token
		}
		if m := xmlElement.FindStringSubmatch(token); m != nil {
			element = m[1]
		}
		return xmlAttribute.ReplaceAllStringFunc(token, func(attribute string) string {
			m := xmlAttribute.FindStringSubmatch(attribute)
			if strings.HasPrefix(m[1], "xmlns") {
				return attribute
			}
			quote := m[3][:1]
			return m[1] + m[2] + quote + content(m[3][1:len(m[3])-1], cmp.Or(m[1], element)) + quote
		})
	})
}

// constantsOf returns what the steps send as literal text, in order.
func constantsOf(steps ...Step) []occurrence {
	var all []occurrence
	w := rewriter{substitute: func(at occurrence) string {
		all = append(all, at)
		return ""
	}}
	for _, step := range steps {
		w.step(step)
	}
	return all
}

// Constants returns each distinct piece of literal text that the skill took from its recordings.
func (s *Skill) Constants() []Constant {
	var all []Constant
	for _, at := range s.occurrences() {
		all = append(all, at.Constant)
	}
	return all
}

func (s *Skill) occurrences() []occurrence {
	all := constantsOf(s.Requests()...)
	add := func(place Place, name, value string) {
		all = append(all, occurrence{Constant: Constant{place, name, value}})
	}
	for _, in := range s.Inputs {
		add(InDefault, in.Name, in.Default)
	}
	for _, field := range s.allFields() {
		for _, key := range keysOf(field.Path) {
			add(InField, "", key)
		}
	}
	s.clone().eachFixed(func(name string) string {
		add(InFixed, "", name)
		return name
	})
	if known := s.Local.Provenance; known != nil {
		for _, a := range known.Assessments {
			if a.Place == InProse {
				add(InProse, "", a.Value)
			}
		}
	}
	seen := map[Constant]bool{}
	return slices.DeleteFunc(all, func(at occurrence) bool {
		repeated := seen[at.Constant]
		seen[at.Constant] = true
		return repeated || !strings.ContainsFunc(at.Value, words.IsPart)
	})
}

// allFields returns the fields of the answer and of the known refusals.
func (s *Skill) allFields() []Field {
	fields := slices.Clone(s.Outcome.Fields)
	for _, step := range s.Requests() {
		for _, refusal := range step.Errors {
			fields = append(fields, refusal.Fields...)
		}
	}
	return fields
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func keysOf(pointer string) []string {
	keys := strings.Split(pointer, "/")
	for i, key := range keys {
		keys[i] = pointerEscapes.Replace(key)
	}
	return keys
}

// clone returns a deep copy without the local part.
func (s *Skill) clone() *Skill {
	encoded, _ := json.Marshal(s) // Strings, numbers and lists always encode.
	var copied Skill
	_ = json.Unmarshal(encoded, &copied)
	return &copied
}

// eachStep visits the skill's own steps, so that they can be changed.
func (s *Skill) eachStep(visit func(*Step)) {
	for _, steps := range [][]Step{s.Visit, s.SignIn, s.Refresh, s.Steps} {
		for i := range steps {
			visit(&steps[i])
		}
	}
}
