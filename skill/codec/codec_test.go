package codec_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/skill/codec"
)

func sourceOf(text string) codec.Source {
	s := codec.Source{Text: text}
	s.JSON, _ = codec.ParseJSON(text)
	if page, err := goquery.NewDocumentFromReader(strings.NewReader(text)); err == nil && strings.HasPrefix(text, "<") {
		s.Page = page.Selection
	}
	return s
}

func decode(t *testing.T, name, text string) (any, error) {
	t.Helper()
	c, ok := codec.ForStep("~" + name)
	require.True(t, ok)
	return c.Decode(sourceOf(text))
}

const trpcError = `{"error":{"message":"NOT_FOUND","code":-32004,"data":{"code":"NOT_FOUND","httpStatus":404}}}`

// The samples of devalue, turbo-stream and tRPC's stream follow the output of devalue 6, turbo-stream 2.4 and tRPC 11.
var samples = []struct{ codec, text, want string }{
	{"json", `for (;;);{"a":"\u00e9\ud83d\ude00\n"}`, `{"a":"é😀\n"}`},
	{"json", ")]}',\n[1]", `[1]`},
	{"json", `{}&&{"a":1}`, `{"a":1}`},
	{"json", `/*{"a":1}*/`, `{"a":1}`},
	{"json", `"{\"a\":1}"`, `{"a":1}`},
	{"base64", `eyJhIjoiPz8_In0`, `{"a":"???"}`},
	{"ndjson", "{\"a\":1}\r\n\n{\"a\":2}", `[{"a":1},{"a":2}]`},
	{"ndjson", `{"a":1}`, `[{"a":1}]`},
	{"ndjson", "", `[]`},
	{"sse", ": hi\r\ndata: {\"a\":\r\ndata:1}\r\n\r\nevent: end\ndata: ok\n\ndata: cut", `{"message":[{"a":1}],"end":["ok"]}`},
	{"sse", "data: 1\r\revent: done\r\rdata\r\r", `{"message":["1",""]}`},
	{"superjson", `{"json":{"at":"2031-01-01"},"meta":{"values":{"at":["Date"]}}}`, `{"at":"2031-01-01"}`},
	{
		"devalue",
		`[{"o":1,"when":3,"big":4,"set":5,"map":8,"u":-1,"bare":10,"sp":11},{"name":2,"self":1},"oar",` +
			`["Date","1970-01-01T00:00:00.000Z"],["BigInt","10"],["Set",6,7],1,2,["Map",9,2],"a",["null","k",6],` +
			`[-7,501,500,12],"x"]`,
		`{"o":{"name":"oar","self":null},"when":"1970-01-01T00:00:00.000Z","big":"10","set":[1,2],` +
			`"map":[{"key":"a","value":"oar"}],"u":null,"bare":{"k":1},"sp":["x"]}`,
	},
	{"devalue", `[["ShallowReactive",1],{"data":2},["Ref",3],"oar"]`, `{"data":"oar"}`},
	{
		"sveltekit",
		`{"type":"data","nodes":[null,{"type":"data","data":[{"a":1},"x"]},` +
			`{"type":"data","data":[{"later":1},["Promise",2],1]}]}` + "\n" + `{"type":"chunk","id":1,"data":[[1],"oar"]}`,
		`{"a":"x","later":["oar"]}`,
	},
	{"sveltekit", `{"type":"success","status":200,"data":"[{\"id\":1},7]"}`, `{"id":7}`},
	{
		"turbo",
		`[{"_1":2},"routes/a",{"_3":4},"data",{"_5":6,"_9":10,"_11":12,"_14":-5,"_15":16,"_17":18},"s",{"_7":8},"n",` +
			`"oar","when",["D",0],"set",["S",13],1,"none","later",["P",16],"again",["P",18]]` +
			"\nP16:[[6,20],\"tar\"]\nP18:[[\"Z\",6]]\n",
		`{"routes/a":{"data":{"s":{"n":"oar"},"when":"1970-01-01T00:00:00.000Z","set":[1],"none":null,` +
			`"later":[{"n":"oar"},"tar"],"again":{"n":"oar"}}}}`,
	},
	{"turbo", `<script>window.__reactRouterContext.streamController.enqueue("[{\"_1\":2},\"a\",5]\n");</script>`, `{"a":5}`},
	{"trpc", `[` + trpcError + `,{"result":{"data":{"json":[1]}}}]`, `{"call2":[1]}`},
	{
		"trpc",
		strings.Join([]string{
			`{"0":[[0],[null,0,0]],"1":[[0],[null,0,1]],"2":[[0],[null,0,2]]}`, `[0,0,[[{"result":0}],["result",0,3]]]`,
			`[1,0,[[` + trpcError + `]]]`, `[2,0,[[{"result":0}],["result",0,4]]]`, `[3,0,[[{"data":0}],["data",0,5]]]`,
			`[4,0,[[{"data":0}],["data",0,6]]]`, `{"json":[5,0,[[{"n":"oar"}]]]}`, `[6,0,[[0],[null,1,7]]]`,
			`[7,1,[[1]]]`, `[7,1,[[2]]]`, `[7,0,[[]]]`,
		}, "\n"),
		`{"call1":{"n":"oar"},"call3":[1,2]}`,
	},
	{
		"flight",
		"1:I[5,[],\"\"]\n:HL[\"/a.css\"]\n0:{\"a\":\"$@2\",\"f\":[\"$\",\"$L1\",null,{\"rows\":[{\"n\":\"$$5\"}]}]}\n" +
			"3:T4,é\nx2:{\"text\":\"$3\",\"at\":\"$D2031\",\"same\":\"$0:f:props:rows:0\",\"no\":\"$undefined\"}\n",
		`{"result":{"text":"é\nx","at":"2031","same":{"n":"$5"},"no":null},"props":{"rows":[{"n":"$5"}]},` +
			`"components":[]}`,
	},
	{
		"flight",
		`<script>self.__next_f.push([1,"1:I[5]\n0:[\"$\",\"$L1\",null,"])</script>` +
			`<script>self.__next_f.push([1,"{\"size\":2,\"ware\":{\"n\":1}}]\n"])</script>`,
		`{"props":{"ware":[{"n":1}]},"components":[{"size":2}]}`,
	},
	{
		"variables",
		`<script>window["state"] = {a: 'it\'s', b: !0, at: new Date(0),}; if (x) { draw(el, [1]) }` +
			`var p = JSON.parse("{\"c\":2}")</script>`,
		`{"state":{"a":"it's","b":true,"at":"1970-01-01T00:00:00.000Z"},"draw":[1],"p":{"c":2}}`,
	},
	{"attributes", `<div data-page="{&quot;a&quot;:1}" title="[no">`, `{"data-page":{"a":1}}`},
	{"comments", `<code><!-- {"a":1} --></code><!--[if IE]-->`, `{"code":{"a":1}}`},
}

