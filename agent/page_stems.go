package agent

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/wayfare-market/wayfare/internal/words"
)

// lookups are verbs that every read fits.
var lookups = strings.Fields("find search get list show look lookup fetch read check see view query retrieve tell give please")

// opposites are stop words that turn an intent round.
var opposites = strings.Fields("no not nor off on up down in out before after above below over under most few from to")

// stemsOf returns a text's words that carry meaning.
func stemsOf(text string, writes bool) (stems []string) {
	for _, word := range words.InText(strings.ToLower(strings.ReplaceAll(text, "_", " "))) {
		if !writes && slices.Contains(lookups, word) || english.IsStopWord(word) && !turns(word, writes) {
			continue
		}
		if stem := english.Stem(word, true); !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}

// turns reports whether a stop word matters. In a read, "in", "on", "up", "to" and "from" are mostly grammar.
func turns(word string, writes bool) bool {
	return slices.Contains(opposites, word) && (writes || !slices.Contains([]string{"in", "on", "up", "to", "from"}, word))
}
