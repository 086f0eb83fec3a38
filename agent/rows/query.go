// Package rows filters, sorts and cuts the rows of a result, and reads its fields for a chain.
//
// It never guesses. A field that no row has is an error, and so is a number or a date that can be read in two ways
// which would give different answers. Rows that are kept stay exactly as the site sent them.
package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A Query chooses rows and fields. Its zero value keeps them all.
type Query struct {
	// Fields names the fields to keep. Rows may be chosen by others.
	Fields []string `json:"fields,omitempty"`
	// Where holds conditions such as "price < 10", all of which a row must meet.
	Where []string `json:"where,omitempty"`
	// Sort names fields, with commas between them. A minus before one puts its largest value first.
	Sort string `json:"sort,omitempty"`
	// Limit is the most rows to keep. Zero means all.
	Limit int `json:"limit,omitempty"`
}

// ChoosesRows reports whether the query asks for more than fields.
func (q Query) ChoosesRows() bool { return len(q.Where) > 0 || q.Sort != "" || q.Limit != 0 }

// Equal reports whether two queries are written alike.
func (q Query) Equal(other Query) bool {
	return slices.Equal(q.Fields, other.Fields) && slices.Equal(q.Where, other.Where) &&
		q.Sort == other.Sort && q.Limit == other.Limit
}

// Over returns an earlier query, with each member that q gives in place of its own. An empty list is given.
func (q Query) Over(earlier Query) Query {
	if q.Fields == nil {
		q.Fields = earlier.Fields
	}
	if q.Where == nil {
		q.Where = earlier.Where
	}
	q.Sort, q.Limit = cmp.Or(q.Sort, earlier.Sort), cmp.Or(q.Limit, earlier.Limit)
	return q
}

// Check finds the mistakes that need no result, so that no site is called in vain.
func (q Query) Check() error {
	_, err := q.parse()
	return err
}

const maxQueryBytes = 16 << 10

// A fieldRef is a field as the caller named it. As is what they wrote after a colon, to say how its values are spelt.
type fieldRef struct{ name, as string }

// The spellings that a caller can state, as in "created:dmy".
const (
	asText       = "text"
	decimalPoint = "point"
	decimalComma = "comma"
	dayFirst     = "dmy"
	monthFirst   = "mdy"
)

type condition struct {
	field     fieldRef
	op, value string
	// quoted makes = and != compare text, so that "1.10" is not "1.1".
	quoted bool
}

type sortKey struct {
	field      fieldRef
	descending bool
}

// An alternatives is one entry of Where. It holds if all the conditions of any one of its members do.
type alternatives [][]condition

type parsedQuery struct {
	where []alternatives
	sort  []sortKey
	limit int
}

func (p parsedQuery) fieldNames() (names []string) {
	for _, entry := range p.where {
		for _, c := range slices.Concat(entry...) {
			names = append(names, c.field.name)
		}
	}
	for _, key := range p.sort {
		names = append(names, key.field.name)
	}
	return names
}

func (q Query) parse() (p parsedQuery, _ error) {
	if p.limit = q.Limit; q.Limit < 0 {
		return p, errors.New("limit cannot be negative")
	}
	if len(strings.Join(q.Where, " "))+len(q.Sort) > maxQueryBytes {
		return p, fmt.Errorf("where and sort have at most %d KiB", maxQueryBytes>>10)
	}
	for _, text := range q.Where {
		entry, err := parseAlternatives(text)
		if err != nil {
			return p, err
		}
		p.where = append(p.where, entry)
	}
	if q.Sort == "" {
		return p, nil
	}
	for text := range strings.SplitSeq(q.Sort, ",") {
		parts := sortSyntax().FindStringSubmatch(text)
		if parts == nil {
			return p, fmt.Errorf("sort %q lacks a field: write it as price, or -price for the largest first", q.Sort)
		}
		descending := parts[1] == "-" || strings.HasPrefix(strings.ToLower(parts[3]), "desc")
		p.sort = append(p.sort, sortKey{parseField(parts[2]), descending})
	}
	return p, nil
}

const quotedText = `"[^"]*"|'[^']*'`

var (
	sortSyntax      = lazyregexp.New(`(?i)^\s*([-+]?)\s*([^-+\s].*?)(?:[\s:]+(asc|desc)(?:ending)?)?\s*$`)
	conditionSyntax = lazyregexp.New(`(?is)^\s*(` + quotedText + `|[^<>=!~]+?)\s*` +
		`(<=|>=|!=|<>|==|=|<|>|\s(?:not\s+|!)?contains\s)\s*(.*?)\s*$`)
	// joiner also matches a quoted value, so that an "and" inside one is passed over.
	joiner = lazyregexp.New(`(?i)(?:[<>=]|contains)\s*(?:` + quotedText + `)|\s+(and|or|&&|\|\|)\s+`)
)

// parseAlternatives splits at "and" and "or" only where a condition follows, so "title = War and Peace" is one condition.
func parseAlternatives(text string) (alternatives, error) {
	joints := slices.DeleteFunc(joiner().FindAllStringSubmatchIndex(text, -1), func(at []int) bool { return at[2] < 0 })
	entry, start := alternatives{nil}, 0
	add := func(end int) error {
		c, err := parseCondition(text[start:end])
		entry[len(entry)-1] = append(entry[len(entry)-1], c)
		return err
	}
	for i, at := range joints {
		following := text[at[1]:]
		if i+1 < len(joints) {
			following = text[at[1]:joints[i+1][0]]
		}
		if !conditionSyntax().MatchString(following) {
			continue
		}
		if err := add(at[0]); err != nil {
			return nil, err
		}
		if word := strings.ToLower(text[at[2]:at[3]]); word == "or" || word == "||" {
			entry = append(entry, nil)
		}
		start = at[1]
	}
	err := add(len(text))
	return entry, err
}

func parseCondition(text string) (condition, error) {
	parts := conditionSyntax().FindStringSubmatch(text)
	if parts == nil || parts[3] == "" || strings.ContainsAny(parts[3][:1], "<>=~") {
		return condition{}, fmt.Errorf("where %.80q is not a field, an operator and a value, as in price < 10. "+
			`The operators are = != < <= > >= contains and not contains, and "" is a blank value`, text)
	}
	c := condition{field: parseField(parts[1]), op: strings.ToLower(strings.Join(strings.Fields(parts[2]), " "))}
	switch c.op {
	case "==":
		c.op = "="
	case "<>":
		c.op = "!="
	case "!contains":
		c.op = "not contains"
	}
	c.value, c.quoted = unquote(parts[3])
	return c, nil
}

func parseField(text string) fieldRef {
	var field fieldRef
	for _, as := range []string{asText, decimalPoint, decimalComma, dayFirst, monthFirst} {
		if name, stated := strings.CutSuffix(text, ":"+as); stated {
			text, field.as = name, as
		}
	}
	field.name, _ = unquote(text)
	return field
}

func unquote(text string) (_ string, quoted bool) {
	if n := len(text); n >= 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], "\"'`") {
		return text[1 : n-1], true
	}
	return text, false
}
