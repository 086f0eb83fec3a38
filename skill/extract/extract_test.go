package extract_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

func doc(contentType, body string) *extract.Doc {
	return extract.NewDoc(&url.URL{Scheme: "https", Host: "shop.example"}, http.StatusOK, http.Header{"Content-Type": {contentType}}, []byte(body))
}

func rope(template.Ref) (string, error) { return "rope", nil }

func TestOnlyAnObjectOfRecordsIsReadAsEntries(t *testing.T) {
	t.Parallel()
	outcome := skill.Outcome{As: skill.AsData, From: skill.Selector{
		In: skill.JSON, Rows: "/stock/~entries/*", Where: []skill.Match{{Path: "/key", Is: skill.Equals, Value: "${input.name}"}},
	}}
	for body, empty := range map[string]bool{`{"stock":{"rope":{},"tar":{}}}`: false, `{"stock":{}}`: true, `{"stock":[]}`: true} {
		answer, err := doc("application/json", body).Outcome(outcome, rope)
		require.NoError(t, err, body)
		require.Equal(t, empty, answer.Empty, body)
	}
	for _, body := range []string{`{"stock":{"message":"try later"}}`, `{"stock":"closed"}`, `{}`} {
		_, err := doc("application/json", body).Outcome(outcome, rope)
		require.Error(t, err, body)
	}
}

func TestEntriesThatAreNoPairsAreNoRecords(t *testing.T) {
	t.Parallel()
	for rows, body := range map[string]string{"/~entries": `{}`, "/a~entries/*": `{"a~entries":[1]}`} {
		_, err := doc("application/json", body).Outcome(skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: rows}}, rope)
		require.Error(t, err, rows)
	}
}

func TestASmallPageCannotGiveAHugeResult(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20)
	nested := strings.Repeat("<div>y", 100) + long
	for _, c := range []struct{ as, rows, body string }{
		{skill.AsTable, "tr", "<table><tr><th>" + long + strings.Repeat("<tr><td>", 100)},
		{skill.AsPage, "", strings.Repeat("<a href=#></a>", 100)},
		{skill.AsList, "div", nested},
	} {
		page := doc("text/html", c.body)
		page.URL.RawQuery = long
		_, err := page.Outcome(skill.Outcome{As: c.as, From: skill.Selector{In: skill.HTML, Rows: c.rows}}, rope)
		require.ErrorIs(t, err, extract.ErrTooLarge, c.as)
	}
	_, err := doc("text/html", nested).Values(skill.Selector{In: skill.HTML, Rows: "div"}, rope)
	require.ErrorIs(t, err, extract.ErrTooLarge)
}

func TestAPagesJSONIsReadOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	page := doc("text/html", `<script id=state type="application/json">{"a":"b"}</script>`)
	answer, err := page.Outcome(skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Path: "/~scripts/state/a"}}, rope)
	require.NoError(t, err)
	require.Equal(t, "b", answer.Value)
	_, err = page.Outcome(skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}}, rope)
	require.Error(t, err)
}

// FuzzOutcome reads any body in every way. An answer must be JSON, and empty only if it shows nothing.
func FuzzOutcome(f *testing.F) {
	f.Add("application/json", `)]}',{"a":[{"b":"rope"},null],"c":{"d":{}}}`, "/a/*", "/b")
	f.Add("application/json", `cb({"c":{"rope":[1]}});`, "/c/~entries/*", "/key")
	f.Add("text/xml", `<?xml version="1.0" encoding="latin1"?><a x="1"><b>rope</b><b/></a>`, "/a/b/*", "")
	f.Add("text/html; charset=shift_jis", "<table><tr><th colspan=9>\xff<tr><td><a href=/x>rope</table>", "tr", "td")
	f.Add("text/html", `<script type="application/ld+json">["rope"]</script><textarea>a</textarea>`, "/~scripts/application~1ld+json/*", "")
	f.Fuzz(func(t *testing.T, contentType, body, rows, path string) {
		d := doc(contentType, body)
		for as, formats := range map[string][]string{
			skill.AsData: {skill.JSON, skill.XML}, skill.AsTable: {skill.HTML}, skill.AsList: {skill.HTML},
			skill.AsPage: {skill.HTML}, skill.AsText: {skill.Text}, skill.AsStatus: {skill.Header},
		} {
			for _, format := range formats {
				from := skill.Selector{In: format, Rows: rows, Where: []skill.Match{{Path: path, Is: skill.Contains, Value: "${input.name}"}}}
				_, err := d.Values(from, rope)
				require.NoError(t, err)
				if answer, err := d.Outcome(skill.Outcome{As: as, From: from}, rope); err == nil {
					_, err = json.Marshal(answer.Value)
					require.NoError(t, err)
					require.False(t, answer.Empty && extract.Flatten(answer.Value) != "" && as != skill.AsText)
				}
			}
		}
	})
}

// FuzzPointers checks that each pointer from a walk leads back to its value.
func FuzzPointers(f *testing.F) {
	f.Add(`{"a/b":[{"~":1},[2]],"~entries":{"7":{"key":true}},"":"x"}`)
	f.Add(`<a b="1"><c>2</c><c><d>3</d></c>4</a>`)
	f.Fuzz(func(t *testing.T, body string) {
		d := doc("text/xml", body)
		root, _ := d.Data(d.Format())
		isData := func(key string) bool { return strings.ContainsAny(key, "0123456789") }
		extract.WalkKeyed(root, "", isData, func(path string, value any) {
			// A key that is a star cannot be told from every item.
			if _, isScalar := extract.Scalar(value); isScalar && !strings.ContainsAny(body, `*\`) {
				require.Contains(t, extract.At(root, path), value, path)
			}
		})
	})
}
