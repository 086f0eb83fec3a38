package rows

import (
	"encoding/json"
	"errors"
	"slices"
)

// Counts says what a query did, so that a short list is not taken for all that there is.
type Counts struct {
	// List names the list that the query was applied to, if the result has several.
	List    string `json:"list,omitempty"`
	Total   int    `json:"total"`
	Matched int    `json:"matched"`
	// Shown is set if the limit left out some of the rows that matched.
	Shown int `json:"shown,omitempty"`
}

// CodeInvalidQuery is the code of a read that succeeded, and whose result does not suit the query.
const CodeInvalidQuery = "invalid_query"

// OnlyPagesRead warns that the cheapest row of one page need not be the site's cheapest.
const OnlyPagesRead = "Rows were chosen only among the pages that were read."

// ErrOneRecord means that a query is about the result as a whole, which is one record and not a list.
var ErrOneRecord = errors.New("the result is one record, and has no rows to choose among")

// A View is a result as a query leaves it.
type View struct {
	Value json.RawMessage
	// Counts is nil if no rows were chosen.
	Counts *Counts
	// Note names any fields that were asked for, and are not there.
	Note string
}

// Apply chooses a result's rows, and then its fields.
func (q Query) Apply(result json.RawMessage) (View, error) {
	view := View{Value: result}
	if q.ChoosesRows() && string(result) != "null" {
		chosen, counts, err := q.chooseIn(result)
		switch onlyLimit := len(q.Where) == 0 && q.Sort == ""; {
		case onlyLimit && errors.Is(err, ErrOneRecord):
		case err != nil:
			return View{}, err
		default:
			view.Value, view.Counts = chosen, &counts
		}
	}
	view.Value, view.Note = narrowLike(result, view.Value, q.Fields)
	return view, nil
}

// chooseIn returns the result with only the chosen rows in its list. Everything around the list stays.
func (q Query) chooseIn(result json.RawMessage) (json.RawMessage, Counts, error) {
	p, err := q.parse()
	if err != nil {
		return nil, Counts{}, err
	}
	d, err := read(result)
	if err != nil {
		return nil, Counts{}, err
	}
	t, err := d.listFor(p.fieldNames())
	if err != nil {
		return nil, Counts{}, err
	}
	kept, counts, err := t.choose(p)
	if err != nil {
		return nil, Counts{}, err
	}
	if len(d.lists) > 1 {
		counts.List = t.path
	}
	out := append(slices.Clone(result[:t.list.start]), '[')
	for i, row := range kept {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, result[t.list.children[row].start:t.list.children[row].end]...)
	}
	return append(append(out, ']'), result[t.list.end:]...), counts, nil
}

// Choose treats each of several results as a row, and returns the positions of the chosen ones, in their new order.
func (q Query) Choose(results []json.RawMessage) ([]int, Counts, error) {
	p, err := q.parse()
	if err != nil {
		return nil, Counts{}, err
	}
	t := &table{path: topPath}
	for _, result := range results {
		root, err := parse(result)
		if err != nil {
			return nil, Counts{}, err
		}
		t.add(root, nil, true)
	}
	if names := p.fieldNames(); len(results) > 0 && !t.hasAll(names) {
		return nil, Counts{}, (&document{top: t}).unknownField(names)
	}
	return t.choose(p)
}

func (t *table) choose(p parsedQuery) (kept []int, counts Counts, err error) {
	if kept, err = t.filter(p.where); err == nil {
		err = t.sort(kept, p.sort)
	}
	counts = Counts{Total: len(t.rows), Matched: len(kept)}
	if p.limit > 0 && p.limit < len(kept) {
		kept, counts.Shown = kept[:p.limit], p.limit
	}
	return kept, counts, err
}

// listFor returns the list that a query's fields are in.
func (d *document) listFor(names []string) (*table, error) {
	if len(names) == 0 {
		return d.mainList()
	}
	switch found := d.listsWith(names); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, ambiguousField(names[0], found)
	case d.top.hasAll(names):
		return nil, ErrOneRecord
	}
	if empty := d.emptyListFor(names[0]); empty != nil {
		return empty, nil
	}
	return nil, d.unknownField(names)
}

// mainList is the list that a limit alone cuts: the longest list of records, or else the longest of any kind.
func (d *document) mainList() (*table, error) {
	lists := slices.DeleteFunc(slices.Clone(d.lists), func(t *table) bool { return t.within })
	if slices.ContainsFunc(lists, (*table).hasRecords) {
		lists = slices.DeleteFunc(lists, func(t *table) bool { return !t.hasRecords() })
	}
	if len(lists) == 0 {
		return nil, ErrOneRecord
	}
	return slices.MaxFunc(lists, func(a, b *table) int { return len(a.rows) - len(b.rows) }), nil
}
