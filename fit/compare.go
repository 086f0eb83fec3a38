package fit

import (
	"slices"
)

// A position is where a word stands in a task.
type position struct {
	word string
	// index is its part's place among the parts.
	index int
	link  link
	bare  bool
	// toNoun counts the words after it in its part.
	toNoun int
}

func (s position) isNoun() bool { return s.toNoun == 0 }

// qualifies reports whether s comes before other in one part.
func (s position) qualifies(other position) bool {
	return s.index == other.index && s.toNoun > other.toNoun
}

func positionsOf(t task) (positions []position) {
	for i, p := range t.parts {
		for j, word := range p.words {
			positions = append(positions, position{word: word, index: i, link: p.link, bare: p.bare, toNoun: len(p.words) - 1 - j})
		}
	}
	return positions
}

// A pair is one word's positions in the intent and in the description.
type pair struct{ asked, offered position }

func (p pair) reversed() pair { return pair{p.offered, p.asked} }

// spelledOut reports whether the intent has "of a plant" where the description has only the qualifier "plant".
func (p pair) spelledOut() bool {
	return p.asked.isNoun() && p.asked.link.neutral() && !p.offered.isNoun()
}

// difference says how two tasks differ. It is empty only if they have the same words, related in the same way.
func (g *grammar) difference(asked, offered task) string {
	if len(asked.parts) == 0 || len(offered.parts) == 0 {
		return "nothing says what is wanted"
	}
	var pairs []pair
	unpaired := positionsOf(offered)
	for _, a := range positionsOf(asked) {
		at := slices.IndexFunc(unpaired, func(o position) bool { return o.word == a.word })
		if at < 0 {
			return "the description lacks a word of the intent"
		}
		pairs, unpaired = append(pairs, pair{a, unpaired[at]}), slices.Delete(unpaired, at, at+1)
	}
	if len(unpaired) > 0 {
		return "the intent lacks a word of the description"
	}
	if asked.parts[0].noun() != offered.parts[0].noun() {
		return "the intent and the description have the same words, but ask for different things"
	}
	for i, p := range pairs {
		outOfOrder := slices.ContainsFunc(pairs[i+1:], func(later pair) bool { return swapped(p, later) })
		// "Customer reviews of a plant" are not "plant reviews of a customer".
		exchanged := p.spelledOut() && slices.ContainsFunc(pairs, func(other pair) bool { return other.reversed().spelledOut() })
		if outOfOrder || exchanged || !g.hasSameRole(p, pairs, asked) {
			return "the intent and the description have the same words, but relate them differently"
		}
	}
	return ""
}

func (g *grammar) hasSameRole(p pair, pairs []pair, asked task) bool {
	anyPair := func(holds func(other pair) bool) bool { return slices.ContainsFunc(pairs, holds) }
	switch {
	case p.asked.isNoun() && p.offered.isNoun():
		// In "players that a club bought from clubs", only the article says which club is the given one.
		repeats := p.asked.index > 0 &&
			anyPair(func(other pair) bool { return other != p && other.asked.word == p.asked.word })
		return (!repeats || p.asked.bare == p.offered.bare) && (g.linksAgree(p, asked) || g.linksAgree(p.reversed(), asked))
	case p.asked.isNoun():
		return anyPair(func(other pair) bool { return g.restates(p, other) })
	case p.offered.isNoun():
		return anyPair(func(other pair) bool { return g.restates(p.reversed(), other.reversed()) })
	default:
		// "Open issues of closed projects" is not "closed issues of open projects".
		return anyPair(func(other pair) bool { return p.asked.qualifies(other.asked) && p.offered.qualifies(other.offered) })
	}
}

// restates reports whether a word that is a noun in the intent, and a qualifier in the description, describes the same
// other word in both. So "the status of an order" restates "the order status".
func (g *grammar) restates(p, other pair) bool {
	l := p.asked.link
	describes := l.neutral() || l == are || l == with || g.is(p.asked.word, query) && l.takesQuery()
	return describes && p.offered.qualifies(other.offered) && other.asked.index < p.asked.index
}

// linksAgree is true if a noun's two links cannot mean different things. A review by a user is no review of a user.
func (g *grammar) linksAgree(p pair, t task) bool {
	a, b := p.asked.link, p.offered.link
	switch {
	case a == b, a.neutral() && b.neutral():
		return true
	case g.is(p.asked.word, query):
		return a.takesQuery() && b.takesQuery()
	case (a == by || a == key) && (b == of || b == owner || b == from):
		return g.is(p.asked.word, maker)
	case a == key:
		return b == by || b.searchesOn()
	case a == from && b == object:
		// "Convert euros to dollars" needs no "from", since its "to" gives the direction.
		return slices.ContainsFunc(t.parts, func(p part) bool { return p.link == to })
	default:
		return false
	}
}

// searchesOn reports whether a link can introduce what a search is narrowed by.
func (l link) searchesOn() bool {
	return l == key || l == with || l == in || l == forLink || l == matching
}

// takesQuery reports whether a link can introduce a search word. "By" can, since "by a keyword" names no author.
func (l link) takesQuery() bool { return l == by || l.searchesOn() }

// swapped reports whether two words, which the intent has in this order, are reversed round in a way that matters:
// "users follow" and "follow users", or "the owner of a fork of a project" and "the owner of a project of a fork".
func swapped(a, b pair) bool {
	if a.asked.index == b.asked.index {
		return b.offered.qualifies(a.offered)
	}
	allNouns := a.asked.isNoun() && b.asked.isNoun() && a.offered.isNoun() && b.offered.isNoun()
	chained := sameChain(a.asked.link, b.asked.link) && sameChain(a.offered.link, b.offered.link)
	// What "not" or "without" applies to depends on where it stands.
	return allNouns && a.offered.index > b.offered.index && (chained || !a.asked.link.movable() || !b.asked.link.movable())
}

func sameChain(a, b link) bool { return a == b || (a == of || a == owner) && (b == of || b == owner) }

// movable reports whether a part with this link means the same wherever it stands.
func (l link) movable() bool {
	return l.neutral() || l.searchesOn() || l == by || l == from || l == to || l == between
}
