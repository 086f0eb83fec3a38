package apptasks

import (
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func trac(d apps.Data) Suite {
	const search = "#proj-search"
	return Suite{Product: apps.Trac, Tasks: []Task{{
		Name: "search", Intent: "Search the tickets for an instrument and a fault",
		Start: "/", Steps: []string{"fill " + search + " with {instrument} {fault}", "press Enter"}, Answer: "#results",
		Case: func(n int) Case {
			r := Subject(d, n)
			return Reading(d, Inputs{"instrument": r.Instrument, "fault": r.Fault}, code,
				apps.Repair{Instrument: r.Instrument, Fault: r.Fault})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			page, err := c.Get(ctx, "/search", url.Values{"q": {in["instrument"] + " " + in["fault"]}})
			return between(page, `id="results"`, "</dl>"), err
		},
	}, {
		// The search box takes "#12" straight to that ticket.
		Name: "ticket", Intent: "Read the description of a ticket",
		Start: "/", Steps: []string{"fill " + search + " with #{number}", "press Enter"}, Answer: "#ticket .description .searchable",
		Case: func(n int) Case {
			r := Subject(d, n)
			return Reading(d, Inputs{"number": strconv.Itoa(1 + slices.Index(d.Repairs, r))}, serial, r)
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			page, err := c.Get(ctx, "/ticket/"+in["number"], nil)
			return between(page, `<div class="searchable">`, "</div>"), err
		},
	}, {
		Name: "query", Intent: "List the tickets of a component",
		Start: "/query?component={component}", Answer: "table.tickets",
		Case: func(n int) Case {
			station := Subject(d, n).Station
			return Reading(d, Inputs{"component": station}, code, apps.Repair{Station: station})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			page, err := c.Get(ctx, "/query", url.Values{"component": {in["component"]}})
			return between(page, `<table class="listing tickets"`, "</table>"), err
		},
	}, {
		Name: "wiki", Intent: "Show the replaced units of a station",
		Start: "/", Steps: []string{"click #wikipage a with {station}"}, Answer: "table.wiki",
		Case: func(n int) Case {
			station := Subject(d, n).Station
			return Reading(d, Inputs{"station": station}, serial, apps.Repair{Station: station})
		},
		ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
			page, err := c.Get(ctx, "/wiki/stations/"+in["station"], nil)
			return between(page, `<table class="wiki">`, "</table>"), err
		},
	}}}
}
