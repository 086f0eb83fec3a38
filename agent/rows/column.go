package rows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A column is one field of a table, with what its values show of how the site writes them. One "3,50" shows that
// "1.204" is over a thousand, and one "25/03/2024" that "01/02/2024" is in February.
type column struct {
	fieldRef
	table *table
	key   string
	// decimalMarks and dateOrders are the spellings that the values leave open.
	decimalMarks, dateOrders []string
	// filled counts the values that are not blank, and the others count the kinds among them.
	filled, numbers, dates, figures int
}

var (
	blanks = []string{"", "-", "–", "—", "n/a", "null"}
	// figureSyntax matches text that is probably an amount or a date, even if it is in no spelling that can be read.
	figureSyntax = lazyregexp.New(`(?i)^[-+~<>(]?\p{Sc}? ?\d|\p{Sc} ?\d|\bago$|^(yesterday|today)\b|` +
		`^(\pL+,? )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL{0,6}\.? \d`)
)

func isBlank(value *node) bool {
	return slices.Contains(blanks, strings.ToLower(strings.TrimSpace(value.text)))
}

func (t *table) column(field fieldRef) *column {
	c := &column{fieldRef: field, table: t}
	c.key, _ = t.field(field.name)
	marks, orders := evidence{}, evidence{}
	commaMayGroup := false
	for row := range t.rows {
		for _, value := range c.values(row) {
			c.filled++
			if value.kind == '0' {
				c.numbers++
				continue
			}
			_, byPoint := readQuantity(value.text, decimalPoint)
			_, byComma := readQuantity(value.text, decimalComma)
			marks.note(decimalPoint, byPoint, decimalComma, byComma)
			commaMayGroup = commaMayGroup || byPoint && byComma && strings.Contains(value.text, ",")
			if byPoint || byComma {
				c.numbers++
				continue
			}
			_, byDay := readMoment(value.text, dayFirst)
			_, byMonth := readMoment(value.text, monthFirst)
			orders.note(dayFirst, byDay, monthFirst, byMonth)
			if byDay || byMonth {
				c.dates++
			} else if figureSyntax().MatchString(value.text) {
				c.figures++
			}
		}
	}
	// Where nothing shows a decimal comma, "1,204" is over a thousand. The reverse does not hold for "1.204", since
	// programs print numbers so in every country.
	if commaMayGroup && len(marks) == 0 {
		marks[decimalPoint] = true
	}
	c.decimalMarks, c.dateOrders = marks.leaves(field.as, decimalPoint, decimalComma), orders.leaves(field.as, dayFirst, monthFirst)
	return c
}

// evidence holds each spelling that is the only way to read some value.
type evidence map[string]bool

func (e evidence) note(one string, fitsOne bool, other string, fitsOther bool) {
	switch {
	case fitsOne && !fitsOther:
		e[one] = true
	case fitsOther && !fitsOne:
		e[other] = true
	}
}

func (e evidence) leaves(stated, one, other string) []string {
	switch {
	case stated == one || stated == other:
		return []string{stated}
	case e[one] == e[other]:
		return []string{one, other}
	case e[one]:
		return []string{one}
	default:
		return []string{other}
	}
}

// values returns a row's values that are not blank. A field inside a list has several.
func (c *column) values(row int) []*node {
	return slices.DeleteFunc(slices.Clone(c.table.rows[row][c.key]), isBlank)
}

func (c *column) mostly(count int) bool { return c.as != asText && 2*count > c.filled }

// quantities returns each way in which a value can be read as a number.
func (c *column) quantities(value *node) (readings []quantity) {
	marks := c.decimalMarks
	if value.kind == '0' {
		marks = []string{decimalPoint}
	}
	for _, mark := range marks {
		if q, ok := readQuantity(value.text, mark); ok {
			readings = append(readings, q)
		}
	}
	return readings
}

// moments returns each way in which a value can be read as a date.
func (c *column) moments(value *node) (readings []moment) {
	for _, order := range c.dateOrders {
		if m, ok := readMoment(value.text, order); ok {
			readings = append(readings, m)
		}
	}
	if m, ok := readUnixTime(value.text); ok {
		readings = append(readings, m)
	}
	return readings
}

// The kinds of value that messages name.
const aNumber, aDate = "a number", "a date"

func (c *column) unreadable(value *node, kind string) error {
	return fmt.Errorf("%s has %.60q, which cannot be read as %s. Leave such rows out with the condition %s != %.60q, "+
		"or write %s:text to compare as text", c.name, value.text, kind, c.name, value.text, c.name)
}

func (c *column) ambiguous(value *node, kind string) error {
	fix := "%[1]s:point if the site's decimal mark is a point, or %[1]s:comma"
	if kind == aDate {
		fix = "%[1]s:dmy if the site puts the day first, or %[1]s:mdy"
	}
	return fmt.Errorf("%[1]s has %.60[2]q, which can be read in two ways. Write "+fix, c.name, value.text)
}

// A unitCheck refuses to compare dollars with euros, or hours with days.
type unitCheck struct {
	unit, example string
}

func (u *unitCheck) admit(field, text string, q quantity) error {
	switch {
	case q.amount.IsZero():
	case u.example == "":
		u.unit, u.example = q.unit, text
	case u.unit != q.unit:
		return fmt.Errorf("%s cannot be compared, since %.60q and %.60q have different units. Keep one unit with "+
			"a condition that uses contains, or write %s:text", field, u.example, text, field)
	}
	return nil
}
