package fit

import (
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A token is a word, a symbol or a web address, in lower case.
type token struct {
	text string
	// capital is set if it was written with a capital letter.
	capital bool
	// owns is set for a possessive: "user's".
	owns bool
	// hyphenated is set for a part of a word such as "check-in".
	hyphenated bool
}

// ignoredPunctuation is the punctuation that says nothing about a task. Any other symbol is kept, since "C#" is not "C".
const ignoredPunctuation = `.,;:?"'()“”‘«»¿¡。、？–—`

var contractions = strings.NewReplacer("’", "'", "n't", " not", "What's", "What is", "what's", "what is")

func tokenize(text string) (tokens []token) {
	for field := range strings.FieldsSeq(contractions.Replace(norm.NFKC.String(text))) {
		field = strings.TrimLeft(strings.TrimRight(field, `.,;:?!")”»`), `"'(“‘«`)
		field, owns := cutPossessive(field)
		before := len(tokens)
		if host := hostIn(field); host != "" {
			tokens = append(tokens, token{text: host})
		} else {
			tokens = appendWords(tokens, []rune(field))
		}
		if owns && len(tokens) > before {
			tokens[len(tokens)-1].owns = true
		}
	}
	return tokens
}

func cutPossessive(field string) (string, bool) {
	if owner, ok := strings.CutSuffix(field, "'s"); ok {
		return owner, true
	}
	return field, strings.HasSuffix(field, "s'")
}

// hostIn returns the host if the field is the address of a front page, such as "www.example.com".
func hostIn(field string) string {
	if !strings.ContainsAny(field, ".:") {
		return ""
	}
	if !strings.Contains(field, "://") {
		field = "//" + field
	}
	u, err := url.Parse(field)
	if err != nil || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

func appendWords(tokens []token, field []rune) []token {
	inWord := func(i int) bool {
		return i >= 0 && i < len(field) && (unicode.IsLetter(field[i]) || unicode.IsDigit(field[i]) || unicode.IsMark(field[i]))
	}
	joins := func(i int) bool { return inWord(i-1) && inWord(i+1) && (field[i] == '-' || field[i] == '_') }
	for i := 0; i < len(field); i++ {
		start := i
		switch {
		case inWord(i):
			for inWord(i + 1) {
				i++
			}
		case joins(i), strings.ContainsRune(ignoredPunctuation, field[i]):
			continue
		}
		tokens = append(tokens, token{
			text: strings.ToLower(string(field[start : i+1])), capital: unicode.IsUpper(field[start]),
			hyphenated: joins(start-1) || joins(i+1),
		})
	}
	return tokens
}

// singular gives a word and its plural one spelling. Other endings stay: "close" is not "closed".
func singular(word string) string {
	const shortest = 4
	if len(word) < shortest {
		return word
	}
	if !hasSuffix(word, "ss", "us", "is") {
		word = strings.TrimSuffix(word, "s")
	}
	if stem, ok := strings.CutSuffix(word, "ie"); ok {
		return stem + "y"
	}
	if hasSuffix(word, "se", "xe", "che", "she", "oe") {
		return word[:len(word)-1]
	}
	return word
}

func hasSuffix(word string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}
