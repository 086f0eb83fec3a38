package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestExploredSkillsArePublishedWithNoQuestions(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/chandlery/find" {
			http.NotFound(w, r)
			return
		}
		rows := ""
		for _, ware := range []string{"brass lantern", "storm lantern", "brass compass", "pocket compass", "storm anchor"} {
			if strings.Contains(ware, r.FormValue("q")) {
				rows += fmt.Sprintf("<tr><td>%s</td><td>%d.50</td></tr>", ware, len(ware))
			}
		}
		_, _ = fmt.Fprintf(w, `<!doctype html><h1>Wares</h1><form action="/chandlery/find">
			<input type="hidden" name="aisle" value="northwing"><input name="q" placeholder="Search wares"></form>
			<table><thead><tr><th>Ware</th><th>Price</th></tr></thead><tbody>%s</tbody></table>`, rows)
	}))
	defer site.Close()
	m := testmarket.New(t)
	m.KeepReviewing()
	settleIn(t, m, m.Buyer(usdc.Dollar))

	found := jsonOf[exploration](t, 0, "explore", site.URL)
	require.Len(t, found.Skills, 2, "%+v", found)
	require.Equal(t, api.SubmissionListed, jsonOf[api.Submission](t, 0, "publish", found.Skills[1].ID).State)

	again := jsonOf[exploration](t, 0, "explore", site.URL, "--publish")
	require.Len(t, again.Published, 1, "the other is listed already")
	require.Equal(t, found.Skills[0].ID, again.Published[0].Skill)
}
