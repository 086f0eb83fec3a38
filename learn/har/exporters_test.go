package har_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/har"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func archiveOf(entries ...string) string {
	return `{"log":{"entries":[` + strings.Join(entries, ",") + `]}}`
}

func answered(response string) string {
	return `{"request":{"method":"GET","url":"https://a.example/"},"response":{` + response + `}}`
}

func posted(request string) string {
	return `{"request":{"method":"POST","url":"https://a.example/",` + request + `},"response":{"status":204}}`
}

func packed(encoding, text string) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "zstd":
		w, _ = zstd.NewWriter(&out)
	default:
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	}
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

func encoded(encoding string, body []byte) string {
	return answered(fmt.Sprintf(`"status":200,"headers":[{"name":"Content-Encoding","value":%q}],"content":{"encoding":"base64","text":%q}`,
		encoding, base64.StdEncoding.EncodeToString(body)))
}

// An exporterCase is one entry, with a part of its summary and the reason that it is incomplete.
type exporterCase struct{ name, entry, want, incomplete string }

func summary(x trace.Exchange) string {
	var frames []string
	for _, frame := range x.Frames {
		frames = append(frames, fmt.Sprintf("{%t %v}", frame.Sent, frame.Data))
	}
	return fmt.Sprintf("%d sent<%s> got<%s> %v %v %v", x.Status, x.RequestBody, x.ResponseBody, x.RequestHeader, x.ResponseHeader, frames)
}

func exporterCases() []exporterCase {
	const form = `"mimeType":"application/x-www-form-urlencoded"`
	return []exporterCase{
		{"gzip left packed", encoded("gzip", packed("gzip", "plain")), "got<plain>", ""},
		{"deflate left packed", encoded("deflate", packed("deflate", "plain")), "got<plain>", ""},
		{"bare deflate left packed", encoded("deflate", packed("bare", "plain")), "got<plain>", ""},
		{"zstd left packed", encoded("zstd", packed("zstd", "plain")), "got<plain>", ""},
		{"brotli left packed", encoded("br", []byte("\x0b\x02\x80plain\x03")), "got<plain>", ""},
		{"gzip unpacked under its header", encoded("gzip", []byte("plain")), "got<plain>", ""},
		{"brotli unpacked under its header", encoded("br", []byte("plain")), "got<plain>", ""},
		{"another charset keeps its bytes", encoded("", []byte("caf\xe9")), "got<caf\xe9>", ""},
		{"plain text called base64", answered(`"content":{"encoding":"base64","text":"{\"a\":1}"}`), `got<{"a":1}>`, ""},
		{"JSON called a script", answered(`"content":{"mimeType":"text/javascript","text":"\n{\"a\":1}"}`), `{"a":1}>`, ""},
		{
			"JSONP in base64",
			answered(`"content":{"mimeType":"text/javascript","encoding":"base64","text":"ZihbMV0p"}`), "got<f([1])>", "",
		},
		{
			"numbers as text and text as numbers", answered(`"status":"201","headers":[{"name":"X-N","value":7}]`),
			"201 sent<> got<> map[] map[X-N:[7]]", "",
		},
		{"no response", answered(`"status":-1,"content":{"mimeType":"x-unknown","size":-1}`), "0 sent<> got<> map[] map[]", ""},
		{"a revalidated copy", answered(`"status":304,"content":{"text":"kept"}`), "200 sent<> got<kept>", ""},
		{
			"a redirect only as a field", answered(`"status":302,"redirectURL":"/b","content":{"mimeType":"image/png"}`),
			"Location:[/b]", "",
		},
		{"cookies only as a list", answered(`"cookies":[{"name":"a","value":"1"}]`), "Set-Cookie:[a=1]", ""},
		{"cookies joined by commas", answered(`"headers":[{"name":"Set-Cookie","value":"a=1; Path=/, b=2"}],"cookies":[{"name":"a","value":"1"},{"name":"b","value":"2"}]`), "Set-Cookie:[a=1 b=2]", ""},
		{"a body left out", answered(`"status":200,"content":{"size":90}`), "got<>", "was not exported"},
		{"a body cut short", answered(`"status":200,"content":{"size":90,"text":"<p>"}`), "got<<p>>", "cut the response's body short"},
		{"bytes that are not UTF-8", answered("\"content\":{\"text\":\"caf\xe9\"}"), "got<caf", "not UTF-8"},
		{
			"text wins over params",
			posted(`"postData":{` + form + `,"text":"q=a%20b","params":[{"name":"q","value":"a%20b"}]}`), "sent<q=a%20b>", "",
		},
		{"decoded params", posted(`"bodySize":8,"postData":{` + form + `,"params":[{"name":"q","value":"5% a"}]}`), "sent<q=5%25+a>", ""},
		{
			"encoded params", posted(`"bodySize":8,"postData":{` + form + `,"params":[{"name":"q","value":"5%25+a"}]}`),
			"sent<q=5%25+a>", "",
		},
		{
			"a file among params",
			posted(`"postData":{"mimeType":"multipart/form-data","params":[{"name":"f","fileName":"a.txt"}]}`), `filename="a.txt"`, "",
		},
		{
			"a part's header among the request's",
			posted(`"headers":[{"name":"Content-Disposition","value":"form-data"}],"postData":{"mimeType":"multipart/form-data","text":"x"}`),
			"map[Content-Type:[multipart/form-data]]", "",
		},
		{"a request in base64", posted(`"postData":{"encoding":"base64","text":"e30="}`), "sent<{}>", ""},
		{
			"a request left out",
			posted(`"headers":[{"name":"Content-Length","value":"9"}],"postData":{"text":null,"params":[]}`), "sent<>",
			"request's body was not exported",
		},
		{"socket messages", `{"request":{"method":"GET","url":"wss://a.example/"},"_webSocketMessages":[
			{"type":"send","opcode":1,"data":"AP8="},{"type":"receive","opcode":2,"data":"AP8="}]}`, "[{true [65 80 56 61]} {false [0 255]}]", ""},
	}
}

