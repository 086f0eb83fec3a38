// Package graphql parses the GraphQL documents in a skill, within a limit on their size.
package graphql

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wayfare-market/wayfare/skill/template"
)

const maxTokens = 20_000

func parse(text string) (*ast.QueryDocument, error) {
	return parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
}

// IsDocument reports whether plain text is a GraphQL document with at least one operation.
func IsDocument(text string) bool {
	document, err := parse(text)
	return err == nil && len(document.Operations) > 0
}

// Operations returns the operations of documents that are templates, or nil if any cannot be parsed.
// A placeholder with no escaping filter counts as unparsable, since its value could add an operation of its own.
func Operations(documents ...string) ast.OperationList {
	const unparsable = "\"\x00"
	var operations ast.OperationList
	for _, text := range documents {
		document, err := parse(template.Rewrite(text, func(ref template.Ref) string {
			if ref.Has("json") || ref.Has("word") {
				return "x"
			}
			return unparsable
		}))
		if err != nil {
			return nil
		}
		operations = append(operations, document.Operations...)
	}
	return operations
}
