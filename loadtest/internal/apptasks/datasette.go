package apptasks

import (
	"context"
	"fmt"
	"net/url"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func datasette(d apps.Data) Suite {
	const (
		table = "/weather/repairs"
		rows  = "table.rows-and-columns"
		query = "select code, hours from repairs where station = '%s' and fault = '%s'"
	)
	getRows := func(ctx context.Context, c *apps.Client, path string, query url.Values) (string, error) {
		page, err := c.Get(ctx, path, query)
		return between(page, `<table class="rows-and-columns"`, "</table>"), err
	}
	return Suite{Product: apps.Datasette, Tasks: []Task{{
		Name: "search", Intent: "Search the repairs for a word",
		Start: table, Steps: []string{"fill input[type=search] with {word}", "press Enter", "wait h3 with {word}"},
		Answer: rows,
		Case: func(n int) Case {
			word := Subject(d, n).Instrument
			return Reading(d, Inputs{"word": word}, code, apps.Repair{Instrument: word})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return getRows(ctx, c, table, url.Values{"_search": {in["word"]}})
		},
	}, {
		Name: "filter", Intent: "List the repairs at a station",
		Start: table,
		Steps: []string{
			"select select[name=_filter_column] with station", "fill input[name=_filter_value] with {station}",
			"click form.filters input[type=submit]", "wait h3 with {station}",
		},
		Answer: rows,
		Case: func(n int) Case {
			station := Subject(d, n).Station
			return Reading(d, Inputs{"station": station}, code, apps.Repair{Station: station})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return getRows(ctx, c, table, url.Values{"station__exact": {in["station"]}})
		},
	}, {
		Name: "row", Intent: "Show a repair by its code",
		Start: table, Steps: []string{"click td.col-code a with {code}", "wait h1 with {code}"}, Answer: rows,
		Case: func(n int) Case {
			r := Subject(d, n)
			return Reading(d, Inputs{"code": r.Code}, serial, r)
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return getRows(ctx, c, table+"/"+in["code"], nil)
		},
	}, {
		Name: "sql", Intent: "List the hours spent on one kind of fault at a station",
		Start: "/weather",
		Steps: []string{
			"click .CodeMirror", "press Control+a", "fill .CodeMirror textarea with " + fmt.Sprintf(query, "{station}", "{fault}"),
			"wait .CodeMirror-code with {fault}", `click input[value="Run SQL"]`,
		},
		Answer: rows,
		Case: func(n int) Case {
			r := Subject(d, n)
			return Reading(d, Inputs{"station": r.Station, "fault": r.Fault}, code, apps.Repair{Station: r.Station, Fault: r.Fault})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			return getRows(ctx, c, "/weather", url.Values{"sql": {fmt.Sprintf(query, in["station"], in["fault"])}})
		},
	}}}
}
