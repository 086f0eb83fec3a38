package plan

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
)

// withoutLists drops each candidate from which the user went on to open another. A list of hits often shows
// the words of the page that was opened from it, but the user's answer is that page.
func (t *task) withoutLists(candidates []decode.Series) []decode.Series {
	return slices.DeleteFunc(slices.Clone(candidates), func(list decode.Series) bool {
		return slices.ContainsFunc(candidates, func(page decode.Series) bool {
			return t.Least(page) >= t.Least(list) && wasOpenedFrom(page, list)
		})
	})
}

// wasOpenedFrom reports whether, in every recording, the user opened page from list.
func wasOpenedFrom(page, list decode.Series) bool {
	for i, c := range page {
		if c.Writes || c.Index <= list[i].Index || c.Doc == list[i].Doc {
			return false
		}
		if isHit := leadsTo(list[i], c) && isUsersOwn(c, list[i]); !isHit && !narrows(c, list[i]) {
			return false
		}
	}
	return true
}

// narrows reports whether the user asked for list again with a further value, as by picking a filter.
// The whole list holds the filtered one's words too.
func narrows(c, list *decode.Call) bool {
	isFurther := func(s decode.Slot) bool {
		return !slices.ContainsFunc(list.Payload(), func(asked decode.Slot) bool { return asked.Name == s.Name })
	}
	return c.Effect.Cause != decode.ByScript && c.RouteKey(nil) == list.RouteKey(nil) && slices.ContainsFunc(c.Payload(), isFurther)
}

// leadsTo reports whether c is another kind of request than list, for something that list's response named.
func leadsTo(list, c *decode.Call) bool {
	if list.RouteKey(nil) == c.RouteKey(nil) && !slices.ContainsFunc(list.Payload(), func(s decode.Slot) bool { return !c.Has(s.Name) }) {
		return false
	}
	return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
		namesThing := s.Place == decode.InPath || decode.IDNames.In(s.Name) || c.Effect.Cause == decode.ByControl && s.Place == decode.InQuery
		wasAsked := slices.ContainsFunc(list.Slots, func(asked decode.Slot) bool { return asked.Key() == s.Key() && asked.Value == s.Value })
		return namesThing && s.Place != decode.InHeader && s.Value != "" && !wasAsked && locate.Mentions(list, s.Value)
	})
}

// isUsersOwn tells a hit that the user opened from those that a page loads by itself, which it does for several.
func isUsersOwn(c, list *decode.Call) bool {
	if c.Effect.Cause != decode.ByScript || c.Example.IsLaterHop(c.Index) {
		return true
	}
	// A page that asks for more data about itself is not opening a hit.
	if list.Kind == "document" || c.Method != http.MethodGet && !c.ReadsByItself() || len(decode.Series{list}.Carried()) == 0 {
		return false
	}
	return !slices.ContainsFunc(c.Example.Following(list), func(other *decode.Call) bool {
		return other != c && other.RouteKey(other.IDSegments()) == c.RouteKey(c.IDSegments())
	})
}
