package verify_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestDriftIsALostFieldOrAChangedType(t *testing.T) {
	t.Parallel()
	outcome := skill.Outcome{Fields: verify.Fields([]byte(`[{"id":1,"owner":{"name":"a"},"tags":[{"label":"b"}],"note":null}]`))}
	require.Len(t, outcome.Fields, 6)
	for answer, want := range map[string][]verify.Change{
		`[{"id":1,"owner":{"name":"a"},"tags":[{"label":"b"}],"new":1}]`: nil,
		`[{"id":null,"owner":null,"tags":[]}]`:                           nil,
		`[{"id":1},{"owner":{"name":"a"},"tags":null}]`:                  nil,
		`[]`:                                       nil,
		`[{"id":"1","owner":null,"tags":[]}]`:      {{Path: "/*/id", Was: "number", Now: "string"}},
		`[{"id":1,"owner":{},"tags":[]}]`:          {{Path: "/*/owner/name", Was: "string"}},
		`[{"id":1,"tags":[]}]`:                     {{Path: "/*/owner", Was: "object"}, {Path: "/*/owner/name", Was: "string"}},
		`[{"id":1,"owner":null,"tags":[{"x":1}]}]`: {{Path: "/*/tags/*/label", Was: "string"}},
	} {
		require.Equal(t, want, verify.Drift(outcome, json.RawMessage(answer)), answer)
	}
}

func TestCheckTellsABrokenSkillFromAnUnluckyProbe(t *testing.T) {
	t.Parallel()
	always := func(body string) http.HandlerFunc { return answering(func(string) string { return body }) }
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, c := range map[string]struct {
		site            http.HandlerFunc
		want            verify.Status
		drift, requests int
	}{
		"healthy":           {answering(stock), verify.Passed, 0, 2},
		"one subject left":  {answering(func(q string) string { return map[string]string{"lamp": stock(q)}[q] }), verify.Passed, 0, 2},
		"an optional field": {answering(func(q string) string { return map[string]string{"rope": `[{"name":"rope"}]`, "lamp": stock(q)}[q] }), verify.Passed, 0, 2},
		"a changed type":    {always(`[{"name":"x","price":"1"}]`), verify.Failed, 1, 2},
		"all renamed":       {always(`[{"title":"x","cost":1}]`), verify.Failed, 2, 3},
		"gone":              {status(404), verify.Failed, 0, 2},
		"nothing in stock":  {always(`[]`), verify.Inconclusive, 0, 2},
		"401":               {status(401), verify.Inconclusive, 0, 2},
		"402":               {status(402), verify.Inconclusive, 0, 2},
		"403":               {status(403), verify.Inconclusive, 0, 2},
		"429":               {status(429), verify.Inconclusive, 0, 1},
		"a challenge": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cf-Mitigated", "challenge")
			w.WriteHeader(http.StatusServiceUnavailable)
		}, verify.Inconclusive, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, c.site)
			v := new(verify.Prober).Check(t.Context(), s.skill("string", asRows), []map[string]string{q("rope"), q("lamp")})
			require.Equal(t, c.want, v.Status, v.Reason)
			require.Len(t, v.Drift, c.drift)
			require.Len(t, s.requests(), c.requests)
		})
	}
}
