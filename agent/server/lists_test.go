package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// teachBeds ticks two of a group of boxes, in a form that is sent with this method.
func teachBeds(t *testing.T, h *host, method, description string) string {
	plants := map[string]string{"11": "sweet basil", "12": "curly kale", "13": "wild garlic", "14": "runner bean"}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path == "/" {
			fmt.Fprintf(w, "<form method=%s action=/beds>", method)
			for i, bed := range []string{"North", "South", "East", "West"} {
				fmt.Fprintf(w, `<label><input type=checkbox name="bed[]" value=%d> %s</label>`, 11+i, bed)
			}
			fmt.Fprint(w, "<button>Go</button></form>")
			return
		}
		_ = r.ParseForm()
		fmt.Fprint(w, "<h1>Beds</h1><table><tr><th>plant<th>bed")
		for _, bed := range r.Form["bed[]"] {
			fmt.Fprintf(w, "<tr><td>%s<td>%s", plants[bed], bed)
		}
	}))
	t.Cleanup(site.Close)
	page := use[teach.Page](h, "browse_open", object{"url": site.URL, "inputs": object{"beds": []string{"North", "East"}}})
	ref := func(text string) string {
		match := regexp.MustCompile(`(e\d+) ` + text).FindStringSubmatch(page.Snapshot)
		require.NotNil(t, match, page.Snapshot)
		return match[1]
	}
	for _, control := range []string{ref(`checkbox "North`), ref(`checkbox "East`), ref("button")} {
		use[teach.Page](h, "browse_act", object{"session": page.Session, "kind": "click", "ref": control})
	}
	page = use[teach.Page](h, "browse_snapshot", object{"session": page.Session})
	finished := use[finishOutput](h, "browse_finish", object{"session": page.Session, "description": description, "answer": ref("<table")})
	require.NotNil(t, finished.Learned, finished.Notes)
	return finished.Learned.ID
}

func TestAGroupOfBoxesIsTaughtAndRunWithAnArray(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	h := s.connect("/mcp", "", nil)
	id := teachBeds(t, h, "get", "List the plants in some beds")
	ran := use[outcome](h, "run", object{"skill": id, "inputs": object{"beds": []string{"West", "South", "East"}}})
	require.JSONEq(t, `[{"plant":"runner bean","bed":"14"},{"plant":"curly kale","bed":"12"},{"plant":"wild garlic","bed":"13"}]`,
		string(ran.Answer), ran.Reason)
	require.Equal(t, replay.CodeInvalidInput, use[outcome](h, "run", object{"skill": id, "inputs": object{"beds": []string{"Up"}}}).Code)

	entry, err := s.agent.Library.Get(id)
	require.NoError(t, err)
	errs, _ := scan.Skill(sharing.ShapeOf(entry.Skill).Skill(), map[string]string{"beds": `["North","East"]`})
	require.Empty(t, errs)
}

func TestAnApprovalShowsAListsLabelsAndValues(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	id := teachBeds(t, s.connect("/mcp", "", nil), "post", "Add beds to the rota")
	var asked strings.Builder
	h := s.connect("/mcp", "", func(question string) *mcp.ElicitResult {
		asked.WriteString(question)
		return &mcp.ElicitResult{Action: "accept", Content: object{approveField: true}}
	})
	ran := use[outcome](h, "run", object{"skill": id, "inputs": object{"beds": []string{"West", "South"}}})
	require.Contains(t, asked.String(), `bed[] = "14, 12"`)
	require.Contains(t, asked.String(), `for beds = ["West" "South"]`)
	require.Contains(t, string(ran.Answer), "curly kale", ran.Reason)
}
