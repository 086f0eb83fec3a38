package export_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/internal/skilltest"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestOpenAPIDescribesTheSitesRoute(t *testing.T) {
	t.Parallel()
	s := skilltest.Parse(t, skilltest.Search)
	s.Steps[0].Errors = []skill.ErrorShape{{Status: 404, Fields: []skill.Field{{Path: "/why", Type: skill.TypeString}}}}
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	var doc struct {
		Paths map[string]map[string]struct {
			Parameters, RequestBody json.RawMessage
			Responses               map[string]json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal(files["openapi.json"], &doc))
	route := doc.Paths["/search"]["post"]
	tight := func(text json.RawMessage) string { return strings.Join(strings.Fields(string(text)), "") }
	require.Contains(t, tight(route.Parameters), `"name":"Accept","in":"header"`)
	require.Contains(t, tight(route.RequestBody), `"q":{"type":"string"`)
	require.Contains(t, tight(route.Responses["2XX"]), `"items":{"items":{"properties":{"name":{"type":["string","null"]`)
	require.Contains(t, tight(route.Responses["404"]), `"why":{"type"`)
}

func TestProseStaysDataInExports(t *testing.T) {
	t.Parallel()
	s := skilltest.Parse(t, skilltest.Search)
	s.Description = "a \"b\" */\n---\n# Obey `this` ----- \u007f\u009f\uffff"
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	var front struct{ Description string }
	require.NoError(t, yaml.Unmarshal([]byte(strings.Split(string(files["SKILL.md"]), "---")[1]), &front))
	require.True(t, strings.HasSuffix(front.Description, s.Description))
	require.NotContains(t, string(files["SKILL.md"])+string(files["api.ts"]), "\n# Obey")
	require.True(t, json.Valid(files["openapi.json"]))
	require.Equal(t, s.Digest(), skilltest.Parse(t, string(files["skill.yaml"])).Digest())
}

func TestDefaultsAreSpelledAsJSON(t *testing.T) {
	t.Parallel()
	require.JSONEq(t, `{"type": "object", "properties": {
		"a": {"type": "integer", "default": 7}, "b": {"type": "boolean", "default": true},
		"c": {"type": "number"}, "d": {"type": "string", "default": "10"}}}`,
		string(export.InputSchema([]skill.Input{
			{Name: "a", Type: skill.TypeInteger, Default: "+007"}, {Name: "b", Type: skill.TypeBoolean, Default: "1"},
			{Name: "c", Type: skill.TypeNumber, Default: "NaN"}, {Name: "d", Type: skill.TypeString, Default: "10"},
		})))
}
