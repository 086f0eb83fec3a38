package learn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

func TestAQueryWithSemicolonsIsLearnedPairByPair(t *testing.T) {
	t.Parallel()
	ids := map[string]string{"rope": "5f1c09aa72", "tar": "c83be1104d", "oars": "9ad27740be"}
	site := newWire(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if _, id, isFile := strings.Cut(r.URL.RawQuery, ";h="); isFile {
			fmt.Fprintf(w, "<main><p>Shelf S%s</p></main>", id[:4])
			return
		}
		for _, name := range []string{"rope", "tar", "oars"} {
			fmt.Fprintf(w, `<li><a href="/?a=show;f=%s;h=%s">%[1]s</a></li>`, name, ids[name])
		}
	})
	open := func(name string) *wireTab {
		tab := openTab(t, site.URL+"/?a=list;o=name", "Shelf S"+ids[name][:4], "file", name)
		tab.send("document", site.URL+"/?a=show;f="+name+";h="+ids[name], "")
		return tab
	}
	s := learnTabs(t, "Show a file", open("rope"), open("tar"))

	result := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"file": "oars"}})

	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.Equal(t, "/?a=show;f=oars;h=9ad27740be", site.last().target)
}
