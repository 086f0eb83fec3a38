package codec_test

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/codec"
)

func FuzzSSE(f *testing.F)        { fuzzCodec(f, "sse") }
func FuzzFlight(f *testing.F)     { fuzzCodec(f, "flight") }
func FuzzSvelteKit(f *testing.F)  { fuzzCodec(f, "sveltekit") }
func FuzzTurbo(f *testing.F)      { fuzzCodec(f, "turbo") }
func FuzzTRPC(f *testing.F)       { fuzzCodec(f, "trpc") }
func FuzzNDJSON(f *testing.F)     { fuzzCodec(f, "ndjson") }
func FuzzDevalue(f *testing.F)    { fuzzCodec(f, "devalue") }
func FuzzSuperJSON(f *testing.F)  { fuzzCodec(f, "superjson") }
func FuzzJSON(f *testing.F)       { fuzzCodec(f, "json") }
func FuzzBase64(f *testing.F)     { fuzzCodec(f, "base64") }
func FuzzVariables(f *testing.F)  { fuzzCodec(f, "variables") }
func FuzzAttributes(f *testing.F) { fuzzCodec(f, "attributes") }
func FuzzComments(f *testing.F)   { fuzzCodec(f, "comments") }

func TestEveryCodecHasAFuzzTarget(t *testing.T) {
	source, err := os.ReadFile("fuzz_test.go")
	require.NoError(t, err)
	for _, c := range codec.All() {
		require.Contains(t, string(source), `fuzzCodec(f, "`+c.Name+`")`)
	}
}

// fuzzCodec starts from the codec's samples, and from those samples nested to just past the limit.
func fuzzCodec(f *testing.F, name string) {
	f.Helper()
	c, _ := codec.ForStep("~" + name)
	deep := strings.Repeat("[", codec.MaxDepth) + "1" + strings.Repeat("]", codec.MaxDepth)
	for _, sample := range samples {
		if sample.codec == name {
			f.Add(sample.text)
			f.Add(strings.Replace(sample.text, "1", deep, 1))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if name == "flight" {
			_, _ = codec.FlightPage(text)
		}
		source := sourceOf(text)
		c.Recognises(source)
		if value, err := c.Decode(source); err == nil {
			requireBounded(t, value, text)
		}
	})
}

func FuzzXML(f *testing.F) {
	f.Add(`<a xmlns:n="u" n:id="1" id="2">text<b>1</b><n:b><![CDATA["]]></n:b><c/></a>`)
	f.Add(strings.Repeat("<a><a/>", 199) + strings.Repeat("</a>", 199))
	f.Fuzz(func(t *testing.T, text string) {
		value, err := codec.ParseXML(xml.NewDecoder(strings.NewReader(text)))
		if err == nil {
			requireBounded(t, value, text)
		}
	})
}

// requireBounded checks that a value is plain JSON, and neither much deeper than the limit nor far larger than its source.
func requireBounded(t *testing.T, value any, source string) {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	require.Less(t, len(encoded), 32<<20+300*len(source))
	// A codec may put its values in an object and a list of its own.
	require.LessOrEqual(t, depthOf(value), codec.MaxDepth+3)
}

func depthOf(value any) (depth int) {
	for item := range codec.Items(value) {
		depth = max(depth, depthOf(item))
	}
	for _, member := range codec.Members(value) {
		depth = max(depth, depthOf(member))
	}
	return depth + 1
}

func TestXMLBecomesObjectsByLocalName(t *testing.T) {
	const text = `<a xmlns:n="u" n:id="1" id="2"> say "hi" <b>1</b><c/><n:b k="&lt;"><![CDATA[\]]></n:b></a>`
	value, err := codec.ParseXML(xml.NewDecoder(strings.NewReader(text)))
	require.NoError(t, err)
	got, err := json.Marshal(value)
	require.NoError(t, err)
	require.JSONEq(t, `{"a":{"@id":"2","#text":"say \"hi\"","b":["1",{"@k":"<","#text":"\\"}],"c":""}}`, string(got))
	_, err = codec.ParseXML(xml.NewDecoder(strings.NewReader(strings.Repeat("<a>", 300))))
	require.ErrorIs(t, err, codec.ErrTooDeep)
}
