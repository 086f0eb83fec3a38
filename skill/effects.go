package skill

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/internal/words"
)

var (
	safeMethods = words.NewSet("get head options propfind report search query")
	readVerbs   = words.NewSet("get list search query find lookup filter fetch read view show browse suggest autocomplete count describe")
	// destructiveVerbs mark a write even in a GET. The other writeVerbs also name pages that only show a form.
	destructiveVerbs = words.NewSet("delete remove destroy purge drop revoke logout signout unsubscribe")
	writeVerbs       = words.NewSet(`create add insert update edit set save put post send submit upload import
		cancel pay buy checkout transfer reset move rename mark clear execute exec`)
	// commitVerbs name no form, so as an action they mark a write even in a GET.
	commitVerbs  = words.NewSet("save insert pay buy transfer")
	signInVerbs  = words.NewSet("create post put send submit")
	sessionWords = words.NewSet("login signin auth authenticate session sessions token tokens refresh renew")
	dispatchers  = words.NewSet("api rpc jsonrpc xmlrpc ajax index gateway endpoint service services handler batch query json")
	graphQLPaths = words.NewSet("graphql gql graph")
	// actionNames are the parameters by which one URL serves many operations.
	actionNames    = words.NewSet("action do op cmd method call")
	graphQLMembers = words.NewSet("query variables operationname extensions")

	sqlWrite      = newPattern(`(?i)\b(insert\s+into|delete\s+from|update\s+\S+\s+set|(drop|alter|create|truncate)\s+table)\b`, anyLength)
	version       = regexp.MustCompile(`^v\d+$`)
	operationName = newPattern(`^[A-Za-z_][\w./-]*$`, 100)
)

// Writes reports whether running the skill may change something on the site.
// Signing in and renewing a token do not count, but any other write among those steps does.
func (s *Skill) Writes() bool {
	return s.Write || slices.ContainsFunc(slices.Concat(s.Visit, s.Steps), s.StepWrites) ||
		slices.ContainsFunc(slices.Concat(s.SignIn, s.Refresh), func(step Step) bool { return s.StepWrites(step) && !step.opensSession() })
}

// StepWrites is Step.Writes, and also sees a verb that an input's default puts in the path.
func (s *Skill) StepWrites(step Step) bool {
	filled := step
	filled.Path = template.Rewrite(step.Path, func(ref template.Ref) string {
		if in, ok := s.input(ref.Name); ok && ref.Scope == template.Input && in.Default != "" {
			return url.PathEscape(in.Default)
		}
		return ref.String()
	})
	return step.Writes() || (filled.Path != step.Path && filled.Writes())
}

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

// opensSession reports whether a write is a sign-in or a token's renewal, and names no other effect.
// A secret in a header is not enough, since any signed-in write has one.
func (s Step) opensSession() bool {
	n := s.names()
	said := n.path + " " + strings.Join(n.actions, " ")
	sendsSecret := slices.ContainsFunc(s.parameters(), func(p parameter) bool { return p.place != "header" && usesScope(p.value, template.Vault) })
	otherEffect := slices.ContainsFunc(words.Of(said), func(word string) bool {
		return destructiveVerbs[word] || writeVerbs[word] && !signInVerbs[word]
	})
	return (s.Method == http.MethodPost || s.Method == http.MethodPut) && !n.forced && !otherEffect &&
		(sendsSecret || sessionWords.In(n.last+" "+strings.Join(n.actions, " ")))
}

// naming is all that a request says about its own effect.
type naming struct {
	path, last string
	// actions are the values of the parameters that name an operation.
	actions, documents []string
	onlyGraphQL        bool
	// forced marks a request that writes, or could be made to, whatever else it says.
	forced bool
}

func (s Step) names() naming {
	path, err := url.PathUnescape(template.Rewrite(s.Path, func(template.Ref) string { return "0" }))
	n := naming{path: path, last: lastNamedSegment(path), onlyGraphQL: true, forced: err != nil}
	parameters := s.parameters()
	if s.Body != nil && s.Body.Kind == Text {
		// A header can declare this text to be a form.
		form, _ := url.ParseQuery(s.Body.Text)
		for name, values := range form {
			for _, value := range values {
				parameters = append(parameters, parameter{"query", name, value})
			}
		}
	}
	for _, p := range parameters {
		name := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(p.name, "/*"), "/"))
		if member, _, _ := strings.Cut(name, "/"); p.place == "body" && member != "" && !graphQLMembers[member] {
			n.onlyGraphQL = false
		}
		switch {
		case sqlWrite.MatchString(p.value), name == "_method", strings.HasSuffix(name, "method-override"), name == "x-http-method":
			n.forced = true
		case p.place != "header" && (actionNames[name] || name == "operationname"):
			n.forced = n.forced || len(template.Refs(p.value)) > 0
			n.actions = append(n.actions, p.value)
		case name == "query" || name == "":
			n.documents = append(n.documents, p.value)
		}
	}
	return n
}

