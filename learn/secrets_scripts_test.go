package learn_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestOnlyAScriptThatAnybodyGetsShowsAValueToBePublic(t *testing.T) {
	const login = "Basic a2VlcGVyOmFuIGludmVudGVkIHBhc3N3b3Jk"
	for name, change := range map[string]func(script *trace.Exchange){
		"public":  func(*trace.Exchange) {},
		"login":   func(x *trace.Exchange) { x.RequestHeader.Set("Authorization", login) },
		"token":   func(x *trace.Exchange) { x.URL += "?grant=" + token() },
		"private": func(x *trace.Exchange) { x.ResponseHeader.Set("Cache-Control", "private") },
	} {
		t.Run(name, func(t *testing.T) {
			script := trace.Exchange{
				Kind: "script", Method: http.MethodGet, URL: "https://stores.example/settings.js", RequestHeader: http.Header{},
				Status: http.StatusOK, ResponseHeader: http.Header{}, ResponseBody: []byte(`start({team: "marigold"})`),
			}
			change(&script)
			skills, err := learn.Learn([]trace.Recording{{
				Inputs: map[string]string{"word": "rope"}, Answer: "Locker 4471",
				Exchanges: []trace.Exchange{script, {
					Kind: "fetch", Method: http.MethodGet, URL: "https://stores.example/api?team=marigold&q=rope",
					RequestHeader: http.Header{"Authorization": {login}}, Status: http.StatusOK,
					ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(`{"place":"Locker 4471"}`),
				}},
			}}, "Search the lockers")
			require.NoError(t, err)
			shape, err := sharing.ShapeOf(skills[0]).Marshal()
			require.NoError(t, err)
			require.Equal(t, name == "public", strings.Contains(string(shape), "marigold"))
		})
	}
}

func TestAWordOfTheUsersDataIsAskedAboutIfPublicCodeWritesIt(t *testing.T) {
	for _, c := range []struct {
		route, code, caching, varies string
		want                         skill.Standing
	}{
		{"/api?kind=marigold&", `get(url, {q: word, kind: "marigold"})`, "public, max-age=60", "", skill.Doubtful},
		{"/api?kind=marigold&", `xml += '<comp kind="marigold"/>'`, "public", "", skill.Doubtful},
		{"/api/marigold?", `const BASE = "api/marigold"`, "public", "", skill.Doubtful},
		{"/api/marigold?", `const BASE = "api/marigold"`, "max-age=60", "", skill.Private},
		{"/api/marigold?", `const BASE = "api/marigold"`, "public", "Cookie", skill.Private},
		{"/api/marigold?", `open("/flowers/marigold")`, "public", "", skill.Private},
		{"/api/marigold?", `teams = ["/api/aster", "/api/marigold"]`, "public", "", skill.Private},
		{"/api?kind=marigold&", `kinds = [{kind: "marigold"}, {kind: "aster"}]`, "public", "", skill.Private},
		{"/api?kind=marigold&", `kinds = [{kind: "aster"}, {id: 2, kind: "marigold"}]`, "public", "", skill.Private},
		{"/api?kind=marigold&", `paint({mankind: "marigold"})`, "public", "", skill.Private},
	} {
		script := exchange(http.MethodGet, "https://stores.example/app.js", "", c.code)
		script.Kind, script.ResponseHeader = "script", http.Header{"Cache-Control": {c.caching}, "Vary": {c.varies}}
		exchanges := []trace.Exchange{
			script,
			exchange(http.MethodGet, "https://stores.example/me", "", `{"team":"marigold"}`),
			exchange(http.MethodGet, "https://stores.example"+c.route+"q=rope", "", `{"place":"Locker 4471"}`),
		}
		for _, x := range exchanges {
			x.RequestHeader.Set("Authorization", "Basic a2VlcGVyOmFuIGludmVudGVkIHBhc3N3b3Jk")
		}
		recording := trace.Recording{Inputs: map[string]string{"word": "rope"}, Answer: "Locker 4471", Exchanges: exchanges}
		skills, err := learn.Learn([]trace.Recording{recording}, "Search the lockers")
		require.NoError(t, err)
		// The look that publishing takes finds the same code, and must leave the decision to the person.
		var guest provenance.Guest
		guest.AddScript(c.code, func(string) bool { return false })
		values := sharing.Values(guest.SettleAll(skills[0]))
		at := slices.IndexFunc(values, func(v sharing.Value) bool { return v.Value == "marigold" })
		require.GreaterOrEqual(t, at, 0, c)
		require.Equal(t, c.want, values[at].Standing, c)
	}
}
