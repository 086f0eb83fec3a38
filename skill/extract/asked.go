package extract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// Asked is an input's value, for comparing with what a site shows. Case, accents, spacing, punctuation and leading
// zeros are ignored, since sites restyle them.
type Asked struct {
	tokens []string
	joined string
}

// NewAsked prepares a value.
func NewAsked(value string) Asked {
	tokens := tokensOf(value)
	return Asked{tokens, bare(tokens)}
}

var (
	// A script without spaces has a token for each character.
	token       = lazyregexp.New(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\p{Nd}+|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+`)
	leadingZero = lazyregexp.New(`(^|\D)0+(\d)`)
	// Köln is also written Koeln.
	umlauts = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u")
)

// maxComparedBytes bounds the part of a text that is compared. A key is short.
const maxComparedBytes = 600

func tokensOf(text string) []string {
	tokens := token().FindAllString(lexicon.Fold(text[:min(len(text), maxComparedBytes)]), -1)
	for i, word := range tokens {
		// Fewer letters may be a code's, where AE is not A.
		if len(word) > len("AUE") {
			tokens[i] = umlauts.Replace(word)
		}
	}
	return tokens
}

func bare(tokens []string) string {
	joined := strings.Join(tokens, "")
	if !strings.Contains(joined, "0") {
		return joined
	}
	return leadingZero().ReplaceAllString(joined, "$1$2")
}

// IsCode reports whether the value has digits.
func (a Asked) IsCode() bool { return words.HasDigit(a.joined) }

// IsNumber reports whether the value has digits and no letters.
func (a Asked) IsNumber() bool {
	return a.IsCode() && !strings.ContainsFunc(a.joined, unicode.IsLetter)
}

// Is reports whether text is the value and no more.
func (a Asked) Is(text string) bool { return a.isSpelt(tokensOf(text)) }

func (a Asked) isSpelt(tokens []string) bool {
	return bare(tokens) == a.joined || slices.EqualFunc(tokens, a.tokens, func(x, y string) bool {
		return strings.TrimLeft(x, "0") == strings.TrimLeft(y, "0")
	})
}

// IsIn reports whether text has the value, and not as a part of a longer word or number. Words may be in any order.
func (a Asked) IsIn(text string) bool {
	tokens := tokensOf(text)
	hasEveryWord := !a.IsCode() && !slices.ContainsFunc(a.tokens, func(word string) bool { return !slices.Contains(tokens, word) })
	return hasEveryWord || a.someRun(tokens, a.isSpelt)
}

// sharesWordWith reports whether text has any word of the value.
func (a Asked) sharesWordWith(text string) bool {
	return slices.ContainsFunc(tokensOf(text), func(word string) bool { return slices.Contains(a.tokens, word) })
}

// hasRivalIn reports whether text has another value that resembles this one: a code of the same pattern and length,
// or a word that is a slip in typing away.
func (a Asked) hasRivalIn(text string) bool {
	ours, tokens := strings.Join(a.tokens, ""), tokensOf(text)
	return a.someRun(tokens, func(run []string) bool {
		theirs := strings.Join(run, "")
		if a.isSpelt(run) || a.IsCode() && len(run) != len(a.tokens) {
			return false
		}
		// "of 123456" is no code like MF704114, so the letters in front must agree.
		isSibling := a.IsCode() && len(theirs) == len(ours) && words.Shape(theirs) == words.Shape(ours) &&
			(run[0] == a.tokens[0] || words.HasDigit(run[0]) || len(run) == len(tokens))
		return isSibling || words.IsNearMiss(ours, theirs)
	})
}

// someRun tests each run of neighbouring tokens that is short enough to be the value, however that is spaced.
func (a Asked) someRun(tokens []string, test func([]string) bool) bool {
	const maxExtraTokens = 5
	for start := range tokens {
		for end := start + 1; end <= min(len(tokens), start+len(a.tokens)+maxExtraTokens); end++ {
			if test(tokens[start:end]) {
				return true
			}
		}
	}
	return false
}

// IsInLines is IsIn for a text of any length.
func (a Asked) IsInLines(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "\n"), a.IsIn)
}

// IsReplacedIn reports whether the value is a record's code, and a text lacks it but has another that resembles it.
// A word, a short number or a date is left alone, since a right answer may hold its like by chance.
func (a Asked) IsReplacedIn(text string) bool {
	const minDigits = 5
	namesRecord := a.IsCode() && (!a.IsNumber() || len(a.tokens) == 1 && len(a.joined) >= minDigits)
	return namesRecord && !a.IsInLines(text) && slices.ContainsFunc(strings.Split(text, "\n"), a.hasRivalIn)
}
