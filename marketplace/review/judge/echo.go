package judge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// echoes are the names of a request's parameters, in lower case. Many sites repeat their parameters in the answer, as
// in {"q": "rope", "rows": [...]}. Two requests that find the same rows would then seem to have different answers, so
// comparisons remove those members first.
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

// removed returns v without the members that repeat a parameter. A contributor chooses the parameters' names, and so
// could use this to hide a real field. Use it only where a smaller answer counts against the submission.
func (e echoes) removed(v verify.Verdict) verify.Verdict {
	value := decode(v.Answer)
	e.removeFrom(value)
	v.Answer, _ = json.Marshal(value) // It was just decoded.
	return v
}

// removeFrom does not look inside lists of records, where a real field often has the name of the filter for it.
func (e echoes) removeFrom(value any) {
	object, _ := value.(map[string]any)
	maps.DeleteFunc(object, func(key string, member any) bool {
		e.removeFrom(member)
		text, _ := member.(string)
		quotesQuery := slices.ContainsFunc(e, func(name string) bool { return strings.Contains(strings.ToLower(text), name+"=") })
		isLink := quotesQuery && !strings.Contains(text, " ")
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
