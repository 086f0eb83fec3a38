package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// List returns the text of a list: a JSON array after one space. The space tells it from a text that merely reads as
// JSON, so that an input which takes one value can refuse a list and still take any JSON.
func List(items ...string) string { return " " + jsonArray(items) }

func jsonArray(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = `"` + JSONText(item) + `"`
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// IsList reports whether List wrote the text.
func IsList(text string) bool { return strings.HasPrefix(text, " [") && List(Items(text)...) == text }

// ParseList reads a JSON array of strings, numbers and booleans. A number stays as it was written.
func ParseList(text string) (items []string, ok bool) {
	var values []json.RawMessage
	if !strings.HasPrefix(strings.TrimSpace(text), "[") || json.Unmarshal([]byte(text), &values) != nil {
		return nil, false
	}
	for _, value := range values {
		item := string(value)
		switch value[0] {
		case '"':
			_ = json.Unmarshal(value, &item) // It was just read as a string.
		case '{', '[', 'n':
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

// Items reads a list's text. Any text but a JSON array is one item, and an empty text is none.
func Items(text string) []string {
	if items, ok := ParseList(text); ok || text == "" {
		return items
	}
	return []string{text}
}

// The filters that concern a list, besides those that join it with a separator.
const (
	// ArrayFilter writes a list as a JSON array of strings.
	ArrayFilter = "array"
	// OneFilter refuses more than one item, for a site that was never seen to take several.
	OneFilter = "one"
	// IndexFilter stands for an item's position from 0, as in the name tags[0].
	IndexFilter = "index"
)

// A Separator is a filter that joins a list with its Text.
type Separator struct{ Filter, Text string }

// Separators lists a longer separator before one that it holds.
var Separators = []Separator{{"commaspaces", ", "}, {"commas", ","}, {"semicolons", ";"}, {"pipes", "|"}, {"spaces", " "}}

func withListFilters(filters map[string]filter) map[string]filter {
	for _, separator := range Separators {
		filters[separator.Filter] = separator.join
	}
	filters[ArrayFilter] = always(func(list string) string { return jsonArray(Items(list)) })
	filters[IndexFilter] = always(func(position string) string { return position })
	filters[OneFilter] = func(list string) (string, error) {
		items := Items(list)
		if len(items) > 1 {
			return "", errors.New("takes one item, until the task is taught with several")
		}
		return strings.Join(items, ""), nil
	}
	return filters
}

func (s Separator) join(list string) (string, error) {
	items := Items(list)
	if slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, s.Text) }) {
		return "", fmt.Errorf("cannot have an item with %q, which the site would read as two", s.Text)
	}
	return strings.Join(items, s.Text), nil
}

// Joins reports whether the placeholder makes one text of a list.
func (r Ref) Joins() bool {
	return r.Has(ArrayFilter) || r.Has(OneFilter) || slices.ContainsFunc(Separators, func(s Separator) bool { return r.Has(s.Filter) })
}

// Item returns the source of one item of a list. No input or binding has such a name.
func (s Source) Item(position int) Source {
	return Source{s.Scope, s.Name + "." + strconv.Itoa(position)}
}

// List returns the placeholder of the whole list, if r stands for one of its items.
func (r Ref) List() (list Ref, position int, ok bool) {
	name, number, isItem := strings.Cut(r.Name, ".")
	position, err := strconv.Atoi(number)
	return Ref{Scope: r.Scope, Name: name}, position, isItem && err == nil && (r.Scope == Input || r.Scope == Bind)
}
