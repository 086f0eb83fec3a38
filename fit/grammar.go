package fit

import (
	"slices"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// A grammar is one language's phrasing, arranged for look-up.
type grammar struct {
	// openers are the phrases that count only before a task's first other word, where "list" is a verb.
	openers phrases
	// functionWords are the articles and links.
	functionWords phrases
	// meanings gives each phrase the meaning that it shares with its synonyms.
	meanings phrases
	// kinds holds the lists that each meaning is on.
	kinds map[string][]string
	// alike maps each word of a group that may name one input, such as city and town, to the group's first word.
	alike map[string]string
	// unchanged are the words that only look like plurals.
	unchanged    []string
	capitalNouns bool
}

// The lexicon's lists.
const (
	opening = "opening"
	lookup  = "lookup"
	article = "article"
	// asks starts the name of a list of questions, such as "asks price of".
	asks = "asks "

	question = "question"
	has      = "has"
	its      = "its"
	verb     = "verb"
	mine     = "mine"
	here     = "here"
	place    = "place"
	assumed  = "assumed"
	query    = "query"
	quantity = "quantity"
	name     = "name"
	number   = "number"
	source   = "source"
	target   = "target"
	detail   = "detail"
	maker    = "maker"
)

var grammars = sync.OnceValue(func() (all []*grammar) {
	for _, p := range lexicon.Phrasings() {
		all = append(all, newGrammar(p))
	}
	return all
})

func newGrammar(p lexicon.Phrasing) *grammar {
	g := &grammar{
		openers: phrases{}, functionWords: phrases{}, meanings: phrases{}, kinds: map[string][]string{}, alike: map[string]string{},
		unchanged: p.Lists["singular"], capitalNouns: len(p.Lists["capitals"]) > 0,
	}
	for _, synonyms := range p.Synonyms {
		for _, phrase := range synonyms {
			g.meanings.add(g.spellings(tokenize(phrase)), synonyms[0])
		}
	}
	for list, listed := range p.Lists {
		for _, phrase := range listed {
			if kind, isLink := strings.CutPrefix(list, "link "); isLink || list == article {
				g.functionWords.add(strings.Fields(phrase), kind)
			} else if list == opening || list == lookup || strings.HasPrefix(list, asks) {
				g.openers.add(strings.Fields(phrase), list)
			} else {
				g.addKind(phrase, list)
			}
		}
	}
	for _, names := range p.Alike {
		for _, word := range names {
			g.alike[g.meaningsOf(word)[0]] = names[0]
		}
	}
	return g
}

func (g *grammar) addKind(phrase, list string) {
	words := g.spellings(tokenize(phrase))
	meaning, length := g.meanings.longest(words)
	if length != len(words) {
		meaning = strings.Join(words, " ")
		g.meanings.add(words, meaning)
	}
	g.kinds[meaning] = append(g.kinds[meaning], list)
}

// grammarOf returns the language that knows the most of a text's function words. English wins a tie.
func grammarOf(tokens []token) (best *grammar) {
	words, most := texts(tokens), -1
	for _, g := range grammars() {
		_, known := g.openers.longest(words)
		for i := range words {
			if _, length := g.functionWords.longest(words[i:]); length > 0 {
				known++
			}
		}
		if known > most {
			best, most = g, known
		}
	}
	return best
}

// is reports whether a meaning is on any of the lists.
func (g *grammar) is(meaning string, lists ...string) bool {
	return slices.ContainsFunc(g.kinds[meaning], func(list string) bool { return slices.Contains(lists, list) })
}

func (g *grammar) spellings(tokens []token) []string {
	words := texts(tokens)
	for i, word := range words {
		if !slices.Contains(g.unchanged, word) {
			words[i] = singular(word)
		}
	}
	return words
}

// meaningAt returns the meaning of the first words, and how many of them it takes.
func (g *grammar) meaningAt(spellings []string) (string, int) {
	if meaning, length := g.meanings.longest(spellings); length > 0 {
		return meaning, length
	}
	return spellings[0], 1
}

// meaningsOf returns the meanings of all a text's words, function words too.
func (g *grammar) meaningsOf(text string) (meanings []string) {
	for rest := g.spellings(tokenize(text)); len(rest) > 0; {
		meaning, length := g.meaningAt(rest)
		meanings, rest = append(meanings, meaning), rest[length:]
	}
	return meanings
}

func texts(tokens []token) []string {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.text
	}
	return words
}

// phrases are kept by their first word.
type phrases map[string][]phrase

type phrase struct {
	words []string
	value string
}

func (all phrases) add(words []string, value string) {
	all[words[0]] = append(all[words[0]], phrase{words, value})
}

// longest returns the value and the length of the longest phrase that words start with.
func (all phrases) longest(words []string) (value string, length int) {
	if len(words) == 0 {
		return "", 0
	}
	for _, p := range all[words[0]] {
		if n := len(p.words); n > length && n <= len(words) && slices.Equal(p.words, words[:n]) {
			value, length = p.value, n
		}
	}
	return value, length
}
