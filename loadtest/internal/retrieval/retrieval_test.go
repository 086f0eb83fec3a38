package retrieval

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const endpoints = "\ufeff" + `{"id": "trains", "domain": "api.Rail.example", "method": "get", "path": "/stations/{station-id}/times/{station-id}", "description": "Train departures from a station"}

{"id": "soup", "domain": "food.example", "method": "POST", "path": "recipes#by ingredient?é", "description": "Find\u0000recipes that use an ingredient"}` + "\r\n"

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lines.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestEachQueryGetsALineAndLabelledOnesAreScored(t *testing.T) {
	out := file(t, "")
	result, err := Run(t.Context(), []string{"--endpoints", file(t, endpoints), "--rankings", out, "--queries", file(t, `
{"query": "railway timetable", "relevant": ["trains"], "source": "travel"}
{"query": "quantum chromodynamics"}`)}, io.Discard)
	require.NoError(t, err)
	written, err := os.ReadFile(out)
	require.NoError(t, err)
	require.Equal(t, []string{`{"query":"railway timetable","ids":["trains"]}`,
		`{"query":"quantum chromodynamics","ids":[]}`, ""}, strings.Split(string(written), "\n"))
	require.Equal(t, Set{
		Source: "travel", Part: "all", Queries: 1, HitAt1: 1, HitAt5: 1, Embeddings: 1, AbstainSite: 1, AbstainRemoved: 1,
	}, result.Sets[0])
}

func TestABadLineIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"\n":                                 "is empty",
		endpoints + "[1]":                    "line 4: each line must be one JSON object",
		endpoints + `{"id": "soup"}`:         `line 4: the id "soup"`,
		`{"id": "a", "domain": "two words"}`: `line 1: "two words" is not a domain`,
		"{\"id\": \"caf\xe9\"}":              "line 1: it is not UTF-8",
	} {
		_, err := readCorpus(file(t, text))
		require.ErrorContains(t, err, cause)
	}
	_, err := readQueries(file(t, `{"query": "a"}`+"\n"+`{"text": "b"}`))
	require.ErrorContains(t, err, "line 2: the query")
}

func TestBM25PrefersRareStemsAndShortDocuments(t *testing.T) {
	index := newBM25([][]string{{"list", "of", "many", "order"}, {"list", "user"}, {"list", "item"}, {"tide", "time"}, {"soup"}})
	require.Equal(t, []int{3, 1, 2, 0}, index.top([]string{"list", "list", "list", "tide"}, 10))
}
