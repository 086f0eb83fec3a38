package har_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/learn/har"
)

const sample = `{"log": {"pages": [{"id": 1}], "entries": [
 {"startedDateTime": "2026-01-02T03:04:06Z", "request": {"method": "post", "url": "https://a.example/second",
   "headers": [{"name": ":path", "value": "/second"}], "cookies": [{"name": "s", "value": "1"}],
   "postData": {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "q", "value": "é &"}]}},
  "response": {"status": 200, "headers": [{"name": "set-cookie", "value": "a=1\nb=2"}],
   "content": {"mimeType": "application/json", "encoding": "base64", "text": "e30="}}},
 {"startedDateTime": "2026-01-02T03:04:05Z", "request": {"method": "GET", "url": "https://a.example/first"},
  "response": {"status": "odd", "headers": {}, "content": {"mimeType": "text/plain", "text": "a \"b\" \\"}}},
 {"request": {"method": "GET", "url": "https://a.example/a.png"}, "response": {"content": {"mimeType": "image/png", "text": "pixels"}}},
 {"request": {"method": "CONNECT", "url": "https://a.example:443"}},
 {"request": {"method": "GET", "url": "data:,x"}}
]}}`

func TestEveryEncodingReadsAlike(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	require.NoError(t, err)
	for _, text := range []string{sample, "\ufeff" + sample, utf16} {
		file, err := har.Read(strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, 5, file.Entries)
		require.Equal(t, map[string]int{"proxy tunnel": 1, "not an HTTP request": 1, "image, font, style or script": 1}, file.Skipped)
		first, form := file.Recording.Exchanges[0], file.Recording.Exchanges[1]
		require.Equal(t, `a "b" \`, string(first.ResponseBody))
		require.Equal(t, "POST q=%C3%A9+%26 {}", form.Method+" "+string(form.RequestBody)+" "+string(form.ResponseBody))
		require.Equal(t, "s=1", form.RequestHeader.Get("Cookie"))
		require.Len(t, form.RequestHeader, 2)
		require.Equal(t, []string{"a=1", "b=2"}, form.ResponseHeader.Values("Set-Cookie"))
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	const start = `{"log":{"entries":[`
	for _, c := range [][2]string{
		{" \n", "is empty"},
		{sample[:300], "ends early"},
		{sample[:len(sample)-1], "ends early"},
		{`[1]`, "not a HAR"},
		{`{"log":{}}`, "not a HAR"},
		{start + strings.Repeat("[", 20_000), "more than 1000 levels"},
		{start + `{"a":1} {"a":2}]}}`, "not valid JSON"},
		{start + `{"a":1},]}}`, "not valid JSON"},
		{start + `{"a":tru}]}}`, "not valid JSON"},
		{sample + sample, "more than one HAR"},
		{start + strings.Repeat("0,", 200_001), "more than 200000 entries"},
	} {
		_, err := har.Read(strings.NewReader(c[0]))
		require.ErrorContains(t, err, c[1])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	for _, c := range exporterCases() {
		f.Add(archiveOf(c.entry))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := har.Read(strings.NewReader(text))
		if json.Valid([]byte(text)) && err != nil {
			require.NotContains(t, err.Error(), "not valid JSON")
		}
		counted := len(file.Recording.Exchanges)
		for _, skipped := range file.Skipped {
			counted += skipped
		}
		require.Equal(t, file.Entries, counted)
	})
}
