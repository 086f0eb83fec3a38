package learn_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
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
