package lexicon

import (
	"embed"
	"strings"
	"sync"
)

// A Phrasing is how one language puts a task: its function words, and the phrases that mean the same.
//
// Its file has lines of "LIST: phrase, phrase", and comments that start with #. Phrases are in lower case, with
// spaces between words. A list may take several lines, except "same" and "alike", of which each line is one
// group. The list "link KIND" holds the words that join two parts of a sentence in that way.
//
// A listed phrase lets two wordings count as one task, so list only what holds in every context. A word that is
// left out costs no more than a question.
type Phrasing struct {
	Language string
	// Lists holds each list's phrases, by its name.
	Lists map[string][]string
	// Synonyms holds the lines of the list "same".
	Synonyms [][]string
	// Alike holds those of "alike": words that may name the same input.
	Alike [][]string
}

//go:embed phrasing/*.txt
var phrasingFiles embed.FS

// Phrasings returns each language's Phrasing, English first. The caller must not change them.
func Phrasings() []Phrasing { return phrasings() }

var phrasings = sync.OnceValue(func() []Phrasing {
	all := []Phrasing{readPhrasing("en")}
	files, _ := phrasingFiles.ReadDir("phrasing") // The folder is embedded.
	for _, file := range files {
		if language := strings.TrimSuffix(file.Name(), ".txt"); language != "en" {
			all = append(all, readPhrasing(language))
		}
	}
	return all
})

func readPhrasing(language string) Phrasing {
	text, _ := phrasingFiles.ReadFile("phrasing/" + language + ".txt") // The file is embedded.
	p := Phrasing{Language: language, Lists: map[string][]string{}}
	for line := range strings.Lines(string(text)) {
		list, phrases, ok := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case !ok || strings.HasPrefix(list, "#"):
		case list == "same":
			p.Synonyms = append(p.Synonyms, strings.Split(phrases, ", "))
		case list == "alike":
			p.Alike = append(p.Alike, strings.Split(phrases, ", "))
		default:
			p.Lists[list] = append(p.Lists[list], strings.Split(phrases, ", ")...)
		}
	}
	return p
}
