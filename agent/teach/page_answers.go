package teach

import (
	"net/http"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
)

// wholePage are the stems with which an intent asks for a page as it stands.
var wholePage = strings.Fields("page text content articl open visit say")

// ShowsAnswer reports whether a page that has only been opened is the answer to an intent.
// In doubt it is not: the caller then reads the same page, and loses only one call.
func (p *Session) ShowsAnswer(intent string) bool {
	view, inputs := p.View, p.Request.Inputs
	if view.Status != http.StatusOK || browser.WallOf(view) != "" || view.Password || strings.TrimSpace(view.Prose) == "" || learn.AsksToWrite(intent) {
		return false
	}
	// With no input in the address, an empty field is where the question would go.
	if len(inputs) == 0 && view.EmptyFields > 0 {
		return false
	}
	shown, given := words.Fold(view.Title+" "+view.Prose), ""
	for name, value := range inputs {
		inAddress := capture.Step{Value: p.Request.URL}.Uses(name)
		if !inAddress || !words.Holds(shown+" "+words.Fold(strings.Join(view.Controls, " ")), words.Fold(value)) {
			return false
		}
		given += " " + name + " " + value
	}
	asked := slices.DeleteFunc(stemsOf(intent, false), func(stem string) bool {
		return slices.Contains(wholePage, stem) || slices.Contains(stemsOf(given, false), stem)
	})
	isAsked := func(text string) bool {
		return !slices.ContainsFunc(asked, func(stem string) bool { return !holdsStem(text, stem) })
	}
	// A link or button with the intent's words is the way to the answer, which so lies elsewhere.
	return len(asked) == 0 || isAsked(shown) && !slices.ContainsFunc(view.Controls, isAsked)
}

func holdsStem(text, stem string) bool {
	return slices.ContainsFunc(words.InText(strings.ToLower(text)), func(word string) bool {
		return word[0] == stem[0] && slices.Contains(stemsOf(word, false), stem)
	})
}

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
