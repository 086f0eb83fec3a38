package rows

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// A test says whether a row meets a condition. An error means that it cannot be known.
type test func(row int) (bool, error)

// allOf needs no answer from a test if another says no, so "price != Free" lets "price < 10" compare the other rows.
func allOf(tests []test) test { return decidedBy(false, tests) }

func anyOf(tests []test) test { return decidedBy(true, tests) }

func decidedBy(deciding bool, tests []test) test {
	return func(row int) (_ bool, unknown error) {
		for _, t := range tests {
			answer, err := t(row)
			if err == nil && answer == deciding {
				return deciding, nil
			}
			unknown = cmp.Or(unknown, err)
		}
		return !deciding, unknown
	}
}

// filter returns the numbers of the rows that meet every entry of where.
func (t *table) filter(where []alternatives) (kept []int, _ error) {
	var entries []test
	columns := map[fieldRef]*column{}
	for _, entry := range where {
		var members []test
		for _, conditions := range entry {
			var tests []test
			for _, c := range conditions {
				if columns[c.field] == nil {
					columns[c.field] = t.column(c.field)
				}
				compared, err := newComparison(columns[c.field], c)
				if err != nil {
					return nil, err
				}
				tests = append(tests, compared.test)
			}
			members = append(members, allOf(tests))
		}
		entries = append(entries, anyOf(members))
	}
	meets := allOf(entries)
	for row := range t.rows {
		keep, err := meets(row)
		if err != nil {
			return nil, err
		}
		if keep {
			kept = append(kept, row)
		}
	}
	return kept, nil
}

// A comparison is a condition, with its value read in the way that suits its column.
type comparison struct {
	condition
	column *column
	folded string
	number *quantity
	date   *moment
	// oneUnit is set if the column's numbers all have the same unit, which the caller may then leave out.
	oneUnit bool
	order   *collate.Collator
}

func fold(text string) string { return cases.Fold().String(norm.NFC.String(tidy(text))) }

// textOrder is alphabetical, with "item 9" before "item 10".
func textOrder() *collate.Collator {
	return collate.New(language.Und, collate.IgnoreCase, collate.Numeric)
}

func newComparison(col *column, c condition) (*comparison, error) {
	p := &comparison{condition: c, column: col, folded: fold(c.value), order: textOrder()}
	orders := strings.ContainsAny(c.op, "<>")
	if col.as == asText || strings.HasSuffix(c.op, "contains") || c.quoted && !orders {
		return p, nil
	}
	byDay, isByDay := readMoment(c.value, dayFirst)
	byMonth, isByMonth := readMoment(c.value, monthFirst)
	year, notYear := time.Parse("2006", c.value)
	number, isNumber := readQuantity(c.value, decimalPoint)
	if !isNumber || col.as == decimalComma && strings.Contains(c.value, ",") {
		number, isNumber = readQuantity(c.value, decimalComma)
	}
	switch {
	case isByDay && isByMonth && !byDay.at.Equal(byMonth.at):
		if orders {
			return nil, fmt.Errorf("the date %q can be read in two ways: write it as YYYY-MM-DD", c.value)
		}
	case isByDay:
		p.date = &byDay
	case isByMonth:
		p.date = &byMonth
	case notYear == nil && col.mostly(col.dates):
		p.date = &moment{at: year, grain: toYear}
	case isNumber:
		p.number, p.oneUnit = &number, col.hasOneUnit()
	case orders && col.mostly(col.numbers+col.dates+col.figures):
		return nil, fmt.Errorf("%s holds numbers or dates, and %q is neither. Write a date as YYYY-MM-DD, "+
			"or %s:text to compare as text", col.name, c.value, col.name)
	}
	return p, nil
}

