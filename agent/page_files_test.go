package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
)

func reportSite(t *testing.T) *pageSite {
	site := newPageSite(t)
	report := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		_, _ = fmt.Fprintf(w, "town,rain\n%s,12\n", r.FormValue("town"))
	}
	site.HandleFunc("/plain", report)
	site.HandleFunc("/report", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../rain.csv"`)
		report(w, r)
	})
	site.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/report?"+r.URL.RawQuery, http.StatusFound)
	})
	site.HandleFunc("/far", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, otherSite(site)+"/report?"+r.URL.RawQuery, http.StatusFound)
	})
	site.HandleFunc("/pdf", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = fmt.Fprintf(w, "%%PDF-1.4\ntown,rain\n%s,12\n", r.FormValue("town"))
	})
	site.page("/{$}", `<h1>Rain in Bergen</h1><a href="/report?town=Bergen">link</a><a href="/plain?town=Bergen" download>marked</a>
		<a href="/moved?town=Bergen" download>moved</a><a href="/report?town=Bergen" target=_blank>tab</a>
		<a href="/far?town=Bergen">far</a><a href="/pdf?town=Bergen">pdf</a>
		<form action=/report method=post><input name=town value=Bergen><button>form</button></form>
		<button onclick="fetch('/plain?town=Bergen').then((r) => r.blob()).then(save)">blob</button>
		<button onclick="fetch('/plain?town=Bergen').then((r) => r.text()).then((text) => save(new Blob([text.toUpperCase()])))">made</button>
		<script>const save = (blob) => Object.assign(document.createElement('a'), {href: URL.createObjectURL(blob), download: 'rain.csv'}).click()</script>`)
	return site
}

func TestATaskThatEndsInADownloadIsLearnedAsItsFile(t *testing.T) {
	t.Parallel()
	for _, control := range []string{
		`link "link"`, `link "marked"`, `link "moved"`, `link "tab"`, `link "far"`, `link "pdf"`, `button "form"`, `button "blob"`,
	} {
		t.Run(control, func(t *testing.T) {
			a, site := browsingAgent(t), reportSite(t)
			page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"town": "Bergen"}})
			heading := page.ref("# Rain")
			downloads := page.click(control).Downloads
			require.Len(t, downloads, 1)
			require.Equal(t, filepath.Join(files.OwnFolder(a.Home.Dir), downloads[0].Name), downloads[0].Path)
			content, err := os.ReadFile(downloads[0].Path)
			require.NoError(t, err)
			require.Contains(t, string(content), "Bergen,12")
			require.Len(t, content, int(downloads[0].Bytes))
			require.NotEmpty(t, downloads[0].MediaType)

			browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Download the rain report", Answer: heading})
			require.NoError(t, err)
			result, err := a.Runner.Run(t.Context(), browsed.Skill, replay.Call{Inputs: map[string]string{"town": "Oslo"}})
			require.NoError(t, err)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			var saved struct{ Path string }
			require.NoError(t, json.Unmarshal(result.Result, &saved))
			require.Equal(t, files.OwnFolder(a.Home.Dir), filepath.Dir(saved.Path))
			content, err = os.ReadFile(saved.Path)
			require.NoError(t, err)
			require.Contains(t, string(content), "Oslo,12")
		})
	}
}

func TestAFileThatNoRequestReturnsIsKeptButNotLearned(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), reportSite(t)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.FileExists(t, page.click(`button "made"`).Downloads[0].Path)
	browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Download the rain report"})
	require.ErrorIs(t, err, teach.ErrNotLearned)
	require.ErrorContains(t, err, "no request returns that file")
	require.Empty(t, browsed.Skill)
}

func TestAnAddressThatIsAFileIsLearned(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), reportSite(t)
	page := readPage(t, a, teach.PageRequest{URL: site.url + "/report?town=Bergen"})
	require.FileExists(t, page.Downloads[0].Path)
	browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Download the rain report"})
	require.NoError(t, err)
	require.Equal(t, replay.ViaHTTP, browsed.Via)
}

func TestATextThatOpensInATabIsLearnedAsARequest(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<a href=/note target=_blank>Note</a>`)
	site.HandleFunc("/note", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "High water at noon") })
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	page.click(`link "Note"`)
	browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Read the note"})
	require.NoError(t, err)
	require.Equal(t, replay.ViaHTTP, browsed.Via, browsed.Notes)
}

func TestADownloadThatHasMovedIsLearnedAgainByItsSteps(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var version atomic.Int32
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, `<form action=/v%d/report><input name=town aria-label=Town><button>Export</button></form>`, version.Load())
	})
	site.HandleFunc("/{version}/report", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("version") != fmt.Sprint("v", version.Load()) {
			http.Error(w, "gone", http.StatusGone)
			return
		}
		w.Header().Set("Content-Type", "text/csv")
		_, _ = fmt.Fprintf(w, "town,rain\n%s,12\n", r.FormValue("town"))
	})
	const task = "Download the rain report"
	page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"word": "Bergen"}})
	page.act("fill", page.ref(`text "Town"`), "Bergen")
	page.click(`button "Export"`)
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: task})
	require.NoError(t, err)

	version.Add(1)
	intent := wanting(task, "Oslo")
	intent.SaveTo = filepath.Join(files.OwnFolder(a.Home.Dir), "oslo.csv")
	healed := resolved(t, a, intent)
	require.Equal(t, resolve.PathBrowser, healed.Healed, healed.Notes)
	content, err := os.ReadFile(intent.SaveTo)
	require.NoError(t, err)
	require.Contains(t, string(content), "Oslo,12")
}

func TestAPageCannotFillTheDisk(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/huge", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Length", "9000000000")
		_, _ = w.Write(make([]byte, 1<<16))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	site.page("/{$}", `<a href=/huge>Huge</a>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Contains(t, page.click(`link "Huge"`).Downloads[0].Status, "1 GiB")
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Download the archive"})
	require.ErrorContains(t, err, "download that failed")
	kept, err := os.ReadDir(files.OwnFolder(a.Home.Dir))
	require.NoError(t, err)
	require.Empty(t, kept)
}

