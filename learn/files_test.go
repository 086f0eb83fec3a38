package learn_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A depot is a site that takes files and gives them.
type depot struct {
	*httptest.Server
	uploads atomic.Int64
	// download answers a request for a report.
	download atomic.Pointer[http.HandlerFunc]
}

func newDepot(t *testing.T) *depot {
	d, mux := &depot{}, http.NewServeMux()
	receipt := func(w http.ResponseWriter, label, name, media string, content io.Reader) {
		d.uploads.Add(1)
		hash := sha256.New()
		_, _ = io.Copy(hash, content)
		w.Header().Set("Content-Type", "application/json")
		if label == "overloaded" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintf(w, `{"label":%q,"stored":%q,"media":%q,"hash":"%x"}`, label, name, media, hash.Sum(nil))
	}
	mux.HandleFunc("POST /papers", func(w http.ResponseWriter, r *http.Request) {
		parts, _ := r.MultipartReader()
		first, _ := parts.NextPart()
		label, _ := io.ReadAll(first)
		file, _ := parts.NextPart()
		receipt(w, string(label), file.FileName(), file.Header.Get("Content-Type"), file)
	})
	mux.HandleFunc("PUT /shelf/{name}", func(w http.ResponseWriter, r *http.Request) {
		receipt(w, "", r.PathValue("name"), r.Header.Get("Content-Type"), r.Body)
	})
	mux.HandleFunc("GET /report", func(w http.ResponseWriter, r *http.Request) { (*d.download.Load())(w, r) })
	d.serve("application/pdf", "", "")
	d.Server = httptest.NewServer(mux)
	t.Cleanup(d.Close)
	return d
}

// serve sets what a request for a report gets. With no body it is the town's report.
func (d *depot) serve(media, name, body string) {
	d.download.Store(new(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, body := name, body
		if town := r.URL.Query().Get("town"); body == "" {
			name, body = town+".pdf", "%PDF\x00\xff "+town
		}
		if w.Header().Set("Content-Type", media); name != "" {
			w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
		}
		_, _ = io.WriteString(w, body)
	})))
}

func (d *depot) record(t *testing.T, method, path, media string, body []byte, inputs map[string]string) learn.Recording {
	request, err := http.NewRequestWithContext(t.Context(), method, d.URL+path, bytes.NewReader(body))
	require.NoError(t, err)
	if media != "" {
		request.Header.Set("Content-Type", media)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return learn.Recording{Inputs: inputs, Exchanges: []learn.Exchange{{
		Started: time.Now(), Kind: "fetch", Method: method, URL: d.URL + path, RequestHeader: request.Header, RequestBody: body,
		Status: response.StatusCode, ResponseHeader: response.Header, ResponseBody: answer,
	}}}
}

func (d *depot) recordForm(t *testing.T, label, name, content string, inputs map[string]string) learn.Recording {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	require.NoError(t, writer.WriteField("label", label))
	part, err := writer.CreateFormFile("paper", name)
	require.NoError(t, err)
	_, _ = io.WriteString(part, content)
	require.NoError(t, writer.Close())
	inputs["label"] = label
	return d.record(t, http.MethodPost, "/papers", writer.FormDataContentType(), body.Bytes(), inputs)
}

// learnShared learns a task, and returns the skill as its buyer would have it.
func learnShared(t *testing.T, intent string, private []string, recordings ...learn.Recording) *skill.Skill {
	learned, err := learn.Learn(recordings, intent)
	require.NoError(t, err)
	whole, err := json.Marshal([]any{learned[0], learned[0].Local})
	require.NoError(t, err)
	for _, text := range private {
		require.NotContains(t, string(whole), text)
	}
	source, err := sharing.ShapeOf(learned[0]).Marshal()
	require.NoError(t, err)
	bought, err := skill.Parse(source)
	require.NoError(t, err)
	require.Equal(t, "wayfare/v2", bought.Format)
	require.Equal(t, learned[0].ID, bought.ID)
	return bought
}

type anyFile struct{}

func (anyFile) Open(path string) (*os.File, error)       { return os.Open(path) }
func (anyFile) OpenFolder(path string) (*os.Root, error) { return os.OpenRoot(path) }

func writeFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func requireReceipt(t *testing.T, result replay.Result, label, name, media string, content []byte) {
	t.Helper()
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.JSONEq(t, fmt.Sprintf(`{"label":%q,"stored":%q,"media":%q,"hash":"%x"}`, label, name, media, sha256.Sum256(content)),
		string(result.Result))
}

func TestAnUploadIsLearnedAsAFileInputAndStreamedOnce(t *testing.T) {
	d := newDepot(t)
	s := learnShared(t, "Upload a paper", []string{"diagnosis", "payslip", "confidential"},
		d.recordForm(t, "Harbour", "diagnosis.pdf", "\x00confidential", map[string]string{}),
		d.recordForm(t, "Orchard", "payslip.pdf", "", map[string]string{}))
	require.Contains(t, s.Inputs, skill.Input{Name: "paper", Type: skill.TypeFile, Required: true})

	content := bytes.Repeat([]byte("\x00\xffchart\r\n"), 4<<20)
	call := replay.Call{Inputs: map[string]string{"label": "Quay", "paper": writeFile(t, "tide chart.png", content)}, Confirm: true}
	d.uploads.Store(0)
	runner := &replay.Runner{}
	require.Equal(t, replay.CodeInvalidInput, runner.Run(t.Context(), s, call).Code, "a run with no Files, as the market's")
	call.Files, call.Confirm = anyFile{}, false
	require.Equal(t, replay.CodeConfirmRequired, runner.Run(t.Context(), s, call).Code)
	require.Zero(t, d.uploads.Load())

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call.Confirm = true
	result := runner.Run(t.Context(), s, call)
	runtime.ReadMemStats(&after)
	requireReceipt(t, result, "Quay", "tide chart.png", "image/png", content)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(len(content)/4))

	call.Inputs["label"] = "overloaded"
	require.Equal(t, replay.OutcomeUnknown, runner.Run(t.Context(), s, call).Status)
	require.EqualValues(t, 2, d.uploads.Load())
}

