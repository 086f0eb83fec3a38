package effects

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/internal/graphql"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These are the names that protocols use. Words of human languages are in the lexicon.
var (
	safeMethods    = words.NewSet("get head options propfind report search query")
	graphQLMembers = words.NewSet("query variables operationname extensions")
	graphQLPaths   = words.NewSet("graphql gql graph")
	// sharedPaths are the last segments of addresses that serve many operations.
	sharedPaths = words.NewSet("api rpc jsonrpc xmlrpc ajax index gateway endpoint service services handler batch query json")
	sqlNames    = words.NewSet("sql statement stmt")
	falseValues = words.NewSet("false 0 no off null none")

	sqlWrite      = lazyregexp.New(`(?i)\b(insert\s+into|delete\s+from|update\s+\S+\s+set|(drop|alter|create|truncate)\s+table)\b`)
	mutationStart = lazyregexp.New(`\bmutation\b[^{]*\{`)
	version       = lazyregexp.New(`^v\d+$`)
)

// A request is a step, taken apart for judging.
type request struct {
	method string
	// segments are decoded, and have 0 for each placeholder.
	segments []segment
	// fields are the parameters of the query and the body, by their innermost names, and the headers.
	fields []skill.Parameter
	// graphQL holds the request's GraphQL operations, unless its body has other members too.
	graphQL   ast.OperationList
	malformed bool
	// isMessage marks a message over a WebSocket.
	isMessage bool
	uploads   bool
	amends    bool
}

type segment struct {
	text     string
	variable bool
}

func requestOf(s skill.Step) request {
	r := request{method: s.Method, uploads: len(s.Uploads()) > 0, amends: s.Body != nil && s.Body.Amends != ""}
	var documents []string
	onlyGraphQL := true
	for _, p := range append(s.Parameters(), textAsForm(s)...) {
		if p.Place == skill.InPath {
			text, err := url.PathUnescape(blanked(p.Value))
			r.malformed = r.malformed || err != nil
			for piece := range strings.SplitSeq(text, "/") {
				r.segments = append(r.segments, segment{text: piece, variable: isVariable(p.Value)})
			}
			continue
		}
		outer := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(p.Name, "/*"), "/"))
		if member, _, _ := strings.Cut(outer, "/"); p.Place == skill.InBody && member != "" && !graphQLMembers[member] {
			onlyGraphQL = false
		}
		if outer == "query" || outer == "" {
			documents = append(documents, p.Value)
		}
		r.fields = append(r.fields, skill.Parameter{Place: p.Place, Name: innermost(p.Name), Value: p.Value})
	}
	if s.UsesSocket() && s.Body != nil {
		// One address carries every kind of message, so a message's name says what a path would. It may hold a query
		// beside what the site acts on, so only its teacher can say that it reads.
		r.segments, r.isMessage = append(r.segments, segment{text: s.Operation()}), true
	}
	if onlyGraphQL {
		r.graphQL = graphql.Operations(documents...)
	}
	return r.asDashCallback()
}

// textAsForm reads a text body as a form, since a Content-Type header can make the server do so.
func textAsForm(s skill.Step) []skill.Parameter {
	if s.Body == nil || s.Body.Kind != skill.Text || !strings.Contains(s.Body.Text, "=") {
		return nil
	}
	var fields []skill.Parameter
	for pair := range strings.SplitSeq(s.Body.Text, "&") {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, skill.Parameter{Place: skill.InQuery, Name: unescaped(name), Value: unescaped(value)})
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

// blanked writes 0 for each placeholder, so that an input's name is not mistaken for a word of the request.
func blanked(text string) string {
	return template.Rewrite(text, func(template.Ref) string { return "0" })
}

// isVariable reports whether the caller or the site, and not the skill, decides some of a template's text.
func isVariable(text string) bool {
	return template.Uses(text, template.Input) || template.Uses(text, template.Bind)
}

// isSafe reports whether HTTP defines the method as one that changes nothing.
func (r request) isSafe() bool { return safeMethods[strings.ToLower(r.method)] }

// readsBecause says how the method or the protocol shows that the request reads. It is empty if neither does.
func (r request) readsBecause() string {
	switch {
	case r.isSafe():
		return "its method reads"
	case r.method == http.MethodPost && !r.isMessage && r.isGraphQLQuery():
		return "it is a GraphQL query"
	}
	return ""
}

// isGraphQLQuery reports whether the request is GraphQL with only queries. It is false on an address such as /orders,
// where the server may ignore the query and place an order.
func (r request) isGraphQLQuery() bool {
	last := ""
	for _, s := range r.segments {
		// Servers ignore what follows a semicolon.
		if text, _, _ := strings.Cut(s.text, ";"); strings.Trim(text, "0123456789") != "" && !version().MatchString(text) {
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

// findings returns the evidence of a write that is in the request itself.
func (r request) findings() []skill.Finding {
	return slices.Concat(r.protocolFindings(), r.pathFindings(), r.fieldFindings())
}

func (r request) protocolFindings() (found []skill.Finding) {
	add := func(weight skill.Weight, text string) {
		found = append(found, skill.Finding{Weight: weight, Text: text})
	}
	if !r.isSafe() && r.method != http.MethodPost {
		add(skill.Proof, "its method changes things")
	}
	if r.amends {
		add(skill.Proof, "it sends back a document with a change")
	}
	if r.uploads {
		add(skill.Proof, "it uploads a file")
	}
	if r.malformed {
		add(skill.Proof, "its path cannot be decoded")
	}
	if r.method == http.MethodPost && r.pathHas(func(segment string) bool { return segment == "trpc" }) {
		add(skill.Proof, "in tRPC a POST is a mutation")
	}
	if slices.ContainsFunc(r.graphQL, func(op *ast.OperationDefinition) bool { return op.Operation == ast.Mutation }) {
		add(skill.Proof, "it is a GraphQL mutation")
	}
	for _, p := range r.fields {
		switch name := strings.ToLower(p.Name); {
		case sqlWrite().MatchString(p.Value):
			add(skill.Proof, "it holds SQL that writes")
		case (name == "query" || name == "") && len(r.graphQL) == 0 && mutationStart().MatchString(p.Value):
			add(skill.Proof, "it is a GraphQL mutation")
		case name == "_method" || name == "x-http-method" || strings.HasSuffix(name, "method-override"):
			if !safeMethods[strings.ToLower(p.Value)] {
				add(skill.Proof, "it asks to be taken for another method")
			}
		case p.Place == skill.InHeader && strings.HasSuffix(name, "idempotency-key") && !r.isSafe():
			add(skill.Doubt, "it has an idempotency key, which only a write needs")
		case p.Place == skill.InQuery && r.isSafe() && sensitive.HasForgeryWord(p.Name):
			add(skill.Hint, "its address has a token against forgery, which usually guards a write")
		}
	}
	return found
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
