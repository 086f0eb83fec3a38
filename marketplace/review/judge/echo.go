package judge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// echoes are the names of parameters, in lower case. Many sites repeat those in their answers,
// which makes a request that only looks different seem to have another answer.
type echoes []string

func echoesOf(skills ...*skill.Skill) (names echoes) {
	for _, s := range skills {
		last := &s.Steps[len(s.Steps)-1]
		for _, pairs := range pairsOf(last) {
			for _, pair := range *pairs {
				names = append(names, strings.ToLower(pair.Name))
			}
		}
		for _, slot := range slotsOf(s, len(s.Steps)-1) {
			if slot.place == inText && slot.name != "" {
				names = append(names, strings.ToLower(slot.name))
			}
		}
	}
	return names
}

// removed returns v without them. A submission picks names, so this must only ever count against it.
func (e echoes) removed(v verify.Verdict) verify.Verdict {
	value := decode(v.Answer)
	e.removeFrom(value)
	v.Answer, _ = json.Marshal(value) // It was just decoded.
	return v
}

// removeFrom leaves lists of records alone, where a field often has the name of its filter.
func (e echoes) removeFrom(value any) {
	object, _ := value.(map[string]any)
	maps.DeleteFunc(object, func(key string, member any) bool {
		e.removeFrom(member)
		text, _ := member.(string)
		isLink := !strings.Contains(text, " ") && slices.ContainsFunc(e, func(name string) bool { return strings.Contains(strings.ToLower(text), name+"=") })
		return isLink || slices.Contains(e, strings.ToLower(key)) && isFlat(member)
	})
}

func isFlat(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return false
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isFlat(item) })
	default:
		return true
	}
}
