// Package lexicon holds the words that Wayfare goes by, as data, in the web's main languages.
//
// A word that is on no list proves nothing, so a match should only ever make a verdict stricter. Nothing
// that must stay the same between releases, such as a skill's id, may depend on a list.
//
// A list is a file under words/. Each line is a language's code, a colon and entries between commas:
//
//	de: lösch{en,e}, in den warenkorb, *entfernen
//
// An entry is a word or a phrase. Braces give its endings, and * at one end of a single word matches any
// letters there. Case and accents are ignored, unless the entry starts with =. An entry also matches its
// usual spelling in ASCII, so that "löschen" finds "loeschen" and "удалить" finds "udalit". In a script
// that is written without spaces, an entry is found anywhere in the text.
package lexicon

import (
	"embed"
	"slices"
	"strings"
	"sync"
)

//go:embed words
var files embed.FS

// A List is a set of words and phrases. It is safe for concurrent use.
type List struct {
	index func() *index
}

// Named returns the list in words/NAME.txt, which is read when it is first used. It panics if there is none.
func Named(name string) *List {
	path := "words/" + name + ".txt"
	if _, err := files.Open(path); err != nil {
		panic("lexicon: " + err.Error())
	}
	return &List{index: sync.OnceValue(func() *index {
		data, _ := files.ReadFile(path) // It was opened above.
		return newIndex(string(data))
	})}
}

// A Match is where an entry stands in a Text: the words from Start up to End.
type Match struct {
	Start, End int
	// Language is the code of the line that the entry is on. A word of two languages matches twice.
	Language string
}

// Find returns every match, in the order of their starts.
func (l *List) Find(text Text) []Match {
	var matches []Match
	index := l.index()
	for at, word := range text {
		for _, e := range index.byFirstWord[word.Folded] {
			if e.standsAt(text, at) {
				matches = append(matches, Match{Start: at, End: at + len(e.words), Language: e.language})
			}
		}
		for _, a := range index.affixes {
			if a.isSuffix && strings.HasSuffix(word.Folded, a.text) || !a.isSuffix && strings.HasPrefix(word.Folded, a.text) {
				matches = append(matches, Match{Start: at, End: at + 1, Language: a.language})
			}
		}
	}
	return matches
}

// Has reports whether the list has an entry anywhere in the text.
func (l *List) Has(text Text) bool { return len(l.Find(text)) > 0 }

// In reports whether the list has an entry anywhere in a name, such as a path or a parameter.
func (l *List) In(name string) bool { return l.Has(Name(name)) }

// Within is like In, but also finds an entry inside a longer word of the name, as "sess" in PHPSESSID.
// The words of a phrase may be joined by nothing, _ or -. An entry with * is found only as In finds it.
func (l *List) Within(name string) bool {
	folded := Fold(name)
	return l.In(name) || slices.ContainsFunc(l.index().joined(), func(entry string) bool { return strings.Contains(folded, entry) })
}

// Is reports whether the whole of a name is one entry.
func (l *List) Is(name string) bool {
	text := Name(name)
	return slices.ContainsFunc(l.Find(text), func(m Match) bool { return m.Start == 0 && m.End == len(text) })
}

// HasWord reports whether a folded word is an entry by itself. Entries with * do not count.
func (l *List) HasWord(folded string) bool {
	return slices.ContainsFunc(l.index().byFirstWord[folded], func(e entry) bool { return len(e.words) == 1 && !e.keepsAccents })
}
