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
	// actionNames are the parameters by which one URL serves many operations.
	actionNames    = words.NewSet("action do op cmd method call")
	graphQLMembers = words.NewSet("query variables operationname extensions")

	sqlWrite      = regexp.MustCompile(`(?i)\b(insert\s+into|delete\s+from|update\s+\S+\s+set|(drop|alter|create|truncate)\s+table)\b`)
	operationName = regexp.MustCompile(`^[A-Za-z_][\w./-]{0,99}$`)
)

// Writes reports whether running the skill may change something on the site.
// Sending a secret to sign in does not count, but any other write among the sign-in steps does.
func (s *Skill) Writes() bool {
	return s.Write || slices.ContainsFunc(s.Steps, Step.Writes) ||
		slices.ContainsFunc(s.SignIn, func(step Step) bool { return step.Writes() && !step.usesVault() })
}

// NeedsLogin reports whether the skill signs in or uses the vault.
func (s *Skill) NeedsLogin() bool {
	return s.Login || len(s.SignIn) > 0 || slices.ContainsFunc(s.Steps, Step.usesVault)
}

func (s Step) usesVault() bool {
	return slices.ContainsFunc(s.templates(), func(text string) bool { return usesScope(text, template.Vault) })
}

// Writes reports whether the request may change something. A request that is
// not plainly a read counts as a write.
func (s Step) Writes() bool {
	path, err := url.PathUnescape(template.Rewrite(s.Path, func(template.Ref) string { return "0" }))
	if err != nil {
		return true
	}
	action := lastNamedSegment(path)
	var documents []string
	onlyGraphQL := true
	for _, p := range s.parameters() {
		name := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(p.name, "/*"), "/"))
		if member, _, _ := strings.Cut(name, "/"); p.place == "body" && member != "" && !graphQLMembers[member] {
			onlyGraphQL = false
		}
		switch {
		case sqlWrite.MatchString(p.value), name == "_method", strings.HasSuffix(name, "method-override"), name == "x-http-method":
			return true
		case p.place != "header" && actionNames[name]:
			if len(template.Refs(p.value)) > 0 {
				return true
			}
			action += " " + p.value
		case name == "query" || name == "":
			documents = append(documents, p.value)
		}
	}
	// A query beside other fields could be a decoy, so the request is then judged like any other.
	if operations := graphQLOperations(documents); len(operations) > 0 && onlyGraphQL && (s.Method == http.MethodGet || s.Method == http.MethodPost) {
		return destructiveVerbs.In(action) || writeVerbs.In(action) ||
			slices.ContainsFunc(operations, func(op *ast.OperationDefinition) bool { return op.Operation != ast.Query })
	}
	if onlyGraphQL {
		// A stored GraphQL document shows only its name.
		action += " " + s.Operation()
	}
	if destructiveVerbs.In(action) || slices.ContainsFunc(documents, isMutation) {
		return true
	}
	if safeMethods[strings.ToLower(s.Method)] {
		return false
	}
	return s.Method != http.MethodPost || !readVerbs.In(action) || writeVerbs.In(action)
}

var mutationStart = regexp.MustCompile(`\bmutation\b[^{]*\{`)

func isMutation(document string) bool { return mutationStart.MatchString(document) }

func lastNamedSegment(path string) string {
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		if strings.Trim(segment, "0123456789") != "" {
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
