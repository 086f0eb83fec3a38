package rows

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// listOfValues returns rows whose field v has these values, which are separated by bars.
func listOfValues(values string) json.RawMessage {
	var list []map[string]string
	for value := range strings.SplitSeq(values, "|") {
		list = append(list, map[string]string{"v": value})
	}
	return encode(list)
}

func where(conditions ...string) Query { return Query{Where: conditions} }

func TestValuesAreComparedAsTheSiteSpellsThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		values string
		query  Query
		want   string
	}{
		{"$1,200.00|$9.50|$80", where("v < 100"), "$9.50|$80"},
		{"1.204 €|3,50 €|80 €", Query{Sort: "-v"}, "1.204 €|80 €|3,50 €"},
		{"1.2k|900|3M", Query{Sort: "v desc", Limit: 2}, "3M|1.2k"},
		{"2 MB|900 kB|1 GB", where("v > 1 MB"), "2 MB|1 GB"},
		{"10||9|n/a", Query{Sort: "-v"}, "10|9||n/a"},
		{"10||9", where(`v != ""`), "10|9"},
		{"007|7|7.0", where("v = 7"), "7|7.0"},
		{"1.10|1.1", where(`v = "1.1"`), "1.1"},
		{"Free|5|20", where("v != Free", "v < 10"), "5"},
		{"25/03/2024|01/02/2024|02/01/2024", Query{Sort: "v"}, "02/01/2024|01/02/2024|25/03/2024"},
		{"01/02/2024|02/01/2024", Query{Sort: "v:mdy"}, "01/02/2024|02/01/2024"},
		{"2024-03-01T23:00:00Z|Mar 2, 2024|29 Feb 2024", where("v <= 2024-03-01"), "2024-03-01T23:00:00Z|29 Feb 2024"},
		{"item 10|Item 9|Éclair", Query{Sort: "v"}, "Éclair|Item 9|item 10"},
		{"War and Peace|Emma|Dune", where("v = war and peace or V contains UN"), "War and Peace|Dune"},
		{"1|5|9", where("v > 1 and v < 9"), "5"},
	} {
		view, err := c.query.Apply(listOfValues(c.values))
		require.NoError(t, err, c)
		require.JSONEq(t, string(listOfValues(c.want)), string(view.Value), c)
	}
}

func TestAQueryThatWouldNeedAGuessIsAnError(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		result json.RawMessage
		query  Query
	}{
		`no field "cost". Its fields are: v`: {listOfValues("1|2"), where("cost < 2")},
		`no field "cost"`:                    {json.RawMessage(`{"ads":[],"rows":[{"v":1}]}`), Query{Sort: "cost"}},
		"Name one of: a.v, b.v":              {json.RawMessage(`{"a":[{"v":1}],"b":[{"v":2}]}`), where("v = 1")},
		"one record":                         {json.RawMessage(`{"v":1}`), where("v = 2")},
		"v:dmy":                              {listOfValues("01/02/2024|02/01/2024"), Query{Sort: "v"}},
		"different units":                    {listOfValues("$5|€4"), Query{Sort: "v"}},
		`"Free", which cannot be read`:       {listOfValues("Free|5|20"), where("v < 10")},
		"not a field, an operator":           {listOfValues("1"), where("cheap")},
		"cannot be negative":                 {listOfValues("1"), Query{Limit: -1}},
	} {
		_, err := c.query.Apply(c.result)
		require.ErrorContains(t, err, want)
	}
}

func TestRowsAreChosenBeforeFieldsAndKeepTheirDigits(t *testing.T) {
	t.Parallel()
	result := json.RawMessage(`{"total":3,"rows":[{"id":9007199254740993,"n":1},{"id":2,"n":3},{"id":3,"n":2}]}`)
	view, err := Query{Fields: []string{"id"}, Where: []string{"n < 3"}, Sort: "n", Limit: 1}.Apply(result)
	require.NoError(t, err)
	require.Equal(t, View{Value: []byte(`{"rows":[{"id":9007199254740993}]}`), Counts: &Counts{Total: 3, Matched: 2, Shown: 1}}, view)

	view, err = Query{Fields: []string{"id"}, Where: []string{"n > 3"}}.Apply(result)
	require.NoError(t, err)
	require.Equal(t, View{Value: []byte(`{"rows":[]}`), Counts: &Counts{Total: 3}}, view)
}

func TestNarrowingSaysWhichFieldsAreAbsent(t *testing.T) {
	t.Parallel()
	const whole = `{"total": 2, "rows": [{"name": "rope", "shelf": 1}, null]}`
	for fields, want := range map[string]struct{ value, note string }{
		"rows.name":   {`{"rows":[{"name":"rope"},null]}`, ""},
		"total price": {`{"total":2}`, `The result lacks the fields ["price"]. Its fields are: rows.name, rows.shelf, total.`},
		"price":       {whole, `The result has none of the fields ["price"], so it was not narrowed.`},
	} {
		view, err := Query{Fields: strings.Fields(fields)}.Apply(json.RawMessage(whole))
		require.NoError(t, err)
		require.Equal(t, want.value, string(view.Value))
		require.Equal(t, want.note, view.Note)
	}
}

func TestPickingGivesOneValueOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	result := json.RawMessage(`{"shop":"quay","id":1,"rows":[{"id":7,"tags":["a"]},{"id":8,"tags":["a","b"]},{"id":9}]}`)
	picked, err := Pick(result, []string{"shop", "rows.id", "tags"})
	require.NoError(t, err)
	require.Equal(t, map[string]Value{
		"shop": {Text: "quay", Field: "shop"}, "rows.id": {Text: "7", Field: "id"}, "tags": {Text: "a", Field: "tags"},
	}, picked[0])
	require.Contains(t, picked[1]["tags"].Problem, "has 2 values")
	require.Contains(t, picked[2]["tags"].Problem, "has no value")
	_, err = Pick(result, []string{"id"})
	require.ErrorContains(t, err, "Name one of: rows.id, $.id")
}
