package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var firstWords, hitWords = lexicon.Named("tasks/first"), lexicon.Named("tasks/hits")

// asFirstHit explains a value of the top hit of a search, where the intent asks for that one. A hit that holds
// the input's words might be further down for another input.
//
// "First" may also be about the answer, as in "Show the first train from a station". So it must stand by a word
// for a hit, or else the intent must speak of a search, and the hit that was opened must not have the typed name.
func asFirstHit(in Situation, s decode.Sample) (Explanation, bool) {
	intent := lexicon.Prose(s.Series[0].Example.Teaching.Intent)
	firsts := firstWords.Find(intent)
	if slices.ContainsFunc(firsts, func(first lexicon.Match) bool { return isAboutHit(intent, first) }) {
		return in.hitOfSearch(s, false)
	}
	if len(firsts) == 0 || !searchWords.Has(intent) {
		return Explanation{}, false
	}
	named, _ := asHit(in, s)
	hasTypedName := slices.ContainsFunc(named.Needs, func(n Need) bool {
		return slices.ContainsFunc(n.From.Where, func(m skill.Match) bool { return m.Is == skill.Equals })
	})
	if hasTypedName {
		return Explanation{}, false
	}
	return in.hitOfSearch(s, false)
}

// isAboutHit reports whether a word for "first" has a word for a hit just after it, or ends the intent.
func isAboutHit(intent lexicon.Text, first lexicon.Match) bool {
	// There is room for a word between them, as in "first search result". Without spaces, each character counts as one.
	reach := 2
	if intent[first.Start].IsCharacter() {
		reach = 5
	}
	return first.End == len(intent) || hitWords.Has(intent[first.Start:min(len(intent), first.End+reach)])
}

// asHit explains a value of the hit that the user opened, where nothing else traced it. With one recording
// a slug does not vary, and would otherwise pass for a constant.
func asHit(in Situation, s decode.Sample) (Explanation, bool) { return in.hitOfSearch(s, true) }

// hitOfSearch binds a value from the top hit of a search or, with byInput, first from the hit that an input names.
func (in Situation) hitOfSearch(s decode.Sample, byInput bool) (Explanation, bool) {
	if in.Surveying || s.Value == "" || s.Place == decode.InHeader || decode.OptionName().MatchString(s.Name) {
		return Explanation{}, false
	}
	isSearch := func(c *decode.Call) bool {
		wasSent := slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Key() == s.Key() && o.Value == s.Value })
		return c.Doc != s.Series[0].Doc && !c.Writes && !wasSent && locate.Mentions(c, s.Value) && searchesByInput(c)
	}
	for search := range in.producers(s, isSearch) {
		top := locate.FirstHits(search, s)
		if len(top) == 0 {
			continue
		}
		if byInput {
			named := slices.DeleteFunc(locate.LinksFirst(s, locate.SelectorsFor(search, s)), func(from skill.Selector) bool {
				return !locate.PicksByInput(from) || from.In == skill.HTML && from.Attr != "href"
			})
			from, ok := in.firstThatGives(s, search, named)
			if !ok {
				from, ok = in.firstThatGives(s, search, locate.HitsNamedWithin(search[0], s, top))
			}
			if ok {
				hit := Need{Kind: NeedsBinding, Sample: s, Producer: search, From: from}
				return hit.explained("a search gave it for the hit that an input names"), true
			}
		}
		if from, ok := in.firstThatGives(s, search, top); ok {
			if byInput && in.Writing {
				// Nothing says that the first of several hits is the one to change, so the caller is asked.
				hit := Need{Kind: NeedsBinding, Sample: s, Producer: search, From: locate.AnyHit(from)}
				return hit.explained("a search gave it for a hit that does not show the input, so the caller chooses among several"), true
			}
			hit := Need{Kind: NeedsBinding, Sample: s, Producer: search, From: from}
			return hit.explained("a search gave it for its first hit, in every recording"), true
		}
	}
	return Explanation{}, false
}

// IsSearch reports whether a call may look an input up, since it sends one and nothing shows that it writes.
func IsSearch(c *decode.Call) bool { return c.Effect.Own != effects.Writes && searchesByInput(c) }

// searchesByInput reports whether a call sends an input in its query or body, or under a path that says "search".
func searchesByInput(c *decode.Call) bool {
	return slices.ContainsFunc(decode.Series{c}.Samples(), func(s decode.Sample) bool {
		_, isTyped := s.FindInputs()
		return isTyped && s.Place != decode.InHeader && (s.Place != decode.InPath || searchWords.In(s.Name))
	})
}

var searchWords = lexicon.Named("offers/search")
