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

// wholePage holds the word stems of an intent that asks for a page as it is, such as "open the page".
var wholePage = strings.Fields("page text content articl open visit say")

// ShowsAnswer reports whether the page, just as it opened, already answers an intent. In doubt it says no: the caller
// is then handed the same page, and loses only one call.
func (p *Session) ShowsAnswer(intent string) bool {
	view, inputs := p.View, p.Request.Inputs
	showsContent := view.Status == http.StatusOK && strings.TrimSpace(view.Prose) != ""
	blocked := browser.WallOf(view) != "" || view.Password
	if !showsContent || blocked || learn.AsksToWrite(intent) {
		return false
	}
	// If the address holds no input and the page has an empty field, the question probably has yet to be typed there.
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
	asked := slices.DeleteFunc(stemsOf(intent), func(stem string) bool {
		return slices.Contains(wholePage, stem) || slices.Contains(stemsOf(given), stem)
	})
	isAsked := func(text string) bool {
		return !slices.ContainsFunc(asked, func(stem string) bool { return !holdsStem(text, stem) })
	}
	// If a link or button has the intent's words, the answer is probably behind it, and not on this page.
	return len(asked) == 0 || isAsked(shown) && !slices.ContainsFunc(view.Controls, isAsked)
}

func holdsStem(text, stem string) bool {
	return slices.ContainsFunc(words.InText(strings.ToLower(text)), func(word string) bool {
		return word[0] == stem[0] && slices.Contains(stemsOf(word), stem)
	})
}

// lookups are verbs that fit any read, and so say nothing about which page is wanted.
var lookups = strings.Fields("find search get list show look lookup fetch read check see view query retrieve tell give please")

// opposites are stop words that can reverse an intent's meaning, as in "not shipped". "In", "on", "up",
// "to" and "from" are left out, since in a read they are mostly grammar.
var opposites = strings.Fields("no not nor off down out before after above below over under most few")

// stemsOf returns a text's words that carry meaning.
func stemsOf(text string) (stems []string) {
	for _, word := range words.InText(strings.ToLower(strings.ReplaceAll(text, "_", " "))) {
		isGrammar := english.IsStopWord(word) && !slices.Contains(opposites, word)
		if isGrammar || slices.Contains(lookups, word) {
			continue
		}
		if stem := english.Stem(word, true); !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
}
