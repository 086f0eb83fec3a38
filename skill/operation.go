package skill

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/wayfare-market/wayfare/skill/internal/graphql"
)

var operationName = newPattern(`^[A-Za-z_][\w./-]*$`, 100)

// Operation returns the request's GraphQL or RPC name, if it has one.
func (s Step) Operation() string {
	named := map[string]string{}
	for _, p := range s.Parameters() {
		if p.Place == InQuery || p.Place == InBody {
			named[strings.TrimPrefix(strings.TrimPrefix(p.Name, "/*"), "/")] = p.Value
		}
	}
	candidates := []string{named["operationName"]}
	if operations := graphql.Operations(named["query"]); len(operations) > 0 {
		candidates = append(candidates, operations[0].Name)
		if field, ok := firstField(operations[0]); ok {
			candidates = append(candidates, field.Name)
		}
	}
	if _, isRPC := named["jsonrpc"]; isRPC {
		candidates = append(candidates, named["method"])
	}
	if s.UsesSocket() && !slices.ContainsFunc(candidates, operationName.MatchString) {
		return s.messageName()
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
