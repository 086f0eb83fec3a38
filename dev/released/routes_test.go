package released

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	agentserver "github.com/wayfare-market/wayfare/agent/server"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/openapi"
)

func TestReleasedRoutes(t *testing.T) {
	t.Parallel()
	Keep(t, "testdata/market-api.txt", routesOf(t, testmarket.New(t).API))
	Keep(t, "testdata/local-api.txt", routesOf(t, agentserver.New(agentserver.Parts{}).Handler(t.Context(), "token")))
}

func routesOf(t *testing.T, api http.Handler) (lines []string) {
	request, answer := httptest.NewRequest(http.MethodGet, "http://127.0.0.1/v1/openapi.json", nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer token")
	api.ServeHTTP(answer, request)
	var doc openapi.Document
	require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &doc))
	for name, schema := range doc.Components.Schemas {
		lines = append(lines, fieldsOf(name, schema)...)
	}
	for path, operations := range doc.Paths {
		for method, op := range operations {
			lines = append(lines, op.ID+" "+strings.ToUpper(method)+" "+path)
			for _, parameter := range op.Parameters {
				lines = append(lines, fieldsOf(op.ID+" "+parameter.In+"."+parameter.Name, parameter.Schema)...)
			}
			for name, message := range map[string]*openapi.Message{"body": op.RequestBody, "answer": op.Responses["200"]} {
				if message != nil {
					lines = append(lines, fieldsOf(op.ID+" "+name, message.Content["application/json"].Schema)...)
				}
			}
		}
	}
	return lines
}

func fieldsOf(path string, schema *jsonschema.Schema) []string {
	if schema == nil {
		return nil
	}
	kinds := slices.DeleteFunc(append([]string{schema.Type, strings.TrimPrefix(schema.Ref, "#/components/schemas/")}, schema.Types...),
		func(kind string) bool { return kind == "" || kind == "null" })
	lines := append([]string{strings.TrimSpace(path + " " + strings.Join(kinds, "|"))}, fieldsOf(path+"[]", schema.Items)...)
	for name, property := range schema.Properties {
		lines = append(lines, fieldsOf(path+"."+name, property)...)
	}
	return lines
}
