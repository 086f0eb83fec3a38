package memory_test

import (
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A shape is a kind of response: start, then row as often as fits, then end. In a row, № stands for its number.
type shape struct {
	name, media     string
	start, row, end string
	outcome         skill.Outcome
	receive         *skill.Receive
	// mebibytes is the size to measure, if it is not 16.
	mebibytes int
	// refusal is the code of a run that must not succeed.
	refusal replay.Code
}

func (s shape) body(size int) []byte {
	body := append(make([]byte, 0, size), s.start...)
	for number := 100_000; s.row != ""; number++ {
		row := strings.ReplaceAll(s.row, "№", strconv.Itoa(number))
		if len(body)+len(row)+len(s.end) > size {
			break
		}
		body = append(body, row...)
	}
	return append(body, s.end...)
}

func data(in, rows string, fields ...string) skill.Outcome {
	return withFields(skill.Outcome{As: skill.AsData, From: skill.Selector{In: in, Rows: rows}}, fields...)
}

func page(as, rows string, fields ...string) skill.Outcome {
	return withFields(skill.Outcome{As: as, From: skill.Selector{In: skill.HTML, Rows: rows}}, fields...)
}

// withFields also has the outcome check that the response repeats the input, which reads all of it.
func withFields(o skill.Outcome, fields ...string) skill.Outcome {
	for _, path := range fields {
		o.Fields = append(o.Fields, skill.Field{Path: path, Type: skill.TypeString})
	}
	if o.From.In != skill.JSON || !strings.Contains(o.From.Rows, "~") {
		o.Echoes = []string{"word"}
	}
	return o
}

func filtered(o skill.Outcome, path string) skill.Outcome {
	o.From.Where = []skill.Match{{Path: path, Is: skill.Contains, Value: "${input.word}"}}
	return o
}

const (
	asJSON   = "application/json"
	asHTML   = "text/html"
	asLines  = "application/x-ndjson"
	asEvents = "text/event-stream"

	record     = `{"id":№,"name":"Storm lantern","maker":"Elsworth Works","price":52.96,"tags":["brass","oil"]}`
	itemsStart = `{"word":"lantern","items":[`
	pageStart  = `<!doctype html><title>Wares</title><body><h1>Results for lantern</h1>`
	tableStart = pageStart + `<table><tr><th>id</th><th>name</th><th>maker</th><th>price</th></tr>`
	tableRow   = "<tr><td>№</td><td>Storm lantern</td><td>Elsworth Works</td><td>52.96</td></tr>\n"
	card       = `<li class="ware"><h3><a href="/wares/№">Storm lantern</a></h3><p class="maker">Elsworth Works</p></li>` + "\n"
	flightRow  = `["$","li",null,{"className":"ware","children":["Storm lantern №",["$","p",null,{"children":"Elsworth Works"}]]}],`
)

func shapes() []shape {
	items := data(skill.JSON, "/items/*", "/*/name")
	square := "[" + strings.Repeat("["+strings.Repeat("7,", 9)+"7],", 900) + "[7]],"
	return []shape{
		{name: "json-records", media: asJSON, start: itemsStart, row: record + ",", end: "{}]}", outcome: items},
		{name: "json-filtered", media: asJSON, start: itemsStart, row: record + ",", end: "{}]}", outcome: filtered(items, "/name")},
		{name: "json-small-records", media: asJSON, start: itemsStart, row: `{"name":№},`, end: "{}]}", outcome: items},
		{name: "json-digits", media: asJSON, start: itemsStart, row: "7,", end: "7]}", outcome: data(skill.JSON, "/items/*")},
		{name: "json-short-lists", media: asJSON, start: itemsStart, row: square, end: "[]]}", outcome: data(skill.JSON, "/items/*")},
		{name: "json-keyed", media: asJSON, start: "{", row: `"№":{"name":"lantern"},`, end: `"0":{}}`, outcome: data(skill.JSON, "")},
		{
			name: "json-in-string", media: asJSON, start: `{"d":"[`, row: strings.ReplaceAll(record, `"`, `\"`) + ",", end: `{}]"}`,
			outcome: data(skill.JSON, "/d/~json/*", "/*/name"),
		},
		{
			name: "json-in-script", media: asHTML, start: pageStart + "<script>var rows = [", row: record + ",", end: "{}]</script>",
			outcome: data(skill.JSON, "/~variables/rows/*", "/*/name"),
		},
		{name: "ndjson", media: asLines, row: record + "\n", outcome: data(skill.JSON, "/~ndjson/*", "/*/name")},
		{name: "sse", media: asEvents, row: "data: " + record + "\n\n", outcome: data(skill.JSON, "/~sse/message/*", "/*/name")},
		{
			name: "sse-as-it-arrives", media: asEvents, row: "data: " + record + "\n\n", outcome: data(skill.JSON, "/*", "/*/name"),
			receive: &skill.Receive{Over: skill.OverEvents, Take: skill.TakeAll},
		},
		{
			name: "trpc", media: asJSON, start: `[{"result":{"data":{"json":[`, row: record + ",", end: "{}]}}}]",
			outcome: data(skill.JSON, "/~trpc/call1/*", "/*/name"),
		},
		{
			name: "xml", media: "text/xml", start: "<wares>", row: `<ware id="№"><name>Storm lantern</name><price>52.96</price></ware>`,
			end: "</wares>", outcome: data(skill.XML, "/wares/ware/*", "/*/name"),
		},
		{name: "text", media: "text/plain", row: "№ Storm lantern\n", outcome: withFields(skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}})},
		{name: "html-table", media: asHTML, start: tableStart, row: tableRow, end: "</table>", outcome: page(skill.AsTable, "table tr", "/*/name")},
		{name: "html-cards", media: asHTML, start: pageStart + "<ul>", row: card, end: "</ul>", outcome: page(skill.AsList, "li.ware", "/*/text")},
		{name: "html-page", media: asHTML, start: pageStart + "<ul>", row: card, end: "</ul>", outcome: page(skill.AsPage, "")},
		{name: "html-tiny-cells", media: asHTML, start: tableStart, row: "<tr><td>1<td>2<td>3<td>4", outcome: page(skill.AsTable, "tr", "/*/name")},
		{
			name: "flight", media: "text/x-component", start: `0:["$","ul",null,{"children":[`, row: flightRow, end: "null]}]\n",
			outcome: page(skill.AsList, "li.ware", "/*/text"), mebibytes: 3,
		},
		{
			name: "flight-refused", media: "text/x-component", start: `0:["$","ul",null,{"children":[`, row: flightRow, end: "null]}]\n",
			outcome: page(skill.AsList, "li.ware", "/*/text"), refusal: replay.CodeTooLarge,
		},
		{
			name: "devalue-refused", media: asJSON, start: `[["Reactive",1],`, row: `{"id":№},`, end: "7]",
			outcome: data(skill.JSON, "/~devalue/*"), refusal: replay.CodeTooLarge,
		},
		{
			name: "deep-json", media: asJSON, start: strings.Repeat("[", 9000), end: strings.Repeat("]", 9000),
			outcome: data(skill.JSON, "/*"), refusal: replay.CodeTooLarge,
		},
		{name: "deep-xml", media: "text/xml", row: "<a>", outcome: data(skill.XML, "/a/*"), refusal: replay.CodeTooLarge},
		{name: "deep-html", media: asHTML, row: "<div>", outcome: page(skill.AsPage, ""), refusal: replay.CodeTooLarge},
	}
}
