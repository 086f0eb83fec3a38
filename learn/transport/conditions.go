package transport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var (
	kindPath  = lazyregexp.New(`^/event$|^/data(/header)?/(event|type|kind|msg|msg_type|op|action|method|target|command)$`)
	plainWord = lazyregexp.New(`^\[?[\pL][\pL\pM_:./ -]{0,39}]?$`)
	stateKeys = words.NewSet("status state phase stage outcome done finished complete completed ready final")
	endWords  = words.NewSet("done end ended finish finished complete completed close closed stop idle final eof ready " +
		"succeeded success successful fertig ende terminé fin fine listo klaar")
)

// isKind reports whether a pointer, such as /type or /event, is where protocols put the kind of a message.
func isKind(path string) bool { return kindPath().MatchString(path) }

// isWord reports whether a value could name a kind or a state.
func isWord(value string) bool {
	return plainWord().MatchString(value) && strings.Count(value, " ") <= 2
}

func isFlag(value string) bool { return value == "true" || value == "false" }

// isID reports whether a value could tell one request or job from another.
func isID(path, value string) bool {
	key := decode.LastKey(path)
	isRandom := decode.UUIDPattern().MatchString(value) || cookies.LooksRandom(value) || sensitive.HoldsToken(value)
	_, at := decode.ReadTime(value)
	return value != "" && at.IsZero() && (isRandom || decode.IDNames.In(key) || key == "ref")
}

// shared returns the conditions that hold for all the values. Those most likely to be protocol, and not data, come
// first.
func shared(all []facts) []skill.Condition {
	var found []skill.Condition
	for _, path := range slices.Sorted(maps.Keys(all[0].present)) {
		value, key := all[0].values[path], decode.LastKey(path)
		isMarker := isWord(value) || isKind(path) && len(value) <= 2
		if isMarker && value != "" && !sensitive.IsPersonalName(key) && !sensitive.IsSecretName(key) {
			found = append(found, skill.Condition{Path: path, Equals: value})
		}
		if path != "/data" && path != "/event" {
			found = append(found, skill.Condition{Path: path})
		}
	}
	found = slices.DeleteFunc(found, func(c skill.Condition) bool {
		return slices.ContainsFunc(all, func(f facts) bool { return !message.Holds(f.tree, c) })
	})
	slices.SortStableFunc(found, func(a, b skill.Condition) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")))
	})
	return found
}

// The ranks of a condition. A word that is no kind or state may be data that the recordings shared by chance.
const (
	rankKind = iota
	rankState
	rankFlag
	rankPresence
	rankWord
)

func rank(c skill.Condition) int {
	switch {
	case c.Equals == "":
		return rankPresence
	case isKind(c.Path):
		return rankKind
	case stateKeys.In(decode.LastKey(c.Path)):
		return rankState
	case isFlag(c.Equals):
		return rankFlag
	default:
		return rankWord
	}
}

// kindsOf returns the kind that some messages share. If the transport names it, their own members are only data.
func kindsOf(all []facts) []skill.Condition {
	kinds := slices.DeleteFunc(shared(all), func(c skill.Condition) bool { return rank(c) != rankKind })
	if len(kinds) > 0 && kinds[0].Path == "/event" {
		return kinds[:1]
	}
	return kinds
}

// separate adds to chosen the first of candidates that rule out the others. It reports whether all were ruled out.
func separate(chosen, candidates []skill.Condition, others []facts) ([]skill.Condition, bool) {
	const maxConditions = 6
	others = slices.DeleteFunc(slices.Clone(others), func(f facts) bool { return !message.Holds(f.tree, chosen...) })
	for _, candidate := range candidates {
		before := len(others)
		if len(chosen) >= maxConditions {
			break
		}
		if others = slices.DeleteFunc(others, func(f facts) bool { return !message.Holds(f.tree, candidate) }); len(others) < before {
			chosen = append(chosen, candidate)
		}
	}
	return chosen, len(others) == 0
}

func factsOfAll(messages []*parsedMessage) []facts {
	var all []facts
	for _, n := range messages {
		all = append(all, n.facts)
	}
	return all
}

// saysEnd reports whether a condition reads as the end of something, as type: done and finished: true do.
func saysEnd(c skill.Condition) bool {
	if c.Equals == "true" {
		return endWords.In(decode.LastKey(c.Path))
	}
	return endWords.In(c.Equals)
}
