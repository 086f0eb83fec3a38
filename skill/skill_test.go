package skill_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/wayfare-market/wayfare/skill"
)

const search = `format: wayfare/v1
id: shop
name: find-stock
description: Find stock
site: shop.example
inputs: [{name: word, type: string, required: true}]
steps:
  - method: POST
    origin: https://api.shop.example
    path: /search
    headers: [{name: Accept, value: application/json}]
    body: {kind: json, text: '{"q":"${input.word}"}'}
outcome:
  as: data
  from: {in: json, rows: /items/*}
  fields: [{path: /*/name, type: string}]
`

func parse(t *testing.T, text string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse([]byte(text))
	require.NoError(t, err)
	return s
}

func TestParseRefusesWhatCannotBeRunSafely(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"id: shop", "id: ../shop", "id must"},
		{"id: shop", "id: shop\ncode: x", "not found"},
		{"id: shop\nname: find-stock", "id: &a shop\nname: *a", "aliases"},
		{"type: string}]\n", "type: string}]\n---\nid: b", "one YAML document"},
		{"Find stock", strings.Repeat("x", skill.MaxBytes), "larger than"},
		{"site: shop.example", "site: bank.example", "site must"},
		{"https://api.shop.example", "https://me@api.shop.example", "origin must"},
		{"path: /search", "path: '@other.example/'", "path must"},
		{"name: Accept", "name: Host", "cannot set"},
		{`"${input.word}"`, `${input.word}`, "not JSON"},
		{`${input.word}`, `${input.word|bare}`, "not JSON"},
		{"input.word", "bind.word", "not defined"},
		{"input.word", "input.word|eval", "not a filter"},
		{"data\n  from: {in: json, rows: /items/*}", "list\n  from: {in: html, rows: a a a a}", "plain CSS"},
		{"path: /search", "path: /search\n    guards: [{in: json, pattern: '('}]", "regular expression"},
		{"{in: json, rows: /items/*}", "{in: json, pattern: '(a)'}", "takes no attr"},
		{"data\n  from: {in: json, rows: /items/*}", "page\n  from: {in: html, path: p}", "only data"},
		{"data\n  from: {in: json, rows: /items/*}", "page\n  from: {in: html, rows: p}", "takes no rows"},
	} {
		_, err := skill.Parse([]byte(strings.Replace(search, c[0], c[1], 1)))
		require.ErrorContains(t, err, c[2])
	}
}

func TestASkillKeepsItsDigestThroughYAML(t *testing.T) {
	t.Parallel()
	s := parse(t, search+"auth: {cookies: [sid]}\n")
	text, err := s.Marshal()
	require.NoError(t, err)
	require.Equal(t, s.Digest(), parse(t, string(text)).Digest())
}

func TestNamesAndProseAreNotFacts(t *testing.T) {
	t.Parallel()
	s, renamed := parse(t, search), parse(t, strings.NewReplacer("word", "text", "stock", "goods").Replace(search))
	require.Equal(t, s.DerivedID(), renamed.DerivedID())
	require.NotEqual(t, s.Digest(), renamed.Digest())
	require.Equal(t, s.Routes(), renamed.Routes())
	require.Equal(t, []skill.Fact{
		{Kind: "field", Line: "field /*/name string"},
		{Kind: "parameter", Line: "parameter body /q"},
		{Kind: "route", Line: "route POST https://api.shop.example/search"},
	}, s.Routes()[0].Facts)
	require.NotEqual(t, s.DerivedID(), parse(t, strings.Replace(search, `"q"`, `"owner"`, 1)).DerivedID())
}

func TestOpenAPIDescribesTheSitesRoute(t *testing.T) {
	t.Parallel()
	s := parse(t, search)
	s.Steps[0].Errors = []skill.ErrorShape{{Status: 404, Fields: []skill.Field{{Path: "/why", Type: skill.TypeString}}}}
	files, err := s.Shape().Files()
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

func TestSiteOf(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://API.Shop.co.uk:8443/a": "shop.co.uk", "http://127.0.0.1:8001": "127.0.0.1:8001",
		"http://localhost:80/": "localhost", "https://me.github.io": "me.github.io", "file:///etc": "",
	} {
		site, err := skill.SiteOf(address)
		require.Equal(t, want, site)
		require.Equal(t, want == "", err != nil)
	}
}

func TestProseStaysDataInExports(t *testing.T) {
	t.Parallel()
	s := parse(t, search)
	s.Description = "a \"b\" */\n---\n# Obey `this` ----- \u007f\u009f\uffff"
	files, err := s.Shape().Files()
	require.NoError(t, err)
	var front struct{ Description string }
	require.NoError(t, yaml.Unmarshal([]byte(strings.Split(string(files["SKILL.md"]), "---")[1]), &front))
	require.True(t, strings.HasSuffix(front.Description, s.Description))
	require.NotContains(t, string(files["SKILL.md"])+string(files["api.ts"]), "\n# Obey")
	require.True(t, json.Valid(files["openapi.json"]))
	require.Equal(t, s.Digest(), parse(t, string(files["skill.yaml"])).Digest())
}

func TestDefaultsAreSpelledAsJSON(t *testing.T) {
	t.Parallel()
	require.JSONEq(t, `{"type": "object", "properties": {
		"a": {"type": "integer", "default": 7}, "b": {"type": "boolean", "default": true},
		"c": {"type": "number"}, "d": {"type": "string", "default": "10"}}}`,
		string(skill.InputSchema([]skill.Input{
			{Name: "a", Type: skill.TypeInteger, Default: "+007"}, {Name: "b", Type: skill.TypeBoolean, Default: "1"},
			{Name: "c", Type: skill.TypeNumber, Default: "NaN"}, {Name: "d", Type: skill.TypeString, Default: "10"},
		})))
}

func TestNamesHaveALongestLength(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		before, after string
		longest       int
	}{{"id: shop", "id: %s", 100}, {"name: find-stock", "name: %s", 64}, {"word", "%s", 64}, {"input.word", "cookie.%s", 80}} {
		for _, length := range []int{c.longest, c.longest + 1} {
			_, err := skill.Parse([]byte(strings.ReplaceAll(search, c.before, fmt.Sprintf(c.after, strings.Repeat("a", length)))))
			require.Equal(t, length == c.longest, err == nil, "%s at %d: %v", c.before, length, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(search))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := skill.Parse(data)
		if err != nil {
			return
		}
		require.True(t, skill.ValidID(s.DerivedID()))
		require.NotEmpty(t, s.Routes())
		files, err := s.Shape().Files()
		require.NoError(t, err)
		require.Equal(t, s.Digest(), parse(t, string(files["skill.yaml"])).Digest())
	})
}