func (c *column) hasOneUnit() bool {
	var units unitCheck
	for row := range c.table.rows {
		for _, value := range c.values(row) {
			if readings := c.quantities(value); len(readings) > 0 && units.admit(c.name, value.text, readings[0]) != nil {
				return false
			}
		}
	}
	// Sizes are scaled to bytes, so a bare 5 would not mean what it seems to beside "7 MB".
	return units.unit != bytesUnit
}

// test holds if any of the row's values fits. != and "not contains" hold if none does.
func (p *comparison) test(row int) (bool, error) {
	negated := p.op == "!=" || p.op == "not contains"
	if isEquality := p.op == "=" || p.op == "!="; isEquality && (p.value == "" || p.value == "null" && !p.quoted) {
		return (len(p.column.values(row)) == 0) != negated, nil
	}
	var unknown error
	for _, value := range p.column.table.rows[row][p.column.key] {
		fits, err := p.fits(value)
		if err == nil && fits {
			return !negated, nil
		}
		unknown = cmp.Or(unknown, err)
	}
	return negated, unknown
}

func (p *comparison) fits(value *node) (bool, error) {
	switch p.op {
	case "contains", "not contains":
		return strings.Contains(fold(value.text), p.folded), nil
	case "=", "!=":
		return p.equals(value)
	}
	switch {
	case isBlank(value):
		return false, nil
	case p.date != nil:
		return p.fitsDate(value)
	case p.number != nil:
		return p.fitsNumber(value)
	default:
		return p.accepts(p.order.CompareString(tidy(value.text), p.value)), nil
	}
}

func (p *comparison) equals(value *node) (bool, error) {
	switch {
	case fold(value.text) == p.folded:
		return true, nil
	case p.date != nil && len(p.column.moments(value)) > 0:
		return p.fitsDate(value)
	case p.number == nil || isCode(value.text) || isCode(p.value):
		return false, nil
	}
	readings := p.column.quantities(value)
	if len(readings) == 0 || !p.sharesUnit(readings[0]) {
		return false, nil
	}
	return p.fitsNumber(value)
}

// isCode reports whether digits are a name and not an amount: the part 007 is not the part 7, nor 12e3 the part 12000.
func isCode(text string) bool {
	hasLeadingZero := len(text) > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9'
	return hasLeadingZero || strings.ContainsAny(text, "eE") && strings.Trim(text, "0123456789eE") == ""
}

func (p *comparison) sharesUnit(q quantity) bool {
	isZero := q.amount.IsZero() || p.number.amount.IsZero()
	return q.unit == p.number.unit || isZero || p.number.unit == "" && p.oneUnit
}

func (p *comparison) fitsNumber(value *node) (bool, error) {
	var answers []bool
	for _, q := range p.column.quantities(value) {
		if !p.sharesUnit(q) {
			return false, fmt.Errorf("%s has %.60q, which cannot be compared with %q. Write the value with the same unit, "+
				"and leave out rows with other units by a condition that uses contains", p.field.name, value.text, p.value)
		}
		answers = append(answers, p.accepts(q.amount.Cmp(p.number.amount)))
	}
	return p.agreed(answers, value, aNumber)
}

func (p *comparison) fitsDate(value *node) (bool, error) {
	var answers []bool
	for _, m := range p.column.moments(value) {
		answers = append(answers, p.accepts(m.compare(*p.date)))
	}
	return p.agreed(answers, value, aDate)
}

// agreed returns the answer that every reading of a value gives.
func (p *comparison) agreed(answers []bool, value *node, kind string) (bool, error) {
	switch answers = slices.Compact(answers); len(answers) {
	case 0:
		return false, p.column.unreadable(value, kind)
	case 1:
		return answers[0], nil
	default:
		return false, p.column.ambiguous(value, kind)
	}
}

// accepts applies the operator to the result of a comparison. For != it answers as for =, and test negates that.
func (p *comparison) accepts(order int) bool {
	switch {
	case order < 0:
		return strings.Contains(p.op, "<")
	case order > 0:
		return strings.Contains(p.op, ">")
	default:
		return strings.Contains(p.op, "=")
	}
}
