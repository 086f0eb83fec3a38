package main

import (
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

func queryFlags(cmd *cobra.Command, query *rows.Query) {
	flags := cmd.Flags()
	flags.StringSliceVar(&query.Fields, "fields", nil, "keep only these `FIELDS`, such as name,price")
	flags.StringArrayVar(&query.Where, "where", nil, "keep the rows that meet a `CONDITION`, such as 'price < 10'; repeat for each")
	flags.StringVar(&query.Sort, "sort", "", "sort the rows by `FIELDS`; -price puts the largest first")
	flags.IntVar(&query.Limit, "limit", 0, "keep at most `N` rows")
}

// applyQuery cuts a run's answer down to what was asked for.
func (t *terminal) applyQuery(query rows.Query, result *replay.Result) {
	if result.Status != replay.Succeeded {
		return
	}
	view, err := query.Apply(result.Result)
	switch {
	case err == nil:
		result.Result = view.Value
		t.describeView(view, result.More)
	case len(result.Effects) > 0 || result.Empty:
		// A write that was reported as failed would be sent again.
		t.progress("No rows were chosen: %v.", err)
	default:
		result.Status, result.Code, result.Reason, result.Result = replay.Failed, rows.CodeInvalidQuery, err.Error(), nil
		result.Next, result.More = advice.Plain("Correct --where or --sort, and call again."), false
	}
}

func (t *terminal) describeView(view rows.View, morePages bool) {
	if view.Note != "" {
		t.progress("%s", view.Note)
	}
	if view.Counts == nil {
		return
	}
	t.progress("%d of %d rows matched.", view.Counts.Matched, view.Counts.Total)
	if morePages {
		t.progress("%s", rows.OnlyPagesRead)
	}
}
