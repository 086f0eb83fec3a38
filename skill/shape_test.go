package skill_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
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
	return s.Assessed(skill.Assessment{Constant: skill.Constant{Place: skill.InPath, Value: "search"}, Standing: skill.Shareable})
}

func exported(t *testing.T, s *skill.Skill) string {
	t.Helper()
	files, err := s.Shape().Files()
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
		"json":         {post + `{kind: json, text: '{"a":{"near":["Bad \u004frb"]},"all":true}'}`, `{"a":{"near":["${input.near}"]},"all":true}`},
		"json number":  {post + `{kind: json, text: '{"near":4711}'}`, `{"near":${input.near|bare}}`},
		"json in query": {
			`method: GET, path: /search, query: [{name: f, value: '{"near":"Bad Orb","id":4711,"q":"${input.word|json}"}'}]`,
			`{"near":"${input.near|json}","id":${input.id|word},"q":"${input.word|json}"}`,
		},
		"graphql": {
			post + `{kind: json, text: '{"query":"{ events(near: \"Bad Orb\", q: \"${input.word|json}\") { title } }"}'}`,
			`{ events(near: \"${input.near|json}\", q: \"${input.word|json}\") { title } }`,
		},
		"xml": {post + `{kind: xml, text: '<f xmlns="urn:x" id="4711"><near>Bad Orb</near></f>'}`, `<f xmlns="urn:x" id="${input.id}"><near>${input.near}</near></f>`},
	} {
		t.Run(name, func(t *testing.T) {
			s := taught(t, c.step)
			before := s.Digest()
			require.NoError(t, s.Shape().Complete())
			source, err := s.Marshal()
			require.NoError(t, err)
			require.Contains(t, string(source), c.want)
			require.NotRegexp(t, `orb|\b4711\b`, exported(t, s))
			require.Equal(t, before, s.Digest(), "the skill itself keeps its values")

			kept, err := s.Answered(skill.Answers{Keep: []string{skill.AllUnsettled}})
			require.NoError(t, err)
			require.Equal(t, s.Steps, kept.Shape().Skill().Steps)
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
	require.Equal(t, "Search {path_2} for a word", s.Shape().Skill().Description)
	require.Equal(t, map[string]string{"payroll_secret": "7", "word": "tax"}, s.LocalInputs(map[string]string{"id": "7", "word": "tax"}),
		"the exported call works on this machine")

	s.Outcome.From.Rows = "/payroll-secrets/*"
	require.NotContains(t, exported(t, s), "payroll")
	require.Equal(t, &skill.IncompleteError{Labels: []string{"path_2"}}, s.Shape().Complete())
}

func TestADescriptionLosesAWithheldValueHoweverItIsSpelt(t *testing.T) {
	for value, description := range map[string]string{
		"bad-tolz": "Find events in Bad Tölz", "BAD_TOELZ": "Find events in bad Tölz", "payroll-secret-2026": "Find events in payroll secret",
		"S2xlaW5hdQ": "Find events in Kleinau", "札幌": "Find events in 札幌", "Orb": "Find events in ORB",
	} {
		s := taught(t, `method: GET, path: /search, query: [{name: near, value: `+value+`}]`)
		s.Description = description
		require.Equal(t, "Find events in {near}", s.Shape().Skill().Description, value)
	}
}

func TestWhatThePersonDecidedOutlastsLearningAgain(t *testing.T) {
	const step = `method: GET, path: /search, query: [{name: state, value: open}]`
	earlier, err := taught(t, step).Answered(skill.Answers{Keep: []string{"state"}, Withhold: []string{"path_1"}})
	require.NoError(t, err)
	require.Equal(t, earlier.Shape().Skill(), taught(t, step).WithDecisionsOn(earlier).Shape().Skill())
	require.NotEqual(t, earlier.Shape().Skill(), taught(t, step).Shape().Skill())
}

func TestKeepingEverythingUnsettledLeavesWhatIsPrivate(t *testing.T) {
	s := taught(t, `method: GET, path: /search, query: [{name: near, value: Kleinau}, {name: state, value: open}]`)
	s = s.Assessed(skill.Assessment{Constant: skill.Constant{Place: skill.InQuery, Name: "near", Value: "Kleinau"}, Standing: skill.Private})
	require.Len(t, s.Unsettled(), 1)
	s, err := s.Answered(skill.Answers{Keep: []string{skill.AllUnsettled}})
	require.NoError(t, err)
	require.Equal(t, []skill.Pair{{Name: "near", Value: "${input.near}"}, {Name: "state", Value: "open"}}, s.Shape().Skill().Steps[0].Query)

	_, err = s.Answered(skill.Answers{Keep: []string{"naer"}})
	require.ErrorContains(t, err, "it withholds: near")
	_, err = s.Answered(skill.Answers{Keep: []string{"near"}, Withhold: []string{"near"}})
	require.ErrorContains(t, err, "both")
}

func TestDifferentTasksHaveDifferentIDsAndNoIDTellsALocalValue(t *testing.T) {
	create := func(field string) *skill.Skill {
		return taught(t, `method: POST, path: /search, body: {kind: json, text: '{"name":"${input.word}"`+field+`}'}`)
	}
	home, otherHome := []byte("one key"), []byte("another key")
	local := map[string]bool{}
	for _, field := range []string{``, `,"private":true`, `,"private":false`, `,"org":"acme"`, `,"org":"zenith"`, `,"op":"<"`, `,"op":">"`, `,"op":""`} {
		local[create(field).LocalID(home)] = true
	}
	require.Len(t, local, 8)
	require.NotEqual(t, create(`,"private":true`).Shape().ID(), create(`,"private":false`).Shape().ID())
	require.Equal(t, create(`,"private":true`).Shape().ID(), create(`,"private":true`).LocalID(home))

	acme := create(`,"org":"acme"`)
	require.Equal(t, create(`,"org":"zenith"`).Shape().ID(), acme.Shape().ID())
	require.NotEqual(t, acme.LocalID(home), acme.LocalID(otherHome))
	require.True(t, skill.ValidID(acme.LocalID(home)))

	price, stock := create(""), create("")
	price.Outcome.From.Path, stock.Outcome.From.Path = "/price", "/stock"
	require.NotEqual(t, price.DerivedID(), stock.DerivedID())
}

func FuzzAShapeIsValidAndHoldsNoUnsettledValue(f *testing.F) {
	for _, seed := range []string{`{"a":"b"}`, `{ a(b: "c", d: 12) { e } }`, "x ${input.word} y", "${$}{", "\U000F0000", `["{\"a\":1}"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		s := taught(t, `method: GET, path: /search`)
		s.Steps[0].Query = []skill.Pair{{Name: "q", Value: value}, {Name: "r", Value: value + " zorblax"}}
		if s.Validate() != nil || len(s.Constants()) > 50 {
			return
		}
		require.NotContains(t, exported(t, s), "zorblax")
	})
}