func TestAnUploadIsLearnedAsAFileInputOrRefused(t *testing.T) {
	t.Parallel()
	const send = `<p id=out>waiting</p><script>
		const post = async (body) => out.innerText = (await (await fetch('/api/papers', {method: 'POST', body})).json()).receipt;
		const asForm = (file) => { const data = new FormData(); data.append('paper', file); return data; };
		const pick = (then) => Object.assign(document.createElement('input'), {type: 'file', onchange: (e) => then(e.target.files[0])}).click();
		</script>`
	for name, c := range map[string]struct {
		page, control, submit, input string
	}{
		"form": {
			`<form action=/papers method=post enctype=multipart/form-data><input type=file name=paper><button>Send</button></form>`,
			`file "paper"`, `button "Send"`, "paper",
		},
		"chooser": {`<button onclick="pick((file) => post(asForm(file)))">Attach</button>` + send, `button "Attach"`, "", "file"},
		"changed": {
			`<button onclick="pick(async (file) => post(JSON.stringify({name: file.name, data: btoa((await file.text()).toUpperCase())})))">Attach</button>` + send,
			`button "Attach"`, "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, site, received := browsingAgent(t), newPageSite(t), make(chan string, 2)
			site.page("/{$}", c.page)
			receive := func(r *http.Request) {
				if file, header, err := r.FormFile("paper"); err == nil {
					content, _ := io.ReadAll(file)
					received <- header.Filename + " " + string(content)
				}
			}
			site.HandleFunc("/papers", func(w http.ResponseWriter, r *http.Request) {
				receive(r)
				writePage(w, "<p id=out>Paper received</p>")
			})
			site.HandleFunc("/api/papers", func(w http.ResponseWriter, r *http.Request) {
				receive(r)
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, `{"receipt":"Paper received"}`)
			})
			paper := func(folder, name string) string {
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("text of "+name), 0o600))
				return filepath.Join(folder, name)
			}
			own := t.TempDir()
			_, err := a.Home.ChangeSettings(func(s *home.Settings) error {
				s.FileFolders = []string{own}
				return nil
			})
			require.NoError(t, err)
			page := readPage(t, a, teach.PageRequest{URL: site.url})
			secret, downloaded := paper(a.Home.Dir, "secret.txt"), paper(files.OwnFolder(a.Home.Dir), "statement.txt")
			require.NoError(t, os.Symlink(secret, filepath.Join(own, "link.txt")))
			for _, path := range []string{secret, filepath.Join(own, "link.txt"), paper(t.TempDir(), "other.txt"), downloaded} {
				_, err := page.perform(teach.Action{Kind: "upload", Ref: page.ref(c.control), Values: []string{path}})
				require.ErrorIs(t, err, replay.ErrFolderNotAllowed)
			}

			require.Equal(t, "file", page.click(c.control).Dialog.Type)
			require.Nil(t, page.do(teach.Action{Kind: "dismiss"}).Dialog)
			page.do(teach.Action{Kind: "upload", Ref: page.ref(c.control), Values: []string{paper(own, "deed.txt")}})
			if c.submit != "" {
				page.click(c.submit)
			}
			finish := teach.Finish{Description: "Upload a paper", Answer: page.ref("Paper received"), KeepOpen: true}
			browsed, err := a.Sessions.Finish(t.Context(), page.Session, finish)
			if c.input == "" {
				require.ErrorContains(t, err, "may have sent the file")
				require.Contains(t, fmt.Sprint(browsed.Notes), "Look there before you upload it again")
				return
			}
			require.NoError(t, err)
			require.Equal(t, "deed.txt text of deed.txt", <-received)
			if c.submit == "" {
				page.do(teach.Action{Kind: "upload", Ref: page.ref(c.control), Values: []string{paper(own, "lease.txt")}})
				browsed, err = a.Sessions.Finish(t.Context(), page.Session, finish)
				require.NoError(t, err)
				require.Equal(t, 2, browsed.LearnedFrom)
				<-received
			}
			result, err := a.Runner.Run(t.Context(), browsed.Skill, replay.Call{
				Inputs: map[string]string{c.input: paper(own, "will.txt")}, Confirm: true,
			})
			require.NoError(t, err)
			require.Equal(t, replay.Succeeded, result.Status, result.Reason)
			require.Equal(t, "will.txt text of will.txt", <-received)
		})
	}
}
