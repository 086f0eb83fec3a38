package fit

import (
	"slices"
	"strings"
)

// A task is an intent or a description, cut into parts. "List a user's open issues by label" is a lookup with the
// parts "open issue", "user" as its owner, and "label" as its key.
type task struct {
	// lookup is set if it opens with a verb or a question that only asks to be told something.
	lookup bool
	// parts start with the one that says what is wanted, or with the verb if it is not a lookup.
	parts []part
}

// A part is a run of words, of which the last is the noun and the others qualify it.
type part struct {
	link  link
	words []string
	// bare is set if no article came before it.
	bare bool
}

func (p part) noun() string { return p.words[len(p.words)-1] }

// A link is how a part relates to those before it, and is usually a preposition.
// The lexicon has more kinds, which match only themselves.
type link string

const (
	// first is the link of a task's first part.
	first   link = ""
	of      link = "of"
	in      link = "in"
	on      link = "on"
	forLink link = "for"
	by      link = "by"
	with    link = "with"
	from    link = "from"
	to      link = "to"
	between link = "between"
	// another ends "from one station to another", which is read as "between two stations".
	another link = "another"
	// that starts a clause. What follows is its subject or its verb.
	that link = "that"
	are  link = "are"
	// provider is the link in "plants sold by Greenhollow".
	provider link = "provider"
	// matching is the link in "plants that match a word".
	matching link = "matching"

	// The remaining links have no word of their own in the lexicon. The parser infers them from the order of words.

	// owner is a possessive.
	owner link = "owner"
	// object follows a word with only an article between them: "follow a user".
	object link = "object"
	// key is "by" with no article. "By author" says what to search on, while "by an author" says who acted.
	key link = "key"
)

// neutral reports whether a link says only that two things belong together.
func (l link) neutral() bool { return l == of || l == in || l == on || l == forLink || l == owner }

// parse cuts a text into parts. A word that the lexicon lacks is a word of a part, so it always has to be matched.
func (g *grammar) parse(tokens []token) task {
	p := parser{grammar: g, tokens: tokens, words: texts(tokens), spelt: g.spellings(tokens), next: part{bare: true}}
	p.readOpening()
	for p.at < len(tokens) {
		p.readPhrase()
	}
	p.finish()
	return p.task
}

type parser struct {
	*grammar
	tokens       []token
	words, spelt []string
	at           int

	task
	// next is the part being read, and owners the possessives before it.
	next   part
	owners []part
	// afterHas is set if the latest link was "has", and not "with".
	afterHas bool
}

func (p *parser) readOpening() {
	for p.at < len(p.words) {
		list, length := p.openers.longest(p.words[p.at:])
		kind, functionLength := p.functionWords.longest(p.words[p.at:])
		// A second verb is a noun, as in "get search results", but all of "get a list of" and "see which" is opening.
		opens := list == opening || list == lookup && (!p.lookup || length > 1 || p.is(p.spelt[p.at], question))
		switch {
		case p.tokens[p.at].hyphenated || p.tokens[p.at].owns:
			return
		case opens:
			p.lookup, p.at = p.lookup || list == lookup, p.at+length
		case strings.HasPrefix(list, asks):
			noun, next, _ := strings.Cut(strings.TrimPrefix(list, asks), " ")
			p.lookup, p.at = true, p.at+length
			p.parts, p.next = []part{{words: []string{singular(noun)}}}, part{link: link(next), bare: true}
			return
		case kind == article:
			p.next.bare, p.at = false, p.at+functionLength
		default:
			return
		}
	}
}

func (p *parser) readPhrase() {
	kind, functionLength := p.functionWords.longest(p.words[p.at:])
	meaning, length := p.meaningAt(p.spelt[p.at:])
	// "In" is a word like any other in "in stock" and in "check-in".
	if functionLength >= length && !p.tokens[p.at].hyphenated {
		p.readFunctionWord(kind)
		p.at += functionLength
		return
	}
	// A phrase such as "for sale" says something of the noun before it.
	if functionLength > 0 && length > 1 && len(p.next.words) > 0 {
		p.endPart()
		p.next.link = are
	}
	p.next.words = append(p.next.words, meaning)
	isFirstWord := len(p.parts)+len(p.owners) == 0 && len(p.next.words) == 1
	startsWithVerb := isFirstWord && !p.lookup && p.next.bare && p.is(meaning, verb)
	switch p.at += length; {
	case p.tokens[p.at-1].owns:
		p.owners, p.next.words = append(p.owners, part{link: owner, words: p.next.words, bare: p.next.bare}), nil
	case startsWithVerb:
		p.endPart()
	}
}

func (p *parser) readFunctionWord(kind string) {
	if len(p.next.words) > 0 {
		p.endPart()
	}
	if kind != article {
		p.afterHas = p.is(p.spelt[p.at], has)
	}
	switch l := link(kind); {
	case kind == article:
		// "By its name" is a key, like "by name".
		p.next.bare = p.next.bare && p.is(p.spelt[p.at], its)
	case l == another && len(p.parts) > 0 && p.parts[len(p.parts)-1].link == between:
	case p.next.link == first, p.next.link == object, p.next.link == that, p.next.link == are:
		p.next = part{link: l, bare: true}
	default:
		p.next.link += " " + l
	}
}

// endPart puts owners after what they own, so that "a user's issues" reads like "the issues of a user".
func (p *parser) endPart() {
	if p.next.link == by && p.next.bare && len(p.owners) == 0 {
		p.next.link = key
	}
	// "The playlists that a user has shared" are the user's, and are shared.
	if last := len(p.parts) - 1; p.next.link == with && p.next.bare && len(p.next.words) == 1 && p.isSubject(last) {
		p.parts[last].link, p.next.link = owner, are
	}
	if len(p.next.words) > 0 {
		p.parts = append(p.parts, p.next)
	}
	slices.Reverse(p.owners)
	p.parts = append(p.parts, p.owners...)
	p.next, p.owners = part{link: object, bare: true}, nil
}

// isSubject reports whether a part is the subject of the "has" that follows it.
func (p *parser) isSubject(part int) bool {
	return part > 0 && p.parts[part].link == that && p.afterHas
}

// finish keeps a link that nothing follows as a word, since "check a book in" is not "check a book".
func (p *parser) finish() {
	last := len(p.parts) - 1
	switch dangling := p.next.link; {
	case len(p.next.words) > 0, dangling == first, dangling == object:
	case dangling == with && p.isSubject(last):
		// "Which toppings does a pizza have" asks for a pizza's toppings.
		p.parts[last].link = owner
	default:
		p.next.words = strings.Fields(string(dangling))
	}
	p.endPart()
}

// words returns every word of the task, in order.
func (t task) words() (all []string) {
	for _, p := range t.parts {
		all = append(all, p.words...)
	}
	return all
}

func (t task) repeats(word string) bool {
	all := t.words()
	return slices.Contains(all[slices.Index(all, word)+1:], word)
}

// without returns the task without the words that drop chooses. The first part keeps its noun, which is what is wanted.
func (t task) without(drop func(word string, in part) bool) task {
	kept := task{lookup: t.lookup}
	for i, p := range t.parts {
		var words []string
		for j, word := range p.words {
			if wanted := i == 0 && j == len(p.words)-1; wanted || !drop(word, p) {
				words = append(words, word)
			}
		}
		if p.words = words; len(words) > 0 {
			kept.parts = append(kept.parts, p)
		}
	}
	return kept
}
