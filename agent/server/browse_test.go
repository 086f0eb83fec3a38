package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
)

func TestAModelWorksInAPageByWhatEachToolReturns(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<p><input aria-label=Fathoms><p><input type=checkbox aria-label=Tarred><p><input type=file aria-label=Plan>
			<p><button onclick="this.innerText = 'Cut ' + confirm('Cut it?')">Cut</button>%s`, strings.Repeat(`<p>"\" &lt;`, 1500))
	}))
	t.Cleanup(site.Close)
	s := newShop(t)
	t.Cleanup(s.agent.Sessions.CloseAll)
	h := s.connect("/mcp", "", nil)
	page := use[teach.Page](h, "browse_open", object{"url": site.URL})
	require.NotZero(t, page.NextOffset)
	require.LessOrEqual(t, encodedBytes(page.Snapshot), teach.SnapshotBytes+len(`""`))
	ref := func(control string) string {
		return regexp.MustCompile(`(e\d+) ` + control).FindStringSubmatch(page.Snapshot)[1]
	}
	in := func(arguments object) object {
		arguments["session"] = page.Session
		return arguments
	}

	filled := use[teach.Page](h, "browse_act", in(object{"kind": "form", "fields": []object{
		{"ref": ref("text"), "value": 12}, {"ref": ref("checkbox"), "value": true},
	}}))
	require.Equal(t, fmt.Sprintf("~ [%s text \"Fathoms\" = \"12\"]\n~ [%s checkbox \"Tarred\" checked]", ref("text"), ref("checkbox")),
		filled.Changes)
	require.Empty(t, filled.Snapshot)
	require.Equal(t, "Cut it?", use[teach.Page](h, "browse_act", in(object{"kind": "click", "ref": ref("button")})).Dialog.Message)
	require.Contains(t, use[teach.Page](h, "browse_act", in(object{"kind": "accept"})).Changes, "Cut true")
	upload := object{"kind": "upload", "ref": ref("file"), "values": []string{t.TempDir()}}
	require.Contains(t, h.refusal("browse_act", in(upload)), "wayfare settings file_folders")
	require.Contains(t, h.refusal("browse_act", in(object{"kind": "evaluate", "value": "1"})), "kind is one of")

	require.Equal(t, []string{"GET / -> 200 OK"}, use[teach.Page](h, "browse_snapshot", in(object{"show": "requests"})).Requests)
	pictured, err := h.session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "browse_snapshot", Arguments: in(object{"show": "screenshot"}),
	})
	require.NoError(t, err)
	require.Len(t, pictured.Content, 2)
	_, err = jpeg.Decode(bytes.NewReader(pictured.Content[1].(*mcp.ImageContent).Data))
	require.NoError(t, err)
	structured, err := json.Marshal(pictured.StructuredContent)
	require.NoError(t, err)
	require.NotContains(t, string(structured), "screenshot")
}
