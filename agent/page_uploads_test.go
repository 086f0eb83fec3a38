package agent

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAnUploadThatIsAnsweredWithARedirectIsLearned(t *testing.T) {
	t.Parallel()
	const byScript = `<script>document.forms[0].onsubmit = async (e) => {
		e.preventDefault();
		location = (await fetch('/papers', {method: 'POST', body: new FormData(e.target)})).url;
	}</script>`
	const text, picture = "Terms\r\nof the lease\n", "\x89PNG\r\n\x1a\n\x00\xff\xfe"
	for name, c := range map[string]struct {
		script, file, content string
		status                int
	}{
		"text":      {"", "lease.txt", text, http.StatusSeeOther},
		"binary":    {"", "our new logo.png", picture, http.StatusFound},
		"by script": {byScript, "our new logo.png", picture, http.StatusSeeOther},
	} {
		t.Run(name, func(t *testing.T) {
			a, site, own := browsingAgent(t), newPageSite(t), t.TempDir()
			type paper struct{ name, kind, content string }
			var mu sync.Mutex
			var papers []paper
			site.page("/{$}", `<form action=/papers method=post enctype=multipart/form-data><input type=file name=paper>
				<select name=kind aria-label=Kind><option>Other<option>Contract<option>Artwork</select><button>Send</button></form>`+c.script)
			site.HandleFunc("/papers", func(w http.ResponseWriter, r *http.Request) {
				file, header, err := r.FormFile("paper")
				if err != nil {
					http.Error(w, "no file", http.StatusBadRequest)
					return
				}
				content, _ := io.ReadAll(file)
				mu.Lock()
				defer mu.Unlock()
				papers = append(papers, paper{header.Filename, r.FormValue("kind"), string(content)})
				http.Redirect(w, r, "/filed", c.status)
			})
			site.HandleFunc("/filed", func(w http.ResponseWriter, _ *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				var rows strings.Builder
				for _, p := range papers {
					fmt.Fprintf(&rows, "<tr><td>%s<td>%s", html.EscapeString(p.name), p.kind)
				}
				writePage(w, "<p id=out>Paper received</p><table><tr><th>File<th>Kind"+rows.String()+"</table>")
			})
			_, err := a.Home.ChangeSettings(func(s *home.Settings) error {
				s.FileFolders = []string{own}
				return nil
			})
			require.NoError(t, err)
			onDisk := func(p paper) string {
				require.NoError(t, os.WriteFile(filepath.Join(own, p.name), []byte(p.content), 0o600))
				return filepath.Join(own, p.name)
			}
			taught, next := paper{c.file, "Contract", c.content}, paper{"café plan (2).pdf", "Artwork", "%PDF\x00\xff\r\n--"}

			page := readPage(t, a, teach.PageRequest{URL: site.url})
			page.do(teach.Action{Kind: "upload", Ref: page.ref(`file "paper"`), Values: []string{onDisk(taught)}})
			page.do(teach.Action{Kind: "select", Ref: page.ref(`select "Kind"`), Value: taught.kind})
			page.click(`button "Send"`)
			browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{
				Description: "Upload a paper", Answer: page.ref("Paper received"), Inputs: map[string]string{"kind": taught.kind},
			})
			require.NoError(t, err)

			result, err := a.Runner.Run(t.Context(), browsed.Skill, replay.Call{
				Inputs: map[string]string{"paper": onDisk(next), "kind": next.kind}, Confirm: true,
			})
			require.NoError(t, err)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			require.Equal(t, []paper{taught, next}, papers)
		})
	}
}
