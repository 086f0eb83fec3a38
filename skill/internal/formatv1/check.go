package formatv1

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	definedName = lazyregexp.New(`^[A-Za-z_][\w-]*$`)
	authName    = lazyregexp.New(`^[\w.:@+-]*$`)
	placeholder = lazyregexp.New(`\$\{[^}]*\}`)
	// knownPlaceholder has every scope, generated value and filter.
	knownPlaceholder = lazyregexp.New(`^\$\{(\$|((input|bind|cookie|vault)\.[\w.+-]+|now\.(s|ms|float|iso)([+-]\d+)?|` +
		`new\.(uuid|fraction|hex[1-9]\d?)(\.\d+)?)` +
		`(\|(lower|upper|url|json|sql|sqlname|single|dashes|segments|nullable|word|bare))*)\}$`)
	refusedCSS = lazyregexp.New(`(?i)~|\\|/\*|:(has|haschild|contains|containsown|matches|matchesown|not)\(`)
	combinator = lazyregexp.New(`\s*[>+,]\s*`)
)

// Check takes a valid skill of the current format as JSON, and names the first thing in it that wayfare/v1 lacks.
func Check(encoded []byte) error {
	var s skill
	if err := json.Unmarshal(encoded, &s, json.RejectUnknownMembers(true)); err != nil {
		if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			return fmt.Errorf("the field %s", mismatch.JSONPointer)
		}
		return err
	}
	c := checker{bound: map[string]bool{}}
	c.skill(s)
	return c.lacking
}

// A checker keeps the first thing that wayfare/v1 lacks.
type checker struct {
	lacking error
	// bound holds the bindings that earlier steps have defined.
	bound map[string]bool
}

func (c *checker) require(ok bool, what, value string) {
	if !ok && c.lacking == nil {
		c.lacking = fmt.Errorf("%s %.80q", what, value)
	}
}

func (c *checker) oneOf(what, value, known string) {
	c.require(slices.Contains(strings.Fields(known), value), what, value)
}

func (c *checker) atMost(limit, count int, what string) {
	if count > limit && c.lacking == nil {
		c.lacking = fmt.Errorf("more than %d %s", limit, what)
	}
}

func (c *checker) skill(s skill) {
	requests := slices.Concat(s.Visit, s.SignIn, s.Refresh, s.Steps)
	c.atMost(20, len(requests), "steps")
	c.atMost(100, len(s.Inputs), "inputs")
	for _, in := range s.Inputs {
		c.name(in.Name)
		c.oneOf("the type of input", in.Type, "string integer number boolean")
	}
	for i, step := range requests {
		afterSignIn := i - len(s.Visit) - len(s.SignIn)
		c.step(step, afterSignIn >= 0 && afterSignIn < len(s.Refresh))
	}
	c.auth(s.Auth)
	c.require(len(s.Refresh) == 0 || len(s.SignIn) > 0, "a refresh without", "sign_in")
	c.outcome(s.Outcome)
	if len(s.Steps) > 0 {
		c.require(s.Outcome.From.In != "html" || !s.Steps[len(s.Steps)-1].asksForComponents(), "a page made of", "components")
	}
	if s.Paging != nil {
		c.paging(*s.Paging, s.Outcome)
	}
	for _, edge := range s.Graph {
		c.oneOf("the kind of edge", edge.Kind, "parent pagination auth prefetch data")
	}
}

func (c *checker) name(name string) {
	c.require(len(name) <= 64 && definedName().MatchString(name), "the name", name)
}

func (c *checker) auth(a auth) {
	names := append([]string{a.Provider}, a.Cookies...)
	for _, kind := range a.Kinds {
		c.oneOf("the kind of authentication", kind, "cookie bearer api_key basic csrf oauth")
	}
	for _, stored := range a.Stored {
		c.oneOf("the storage area", stored.Area, "local session")
		names = append(names, stored.Secret, stored.Key)
	}
	for _, name := range names {
		c.require(name == "" || (len(name) <= 80 && authName().MatchString(name)), "the name", name)
	}
}

func (c *checker) step(s step, isRefresh bool) {
	c.require(strings.HasPrefix(s.Origin, "http://") || strings.HasPrefix(s.Origin, "https://"), "the origin", s.Origin)
	c.require(len(s.Method) >= 3, "the method", s.Method)
	c.template(s.Path)
	c.pairs(s.Query)
	c.pairs(s.Headers)
	reserved := strings.Fields("host cookie content-length transfer-encoding connection upgrade te user-agent accept-encoding")
	for _, header := range s.Headers {
		name := strings.ToLower(header.Name)
		c.require(!slices.Contains(reserved, name) && !strings.HasPrefix(name, "proxy-"), "the header", header.Name)
	}
	if s.Body != nil {
		c.body(*s.Body)
	}
	for _, guard := range s.Guards {
		c.selector(guard.selector)
	}
	for _, binding := range s.Bind {
		c.name(binding.Name)
		c.selector(binding.From)
		c.require(binding.From.In != "html" || !s.asksForComponents(), "a page made of", "components")
		// Only a refresh binds a name again, and it binds no new one.
		c.require(c.bound[binding.Name] == isRefresh, "this binding of", binding.Name)
		c.bound[binding.Name] = true
	}
	for _, shape := range s.Errors {
		c.fields(shape.Fields)
	}
}