func TestAnExampleThatGivesAFilesTextIsLearnedAsText(t *testing.T) {
	d := newDepot(t)
	s := learnShared(t, "Upload a list", []string{"groceries", "marlin"},
		d.recordForm(t, "Harbour", "groceries.json", "marlin spike", map[string]string{"text": "marlin spike"}),
		d.recordForm(t, "Orchard", "groceries.json", "pruning saw\r\n", map[string]string{"text": "pruning saw"}))
	path := writeFile(t, "secret", []byte("never read"))
	call := replay.Call{Inputs: map[string]string{"label": "Quay", "text": path}, Confirm: true, Files: anyFile{}}
	requireReceipt(t, new(replay.Runner).Run(t.Context(), s, call), "Quay", "upload.json", "application/json", []byte(path))
}

func TestAFileThatIsAWholeBodyIsLearned(t *testing.T) {
	d := newDepot(t)
	s := learnShared(t, "Put a picture on the shelf", []string{"passport", "/home/"},
		d.record(t, http.MethodPut, "/shelf/passport.png", "image/png", []byte("\x89PNG\x00"),
			map[string]string{"picture": "/home/me/passport.png"}))
	content := []byte("%PDF\x00")
	call := replay.Call{Inputs: map[string]string{"picture": writeFile(t, "a b.pdf", content)}, Confirm: true, Files: anyFile{}}
	requireReceipt(t, new(replay.Runner).Run(t.Context(), s, call), "", "a b.pdf", "application/pdf", content)
}

func TestADownloadIsSavedUnderASafeNameAndOverwritesNothing(t *testing.T) {
	d, folder := newDepot(t), t.TempDir()
	s := learnShared(t, "Download a town's report", []string{"standin7", "returning", "PDF"},
		d.record(t, http.MethodGet, "/report?town=Bergen", "", nil, map[string]string{"town": "Bergen"}),
		d.record(t, http.MethodGet, "/report?town=Tromso", "", nil, map[string]string{"town": "Tromso"}))
	run := func(saveTo string) replay.Result {
		return new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"town": "Oslo"}, SaveTo: saveTo, Files: anyFile{}})
	}
	result := run(folder)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.JSONEq(t, fmt.Sprintf(`{"path":%q,"name":"Oslo.pdf","bytes":11,"media_type":"application/pdf","sha256":"%x"}`,
		filepath.Join(folder, "Oslo.pdf"), sha256.Sum256([]byte("%PDF\x00\xff Oslo"))), string(result.Result))
	require.Equal(t, replay.Succeeded, run(filepath.Join(folder, "mine.pdf")).Status)

	d.serve("application/pdf", "Oslo.pdf", "second")
	require.Equal(t, replay.Succeeded, run(folder).Status)
	require.Equal(t, replay.CodeInvalidInput, run(filepath.Join(folder, "mine.pdf")).Code)
	require.Equal(t, replay.CodeInvalidInput, run("").Code)
	d.serve("text/plain", "../../.bashrc", "third")
	require.Equal(t, replay.CodeNotFound, run(folder).Code, "a file under another name may be a placeholder")
	s.Local.Exact = []string{"town"}
	require.Equal(t, replay.Succeeded, run(folder).Status)

	for media, body := range map[string]string{
		"application/pdf":  "<!DOCTYPE html><p>No such town",
		"text/html":        "<p>No such town",
		"application/json": `{"queued":true}`,
	} {
		d.serve(media, "", body)
		require.Equal(t, replay.Failed, run(folder).Status, media)
	}
	d.download.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "cut short")
	})))
	require.Equal(t, replay.Failed, run(folder).Status)

	saved := map[string]string{}
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		saved[entry.Name()] = strings.TrimPrefix(string(content), "%PDF\x00\xff ")
	}
	require.Equal(t, map[string]string{"Oslo.pdf": "Oslo", "mine.pdf": "Oslo", "Oslo (2).pdf": "second", "bashrc": "third"}, saved)
}
