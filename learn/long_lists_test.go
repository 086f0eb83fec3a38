package learn_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

// runUnlikeRecordings teaches a search whose answers are plain, and runs it with a word that gets the other response.
func runUnlikeRecordings(t *testing.T, contentType, plain, other string) replay.Result {
	t.Helper()
	site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		if word := r.FormValue("q"); word != "oars" {
			fmt.Fprintf(w, plain, word)
			return
		}
		fmt.Fprintf(w, other, "oars")
	})
	search := func(word string) *wireTab {
		return openTab(t, site.URL+"/find?q="+word, word+"1 "+word+"2", "word", word)
	}
	s := learnTabs(t, "Search the stock", search("rope"), search("canvas"))
	return new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"word": "oars"}})
}

const (
	stockHeader = `<h1>%[1]s</h1><table><tr><th>name<th>bin<th>units<th>keeper<th>depot`
	stockTable  = stockHeader + `<tr><td>%[1]s1<td>a<td>b<td>c<td>d<tr><td>%[1]s2<td>a<td>b<td>c<td>d</table>`
)

func TestMoreIsReportedThoughEachRecordingFittedOnOnePage(t *testing.T) {
	t.Parallel()
	const items = `{"items":[{"name":"%[1]s1"},{"name":"%[1]s2"}]`
	for envelope, want := range map[string]bool{
		`,"per_page":2,"total":5}`:          true,
		`,"meta":{"total_count":3}}`:        true,
		`,"pageInfo":{"hasNextPage":true}}`: true,
		`,"per_page":2,"total":2}`:          false,
		`,"currency":"EUR","total":8062}`:   false,
	} {
		result := runUnlikeRecordings(t, "application/json", items+"}", items+envelope)
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.Equal(t, want, result.More, envelope)
	}
	for link, want := range map[string]bool{
		`<a href="?page=1&q=oars">2</a>`:           true,
		`<a rel=next href="?q=oars&start=2">»</a>`: true,
		`<a href="?q=oars&id=2">2</a>`:             false,
		`<a href="?q=tar&page=2">2</a>`:            false,
	} {
		result := runUnlikeRecordings(t, "text/html", stockTable, stockTable+link)
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.Equal(t, want, result.More, link)
	}
}

func TestANoticeAcrossAWideTableIsNoMatch(t *testing.T) {
	t.Parallel()
	result := runUnlikeRecordings(t, "text/html", stockTable, stockHeader+`<tr><td colspan=999>There are no items.</table>`)
	require.Equal(t, replay.CodeNoMatch, result.Code, result.Reason)
}
