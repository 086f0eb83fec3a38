package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// bind returns the skill's name for each of the caller's inputs. It fails unless each can mean exactly one input.
func (g *grammar) bind(given map[string]string, s Skill, description task) (map[string]string, bool) {
	names := map[string]string{}
	free := slices.DeleteFunc(slices.Clone(s.Inputs), func(in skill.Input) bool {
		_, taken := given[in.Name]
		if taken {
			names[in.Name] = in.Name
		}
		return taken
	})
	for _, theirs := range slices.Sorted(maps.Keys(given)) {
		if names[theirs] != "" {
			continue
		}
		meant := g.meantBy(theirs, free, s, description)
		// A person approves a write with its inputs as they were given, so those are never renamed.
		if s.Writes || len(meant) != 1 || slices.Contains(slices.Collect(maps.Values(names)), meant[0].Name) {
			return nil, false
		}
		names[theirs] = meant[0].Name
	}
	return names, true
}

func (g *grammar) meantBy(theirs string, free []skill.Input, s Skill, description task) []skill.Input {
	given, described := g.inputName(theirs), description.words()
	// A skill that searches "by name" takes no number, and the other way round.
	otherKind := given.kind == name && g.searchesBy(description, number) || given.kind == number && g.searchesBy(description, name)
	if len(s.Inputs) == 1 && otherKind {
		return nil
	}
	meant := slices.DeleteFunc(slices.Clone(free), func(in skill.Input) bool {
		return !g.sameSubject(given, g.inputName(in.Name), described)
	})
	// Any other name, such as "query", can be matched only if there is nothing else that it could be.
	required := slices.DeleteFunc(slices.Clone(s.Inputs), func(in skill.Input) bool { return !in.Required })
	onlyOneIsLeft := len(meant) == 0 && len(required) == 1 && slices.Contains(free, required[0])
	if onlyOneIsLeft && g.standsIn(given, g.inputName(required[0].Name), description) {
		return required
	}
	return meant
}

// An inputName is what the name of an input says. "origin_station_code" has a direction, a subject and a kind.
type inputName struct {
	// direction is source, target or empty.
	direction string
	subject   []string
	// kind is name, number, query, quantity or empty.
	kind string
	// detail is the "title" of "book_title".
	detail string
}

func (g *grammar) inputName(text string) (n inputName) {
	for _, word := range g.meaningsOf(strings.Join(g.nameWords(text), " ")) {
		if kind := g.firstKind(word, name, number, query, quantity); kind != "" {
			n.kind = kind
		} else if direction := g.firstKind(word, source, target); direction != "" {
			n.direction = direction
		} else if len(n.subject) > 0 && g.is(word, detail) {
			n.detail = word
		} else {
			n.subject = append(n.subject, word)
		}
	}
	return n
}

// nameWords splits a name, and also takes the last word off "username".
func (g *grammar) nameWords(text string) []string {
	const shortest = 4
	all := words.Of(text)
	for _, ending := range []string{"name", "number"} {
		if start, ok := strings.CutSuffix(strings.Join(all, " "), ending); ok && len(all) == 1 && len(start) >= shortest {
			return []string{start, ending}
		}
	}
	return all
}

func (g *grammar) firstKind(word string, lists ...string) string {
	for _, list := range lists {
		if g.is(word, list) {
			return list
		}
	}
	return ""
}

// sameSubject is true of "repository" and "repo", or "order_number" and "order". One may spell out more of the
// subject than the other, but only with words of the description: "repo_owner" is no "repo".
func (g *grammar) sameSubject(n, other inputName, described []string) bool {
	if n.direction != other.direction || n.kind != other.kind && n.kind != "" && other.kind != "" {
		return false
	}
	short, long := n.subject, other.subject
	if len(short) > len(long) {
		short, long = long, short
	}
	extra := long[:len(long)-len(short)]
	// If the description uses both words, as in "from a city to a town", they are two things, however alike.
	alike := func(a, b string) bool {
		return a == b || g.alike[a] != "" && g.alike[a] == g.alike[b] && !holdsAll(described, []string{a, b})
	}
	if !slices.EqualFunc(short, long[len(extra):], alike) || !holdsAll(described, extra) {
		return false
	}
	return len(short) > 0 || n.direction != "" || n.kind == other.kind && n.kind != ""
}

