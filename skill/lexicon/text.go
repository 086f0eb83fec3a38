package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Word is a run of letters or of digits. In a script that is written without spaces it is one character.
type Word struct {
	Written, Folded string
}

// A Text is words, without what stood between them.
type Text []Word

// Prose returns the words of a sentence or a label.
func Prose(text string) Text { return split(text, false) }

// Name returns the words of a name from a program, splitting also camelCase.
func Name(name string) Text { return split(name, true) }

// String writes the words as they were written, with spaces where their script has them.
func (t Text) String() string {
	var text strings.Builder
	for i, word := range t {
		if i > 0 && (!word.IsCharacter() || !t[i-1].IsCharacter()) {
			text.WriteByte(' ')
		}
		text.WriteString(word.Written)
	}
	return text.String()
}

// IsCharacter reports whether the word is one character of a script that is written without spaces.
func (w Word) IsCharacter() bool {
	r, _ := utf8.DecodeRuneInString(w.Written)
	return isUnspaced(r)
}

// Korean has spaces, but joins its endings and particles to the word, so it is matched in the same way.
func isUnspaced(r rune) bool {
	const firstThai, longVowelMark = 0x0E00, 'ー'
	return r >= firstThai && (r == longVowelMark ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer))
}

func split(text string, splitsCamelCase bool) Text {
	if !isASCII(text) {
		text = norm.NFKC.String(text)
	}
	var words Text
	start, last := -1, rune(0)
	end := func(at int) {
		if start >= 0 {
			words = append(words, Word{Written: text[start:at], Folded: Fold(text[start:at])})
		}
		start = -1
	}
	for at, r := range text {
		isPart := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
		startsWord := isUnspaced(r) || isUnspaced(last) || unicode.IsDigit(r) != unicode.IsDigit(last) ||
			splitsCamelCase && startsHump(last, r, text[at:])
		if !isPart || startsWord {
			end(at)
		}
		if isPart && start < 0 {
			start = at
		}
		last = r
	}
	end(len(text))
	return words
}

// startsHump is true at the D of both "doDelete" and "XMLDelete". rest begins with r.
func startsHump(last, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest[utf8.RuneLen(r):])
	return unicode.IsLower(last) || unicode.IsUpper(last) && unicode.IsLower(next)
}

// These letters have no accent that Unicode can take off.
var plainLetters = strings.NewReplacer(
	"ß", "ss", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe", "ς", "σ", "ي", "ی", "ك", "ک",
)

// Fold returns text in lower case and without accents. Marks that tell letters apart in Asian scripts are kept.
func Fold(text string) string {
	text = strings.ToLower(text)
	if isASCII(text) {
		return text
	}
	const firstDevanagari = 0x0900
	bare := strings.Map(func(r rune) rune {
		if r < firstDevanagari && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
	return plainLetters.Replace(norm.NFC.String(bare))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