// Writes reports whether the request may change something. A request that is
// not plainly a read counts as a write.
func (s Step) Writes() bool {
	n := s.names()
	if n.forced || destructiveVerbs.In(n.path) {
		return true
	}
	// Only a URL that serves many operations lets a parameter say that it reads. Elsewhere that could be a decoy.
	dispatches := n.last == "" || dispatchers.In(n.last) || graphQLPaths.In(n.path)
	isGet, isPost := s.Method == http.MethodGet, s.Method == http.MethodPost
	if operations := graphQLOperations(n.documents); len(operations) > 0 && n.onlyGraphQL && (isGet || isPost && dispatches) {
		stray := slices.DeleteFunc(n.actions, func(action string) bool { return operations.ForName(action) != nil })
		said := n.last + " " + strings.Join(stray, " ")
		return destructiveVerbs.In(said) || writeVerbs.In(said) ||
			slices.ContainsFunc(operations, func(op *ast.OperationDefinition) bool { return op.Operation != ast.Query })
	}
	actions := strings.Join(n.actions, " ")
	if destructiveVerbs.In(actions) || slices.ContainsFunc(n.documents, isMutation) {
		return true
	}
	if safeMethods[strings.ToLower(s.Method)] {
		return slices.ContainsFunc(n.actions, func(action string) bool { return commitVerbs.In(action) && !readVerbs.In(action) })
	}
	// A post is also a thing, and so may lie on the way to a search.
	pathWrites := slices.ContainsFunc(words.Of(n.path), func(word string) bool { return writeVerbs[word] && word != "post" })
	if !isPost || pathWrites || writeVerbs.In(n.last+" "+actions) {
		return true
	}
	allRead := len(n.actions) > 0 && !slices.ContainsFunc(n.actions, func(action string) bool { return !readVerbs.In(action) })
	return !readVerbs.In(n.last) && (!dispatches || !allRead)
}

var mutationStart = regexp.MustCompile(`\bmutation\b[^{]*\{`)

func isMutation(document string) bool { return mutationStart.MatchString(document) }

func lastNamedSegment(path string) string {
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		// Servers ignore what follows a semicolon.
		segment, _, _ = strings.Cut(segment, ";")
		if strings.Trim(segment, "0123456789") != "" && !version.MatchString(segment) {
			return segment
		}
	}
	return ""
}

// graphQLOperations returns the operations of the documents. A value that is
// not escaped could add one of its own, so it makes a document unreadable.
func graphQLOperations(documents []string) ast.OperationList {
	var operations ast.OperationList
	for _, text := range documents {
		text = template.Rewrite(text, func(ref template.Ref) string {
			if ref.Has("json") || ref.Has("word") {
				return "x"
			}
			return "\"\x00"
		})
		document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, 20_000)
		if err != nil {
			return nil
		}
		operations = append(operations, document.Operations...)
	}
	return operations
}

// Operation returns the request's GraphQL or RPC name, if it has one.
func (s Step) Operation() string {
	named := map[string]string{}
	for _, p := range s.parameters() {
		if p.place == "query" || p.place == "body" {
			named[strings.TrimPrefix(strings.TrimPrefix(p.name, "/*"), "/")] = p.value
		}
	}
	candidates := []string{named["operationName"]}
	if operations := graphQLOperations([]string{named["query"]}); len(operations) > 0 {
		candidates = append(candidates, operations[0].Name)
		if field, ok := firstField(operations[0]); ok {
			candidates = append(candidates, field.Name)
		}
	}
	if _, isRPC := named["jsonrpc"]; isRPC {
		candidates = append(candidates, named["method"])
	}
	if at := slices.IndexFunc(candidates, operationName.MatchString); at >= 0 {
		return candidates[at]
	}
	return ""
}

func firstField(operation *ast.OperationDefinition) (*ast.Field, bool) {
	if len(operation.SelectionSet) == 0 {
		return nil, false
	}
	field, ok := operation.SelectionSet[0].(*ast.Field)
	return field, ok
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
