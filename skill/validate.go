package skill

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/http/httpguts"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/template"
)

const (
	maxSteps    = 20
	maxInputs   = 100
	maxItems    = 1000
	maxDepth    = 32
	maxName     = 200
	maxProse    = 2000
	maxSelector = 400
)

var (
	idPattern     = newPattern(`^[a-z0-9][a-z0-9-]*$`, 100)
	namePattern   = newPattern(`^[a-z0-9]+(-[a-z0-9]+)*$`, 64)
	methodPattern = newPattern(`^[A-Z]{3,}$`, 16)
	// Replay owns these headers: they choose the host, frame the message or carry the session.
	reservedHeader = newPattern(
		`(?i)^(host|cookie|content-length|transfer-encoding|connection|upgrade|te|user-agent|accept-encoding|proxy-.*)$`, anyLength)
)

var (
	inputTypes = []string{TypeString, TypeInteger, TypeNumber, TypeBoolean, TypeArray, TypeFile}
	fieldTypes = []string{TypeString, TypeNumber, TypeBoolean, TypeObject, TypeArray}
)

// ValidID reports whether id has the form of a skill's id.
func ValidID(id string) bool { return idPattern.MatchString(id) }

// Check reports why value is not of the input's type.
func (in Input) Check(value string) error {
	var err error
	switch in.Type {
	case TypeInteger:
		_, err = strconv.ParseInt(value, 10, 64)
	case TypeNumber:
		_, err = strconv.ParseFloat(value, 64)
	case TypeBoolean:
		_, err = strconv.ParseBool(value)
	}
	if err != nil || !utf8.ValidString(value) {
		return fmt.Errorf("input %s must be a valid %s", in.Name, in.Type)
	}
	return in.checkList(value)
}

// Validate reports the first reason why the skill cannot be run.
func (s *Skill) Validate() error {
	v := validator{known: map[string]bool{}}
	v.format(s.Format)
	v.require(ValidID(s.ID), "its id must be up to 100 lower-case letters, digits and hyphens")
	v.require(namePattern.MatchString(s.Name), "its name must be up to 64 lower-case letters, digits and single hyphens")
	v.prose(s.Description)
	v.require(len(s.Steps) > 0 && len(s.Requests()) <= maxSteps, "it must have 1 to %d steps", maxSteps)
	v.require(len(s.Inputs) <= maxInputs, "it has more than %d inputs", maxInputs)
	if v.err == nil {
		site := s.Steps[len(s.Steps)-1].Site()
		v.require(site != "" && site == InASCII(s.Site), "its site must be that of its last step, %.100q", site)
		for _, in := range s.Inputs {
			v.input(in)
		}
		for i, step := range s.Requests() {
			v.where = fmt.Sprintf("request %d: ", i+1)
			afterSignIn := i - len(s.Visit) - len(s.SignIn)
			v.refreshing = afterSignIn >= 0 && afterSignIn < len(s.Refresh)
			v.opening = afterSignIn < len(s.Refresh)
			v.step(step)
		}
		v.where = "outcome: "
		v.outcome(s.Outcome)
		v.where = ""
		v.access(s)
		v.sessionSockets(s)
		v.paging(s)
		v.files(s)
		v.lists(s)
		v.graph(s.Graph)
		v.product(s.Product)
	}
	return v.err
}

// A validator keeps the first fault, and the placeholders defined so far.
type validator struct {
	known map[string]bool
	where string
	// refreshing is set in the steps of Refresh, which bind the names of SignIn again.
	refreshing bool
	// opening is set in the steps of Visit, SignIn and Refresh.
	opening bool
	err     error
}

func (v *validator) require(ok bool, format string, args ...any) {
	if !ok && v.err == nil {
		v.err = errors.New("invalid skill: " + v.where + fmt.Sprintf(format, args...))
	}
}

func (v *validator) prose(text string) {
	v.require(len(text) <= maxProse && isText(text), "a description must be text of up to %d bytes", maxProse)
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsAny(text, "\x00\x1b")
}