// standsIn reports whether given can mean a skill's only required input, though the names differ.
func (g *grammar) standsIn(given, own inputName, description task) bool {
	if given.direction != "" || given.kind == name && own.kind == number || given.kind == number && own.kind == name {
		return false
	}
	keys := description.keys()
	saysKind := func(kind string) bool { return g.searchesBy(description, kind) }
	switch {
	case len(given.subject) == 0:
		return given.kind == query || len(own.subject) > 0 && given.kind != quantity || saysKind(given.kind)
	case len(own.subject) > 0 && holdsAll(description.words(), own.subject):
		// In "track a parcel by its tracking number", the tracking number is the parcel's number.
		bothAreNumbers := given.kind == number && saysKind(number)
		return bothAreNumbers && holdsAll(keys, own.subject) && holdsAll(description.words(), given.subject)
	case len(own.subject) > 0:
		// The description does not use the skill's name for its input, so the caller could not have known it.
		return len(description.parts) > 1 && slices.ContainsFunc(description.parts[1:], func(p part) bool {
			return p.link != to && p.noun() == given.subject[len(given.subject)-1] && holdsAll(p.words, given.subject)
		})
	case own.kind == quantity:
		// In "convert euros to dollars", the amount is in euros.
		return slices.ContainsFunc(description.parts, func(p part) bool {
			return (p.link == from || p.link == object) && holdsAll(p.words, given.subject)
		})
	case len(keys) > 0 && !saysKind(name) && !saysKind(number):
		// In "search books by title", the query is a title.
		lastWord := cmp.Or(given.detail, given.subject[len(given.subject)-1])
		return holdsAll(description.words(), given.subject) && slices.Contains(keys, lastWord)
	default:
		return holdsAll(description.words(), given.subject)
	}
}

func (g *grammar) searchesBy(t task, kind string) bool {
	return slices.ContainsFunc(t.keys(), func(word string) bool { return g.is(word, kind) })
}

// keys returns the words that a task says it searches by, such as "line" and "lyrics" in "by a line of lyrics".
func (t task) keys() (keys []string) {
	inKey := false
	for _, p := range t.parts {
		if p.link == key || p.link == by {
			keys, inKey = append(keys, p.words...), true
		} else if inKey = inKey && p.link == of; inKey {
			keys = append(keys, p.words...)
		}
	}
	return keys
}

func holdsAll(whole, some []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(whole, word) })
}

// fillsOnlyBlank reports whether a call's one value must be for the skill's one input, whatever it is called.
// That is so if the intent mentions the input, as "albums of an artist" does, and the value is all that the caller gave.
// The caller's name for it must not be one that the skill uses for something else, and the URL must be no more than
// a front page, since a longer one may hold the real value.
func (j judge) fillsOnlyBlank(s Skill, description task) bool {
	if len(j.Inputs) != 1 || len(s.Inputs) != 1 || s.Writes || j.URL != "" && hostIn(j.URL) == "" {
		return false
	}
	given, own := j.inputName(slices.Collect(maps.Keys(j.Inputs))[0]), j.inputName(s.Inputs[0].Name)
	isName := given.kind == "" || given.kind == name
	if len(given.subject) == 0 || given.direction != own.direction || !isName || j.searchesBy(description, number) {
		return false
	}
	otherThings := description.words()
	for _, field := range s.ResultFields {
		// A word such as "title" is left out: every kind of thing has one, so it does not name another thing.
		meanings := j.meaningsOf(strings.Join(words.Of(field), " "))
		otherThings = append(otherThings, slices.DeleteFunc(meanings, func(word string) bool { return j.is(word, detail) })...)
	}
	if slices.ContainsFunc(given.subject, func(word string) bool { return slices.Contains(otherThings, word) }) {
		return false
	}
	blanks := task{parts: j.asked.parts[min(1, len(j.asked.parts)):]}
	return len(own.subject) > 0 && holdsAll(blanks.words(), own.subject)
}

// inputWords are the words of a call's inputs. The intent may leave out what they say: with an input called "repo",
// it need not mention a repository.
type inputWords struct {
	// named holds the words of the caller's names for the inputs.
	named []string
	// values holds the words of each value that the intent repeats, with the word that names its input.
	values map[string]string
	// bothEnds is set if there are inputs for where from and where to.
	bothEnds bool
}

func (g *grammar) inputWordsOf(given map[string]string, asked task) inputWords {
	s, directions := inputWords{values: map[string]string{}}, map[string]bool{}
	for _, theirs := range slices.Sorted(maps.Keys(given)) {
		named := g.meaningsOf(strings.Join(g.nameWords(theirs), " "))
		s.named, directions[g.inputName(theirs).direction] = append(s.named, named...), true
		if value := g.meaningsOf(given[theirs]); len(named) > 0 && holdsAll(asked.words(), value) {
			for _, word := range value {
				s.values[word] = named[0]
			}
		}
	}
	s.bothEnds = directions[source] && directions[target]
	return s
}

// generalize puts an input's name in the place of its value: "departures from Oslo" becomes "departures from station".
func (s inputWords) generalize(asked task, described []string) task {
	general := task{lookup: asked.lookup}
	for _, p := range asked.parts {
		p.words = slices.Clone(p.words)
		for i, word := range p.words {
			if input := s.values[word]; input != "" && !slices.Contains(described, word) {
				p.words[i] = input
			}
		}
		p.words = slices.Compact(p.words)
		general.parts = append(general.parts, p)
	}
	return general
}
