package sharing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// taught returns a skill that was learned here, of whose constants nothing is known but that /search is the site's.
func taught(t *testing.T, step string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: x
name: find
description: Find events
site: events.example
inputs: [{name: word, type: string, required: true}]
steps: [{origin: "https://events.example", %s}]
outcome: {as: data, from: {in: json}}
`, step))
	require.NoError(t, err)
	s.Local.Provenance = &skill.Provenance{Taught: []string{"word"}}
	return sharing.Assessed(s, skill.Assessment{Constant: skill.Constant{Place: skill.InPath, Value: "search"}, Standing: skill.Shareable})
}

func exported(t *testing.T, s *skill.Skill) string {
	t.Helper()
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	var all strings.Builder
	for _, data := range files {
		all.Write(data)
	}
	return strings.ToLower(all.String())
}

func TestAnInputTakesThePlaceOfEachUnsettledConstant(t *testing.T) {
	const post = "method: POST, path: /search, body: "
	for name, c := range map[string]struct{ step, want string }{
		"path":         {`method: GET, path: /search/Bad%20Orb`, `/search/${input.path_2}`},
		"path piece":   {`method: GET, path: "/search/orb-${input.word}.json"`, `/search/${input.path_2}-${input.word}.json`},
		"query":        {`method: GET, path: /search, query: [{name: near, value: Bad Orb}]`, `${input.near}`},
		"header":       {`method: GET, path: /search, headers: [{name: X-Town, value: Bad Orb}]`, `${input.x_town}`},
		"beside input": {`method: GET, path: /search, query: [{name: q, value: "(in:orb) ${input.word}"}]`, `(${input.q}) ${input.word}`},
		"form":         {post + `{kind: form, fields: [{name: near, value: Bad Orb}]}`, `${input.near}`},
		"json": {
			post + `{kind: json, text: '{"a":{"near":["Bad \u004frb"]},"all":true}'}`, `{"a":{"near":["${input.near}"]},"all":true}`,
		},
		"json number": {post + `{kind: json, text: '{"near":4711}'}`, `{"near":${input.near|bare}}`},
		"json in query": {
			`method: GET, path: /search, query: [{name: f, value: '{"near":"Bad Orb","id":4711,"q":"${input.word|json}"}'}]`,
			`{"near":"${input.near|json}","id":${input.id|word},"q":"${input.word|json}"}`,
		},
		"xml attribute in any script": {post + `{kind: xml, text: '<f nähe_süß="Bad Orb"/>'}`, `<f nähe_süß="${input.`},
		"xml entity":                  {post + `{kind: xml, text: '<!DOCTYPE f [<!ENTITY e "Bad Orb">]><f/>'}`, `<!ENTITY e "${input.value}">`},
		"graphql": {
			post + `{kind: json, text: '{"query":"{ events(near: \"Bad Orb\", q: \"${input.word|json}\") { title } }"}'}`,
			`{ events(near: \"${input.near|json}\", q: \"${input.word|json}\") { title } }`,
		},
		"xml": {
			post + `{kind: xml, text: '<f xmlns="urn:x" id="4711"><near>Bad Orb</near></f>'}`,
			`<f xmlns="urn:x" id="${input.id}"><near>${input.near}</near></f>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := taught(t, c.step)
			before := s.Digest()
			require.NoError(t, sharing.ShapeOf(s).Complete())
			source, err := sharing.ShapeOf(s).Marshal()
			require.NoError(t, err)
			require.Contains(t, string(source), c.want)
			require.NotRegexp(t, `orb|\b4711\b`, exported(t, s))
			require.Equal(t, before, s.Digest(), "the skill itself keeps its values")

			kept, err := sharing.Answered(s, sharing.Answers{Keep: []string{sharing.AllUnsettled}})
			require.NoError(t, err)
			require.Equal(t, s.Steps, sharing.ShapeOf(kept).Skill().Steps)
		})
	}
}

func TestAWithheldValueLeavesByNoOtherWay(t *testing.T) {
	s := taught(t, `method: GET, description: Read payroll secrets by payroll_secret, path: /search,
		query: [{name: "filter[payroll-secrets]", value: "1"}, {name: q, value: "${input.word}"}]`)
	s.Steps[0].Path = "/search/payroll-secrets/${input.payroll_secret}"
	s.Inputs = append(s.Inputs, skill.Input{Name: "payroll_secret", Type: skill.TypeString, Required: true})
	s.Description, s.Name = "Search Payroll Secrets for a word", "search-payroll-secrets-for-a-word"
	s.Graph = []skill.Edge{{Kind: skill.EdgePrefetch, From: "a", To: "GET https://events.example/payroll-secrets"}}
	s.Outcome.Fields = []skill.Field{{Path: "/payrollSecrets", Type: skill.TypeObject}}
	require.NotContains(t, exported(t, s), "payroll")
	require.Equal(t, "Search {path_2} for a word", sharing.ShapeOf(s).Skill().Description)
	require.Equal(t, map[string]string{"payroll_secret": "7", "word": "tax"}, sharing.LocalInputs(s, map[string]string{"id": "7", "word": "tax"}),
		"the exported call works on this machine")

	s.Outcome.From.Rows = "/payroll-secrets/*"
	require.NotContains(t, exported(t, s), "payroll")
	require.Equal(t, &sharing.IncompleteError{Labels: []string{"path_2"}}, sharing.ShapeOf(s).Complete())
}

func TestADescriptionLosesAWithheldValueHoweverItIsSpelt(t *testing.T) {
	for value, description := range map[string]string{
		"bad-tolz": "Find events in Bad Tölz", "BAD_TOELZ": "Find events in bad Tölz",
		"payroll-secret-2026": "Find events in payroll secret",
		"S2xlaW5hdQ":          "Find events in Kleinau", "札幌": "Find events in 札幌", "Orb": "Find events in ORB",
	} {
		s := taught(t, `method: GET, path: /search, query: [{name: near, value: `+value+`}]`)
		s.Description = description
		require.Equal(t, "Find events in {near}", sharing.ShapeOf(s).Skill().Description, value)
	}
}

func TestWhatThePersonDecidedOutlastsLearningAgain(t *testing.T) {
	const step = `method: GET, path: /search, query: [{name: state, value: open}]`
	earlier, err := sharing.Answered(taught(t, step), sharing.Answers{Keep: []string{"state"}, Withhold: []string{"path_1"}})
	require.NoError(t, err)
	require.Equal(t, sharing.ShapeOf(earlier).Skill(), sharing.ShapeOf(sharing.WithDecisionsOn(taught(t, step), earlier)).Skill())
	require.NotEqual(t, sharing.ShapeOf(earlier).Skill(), sharing.ShapeOf(taught(t, step)).Skill())
}

func TestKeepingEverythingUnsettledLeavesWhatIsPrivate(t *testing.T) {
	s := taught(t, `method: GET, path: /search, query: [{name: near, value: Kleinau}, {name: state, value: open}]`)
	s = sharing.Assessed(s, skill.Assessment{Constant: skill.Constant{Place: skill.InQuery, Name: "near", Value: "Kleinau"}, Standing: skill.Private})
	require.Len(t, sharing.Unsettled(s), 1)
	s, err := sharing.Answered(s, sharing.Answers{Keep: []string{sharing.AllUnsettled}})
	require.NoError(t, err)
	require.Equal(t, []skill.Pair{{Name: "near", Value: "${input.near}"}, {Name: "state", Value: "open"}},
		sharing.ShapeOf(s).Skill().Steps[0].Query)

	_, err = sharing.Answered(s, sharing.Answers{Keep: []string{"naer"}})
	require.ErrorContains(t, err, "it withholds: near")
	_, err = sharing.Answered(s, sharing.Answers{Keep: []string{"near"}, Withhold: []string{"near"}})
	require.ErrorContains(t, err, "both")
}

func TestDifferentTasksHaveDifferentIDsAndNoIDTellsALocalValue(t *testing.T) {
	create := func(field string) *skill.Skill {
		return taught(t, `method: POST, path: /search, body: {kind: json, text: '{"name":"${input.word}"`+field+`}'}`)
	}
	home, otherHome := []byte("one key"), []byte("another key")
	local := map[string]bool{}
	for _, field := range []string{``, `,"private":true`, `,"private":false`, `,"org":"acme"`, `,"org":"zenith"`, `,"op":"<"`, `,"op":">"`, `,"op":""`} {
		local[sharing.LocalID(create(field), home)] = true
	}
	require.Len(t, local, 8)
	require.NotEqual(t, sharing.ShapeOf(create(`,"private":true`)).ID(), sharing.ShapeOf(create(`,"private":false`)).ID())
	require.Equal(t, sharing.ShapeOf(create(`,"private":true`)).ID(), sharing.LocalID(create(`,"private":true`), home))

	acme := create(`,"org":"acme"`)
	require.Equal(t, sharing.ShapeOf(create(`,"org":"zenith"`)).ID(), sharing.ShapeOf(acme).ID())
	require.NotEqual(t, sharing.LocalID(acme, home), sharing.LocalID(acme, otherHome))
	require.True(t, skill.ValidID(sharing.LocalID(acme, home)))

	price, stock := create(""), create("")
	price.Outcome.From.Path, stock.Outcome.From.Path = "/price", "/stock"
	require.NotEqual(t, identity.Derive(price), identity.Derive(stock))
}

func FuzzAShapeIsValidAndHoldsNoUnsettledValue(f *testing.F) {
	for _, seed := range []string{`{"a":"b"}`, `{ a(b: "c", d: 12) { e } }`, "x ${input.word} y", "${$}{", "\U000F0000", `["{\"a\":1}"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		s := taught(t, `method: GET, path: /search`)
		s.Steps[0].Query = []skill.Pair{{Name: "q", Value: value}, {Name: "r", Value: value + " zorblax"}}
		if s.Validate() != nil || len(sharing.Constants(s)) > 50 {
			return
		}
		require.NotContains(t, exported(t, s), "zorblax")
	})
}
