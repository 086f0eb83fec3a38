package fit

import (
	"slices"
)

// A spot is where a word stands in a task.
type spot struct {
	word string
	// index is its part's place among the parts.
	index int
	link  link
	// qualifies holds the words after it in its part, and is empty for a noun.
	qualifies []string
}

func (s spot) isNoun() bool { return len(s.qualifies) == 0 }

func spotsOf(t task) (spots []spot) {
	for i, p := range t.parts {
		for j, word := range p.words {
			spots = append(spots, spot{word: word, index: i, link: p.link, qualifies: p.words[j+1:]})
		}
	}
	return spots
}

// A pair is one word's spots in the intent and in the description.
type pair struct{ asked, offered spot }

// difference says how two tasks differ. It is empty only if they have the same words, related in the same way.
func (g *grammar) difference(asked, offered task) string {
	if len(asked.parts) == 0 || len(offered.parts) == 0 {
		return "nothing says what is wanted"
	}
	var pairs []pair
	unpaired := spotsOf(offered)
	for _, a := range spotsOf(asked) {
		at := slices.IndexFunc(unpaired, func(o spot) bool { return o.word == a.word })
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
		if outOfOrder || !g.playsOneRole(p, asked, offered) {
			return "the intent and the description have the same words, but relate them differently"
		}
	}
	return ""
}

func (g *grammar) playsOneRole(p pair, asked, offered task) bool {
	switch {
	case p.asked.isNoun() && p.offered.isNoun():
		return g.linksAgree(p, asked) || g.linksAgree(pair{p.offered, p.asked}, asked)
	case p.asked.isNoun():
		return g.restates(p.asked, asked, p.offered)
	case p.offered.isNoun():
		return g.restates(p.offered, offered, p.asked)
	default:
		// "Open issues of closed projects" is not "closed issues of open projects".
		return slices.ContainsFunc(p.asked.qualifies, func(word string) bool { return slices.Contains(p.offered.qualifies, word) })
	}
}

// restates reports whether a noun says what a qualifier does, as "the status of an order" and "the order status" do.
func (g *grammar) restates(noun spot, t task, qualifier spot) bool {
	isSearchWord := g.is(noun.word, query) && noun.link.takesQuery()
	if !noun.link.neutral() && noun.link != are && noun.link != with && !isSearchWord {
		return false
	}
	before := task{parts: t.parts[:noun.index]}.words()
	return slices.ContainsFunc(qualifier.qualifies, func(word string) bool { return slices.Contains(before, word) })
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

// takesQuery reports whether a link can introduce a search word, of which "by" cannot mean that it acted.
func (l link) takesQuery() bool { return l == by || l.searchesOn() }

// swapped reports whether two words, which the intent has in this order, are turned round in a way that matters:
// "users follow" and "follow users", or "the owner of a fork of a project" and "the owner of a project of a fork".
func swapped(a, b pair) bool {
	if a.asked.index == b.asked.index {
		return a.offered.index == b.offered.index && len(a.offered.qualifies) < len(b.offered.qualifies)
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
