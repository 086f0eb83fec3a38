package rows

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"
	"golang.org/x/text/collate"
)

// A sortValue is what a row is sorted by: a text's key, or a number under the first and the last spelling that is open.
type sortValue struct {
	blank    bool
	text     []byte
	readings [2]decimal.Decimal
}

// sort orders the rows, and keeps the site's order among equals. Rows with a blank value go last in either direction.
func (t *table) sort(kept []int, keys []sortKey) error {
	for _, key := range slices.Backward(keys) {
		col := t.column(key.field)
		values, doubt, err := col.sortValues(kept)
		if err != nil {
			return err
		}
		byReading := func(reading int) func(a, b int) int {
			return func(a, b int) int { return values[a].compare(values[b], reading, key.descending) }
		}
		otherwise := slices.Clone(kept)
		slices.SortStableFunc(kept, byReading(0))
		if doubt != nil {
			if slices.SortStableFunc(otherwise, byReading(1)); !slices.Equal(kept, otherwise) {
				return doubt
			}
		}
	}
	return nil
}

func (v sortValue) compare(other sortValue, reading int, descending bool) int {
	switch {
	case v.blank && other.blank:
		return 0
	case v.blank:
		return 1
	case other.blank:
		return -1
	}
	order := slices.Compare(v.text, other.text)
	if v.text == nil {
		order = v.readings[reading].Cmp(other.readings[reading])
	}
	if descending {
		return -order
	}
	return order
}

// sortValues reads the kept rows' values, by row. doubt is the error to give if their two readings sort differently.
func (c *column) sortValues(kept []int) (values []sortValue, doubt, err error) {
	values = make([]sortValue, len(c.table.rows))
	var units unitCheck
	var keys collate.Buffer
	order, kind := textOrder(), aNumber
	if c.dates > c.numbers {
		kind = aDate
	}
	for _, row := range kept {
		cells := c.values(row)
		switch {
		case len(cells) == 0:
			values[row].blank = true
			continue
		case len(cells) > 1:
			return nil, nil, fmt.Errorf("a row has several values of %s, so the rows cannot be sorted by it", c.name)
		case !c.mostly(c.numbers + c.dates + c.figures):
			values[row].text = append([]byte{}, order.KeyFromString(&keys, tidy(cells[0].text))...)
			keys.Reset()
			continue
		}
		readings, err := c.amounts(cells[0], kind, &units)
		if err != nil {
			return nil, nil, err
		}
		first, last := readings[0], readings[len(readings)-1]
		if values[row].readings = [2]decimal.Decimal{first, last}; doubt == nil && !first.Equal(last) {
			doubt = c.ambiguous(cells[0], kind)
		}
	}
	return values, doubt, nil
}

// amounts returns each reading of a number, or of a date in seconds. There is at least one.
func (c *column) amounts(value *node, kind string, units *unitCheck) (readings []decimal.Decimal, _ error) {
	if kind == aDate {
		for _, m := range c.moments(value) {
			readings = append(readings, decimal.NewFromInt(m.at.Unix()).Add(decimal.New(int64(m.at.Nanosecond()), -9)))
		}
	} else {
		for _, q := range c.quantities(value) {
			if err := units.admit(c.name, value.text, q); err != nil {
				return nil, err
			}
			readings = append(readings, q.amount)
		}
	}
	if len(readings) == 0 {
		return nil, c.unreadable(value, "a number or a date like the others")
	}
	return readings, nil
}