func TestEachFormatGivesPlainValues(t *testing.T) {
	for _, sample := range samples {
		value, err := decode(t, sample.codec, sample.text)
		require.NoError(t, err, sample.text)
		got, err := json.Marshal(value)
		require.NoError(t, err)
		require.JSONEq(t, sample.want, string(got), sample.text)
	}
}

func TestAnErrorOrAPartOfAStreamIsNoValue(t *testing.T) {
	const promise = `{"type":"data","nodes":[{"type":"data","data":[{"a":1},["Promise",2],1]}]}` + "\n"
	for _, c := range []struct {
		codec, text string
		want        error
	}{
		{"sveltekit", `{"type":"data","nodes":[{"type":"error","error":{"message":"No"},"status":404}]}`, codec.ErrReported},
		{"sveltekit", `{"type":"failure","status":400,"data":"[{}]"}`, codec.ErrReported},
		{"sveltekit", `{"type":"redirect","location":"/login"}`, codec.ErrReported},
		{"sveltekit", promise + `{"type":"chunk","id":1,"error":[{}]}`, codec.ErrReported},
		{"sveltekit", promise, codec.ErrMalformed},
		{"trpc", `[` + trpcError + `]`, codec.ErrReported},
		{"trpc", `{"0":[[0],[null,0,0]]}` + "\n[0,0,[[0],[null,1,1]]]\n[1,1,[[1]]]", codec.ErrMalformed},
		{"flight", "0:\"$L1\"\n1:E{\"digest\":\"NEXT_REDIRECT\"}\n", codec.ErrReported},
		{"flight", "0:\"$L1\"\n", codec.ErrMalformed},
		{"turbo", "[{\"_1\":2},\"a\",[\"P\",2]]\nE2:[[\"E\",\"no\"]]\n", codec.ErrReported},
		{"turbo", `[{"_1":2},"routes/a",{"_3":4},"error",["ErrorResponse",5],"No"]`, codec.ErrReported},
		{"ndjson", "{\"a\":1}\n{\"error\":\"lost\"}", codec.ErrReported},
		{"ndjson", "{\"a\":1}\n{\"a\":", codec.ErrMalformed},
		{"sse", "data: 1\n\nevent: error\ndata: no\n\n", codec.ErrReported},
	} {
		_, err := decode(t, c.codec, c.text)
		require.ErrorIs(t, err, c.want, c.text)
	}
}

