package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestAnExamplesFileIsReadExactlyOrRefusedWithItsCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "examples.json")
	read := func(text string) (trace.Recording, error) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		recordings := make([]trace.Recording, 1)
		err := addExamples(recordings, path)
		return recordings[0], err
	}
	recording, err := read("\ufeff[{\"Inputs\": {\"n\": 12345678901234567890, \"word\": " +
		"\"cafe\u0301\"},\r\n\"ANSWER\": \"shelf\"}]\r\n")
	require.NoError(t, err)
	require.Equal(t, map[string]string{"n": "12345678901234567890", "word": "café"}, recording.Inputs)
	require.Equal(t, "shelf", strings.TrimSpace(recording.Answer))

	for _, c := range [][2]string{
		{"[{\"answer\": \"caf\xe9\"}]", "not UTF-8"},
		{`[{"answer": "a"}] [{"answer": "b"}]`, "one list"},
		{`[{"answer": "a"}, {"answer": "b"}]`, "2 examples for 1 HAR"},
		{`[{"input": {}}]`, `unknown field "input"`},
		{`[{"inputs": {"a": [{}]}}]`, "text or a number"},
		{"[\n{},\n]", "line 3"},
		{"", "is empty"},
		{`[{}]`, "neither inputs nor an answer"},
		{strings.Repeat(" ", maxExamplesBytes+1), "larger than 16 MiB"},
	} {
		_, err := read(c[0])
		require.ErrorContains(t, err, c[1])
	}
}

func TestAccentsStayApartWhereTheRecordingHasThemSo(t *testing.T) {
	recording := trace.Recording{Exchanges: []trace.Exchange{{URL: "https://a.example/cafe%CC%81"}}}
	require.Equal(t, "cafe\u0301", asRecorded("cafe\u0301", recording))
}

func TestAHAROfAssetsAloneHasNoDataRoutes(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	path := filepath.Join(t.TempDir(), "a.har")
	require.NoError(t, os.WriteFile(path, []byte(`{"log":{"entries":[
		{"request":{"method":"GET","url":"https://a.example/"},"response":{"content":{"mimeType":"image/png"}}}]}}`), 0o600))
	var report learnReport
	require.Equal(t, exitFailed, callJSON(t, &report, "", "learn", path))
	require.Equal(t, refusal.CodeNoData, report.Code)
	require.Equal(t, 1, report.Entries)
}

func TestLearnSaysWhatItLeftOutAndQuotesNoSecret(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	const secret = "q7Zr2Lw9Vt4Kb8Nd"
	path := filepath.Join(t.TempDir(), "a.har")
	text := strings.ReplaceAll(`{"log":{"entries":[
		{"request":{"method":"GET","url":"data:,SECRET"}},
		{"request":{"method":"GET","url":"https://me:SECRET@a.example/api/SECRET?ref=SECRET"},
		 "response":{"status":200,"content":{"mimeType":"application/json","_file":"SECRET.json"}}}]}}`, "SECRET", secret)
	for end := len(text); end > 0; end -= 7 {
		require.NoError(t, os.WriteFile(path, []byte(text[:end]), 0o600))
		var output strings.Builder
		code := execute(t.Context(), []string{"learn", path, "--json"}, strings.NewReader(""), &output, &output)
		require.NotContains(t, output.String(), secret)
		require.Equal(t, end == len(text), code == 0, output.String())
		if code == 0 {
			require.Contains(t, output.String(), "1 of 2 entries skipped: not an HTTP request")
			require.Contains(t, output.String(), `"an attached body is not beside the HAR": 1`)
		}
	}
}
