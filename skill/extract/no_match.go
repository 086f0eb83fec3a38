package extract

import (
	"slices"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	noMatchWords      = lexicon.Named("notices/no-match")
	maybeNoMatchWords = lexicon.Named("notices/no-match-maybe")
	noMatchAsides     = lexicon.Named("notices/no-match-asides")
	faultWords        = []*lexicon.List{lexicon.Named("notices/faults"), lexicon.Named("notices/errors")}
	quotation         = lazyregexp.New(`["“„«「‘][^"“”»」’]*["“”»」’]|\B'[^']*'\B`)
)

const (
	// roomForANoun is the number of letters in which a notice may name what it lacks, as in "No matching invoices".
	roomForANoun = 12
	// lettersPerCharacter is about how many letters say as much as one Chinese or Japanese character.
	lettersPerCharacter = 3
)

// saysOnlyNoMatch reports whether a text of a page says that nothing was found, and gives no fault as the reason. Beside
// the query and the usual asides, it may have room letters. A fault can be told in any words, so the rest must be short.
func saysOnlyNoMatch(d *Doc, text string, room int) bool {
	if len(text) > longestMissingNotice || !noMatchWords.Has(lexicon.Prose(text)) {
		return false
	}
	text = words.Blanking(queriesIn(d)...)(text)
	if slices.ContainsFunc(faultWords, func(list *lexicon.List) bool { return list.Has(lexicon.Prose(text)) }) {
		return false
	}
	said := lexicon.Prose(quotation().ReplaceAllString(text, " "))
	known := slices.Concat(noMatchWords.Find(said), noMatchAsides.Find(said))
	for at, word := range said {
		switch {
		case slices.ContainsFunc(known, func(m lexicon.Match) bool { return m.Start <= at && at < m.End }):
		case word.IsCharacter():
			room -= lettersPerCharacter
		default:
			room -= utf8.RuneCountInString(word.Written)
		}
	}
	return room >= 0
}

// queriesIn returns what a page's first search boxes hold, which a notice may repeat.
func queriesIn(d *Doc) (queries []string) {
	const mostBoxes = 10
	boxes := d.HTML().Find("input[value]").Filter("[type=search], [type=text], :not([type])")
	for _, box := range boxes.Slice(0, min(boxes.Length(), mostBoxes)).EachIter() {
		if query := box.AttrOr("value", ""); query != "" && len(query) <= longestMissingNotice {
			queries = append(queries, query)
		}
	}
	return queries
}
