package skill

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wayfare-market/wayfare/skill/template"
)

var operationName = newPattern(`^[A-Za-z_][\w./-]*$`, 100)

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
		document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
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