func TestBombsAndAbsurdDepthAreRefused(t *testing.T) {
	var doubling, chain, rows []string
	for i := range 1000 {
		doubling = append(doubling, fmt.Sprintf("[%d,%[1]d]", i+1))
		chain = append(chain, fmt.Sprintf("[%d]", i+1))
		rows = append(rows, fmt.Sprintf("%x:[\"$%x\",\"$%[2]x\"]\n", i, i+1))
	}
	table := func(values []string) string { return "[" + strings.Join(values, ",") + `,"x"]` }
	for _, c := range []struct {
		codec, text string
		want        error
	}{
		{"json", strings.Repeat("[", 9000) + strings.Repeat("]", 9000), codec.ErrTooDeep},
		{"devalue", table(doubling[:60]), codec.ErrTooLarge},
		{"devalue", table(chain), codec.ErrTooDeep},
		{"turbo", table(doubling[:60]), codec.ErrTooLarge},
		{"flight", strings.Join(rows[:60], "") + "3c:1\n", codec.ErrTooLarge},
	} {
		_, err := decode(t, c.codec, c.text)
		require.ErrorIs(t, err, c.want, c.codec)
	}
}

func TestFlightDrawsItsPageWithoutLayouts(t *testing.T) {
	page, err := codec.FlightPage(`1:I[1]
0:[["$","nav",null,{"children":["Menu",["$","$L1",null,{"parallelRouterKey":"children"}]]}],"$L2"]
2:["$","p",null,{"className":"a","children":[["$","$L1",null,{"href":"/x","children":"<b>"}],false,7]}]
`)
	require.NoError(t, err)
	var drawn strings.Builder
	require.NoError(t, html.Render(&drawn, page))
	require.Equal(t, `<html><head></head><body><p class="a"><a href="/x">&lt;b&gt;</a>7</p></body></html>`, drawn.String())
}

// FuzzParseJSON holds the parser to encoding/json.
func FuzzParseJSON(f *testing.F) {
	for _, text := range []string{`1e5,-0.5`, `"\ud800\u0041\ud800"`, `{"a":1,}`, `01`, `{"a":{},"a":[]}`, `"\`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "[" + strings.ToValidUTF8(text, "") + "]"
		got, err := codec.ParseJSON(text)
		if !json.Valid([]byte(text)) {
			require.Error(t, err)
			return
		}
		if strings.Count(text, "[")+strings.Count(text, "{") >= codec.MaxDepth {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var want any
		require.NoError(t, decoder.Decode(&want))
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, want, throughText(codec.Unopened(text)))
	})
}

// throughText builds a tree with the functions that read Unopened text.
func throughText(value any) any {
	switch {
	case codec.IsList(value):
		list := []any{}
		for item := range codec.Items(value) {
			list = append(list, throughText(item))
		}
		return list
	case codec.IsObject(value):
		object := map[string]any{}
		for key, member := range codec.Members(value) {
			object[key] = throughText(member)
		}
		return object
	default:
		return value
	}
}

func TestAListThatIsTooLargeForATreeStaysTextBesideItsEnvelope(t *testing.T) {
	const count = 600_000
	digits := "[" + strings.Repeat("7,", count-1) + "8]"
	value, err := codec.ParseJSON(`{"before":{"a":1},"rows":` + digits + `,"error":"late"}`)
	require.NoError(t, err)
	members := value.(map[string]any)
	require.Equal(t, map[string]any{"a": json.Number("1")}, members["before"])
	require.Equal(t, "late", members["error"])
	require.Equal(t, codec.Unopened(digits), members["rows"])
	require.Equal(t, count, codec.Len(members["rows"]))
	_, err = codec.ParseJSON(strings.Replace(digits, "8", "8,", 1))
	require.ErrorIs(t, err, codec.ErrMalformed)
}

func TestKeysAreNoScalars(t *testing.T) {
	scalars := slices.Collect(codec.Scalars(codec.Unopened(`{"a" : ["b:", null, {"c":true}], "d":-1}`)))
	require.Equal(t, []any{"b:", true, json.Number("-1")}, scalars)
}

func TestALargeDocumentLosesNothingByStayingUnopened(t *testing.T) {
	text := `{"rows":[` + strings.Repeat(`{"name":"oar\n","tags":[1,{}]},`, 40_000) + `{"name":"last"}]}`
	value, err := codec.ParseJSON(text)
	require.NoError(t, err)
	rows := value.(map[string]any)["rows"].([]any)
	require.IsType(t, codec.Unopened(""), rows[40_000])
	require.Equal(t, map[string]any{"name": "last"}, codec.Open(rows[40_000]))
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	require.Equal(t, text, string(encoded))
	_, err = codec.ParseJSON(strings.Replace(text, `"last"`, `last`, 1))
	require.ErrorIs(t, err, codec.ErrMalformed)
}
