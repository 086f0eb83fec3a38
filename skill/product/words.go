package product

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

//go:embed words
var wordFiles embed.FS

// Each file in words/ says what its list is for.
var (
	isShared       = wordList("shared")
	isCommon       = wordList("common")
	isUsualFolder  = wordList("folders")
	isUsualFile    = wordList("files")
	wordBoundaries = lazyregexp.New(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	wordPattern    = lazyregexp.New(`[a-z\d]+`)
)

func wordList(name string) func(word string) bool {
	words := sync.OnceValue(func() map[string]bool {
		text, _ := wordFiles.ReadFile("words/" + name + ".txt") // The file is embedded.
		words := map[string]bool{}
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			for word := range strings.FieldsSeq(line) {
				words[word] = true
			}
		}
		return words
	})
	return func(word string) bool { return words()[word] }
}

// wordsOf splits a name such as "grafanaBootData" or "i_like_gitea" into words in lower case.
func wordsOf(text string) []string {
	return wordPattern().FindAllString(strings.ToLower(wordBoundaries().ReplaceAllString(text, "$1$3 $2$4")), -1)
}

// joined is a name without its case and punctuation, so that "DokuWiki" and "dokuwiki" are one.
func joined(text string) string { return strings.Join(wordsOf(text), "") }

// namesSharedThing reports whether a text names a framework, a library or a service. A product's name is in lower case
// by then, so "QuillWiki" is not taken for the library Quill.
func namesSharedThing(text string) bool {
	words := wordsOf(text)
	for i, word := range words {
		if isShared(word) || isShared(withoutNumber(word)) || i > 0 && isShared(words[i-1]+word) {
			return true
		}
	}
	return false
}

func withoutNumber(word string) string { return strings.TrimRight(word, "0123456789") }

// ownWords returns the words of a text that somebody coined, such as "gitea" in "i_like_gitea".
func ownWords(text string) []string { return slices.DeleteFunc(wordsOf(text), isOrdinary) }

// isOrdinary reports whether a word is very short, common, or two common words run together, such as "searchform".
func isOrdinary(word string) bool {
	const shortest = 3
	isListed := func(word string) bool {
		return slices.ContainsFunc([]string{"", "s", "es", "d", "ed", "ing"}, func(ending string) bool {
			return isCommon(strings.TrimSuffix(word, ending))
		})
	}
	word = withoutNumber(word)
	if len(word) < shortest || isListed(word) {
		return true
	}
	for i := shortest; i <= len(word)-shortest; i++ {
		if isListed(word[:i]) && isListed(word[i:]) {
			return true
		}
	}
	return false
}

// looksGenerated reports whether a text has a number or a hash in it, which would differ at another installation.
func looksGenerated(text string) bool { return generatedPart().MatchString(text) }

var generatedPart = lazyregexp.New(`\d{3}|\d[a-zA-Z]+\d|(^|[^a-zA-Z\d])\d|[a-zA-Z\d]{32}`)