func TestReadsWhatExportersWrite(t *testing.T) {
	t.Parallel()
	for _, c := range exporterCases() {
		file, err := har.Read(strings.NewReader(archiveOf(c.entry)))
		require.NoError(t, err, c.name)
		require.Len(t, file.Recording.Exchanges, 1, c.name)
		require.Contains(t, summary(file.Recording.Exchanges[0]), c.want, c.name)
		reasons := strings.Join(slices.Collect(maps.Keys(file.Incomplete)), "")
		require.Contains(t, reasons, c.incomplete, c.name)
		require.Equal(t, c.incomplete == "", reasons == "", "%s: %s", c.name, reasons)
	}
}

func TestEverySpellingOfATimeIsRead(t *testing.T) {
	t.Parallel()
	want := time.Date(2031, 2, 3, 4, 5, 6, 0, time.UTC)
	for _, spelling := range []string{
		`"2031-02-03T04:05:06Z"`, `"2031-02-03T06:05:06.0000000+02:00"`, `"2031-02-03T06:05:06.000+0200"`,
		`"2031-02-03 04:05:06"`, fmt.Sprint(want.UnixMilli()),
	} {
		file, err := har.Read(strings.NewReader(archiveOf(`{"startedDateTime":`+spelling+`,`+answered("")[1:], posted(`"a":1`))))
		require.NoError(t, err)
		first, undated := file.Recording.Exchanges[0], file.Recording.Exchanges[1]
		require.True(t, want.Equal(first.Started), spelling)
		require.Equal(t, "POST", undated.Method)
	}
}

func TestAttachedBodiesComeFromTheFolderOrTheArchiveAndNowhereElse(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := filepath.Join(outside, "in")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o600))
	require.NoError(t, os.Symlink("../private", filepath.Join(dir, "link")))
	files := map[string]string{"1.json": `{"a":1}`, "2.dat": "q=1", "3.jsonl": `{"type":"send","opcode":1,"data":"A"}` + "\n", "har.har": archiveOf(
		answered(`"content":{"_file":"1.json"}`), posted(`"postData":{"text":"","_file":"2.dat"}`),
		`{"_resourceType":"websocket",`+answered(`"content":{"_file":"3.jsonl"}`)[1:],
		answered(`"content":{"_file":"../private"}`), answered(`"content":{"_file":"link"}`), answered(`"content":{"_file":"."}`),
	)}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, _ = io.WriteString(w, text)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a.ZIP"), zipped.Bytes(), 0o600))

	for _, path := range []string{filepath.Join(dir, "har.har"), filepath.Join(outside, "a.ZIP")} {
		file, err := har.ReadFile(path)
		require.NoError(t, err)
		x := file.Recording.Exchanges
		require.Equal(t, `{"a":1} q=1`, string(x[0].ResponseBody)+" "+string(x[1].RequestBody))
		require.Equal(t, []trace.Frame{{Sent: true, Data: []byte("A")}}, x[2].Frames)
		require.Equal(t, map[string]int{"an attached body is not beside the HAR": 3}, file.Incomplete)
	}
}

func TestReadsACompressedHAR(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a.zhar")
	require.NoError(t, os.WriteFile(path, packed("deflate", sample), 0o600))
	file, err := har.ReadFile(path)
	require.NoError(t, err)
	require.Len(t, file.Recording.Exchanges, 2)
}
