package learn_test

import (
	"encoding/json"
	"encoding/xml"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func bodyOf[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // A bad body reads as nothing, which no test expects.
	return body
}

func firstKey[T any](members map[string]T) string {
	return strings.Join(slices.Collect(maps.Keys(members)), "")
}

func TestTheServerReadsAnAwkwardInputAsItWasTyped(t *testing.T) {
	t.Parallel()
	const (
		typed    = `O'Hara "&" <Sø\n>/50% ${x}`
		jsonType = "application/json"
	)
	field := func(r *http.Request) string { return r.FormValue("q") }
	for name, c := range map[string]struct {
		path, header, contentType, body string
		read                            func(*http.Request) string
	}{
		"path":           {path: "/search/NAME", read: func(r *http.Request) string { return strings.TrimPrefix(r.URL.Path, "/search/") }},
		"query":          {path: "/search?q=NAME", read: field},
		"parameter name": {path: "/search?NAME__gt=1", read: func(r *http.Request) string { return strings.TrimSuffix(firstKey(r.URL.Query()), "__gt") }},
		"header":         {path: "/search", header: "X-Ware", read: func(r *http.Request) string { return r.Header.Get("X-Ware") }},
		"form":           {contentType: "application/x-www-form-urlencoded", body: "q=NAME&all=1", read: field},
		"multipart": {
			contentType: "multipart/form-data; boundary=cut", read: field,
			body: "--cut\r\nContent-Disposition: form-data; name=\"q\"\r\n\r\nNAME\r\n--cut--\r\n",
		},
		"JSON": {contentType: jsonType, body: `{"q":["NAME"]}`, read: func(r *http.Request) string { return bodyOf[struct{ Q [1]string }](r).Q[0] }},
		"JSON key": {contentType: jsonType, body: `{"stock":{"NAME":{"all":true}}}`, read: func(r *http.Request) string {
			return firstKey(bodyOf[struct{ Stock map[string]struct{} }](r).Stock)
		}},
		"XML": {contentType: "text/xml", body: `<find><q>NAME</q></find>`, read: func(r *http.Request) string {
			var body struct {
				Q string `xml:"q"`
			}
			_ = xml.NewDecoder(r.Body).Decode(&body)
			return body.Q
		}},
		"SQL": {path: "/search?q=" + url.QueryEscape("select * from t where a = 'NAME'"), read: func(r *http.Request) string {
			literal := strings.TrimSuffix(strings.TrimPrefix(field(r), "select * from t where a = '"), "'")
			return strings.NewReplacer("''", "'", "'", " BROKEN ").Replace(literal)
		}},
		"GraphQL variable": {
			contentType: jsonType, body: `{"query":"query Find($q: String) { ware(q: $q) { shelf } }","variables":{"q":"NAME"}}`,
			read: func(r *http.Request) string { return bodyOf[struct{ Variables struct{ Q string } }](r).Variables.Q },
		},
		"GraphQL argument": {contentType: jsonType, body: `{"query":"{ ware(q: \"NAME\") { shelf } }"}`, read: func(r *http.Request) string {
			document, err := parser.ParseQuery(&ast.Source{Input: bodyOf[struct{ Query string }](r).Query})
			if err != nil {
				return ""
			}
			return document.Operations[0].SelectionSet[0].(*ast.Field).Arguments[0].Value.Raw
		}},
	} {
		fromOneAndTwo(t, name, func(t *testing.T, recordings int) {
			site := newStore(t)
			site.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
				shelves := map[string]string{wares[0].name: wares[0].shelf, wares[1].name: wares[1].shelf, typed: "attic99"}
				writeJSON(w, map[string]string{"shelf": shelves[c.read(r)]})
			})
			s := site.teach(t, recordings, func(b *browser, w ware) {
				if c.header != "" {
					b.header.Set(c.header, w.name)
				}
				if c.body != "" {
					b.post("/search", c.contentType, w.fill(c.body))
				} else {
					b.get(w.fill(c.path))
				}
			})
			require.False(t, effects.MayWrite(s))
			result := run(t, s, "name", typed)
			require.JSONEq(t, `{"shelf":"attic99"}`, string(result.Result), result.Reason)
		})
	}
}

func TestAnInputMaySpanPathSegments(t *testing.T) {
	t.Parallel()
	site := newStore(t)
	site.HandleFunc("/files/{path...}", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, map[string]string{"size": "bytes" + strconv.Itoa(len(r.URL.EscapedPath()))})
	})
	s := teach(t, "Show a size", site.visit(t, "log", "bytes10").get("/files/log"), site.visit(t, "maps/old/bay", "bytes19").get("/files/maps/old/bay"))
	require.JSONEq(t, `{"size":"bytes13"}`, string(run(t, s, "name", "ab/cde").Result))
	require.Equal(t, replay.CodeInvalidInput, run(t, s, "name", "a/../../admin").Code)
}

func TestTimesAndRandomValuesAreMadeAfresh(t *testing.T) {
	t.Parallel()
	const recordings = 2
	site := newStore(t)
	sent := make(chan *http.Request, recordings+1)
	site.serveWare("/search", "NAME", `{"shelf":"SHELF"}`, func(r *http.Request) string {
		sent <- r
		return r.FormValue("q")
	})
	then := time.Now().Add(-72 * time.Hour)
	s := site.teach(t, recordings, func(b *browser, w ware) {
		then = then.Add(time.Hour)
		b.header.Set("X-Request-Id", uuid.NewString())
		b.get("/search?" + url.Values{
			"q": {w.name}, "_": {strconv.FormatInt(then.UnixMilli(), 10)}, "since": {then.Add(-time.Hour).UTC().Format(time.RFC3339)}, "r": {"0.81234567" + w.number},
		}.Encode())
		b.recording.Exchanges[0].Started = then
	})
	requireUnseenShelf(t, s)
	recorded := <-sent
	<-sent
	replayed := <-sent
	millis, err := strconv.ParseInt(replayed.FormValue("_"), 10, 64)
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), time.UnixMilli(millis), time.Minute)
	since, err := time.Parse(time.RFC3339, replayed.FormValue("since"))
	require.NoError(t, err)
	require.WithinDuration(t, time.Now().Add(-time.Hour), since, time.Minute)
	require.NoError(t, uuid.Validate(replayed.Header.Get("X-Request-Id")))
	require.NotEqual(t, recorded.Header.Get("X-Request-Id"), replayed.Header.Get("X-Request-Id"))
	require.NotEqual(t, recorded.FormValue("r"), replayed.FormValue("r"))
}