// asksForComponents reports whether the step is answered in React's flight format, or with Dash's components.
// wayfare/v1 draws neither as a page.
func (s step) asksForComponents() bool {
	return strings.HasSuffix(s.Path, "/_dash-update-component") || slices.ContainsFunc(s.Headers, func(header pair) bool {
		return strings.EqualFold(header.Name, "Rsc") || strings.EqualFold(header.Name, "Next-Action")
	})
}

func (c *checker) pairs(pairs []pair) {
	for _, p := range pairs {
		c.template(p.Name)
		c.template(p.Value)
	}
}

func (c *checker) template(text string) {
	for _, found := range placeholder().FindAllString(text, -1) {
		source, _, _ := strings.Cut(found[2:len(found)-1], "|")
		scope, name, _ := strings.Cut(source, ".")
		isShort := len(name) <= 80 && strings.Count(found, "|") <= 4
		c.require(isShort && knownPlaceholder().MatchString(found), "the placeholder", found)
		c.require(scope != "bind" || c.bound[name], "a use before its binding of", found)
	}
}

func (c *checker) body(b body) {
	c.oneOf("the kind of body", b.Kind, "form multipart json xml text")
	hasFields := b.Kind == "form" || b.Kind == "multipart"
	c.require((hasFields && b.Text == "") || (!hasFields && len(b.Fields) == 0), "this content in a body of kind", b.Kind)
	c.pairs(b.Fields)
	c.template(b.Text)
	if b.Kind != "json" {
		return
	}
	// A placeholder may stand outside a string only with one of two filters.
	filled := placeholder().ReplaceAllStringFunc(b.Text, func(found string) string {
		if strings.Contains(found, "|bare") || strings.Contains(found, "|nullable") {
			return `"` + found + `"`
		}
		return found
	})
	c.require(jsontext.Value(filled).IsValid(), "the JSON body", b.Text)
}

func (c *checker) selector(sel selector) {
	c.oneOf("reading from", sel.In, "json xml html text header")
	c.path(sel.In, sel.Rows)
	c.path(sel.In, sel.Path)
	c.atMost(10, len(sel.Where), "matches")
	c.require(len(sel.Where) == 0 || sel.Rows != "", "where without", "rows")
	for _, match := range sel.Where {
		c.oneOf("the comparison", match.Is, "equals contains")
		c.path(sel.In, match.Path)
		c.template(match.Value)
		usesSecret := strings.Contains(match.Value, "${vault.") || strings.Contains(match.Value, "${cookie.")
		c.require(!usesSecret, "the match", match.Value)
	}
	c.require(!strings.HasPrefix(sel.Attr, "~"), "the attribute", sel.Attr)
	c.require(!strings.Contains(sel.Rows, "table.loose-rows"), "rows outside", "a table")
	c.atMost(400, len(sel.Pattern), "bytes in a pattern")
}

func (c *checker) path(in, path string) {
	c.atMost(400, len(path), "bytes in a selector")
	if path == "" {
		return
	}
	if in == "html" {
		descendants := len(strings.Fields(combinator().ReplaceAllString(path, ">"))) - 1
		c.require(descendants <= 2 && !refusedCSS().MatchString(path), "the CSS selector", path)
		return
	}
	c.require(path[0] == '/' || (in != "json" && in != "xml"), "the pointer", path)
	for i, step := range strings.Split(strings.TrimPrefix(path, "/"), "/") {
		// A key's own ~ is written ~0, and its / is ~1. Any other step that starts with ~ is an instruction.
		isKey := !strings.HasPrefix(step, "~") || strings.HasPrefix(step, "~0") || strings.HasPrefix(step, "~1")
		c.require(isKey || step == "~entries" || (step == "~scripts" && i == 0), "the pointer step", step)
		c.require(in != "header" || !strings.HasPrefix(step, ":") || step == ":url", "the pseudo-header", step)
	}
}

func (c *checker) fields(fields []field) {
	c.atMost(1000, len(fields), "fields")
	for _, f := range fields {
		c.path("json", f.Path)
		c.oneOf("the type of field", f.Type, "string number boolean object array")
	}
}

func (c *checker) outcome(o outcome) {
	c.oneOf("the outcome", o.As+":"+o.From.In, "data:json data:xml table:html list:html page:html text:text status:header")
	needsRows := o.As == "table" || o.As == "list"
	rowsFit := o.As == "data" || needsRows == (o.From.Rows != "")
	pathFits := o.As == "data" || o.From.Path == ""
	c.require(rowsFit && pathFits && o.From.Attr+o.From.Param+o.From.Pattern == "", "this selector in the outcome", o.As)
	c.selector(o.From)
	c.fields(o.Fields)
	for _, name := range slices.Concat(o.Echoes, o.Shows) {
		c.require(!c.bound[name], "an echo of the binding", name)
	}
	if o.Empty != nil {
		c.require(o.Empty.Within != "" && o.Empty.Like != "", "empty without", "within and like")
		c.path("html", o.Empty.Within)
		c.path("html", o.Empty.Like)
	}
}

func (c *checker) paging(p paging, o outcome) {
	c.oneOf("paging by", p.By, "page offset cursor link")
	c.require((o.From.Rows == "") != (p.List == ""), "this list in paging by", p.By)
	for _, path := range []string{p.More, p.Total, p.List} {
		c.path("json", path)
	}
	if p.Next != nil {
		c.selector(*p.Next)
	}
}
