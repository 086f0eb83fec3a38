package learn_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAWriteGivesThePageThatFollowedItAndNotOnlyItsAddress(t *testing.T) {
	t.Parallel()
	titles := map[string]string{}
	site := newPlannedSite(t, sessionRoutes{
		"POST /tickets": func(w http.ResponseWriter, r *http.Request, _ given) {
			number := fmt.Sprint(41 + len(titles))
			titles[number] = r.FormValue("title")
			writeJSON(w, given{"next": "/tickets/" + number})
		},
		"GET /tickets/{number}": func(w http.ResponseWriter, r *http.Request, _ given) {
			writePage(w, fmt.Sprintf("<h1>%s #%s</h1>", titles[r.PathValue("number")], r.PathValue("number")))
		},
	})
	taught := site.browse("Boiler makes noises #41", given{"title": "Boiler makes noises"}).
		send("/tickets", "title=Boiler+makes+noises").get("/tickets/41")
	skills, err := learn.Learn([]trace.Recording{taught.recording}, "Open a ticket")
	require.NoError(t, err)
	result := accountOf(username).run(t, skills[0], given{"title": "Lift is stuck"}, true)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Contains(t, string(result.Result), "Lift is stuck #42")
}
