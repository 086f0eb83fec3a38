package learn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// matchesIn returns the ways in which a row holds the inputs. The field that holds least else comes first.
func (t *take) matchesIn(row extract.Node) []skill.Match {
	type ranked struct {
		skill.Match
		extra int
	}
	var found []ranked
	visit := func(path, text string) {
		text = words.Fold(text)
		for _, name := range t.inputNames() {
			want := words.Fold(t.inputs[name])
			match := skill.Match{Path: path, Is: skill.Contains, Value: inputRef(name)}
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
			if text, ok := extract.Scalar(node); ok && t.isShape(path) {
				visit(path, text)
			}
		})
	} else {
		for _, child := range row.Element.Children().EachIter() {
			path := t.signature(child)
			if goquery.NodeName(row.Element) == "tr" {
				path = cellPath(child)
			}
			visit(path, extract.VisibleText(child))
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

func inputRef(name string) string { return template.Ref{Scope: template.Input, Name: name}.String() }

// isShape reports whether a pointer is made of field names, and not of keys that are data.
func (t *take) isShape(path string) bool {
	return len(path) <= 300 && !slices.ContainsFunc(strings.Split(path, "/"), func(key string) bool {
		return len(key) > 64 || isID(key) || t.isSensitive(key) || slices.Contains(t.usernames, key) && key != "" && !commonAccounts[key] ||
			strings.ContainsFunc(key, func(r rune) bool { return r < ' ' })
	})
}

// isDataKey reports whether a JSON key names one thing, as an id or an input does, and is no field of a record.
func (t *take) isDataKey(key string) bool {
	for name, value := range t.inputs {
		if strings.EqualFold(key, value) && !strings.EqualFold(key, name) {
			return true
		}
	}
	return isID(key)
}
