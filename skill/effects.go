package skill

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These are the names that protocols use. Words of human languages are in the lexicon.
var (
	safeMethods    = words.NewSet("get head options propfind report search query")
	graphQLMembers = words.NewSet("query variables operationname extensions")
	graphQLPaths   = words.NewSet("graphql gql graph")
	// sharedPaths end the addresses that serve many operations.
	sharedPaths = words.NewSet("api rpc jsonrpc xmlrpc ajax index gateway endpoint service services handler batch query json")
	// forgeryGuards name the tokens with which frameworks protect a request that changes something.
	forgeryGuards = words.NewSet("csrf xsrf csrftoken csrfmiddlewaretoken authenticity wpnonce sesskey sectok")
	sqlNames      = words.NewSet("sql statement stmt")
	falseValues   = words.NewSet("false 0 no off null none")

	sqlWrite      = newPattern(`(?i)\b(insert\s+into|delete\s+from|update\s+\S+\s+set|(drop|alter|create|truncate)\s+table)\b`, anyLength)
	mutationStart = regexp.MustCompile(`\bmutation\b[^{]*\{`)
	version       = regexp.MustCompile(`^v\d+$`)
)

// A request is a step, taken apart for judging.
type request struct {
	method string
	// segments are decoded, and have 0 for each placeholder.
	segments []segment
	// fields are the parameters of the query and the body, by their innermost names, and the headers.
	fields []parameter
	// graphQL holds the operations of a request that consists of nothing else.
	graphQL   ast.OperationList
	malformed bool
}

type segment struct {
	text     string
	variable bool
}

func (s Step) request() request {
	r := request{method: s.Method}
	var documents []string
	onlyGraphQL := true
	for _, p := range append(s.parameters(), s.textAsForm()...) {
		if p.place == "path" {
			text, err := url.PathUnescape(blanked(p.value))
			r.malformed = r.malformed || err != nil
			for piece := range strings.SplitSeq(text, "/") {
				r.segments = append(r.segments, segment{text: piece, variable: isVariable(p.value)})
			}
			continue
		}
		outer := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(p.name, "/*"), "/"))
		if member, _, _ := strings.Cut(outer, "/"); p.place == "body" && member != "" && !graphQLMembers[member] {
			onlyGraphQL = false
		}
		if outer == "query" || outer == "" {
			documents = append(documents, p.value)
		}
		r.fields = append(r.fields, parameter{p.place, innermost(p.name), p.value})
	}
	if onlyGraphQL {
		r.graphQL = graphQLOperations(documents)
	}
	return r
}

// textAsForm reads a text body as a form, which a header can declare it to be.
func (s Step) textAsForm() []parameter {
	if s.Body == nil || s.Body.Kind != Text || !strings.Contains(s.Body.Text, "=") {
		return nil
	}
	var fields []parameter
	for pair := range strings.SplitSeq(s.Body.Text, "&") {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, parameter{"query", unescaped(name), unescaped(value)})
	}
	return fields
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// innermost returns the last key of a JSON Pointer, and any other name as it is.
func innermost(name string) string {
	for strings.HasSuffix(name, "/*") {
		name = strings.TrimSuffix(name, "/*")
	}
	return name[strings.LastIndex(name, "/")+1:]
}

func blanked(text string) string {
	return template.Rewrite(text, func(template.Ref) string { return "0" })
}

// isVariable reports whether the caller or the site, and not the skill, decides some of a template's text.
func isVariable(text string) bool {
	return usesScope(text, template.Input) || usesScope(text, template.Bind)
}

func (r request) isSafe() bool { return safeMethods[strings.ToLower(r.method)] }

// readsBecause says how the method or the protocol shows that the request reads. It is empty if neither does.
func (r request) readsBecause() string {
	switch {
	case r.isSafe():
		return "its method reads"
	case r.method == http.MethodPost && r.isGraphQLQuery():
		return "it is a GraphQL query"
	}
	return ""
}

// isGraphQLQuery is false on the address of a single operation, such as /orders, where a query could be a decoy.
func (r request) isGraphQLQuery() bool {
	last := ""
	for _, s := range r.segments {
		// Servers ignore what follows a semicolon.
		if text, _, _ := strings.Cut(s.text, ";"); strings.Trim(text, "0123456789") != "" && !version.MatchString(text) {
			last = text
		}
	}
	isShared := r.isSafe() || last == "" || sharedPaths.In(last) || r.pathHas(graphQLPaths.In)
	return isShared && len(r.graphQL) > 0 &&
		!slices.ContainsFunc(r.graphQL, func(op *ast.OperationDefinition) bool { return op.Operation != ast.Query })
}

func (r request) pathHas(test func(segment string) bool) bool {
	return slices.ContainsFunc(r.segments, func(s segment) bool { return test(s.text) })
}

// findings returns all that the request itself says against being a read.
func (r request) findings() []Finding {
	return slices.Concat(r.protocolFindings(), r.pathFindings(), r.fieldFindings())
}

