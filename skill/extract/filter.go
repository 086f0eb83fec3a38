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
}

func newRowFilter(where []skill.Match, lookup Lookup) (filter rowFilter, err error) {
	for _, match := range where {
		want, err := template.Fill(match.Value, template.Plain, lookup)
		if err != nil {
			return nil, err
		}
		filter = append(filter, rowTest{path: match.Path, want: words.Fold(want), exact: match.Is == skill.Equals})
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
	}
}

func (f rowFilter) keeps(row Node) bool {
	return !slices.ContainsFunc(f, func(test rowTest) bool { return !test.passes(row) })
}

func (t rowTest) passes(row Node) bool {
	return some(row.each(t.path), func(node Node) bool {
		text := words.Fold(node.Text())
		return text == t.want || !t.exact && strings.Contains(text, t.want)
	})
}
