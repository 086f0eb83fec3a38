package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxJoinedName is what Cursor allows for a server's name and a tool's, with one character between them.
const maxJoinedName = 60

// tool describes an operation to a host. It has no output schema: those would be three quarters of the list, and a
// model reads the output itself. The OpenAPI document has them.
func (op operation) tool() *mcp.Tool {
	input := op.input().CloneSchemas()
	eachSchema(input, simplify)
	// A hint is left out where it means nothing, as destructiveHint does for a read, or is the protocol's default.
	hints := &mcp.ToolAnnotations{ReadOnlyHint: op.effect == reads}
	if op.effect != reads {
		hints.DestructiveHint = new(op.effect == destroys)
	}
	if !op.reachesOut {
		hints.OpenWorldHint = new(false)
	}
	return &mcp.Tool{Name: op.name, Description: op.description, InputSchema: input, Annotations: hints}
}

// shortenToolList leaves out idempotentHint, which the SDK writes for every tool although false is its default.
func shortenToolList(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		list, isList := result.(*mcp.ListToolsResult)
		if err != nil || !isList {
			return result, err
		}
		short := &shortList{ListToolsResult: list, Tools: []shortTool{}}
		for _, tool := range list.Tools {
			hints := tool.Annotations
			short.Tools = append(short.Tools, shortTool{tool, shortHints{hints.ReadOnlyHint, hints.DestructiveHint, hints.OpenWorldHint}})
		}
		return short, nil
	}
}

type shortList struct {
	*mcp.ListToolsResult
	Tools []shortTool `json:"tools"`
}

type shortTool struct {
	*mcp.Tool
	Annotations shortHints `json:"annotations"`
}

type shortHints struct {
	ReadOnly    bool  `json:"readOnlyHint"`
	Destructive *bool `json:"destructiveHint,omitempty"`
	OpenWorld   *bool `json:"openWorldHint,omitempty"`
}

// simplify leaves in a schema what tells a model something. The server checks the arguments itself.
func simplify(schema *jsonschema.Schema) {
	// Gemini refuses every request if one tool's type is a list, such as ["null", "array"] for a Go slice.
	// A caller can leave a member out, so it never needs null.
	if types := slices.DeleteFunc(slices.Clone(schema.Types), func(t string) bool { return t == "null" }); len(types) > 0 {
		schema.Type = types[0]
	}
	schema.Types = nil
	// These are the bounds of Go's integer types.
	schema.Minimum, schema.Maximum = nil, nil
	if extra := schema.AdditionalProperties; extra != nil && extra.Type == "" {
		schema.AdditionalProperties = nil
	}
}

func eachSchema(schema *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if schema == nil {
		return
	}
	visit(schema)
	for _, property := range schema.Properties {
		eachSchema(property, visit)
	}
	for _, inner := range append([]*jsonschema.Schema{schema.Items, schema.AdditionalProperties}, schema.AnyOf...) {
		eachSchema(inner, visit)
	}
}

// HostProblems says why a host would refuse the tools of a server that it knows as serverName.
// The server is a site's own or, if site is empty, the main one.
func (s *Service) HostProblems(serverName, site string) (problems []string, err error) {
	operations := s.operations()
	if site != "" {
		if operations, err = s.siteOperations(site); err != nil {
			return nil, err
		}
	}
	for _, op := range operations {
		if length := len(serverName) + 1 + len(op.name); length > maxJoinedName {
			problems = append(problems, fmt.Sprintf("the names of the server %q and its tool %s have %d characters, "+
				"and Cursor allows %d: give the server a shorter name", serverName, op.name, length, maxJoinedName))
		}
		if hasListOfTypes(op.tool()) {
			problems = append(problems, fmt.Sprintf("the tool %s has a list of types, which Gemini refuses", op.name))
		}
	}
	return problems, nil
}

// hasListOfTypes reads the tool as a host gets it, so it also sees the parts of a schema that eachSchema passes over.
func hasListOfTypes(tool *mcp.Tool) bool {
	text, _ := json.Marshal(tool) // It holds only texts, flags and a schema.
	return bytes.Contains(text, []byte(`"type":[`))
}
