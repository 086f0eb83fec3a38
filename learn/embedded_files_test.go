package learn_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A locker is a site that takes a file inside JSON or a form, and quietly keeps no more than lockerBytes of it.
type locker struct {
	depot
	// asked has each request's path, and stored the latest upload.
	asked  []string
	stored lockedFile
}

const lockerBytes = 2 << 20

type lockedFile struct {
	Name, Title, Type, Content string
	Size                       int
}

func newLocker(t *testing.T) *locker {
	l := &locker{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.asked = append(l.asked, r.URL.Path); r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		file := lockedFile{Name: r.FormValue("name"), Content: r.FormValue("content")}
		_ = json.NewDecoder(r.Body).Decode(&file)
		if head, rest, isURL := strings.Cut(file.Content, ";base64,"); isURL {
			file.Type, file.Content = strings.TrimPrefix(head, "data:"), rest
		}
		if content, err := base64.StdEncoding.DecodeString(file.Content); err == nil {
			file.Content = string(content)
		}
		file.Content = file.Content[:min(len(file.Content), lockerBytes)]
		l.stored = file
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"stored":%q,"size":%d}`, file.Name, len(file.Content))
	}))
	t.Cleanup(l.Close)
	return l
}

const (
	recordedName    = "diagnosis.pdf"
	recordedContent = "Strictly confidential, \"and\" private.\n"
)

var recordedBase64 = base64.StdEncoding.EncodeToString([]byte(recordedContent))

// upload records the request as a HAR has it or, with inBrowser, as the browser does.
func (l *locker) upload(t *testing.T, media, body string, inBrowser bool) learn.Recording {
	r := l.record(t, http.MethodPut, "/locker/"+recordedName, cmp.Or(media, "application/json"), []byte(body),
		map[string]string{"paper": "/home/me/" + recordedName})
	if inBrowser {
		r.Uploads = []string{recordedName}
		r.UploadHashes = map[string]string{recordedName: fmt.Sprintf("%x", sha256.Sum256([]byte(recordedContent)))}
	}
	return r
}

func learnEmbedded(t *testing.T, r learn.Recording) *skill.Skill {
	return learnShared(t, "Upload a paper", []string{"diagnosis", "confidential", recordedBase64[:20], "/home/"}, r)
}

func sendFile(t *testing.T, name, content string) replay.Call {
	return replay.Call{Inputs: map[string]string{"paper": writeFile(t, name, []byte(content))}, Confirm: true, Files: anyFile{}}
}

func TestAFileInsideJSONOrAFieldIsLearned(t *testing.T) {
	var parts bytes.Buffer
	writer := multipart.NewWriter(&parts)
	require.NoError(t, cmp.Or(writer.WriteField("name", recordedName), writer.WriteField("content", recordedBase64), writer.Close()))
	const name, binary, text = "tide & chart.png", "\x89PNG\x00\xff\xfb\xff>>>???", "a \"tide\" & ${input.paper}\r\n\\ é"
	for kind, c := range map[string]struct {
		media, body string
		want        lockedFile
	}{
		"base64": {
			body: fmt.Sprintf(`{"name":%q,"content":%q}`, recordedName, recordedBase64), want: lockedFile{Content: binary},
		},
		"with facts": {
			body: fmt.Sprintf(`{"size": %d, "name":%q,"title":"diagnosis","type":"application/pdf","content":%q}`,
				len(recordedContent), recordedName, recordedBase64),
			want: lockedFile{Content: binary, Size: len(binary), Title: "tide & chart", Type: "image/png"},
		},
		"data URL": {
			body: fmt.Sprintf(`{"name":%q,"content":"data:application/pdf;base64,%s"}`, recordedName, recordedBase64),
			want: lockedFile{Content: binary, Type: "image/png"},
		},
		"text": {body: fmt.Sprintf(`{"name":%q,"content":%q}`, recordedName, recordedContent), want: lockedFile{Content: text}},
		"form": {
			media: "application/x-www-form-urlencoded", body: url.Values{"name": {recordedName}, "content": {recordedBase64}}.Encode(),
			want: lockedFile{Content: binary},
		},
		"multipart": {media: writer.FormDataContentType(), body: parts.String(), want: lockedFile{Content: binary}},
	} {
		for _, inBrowser := range []bool{true, false} {
			t.Run(fmt.Sprint(kind, " ", inBrowser), func(t *testing.T) {
				l := newLocker(t)
				s := learnEmbedded(t, l.upload(t, c.media, c.body, inBrowser))
				require.Equal(t, []skill.Input{{Name: "paper", Type: skill.TypeFile, Required: true}}, s.Inputs)
				result := new(replay.Runner).Run(t.Context(), s, sendFile(t, name, c.want.Content))
				require.Equal(t, replay.Succeeded, result.Status, result.Reason)
				c.want.Name = name
				require.Equal(t, c.want, l.stored)
				require.Equal(t, "/locker/"+name, l.asked[len(l.asked)-1])
			})
		}
	}
}

func TestAnEmbeddedFileIsShownByItsPathAndNeverSentWrongly(t *testing.T) {
	l, runner := newLocker(t), new(replay.Runner)
	s := learnEmbedded(t, l.upload(t, "", fmt.Sprintf(`{"name":%q,"content":%q}`, recordedName, recordedContent), true))
	l.asked = nil

	call := sendFile(t, "tides.txt", "high water")
	call.DryRun = true
	prepared, err := replay.Prepare(s)
	require.NoError(t, err)
	preview, _ := runner.Preview(t.Context(), prepared, call, true)
	for _, shown := range []any{runner.Run(t.Context(), s, call), preview} {
		text, err := json.Marshal(shown)
		require.NoError(t, err)
		require.Contains(t, string(text), "the file "+call.Inputs["paper"])
		require.NotContains(t, string(text), "high water")
	}
	require.Equal(t, []string{"/locker/" + filepath.Base(call.Inputs["paper"])}, l.asked, "the preview's read names no folder")

	l.asked, call.DryRun, call.Files = nil, false, nil
	require.Equal(t, replay.CodeInvalidInput, runner.Run(t.Context(), s, call).Code)
	require.Equal(t, replay.CodeInvalidInput, runner.Run(t.Context(), s, sendFile(t, "a.txt", "\xff\xfe")).Code)
	require.Equal(t, replay.CodeTooLarge, runner.Run(t.Context(), s, sendFile(t, "a.txt", strings.Repeat(".", skill.MaxEmbeddedBytes+1))).Code)
	require.Empty(t, l.asked)

	cutShort := runner.Run(t.Context(), s, sendFile(t, "a.txt", strings.Repeat(".", lockerBytes+1)))
	require.Equal(t, replay.OutcomeUnknown, cutShort.Status, cutShort.Reason)

	s.Inputs[0].Type = skill.TypeString
	require.ErrorContains(t, s.Validate(), "takes a file input")
}

func TestAnEmbeddedFileIsNotLearnedIfAnotherWouldBeSentWrongly(t *testing.T) {
	for more, reason := range map[string]string{
		`"chunk":0,"chunks":1`: "in pieces",
		fmt.Sprintf(`"check":"%x"`, sha256.Sum256([]byte(recordedContent))): "works out",
		fmt.Sprintf(`"length":%d`, len(recordedBase64)):                     "works out",
	} {
		for _, inBrowser := range []bool{true, false} {
			r := newLocker(t).upload(t, "", fmt.Sprintf(`{"name":%q,"content":%q,%s}`, recordedName, recordedBase64, more), inBrowser)
			_, err := learn.Learn([]learn.Recording{r}, "Upload a paper")
			require.ErrorContains(t, err, reason)
		}
	}
	for inBrowser, reason := range map[bool]string{true: "cut it up", false: "in pieces"} {
		l := newLocker(t)
		piece := func(text string) learn.Recording {
			return l.upload(t, "", fmt.Sprintf(`{"name":%q,"content":%q}`, recordedName, text), inBrowser)
		}
		r := piece(recordedBase64[:24])
		r.Exchanges = append(r.Exchanges, piece(recordedBase64[24:]).Exchanges...)
		_, err := learn.Learn([]learn.Recording{r}, "Upload a paper")
		require.ErrorContains(t, err, reason)
	}
}

func TestAnUploadTakesNoWordFromTheOtherFilesOfItsFolder(t *testing.T) {
	d := &depot{Server: httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Method == http.MethodPut:
			fmt.Fprintf(w, `{"stored":%q}`, r.URL.Path)
		case r.URL.Path == "/folders/harbour":
			fmt.Fprint(w, `{"items":[{"path":"harbour/journal.txt","type":"file"}]}`)
		default:
			fmt.Fprint(w, `{"items":[]}`)
		}
	}))}
	t.Cleanup(d.Close)
	r := d.record(t, http.MethodGet, "/folders/harbour", "", nil, map[string]string{"folder": "harbour", "paper": recordedName})
	body := fmt.Appendf(nil, `{"type":"file","name":%q,"content":%q}`, recordedName, recordedBase64)
	r.Exchanges = append(r.Exchanges, d.record(t, http.MethodPut, "/folders/harbour/"+recordedName, "application/json", body, nil).Exchanges...)
	call := sendFile(t, "tides.txt", "high water")
	call.Inputs["folder"] = "orchard"
	result := new(replay.Runner).Run(t.Context(), learnEmbedded(t, r), call)
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
}