func (v *validator) define(scope, name string) {
	v.require(template.IsName(name), "%.70q is not a name of up to 64 bytes of letters, digits, spaces, _ and -", name)
	// An input and a binding cannot have one name, because a caller chooses a binding's value by giving it as an input.
	v.require(!v.known[template.Input+"."+name] && !v.known[template.Bind+"."+name], "%.70q is defined twice", name)
	v.known[scope+"."+name] = true
}

func (v *validator) input(in Input) {
	v.define(template.Input, in.Name)
	v.prose(in.Description)
	v.require(slices.Contains(inputTypes, in.Type), "input %s has the type %.20q, and must have one of %s",
		in.Name, in.Type, strings.Join(inputTypes, ", "))
	defaultFits := !in.Required && isText(in.Default) && in.Check(in.Default) == nil
	v.require(in.Default == "" || defaultFits, "input %s cannot have that default", in.Name)
}

func (v *validator) template(text string) {
	_, err := template.Parse(text)
	v.require(err == nil, "%v", err)
	v.require(isText(text), "a template must be text")
	for _, ref := range template.Refs(text) {
		if ref.Scope == template.Input || ref.Scope == template.Bind {
			v.require(v.known[ref.Scope+"."+ref.Name], "%s is not defined before its use", ref)
		}
	}
}

func (v *validator) step(step Step) {
	v.prose(step.Description)
	origin, _ := OriginOf(step.Origin)
	v.require(origin != "" && origin == InASCII(step.Origin) && len(origin) <= 300, "its origin must be like https://example.com")
	tunnelsOrEchoes := step.Method == http.MethodConnect || step.Method == http.MethodTrace
	v.require(methodPattern.MatchString(step.Method) && !tunnelsOrEchoes, "its method %.20q is not allowed", step.Method)
	path := template.Rewrite(step.Path, func(template.Ref) string { return "x" })
	_, err := url.ParseRequestURI(path)
	isOnlyPath := strings.HasPrefix(step.Path, "/") && !strings.ContainsAny(path, "?# ")
	v.require(err == nil && len(path) <= maxProse && isOnlyPath, "its path must be an escaped path from /")
	v.spellings(step)
	v.handout(step)
	v.require(!step.Hosted || step.PageOrigin() != "", "a hosted step needs the Referer of its page")
	texts := step.templates()
	v.require(len(texts)+len(step.Guards)+len(step.Bind)+len(step.Errors) <= 2*maxItems, "it has too many parts")
	for _, text := range texts {
		v.template(text)
	}
	v.encodings(step)
	v.cookies(step)
	for _, h := range step.Headers {
		isWellFormed := httpguts.ValidHeaderFieldName(h.Name) && httpguts.ValidHeaderFieldValue(h.Value)
		v.require(isWellFormed && !reservedHeader.MatchString(h.Name), "it cannot set the header %.70q", h.Name)
	}
	if step.Body != nil {
		v.body(*step.Body)
		v.amendment(*step.Body)
	}
	v.waiting(step)
	for _, guard := range step.Guards {
		v.selector(guard.Selector)
		v.require(!guard.FileSize || len(step.Embedded()) > 0, "file_size is for a step that embeds a file")
		v.require(len(guard.Among) <= maxItems && isText(strings.Join(guard.Among, "")), "among is up to %d texts", maxItems)
	}
	for _, binding := range step.Bind {
		v.bindingSource(binding)
		if v.refreshing && !binding.InRefusal {
			v.require(v.known[template.Bind+"."+binding.Name], "a refresh cannot bind %.70q, which signing in does not", binding.Name)
		} else if !binding.InRefusal {
			v.define(template.Bind, binding.Name)
		}
	}
	for _, shape := range step.Errors {
		v.require(shape.Status >= 200 && shape.Status <= 599, "an error needs an HTTP status")
		v.fields(shape.Fields)
	}
}

func (v *validator) body(body Body) {
	switch body.Kind {
	case Form, Multipart:
		v.require(body.Text == "", "a %s body has fields, not text", body.Kind)
	case JSON:
		_, err := jsonParameters(body.Text)
		v.require(err == nil, "%v", err)
		fallthrough
	case XML, Text:
		v.require(len(body.Fields) == 0, "a %s body has text, not fields", body.Kind)
	default:
		v.require(false, "%.40q is not a kind of body", body.Kind)
	}
}

