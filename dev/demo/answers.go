package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/dev/demo/datasette"
)

// showsExactly reports whether a page's text has the plants that match a word, and no others.
func showsExactly(text, word string) bool {
	shown := slices.DeleteFunc(datasette.Plants(), func(p datasette.Plant) bool { return !strings.Contains(text, p.Code) })
	return len(shown) > 0 && slices.Equal(shown, datasette.Matching(word))
}

// checkRows compares a skill's result with the seed, cell by cell, and returns it as a table.
func checkRows(result json.RawMessage, word string) ([]string, error) {
	// A cell that was read from a page may hold its number as text.
	var rows []struct {
		Code, Name, Bed string
		Pots, Cents     json.Number
	}
	if err := json.Unmarshal(result, &rows); err != nil {
		return nil, err
	}
	const cells = "%v\t%v\t%v\t%v\t%v"
	var got, want []string
	for _, r := range rows {
		got = append(got, fmt.Sprintf(cells, r.Code, r.Name, r.Bed, r.Pots, r.Cents))
	}
	for _, p := range datasette.Matching(word) {
		want = append(want, fmt.Sprintf(cells, p.Code, p.Name, p.Bed, p.Pots, p.Cents))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		return nil, errors.New("the rows differ from the seed's")
	}
	return append([]string{"code\tname\tbed\tpots\tcents"}, got...), nil
}
