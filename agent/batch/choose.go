package batch

import (
	"encoding/json"
	"errors"

	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
)

// A viewed item has what a query leaves of its result, or the reason why the query does not suit it.
type viewed struct {
	item
	view rows.View
	err  error
}

// choose applies a query to the rows of each result. If the results are single records it chooses among them instead,
// and counts is set. Items that did not succeed are always kept.
func choose(items []item, query rows.Query) (chosen []viewed, counts *rows.Counts) {
	for _, it := range items {
		v := viewed{item: it, view: rows.View{Value: it.Result}}
		if it.Status == replay.Succeeded {
			view, err := query.Apply(it.Result)
			if errors.Is(err, rows.ErrOneRecord) {
				return chooseAmong(items, query)
			}
			if err == nil {
				v.view = view
			} else if !it.Empty {
				v.err = err
			}
		}
		chosen = append(chosen, v)
	}
	return chosen, nil
}

func chooseAmong(items []item, query rows.Query) (chosen []viewed, _ *rows.Counts) {
	all, _ := choose(items, rows.Query{Fields: query.Fields})
	var answered, others []viewed
	var results []json.RawMessage
	for _, v := range all {
		if v.Status == replay.Succeeded {
			answered, results = append(answered, v), append(results, v.Result)
		} else {
			others = append(others, v)
		}
	}
	kept, counts, err := query.Choose(results)
	if err != nil {
		for i := range all {
			if all[i].Status == replay.Succeeded {
				all[i].err = err
			}
		}
		return all, nil
	}
	for _, i := range kept {
		chosen = append(chosen, answered[i])
	}
	return append(chosen, others...), &counts
}