func (v *validator) selector(sel Selector) {
	v.require(slices.Contains([]string{JSON, XML, HTML, Text, Header}, sel.In), "%.40q is not a place to read from", sel.In)
	v.require(len(sel.Where) == 0 || (sel.Rows != "" && len(sel.Where) <= 10), "where needs rows, and takes up to 10 matches")
	v.require(!sel.Whole || sel.In == JSON, "only JSON can be taken whole")
	v.path(sel.In, sel.Rows)
	v.path(sel.In, sel.Path)
	for _, match := range sel.Where {
		v.require(slices.Contains([]string{Equals, Contains, Overlaps}, match.Is), "a match is equals, contains or overlaps")
		v.path(sel.In, match.Path)
		v.template(match.Value)
		usesSecret := template.Uses(match.Value, template.Vault) || template.Uses(match.Value, template.Cookie)
		v.require(!usesSecret, "a match cannot use a secret")
	}
	v.require(len(sel.Pattern) <= maxSelector, "a pattern is too long")
	if sel.Pattern != "" && v.err == nil {
		compiled, err := regexp.Compile(sel.Pattern)
		v.require(err == nil && compiled.NumSubexp() == 1, "a pattern must be a regular expression with one group")
	}
}

// Nested pseudo-classes, sibling searches and chains of descendants can make matching a large page very slow.
var (
	slowCSS    = lazyregexp.New(`~|\\|/\*|:(has|haschild|contains|containsown|matches|matchesown|not)\(`)
	combinator = lazyregexp.New(`\s*[>+,]\s*`)
)

const maxDescendants = 2

func (v *validator) path(in, path string) {
	v.require(len(path) <= maxSelector && isText(path), "a selector must be text of up to %d bytes", maxSelector)
	if path == "" || v.err != nil {
		return
	}
	switch in {
	case HTML:
		_, err := cascadia.Compile(path)
		descendants := len(strings.Fields(combinator().ReplaceAllString(path, ">"))) - 1
		isSlow := slowCSS().MatchString(strings.ToLower(path)) || descendants > maxDescendants
		v.require(err == nil && !isSlow, "%q is not a plain CSS selector", path)
	case JSON, XML:
		v.require(path[0] == '/', "%q is not a JSON Pointer", path)
	}
}

func (v *validator) fields(fields []Field) {
	v.require(len(fields) <= maxItems, "it has more than %d fields", maxItems)
	for _, field := range fields {
		v.path(JSON, field.Path)
		v.require(slices.Contains(fieldTypes, field.Type), "field %q has no known type", field.Path)
	}
}

func (v *validator) outcome(o Outcome) {
	reads := map[string][]string{
		AsData: {JSON, XML}, AsTable: {HTML}, AsList: {HTML}, AsPage: {HTML}, AsText: {Text}, AsStatus: {Header},
		AsFile: {Header},
	}
	v.require(slices.Contains(reads[o.As], o.From.In), "%.40q cannot be read from %.40q", o.As, o.From.In)
	v.require((o.As != AsTable && o.As != AsList) || o.From.Rows != "", "a table or list needs rows")
	readsFields := o.As == AsList && o.From.Attr == ControlValue
	v.require((o.From.Attr == "" || readsFields) && o.From.Param+o.From.Pattern == "",
		"it takes no attr, param or pattern, except the attr %s in a list", ControlValue)
	v.require(o.From.Path == "" || o.As == AsData, "only data takes a path")
	v.require(o.From.Rows == "" || o.As == AsData || o.As == AsTable || o.As == AsList, "%s takes no rows", o.As)
	v.selector(o.From)
	v.fields(o.Fields)
	v.fieldNames(o)
	v.parts(o)
	v.likeness(o.Like)
	v.require(len(o.Echoes)+len(o.Shows) <= maxInputs, "it has too many echoes")
	for _, name := range slices.Concat(o.Echoes, o.Shows) {
		v.require(v.known[template.Input+"."+name], "it echoes %.70q, which is no input", name)
	}
	if o.Empty != nil {
		v.require(o.Empty.Within != "" && o.Empty.Like != "", "empty needs within and like")
		v.path(HTML, o.Empty.Within)
		v.path(HTML, o.Empty.Like)
	}
}
