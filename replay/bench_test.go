package replay_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// BenchmarkRun compares a run with the same call written by hand, on a site that takes no time.
func BenchmarkRun(b *testing.B) {
	site := httptest.NewServer(answer(http.StatusOK, items))
	b.Cleanup(site.Close)
	prepared, err := replay.Prepare(&skill.Skill{
		Format: skill.Format, ID: "items", Name: "items", Site: strings.TrimPrefix(site.URL, "http://"),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{
			{Method: http.MethodGet, Origin: site.URL, Path: "/items", Query: []skill.Pair{{Name: "q", Value: "${input.word}"}}},
		},
		Outcome: skill.Outcome{
			As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/items/*"},
			Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}},
		},
	})
	require.NoError(b, err)
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			result := new(replay.Runner).RunPrepared(b.Context(), prepared, replay.Call{Inputs: map[string]string{"word": "rope"}})
			require.Empty(b, result.Code)
		}
	})
	b.Run("by hand", func(b *testing.B) {
		for b.Loop() {
			response, err := http.Get(site.URL + "/items?q=rope")
			require.NoError(b, err)
			var body struct{ Items []struct{ Name string } }
			require.NoError(b, json.NewDecoder(response.Body).Decode(&body))
			require.NoError(b, response.Body.Close())
		}
	})
}
