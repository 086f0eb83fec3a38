package extract

import (
	"iter"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Filter keeps the rows that fit every match. With exactFirst, rows that only contain
// the wanted value are dropped if any row equals it.
func Filter(rows []Node, where []skill.Match, lookup Lookup, exactFirst bool) ([]Node, error) {
	filter, err := newRowFilter(where, lookup)
	if err != nil {
		return nil, err
	}
	if exactFirst {
		filter.preferExact(slices.Values(rows))
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row Node) bool { return !filter.keeps(row) }), nil
}

// A rowFilter is a selector's matches, with their values filled in.
type rowFilter []rowTest

type rowTest struct {
	path, want string
	exact      bool
	// overlaps lets a part of want pass too, unless it is a part of one of longer.
	overlaps bool
	longer   []string
}

func newRowFilter(where []skill.Match, lookup Lookup) (filter rowFilter, err error) {
	for _, match := range where {
		want, err := template.Fill(match.Value, template.Plain, lookup)
		if err != nil {
			return nil, err
		}
		filter = append(filter, rowTest{
			path: match.Path, want: words.Fold(want), exact: match.Is == skill.Equals, overlaps: match.Is == skill.Overlaps,
		})
	}
	return filter, nil
}

// preferExact makes each test exact if a row that passed the tests before it equals its value.
func (f rowFilter) preferExact(rows iter.Seq[Node]) {
	for i := range f {
		if !f[i].exact {
			f[i].exact = true
			f[i].exact = some(rows, f[:i+1].keeps)
		}
		if f[i].overlaps && !f[i].exact {
			f[:i+1].preferFullest(rows)
		}
	}
}

// preferFullest narrows the last test to the rows that contain its value, or else to those with most of it.
// For "white Gas boiler Max", the row "Gas boiler Max" wins over "Gas boiler".
func (f rowFilter) preferFullest(rows iter.Seq[Node]) {
	test := &f[len(f)-1]
	if test.overlaps = false; some(rows, f.keeps) {
		return
	}
	test.overlaps = true
	var parts []string
	for row := range rows {
		if !f.keeps(row) {
			continue
		}
		for node := range row.each(test.path) {
			if text := words.Fold(node.Text()); IsPhraseOf(test.want, text) && !slices.Contains(parts, text) {
				parts = append(parts, text)
			}
		}
	}
	test.longer = parts
}

// IsPhraseOf reports whether part is some whole words of text, and long enough to name something.
func IsPhraseOf(text, part string) bool {
	const shortestName = 3
	return len(part) >= shortestName && len(part) < len(text) && len(words.InText(part)) > 0 &&
		strings.Contains(" "+strings.Join(words.InText(text), " ")+" ", " "+strings.Join(words.InText(part), " ")+" ")
}

func (f rowFilter) keeps(row Node) bool {
	return !slices.ContainsFunc(f, func(test rowTest) bool { return !test.passes(row) })
}

func (t rowTest) passes(row Node) bool {
	return some(row.each(t.path), func(node Node) bool {
		text := words.Fold(node.Text())
		if text == t.want || t.exact {
			return text == t.want
		}
		return strings.Contains(text, t.want) || t.overlaps && IsPhraseOf(t.want, text) &&
			!slices.ContainsFunc(t.longer, func(other string) bool { return IsPhraseOf(other, text) })
	})
}
