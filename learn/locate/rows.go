package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// MatchesIn returns the ways in which a row holds the inputs. The field with the least other text comes first.
func MatchesIn(t *decode.Example, row extract.Node) []skill.Match {
	type ranked struct {
		skill.Match
		extra int
	}
	var found []ranked
	visit := func(path, text string) {
		text = words.Fold(text)
		for _, name := range t.InputNames() {
			want := words.Fold(t.Inputs[name])
			match := skill.Match{Path: path, Is: skill.Contains, Value: InputRef(name)}
			if text == want {
				match.Is = skill.Equals
				found = append(found, ranked{match, 0})
				match.Is = skill.Contains
			}
			if strings.Contains(text, want) {
				found = append(found, ranked{match, len(text) - len(want) + 1})
			}
		}
	}
	if row.Element == nil {
		extract.Walk(row.Value, "", func(path string, node any) {
			if text, ok := extract.Scalar(node); ok && t.IsShape(path) {
				visit(path, text)
			}
		})
	} else {
		for _, child := range row.Element.Children().EachIter() {
			path := Signature(t, child)
			if goquery.NodeName(row.Element) == "tr" {
				path = cellPath(child)
			}
			visit(path, extract.VisibleText(child))
		}
		// A card's name lies deeper. Only there does "Act II" differ from "Act III", since an equal row wins.
		for _, path := range namingElements(t, row.Element) {
			for _, name := range t.InputNames() {
				if words.Fold(extract.VisibleText(row.Element.Find(path).First())) == words.Fold(t.Inputs[name]) {
					found = append(found, ranked{skill.Match{Path: path, Is: skill.Contains, Value: InputRef(name)}, 1})
				}
			}
		}
		visit("", row.Text())
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return cmp.Compare(a.extra, b.extra) })
	var matches []skill.Match
	for _, r := range found {
		if !slices.Contains(matches, r.Match) {
			matches = append(matches, r.Match)
		}
	}
	return matches
}

// overlapsIn returns the ways in which a text of a row is a part of an input. The longest text comes first.
func overlapsIn(t *decode.Example, row extract.Node) (matches []skill.Match) {
	var paths []string
	if row.Element == nil {
		extract.Walk(row.Value, "", func(path string, node any) {
			if _, ok := extract.Scalar(node); ok && t.IsShape(path) {
				paths = append(paths, path)
			}
		})
	} else {
		for _, child := range row.Element.Children().EachIter() {
			if paths = append(paths, Signature(t, child)); child.Is("td, th") {
				paths[len(paths)-1] = cellPath(child)
			}
		}
		paths = append(append(paths, namingElements(t, row.Element)...), "")
	}
	textAt := func(path string) string {
		if found := row.Find(path); len(found) > 0 {
			return words.Fold(found[0].Text())
		}
		return ""
	}
	slices.SortStableFunc(paths, func(a, b string) int { return len(textAt(b)) - len(textAt(a)) })
	for _, path := range paths {
		for _, name := range t.InputNames() {
			if extract.IsPhraseOf(words.Fold(t.Inputs[name]), textAt(path)) {
				matches = append(matches, skill.Match{Path: path, Is: skill.Overlaps, Value: InputRef(name)})
			}
		}
	}
	return matches
}

// namingElements returns the kinds of element, below a row's children, that may hold the name of its record.
func namingElements(t *decode.Example, row *goquery.Selection) (paths []string) {
	const mostElements = 40
	below := row.Children().Find("*")
	for _, element := range below.Slice(0, min(below.Length(), mostElements)).EachIter() {
		if path := Signature(t, element); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// InputRef is the placeholder of an input.
func InputRef(name string) string { return template.Ref{Scope: template.Input, Name: name}.String() }