func (r request) protocolFindings() (found []Finding) {
	add := func(weight Weight, text string) { found = append(found, Finding{weight, text}) }
	if !r.isSafe() && r.method != http.MethodPost {
		add(Proof, "its method changes things")
	}
	if r.malformed {
		add(Proof, "its path cannot be decoded")
	}
	if r.method == http.MethodPost && r.pathHas(func(segment string) bool { return segment == "trpc" }) {
		add(Proof, "in tRPC a POST is a mutation")
	}
	if slices.ContainsFunc(r.graphQL, func(op *ast.OperationDefinition) bool { return op.Operation == ast.Mutation }) {
		add(Proof, "it is a GraphQL mutation")
	}
	for _, p := range r.fields {
		switch name := strings.ToLower(p.name); {
		case sqlWrite.MatchString(p.value):
			add(Proof, "it holds SQL that writes")
		case (name == "query" || name == "") && len(r.graphQL) == 0 && mutationStart.MatchString(p.value):
			add(Proof, "it is a GraphQL mutation")
		case name == "_method" || name == "x-http-method" || strings.HasSuffix(name, "method-override"):
			if !safeMethods[strings.ToLower(p.value)] {
				add(Proof, "it asks to be taken for another method")
			}
		case p.place == "header" && strings.HasSuffix(name, "idempotency-key") && !r.isSafe():
			add(Doubt, "it has an idempotency key, which only a write needs")
		case p.place == "query" && r.isSafe() && forgeryGuards.In(p.name):
			add(Hint, "its address has a token against forgery, which usually guards a write")
		}
	}
	return found
}

// Steerable reports whether an input, or a value from a response, has a say in which operation the request is.
func (s Step) Steerable() bool {
	return isVariable(s.Path) || slices.ContainsFunc(s.request().fields, func(p parameter) bool {
		return isVariable(p.name) || isVariable(p.value) && (selectors.Is(p.name) || holdsSQL(p))
	})
}

func holdsSQL(p parameter) bool {
	return sqlNames.In(p.name) || strings.HasPrefix(strings.ToLower(p.value), "select ")
}

// SteeredToWrite says how one run's values turn the request into a write. It is empty if they do not.
// Such a value is usually data, as the title in /wiki/Delete_key is, so only one that looks like a command counts.
func (s Step) SteeredToWrite(value func(scope, name string) string) string {
	fill := func(text string) string {
		return template.Rewrite(text, func(ref template.Ref) string {
			if ref.Scope != template.Input && ref.Scope != template.Bind {
				return "0"
			}
			filtered, _ := ref.Apply(value(ref.Scope, ref.Name)) // The run fails on such a value before it sends anything.
			return filtered
		})
	}
	r, templates := s.request(), strings.Split(s.Path, "/")[1:]
	for i, text := range templates {
		if !isVariable(text) {
			continue
		}
		pieces := strings.Split(unescaped(fill(text)), "/")
		afterRecord := i > 0 && (isVariable(templates[i-1]) || isNumber(templates[i-1]))
		hasSubject := afterRecord || len(pieces) > 1 || len(s.Query) > 0 || i < len(templates)-1 && templates[i+1] != ""
		for _, piece := range pieces {
			if verb, ok := commandIn(piece, hasSubject); ok {
				return fmt.Sprintf("a value puts %q in its path", verb)
			}
		}
	}
	for _, p := range r.fields {
		if verb, ok := commandIn(fill(p.name), false); ok && isVariable(p.name) {
			return fmt.Sprintf("a value names a parameter %q", verb)
		}
		switch {
		case !isVariable(p.value):
		case holdsSQL(p) && sqlWrite.MatchString(fill(p.value)):
			return "a value holds SQL that writes"
		case selectors.Is(p.name):
			if found := r.actionFinding(p.name, fill(p.value)); found.Weight >= Doubt {
				return found.Text
			}
		}
	}
	return ""
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (s *Skill) input(name string) (Input, bool) {
	at := slices.IndexFunc(s.Inputs, func(in Input) bool { return in.Name == name })
	if at < 0 {
		return Input{}, false
	}
	return s.Inputs[at], true
}

// NeedsLogin reports whether the skill signs in or uses the vault.
func (s *Skill) NeedsLogin() bool {
	return s.Login || len(s.SignIn) > 0 || s.UsesSavedCookies() || slices.ContainsFunc(s.Requests(), Step.usesVault)
}

func (s Step) usesVault() bool {
	return slices.ContainsFunc(s.templates(), func(text string) bool { return usesScope(text, template.Vault) })
}

// templates returns every template that goes into the request.
func (s Step) templates() []string {
	texts := []string{s.Path}
	pairs := slices.Concat(s.Query, s.Headers)
	if s.Body != nil {
		pairs, texts = append(pairs, s.Body.Fields...), append(texts, s.Body.Text)
	}
	for _, pair := range pairs {
		texts = append(texts, pair.Name, pair.Value)
	}
	return texts
}
