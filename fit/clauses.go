package fit

import (
	"slices"
	"strings"
)

// readVerb looks for a verb at the end of the part being read, and puts the part as it would be said without one.
// It returns a verb that needs a part of its own.
func (p *parser) readVerb() (state string) {
	words := p.next.words
	if len(words) < 2 || p.literal || !p.asksToSee() {
		return ""
	}
	last, rest := words[len(words)-1], words[:len(words)-1]
	said, afterPlural := p.tokens[p.lastWord], p.isPlural(p.tokens[p.lastWord-1])
	// "Which riders has a team hired" has the team for its subject, since the riders would need "have".
	inverted := p.next.link == with && p.hasAfterPlural && !p.next.bare
	isClause := p.next.link == that && !p.next.bare
	switch {
	case (isClause || inverted) && p.is(last, makes) && p.is(rest[len(rest)-1], maker):
		p.next.link, p.next.words = by, rest
	case p.next.link == that && p.is(last, offers) && (p.is(rest[len(rest)-1], seller) || p.tokens[p.lastWord-1].capital):
		p.next.link, p.next.words = provider, rest
	case isClause && p.is(last, holds):
		p.next.link, p.next.words = in, rest
	case inverted && p.isParticiple(said):
		p.next.link, p.next.words = owner, rest
		return last
	case p.next.link != first:
	case p.states[last] != "" && (afterPlural || p.isPlural(said)):
		// "Policy cancellations" are cancelled policies, but a "cancellation policy" is not.
		p.next.words, p.recast = slices.Concat([]string{p.states[last]}, rest), true
	case afterPlural && p.isParticiple(said):
		p.next.words, p.recast = rest, true
		return last
	}
	return ""
}

func (g *grammar) isParticiple(t token) bool {
	return strings.HasSuffix(t.text, "ed") && !strings.HasSuffix(t.text, "eed") && len(t.text) > 4 || g.is(t.text, participle)
}

// withTimeFirst makes a time a qualifier of what is wanted, so that "which ferries are late today" reads like
// "today's late ferries". A time that may belong to something else stays, as in "reviews of today's races".
func (g *grammar) withTimeFirst(t task) task {
	var found []spot
	for i, p := range t.parts {
		for j, word := range p.words {
			if g.is(word, when) {
				found = append(found, spot{word: word, index: i, link: p.link, toNoun: len(p.words) - 1 - j})
			}
		}
	}
	if len(found) != 1 {
		return t
	}
	s := found[0]
	words := t.parts[s.index].words
	var moves bool
	switch atEnd := s.index == len(t.parts)-1 && s.isNoun(); {
	case s.index == 0:
		moves = len(words) > 1
	case s.link == owner:
		moves = s.index == 1 && len(words) == 1
	case s.link == are:
		moves = true
	case len(words) == 1:
		moves = (s.link.neutral() || s.link == object) && (atEnd || s.index == 1)
	default:
		// In "refunds of orders placed today", it is the orders that are today's.
		moves = atEnd && !t.parts[s.index].bare && !g.isParticiple(token{text: words[len(words)-2]})
	}
	if !moves {
		return t
	}
	t.recast = true
	t.parts[s.index].words = slices.DeleteFunc(words, func(word string) bool { return word == s.word })
	if state := g.states[s.word]; state != "" {
		s.word = state
	}
	t.parts[0].words = slices.Insert(t.parts[0].words, 0, s.word)
	t.parts = slices.DeleteFunc(t.parts, func(p part) bool { return len(p.words) == 0 })
	return t
}
