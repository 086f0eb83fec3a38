package effects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Steerable reports whether an input, or a value from a response, can change which operation the request is.
func Steerable(s skill.Step) bool {
	return isVariable(s.Path) || slices.ContainsFunc(requestOf(s).fields, func(p skill.Parameter) bool {
		return isVariable(p.Name) || isVariable(p.Value) && (selectors.Is(p.Name) || holdsSQL(p))
	})
}

func holdsSQL(p skill.Parameter) bool {
	return sqlNames.In(p.Name) || strings.HasPrefix(strings.ToLower(p.Value), "select ")
}

// SteeredToWrite says how one run's values turn the request into a write. It is empty if they do not.
// A value is usually data, like the title in /wiki/Delete_key, so it counts only if it looks like a command.
func SteeredToWrite(s skill.Step, value func(scope, name string) string) string {
	fill := func(text string) string {
		return template.Rewrite(text, func(ref template.Ref) string {
			if ref.Scope != template.Input && ref.Scope != template.Bind {
				return "0"
			}
			filtered, _ := ref.Apply(value(ref.Scope, ref.Name)) // The run fails on such a value before it sends anything.
			return filtered
		})
	}
	r, templates := requestOf(s), strings.Split(s.Path, "/")[1:]
	for i, text := range templates {
		if !isVariable(text) {
			continue
		}
		pieces := strings.Split(unescaped(fill(text)), "/")
		afterRecord := i > 0 && (isVariable(templates[i-1]) || isNumber(templates[i-1]))
		beforeSegment := i < len(templates)-1 && templates[i+1] != ""
		hasSubject := afterRecord || beforeSegment || len(pieces) > 1 || len(s.Query) > 0
		for _, piece := range pieces {
			if verb, ok := commandIn(piece, hasSubject); ok {
				return fmt.Sprintf("a value puts %q in its path", verb)
			}
		}
	}
	for _, p := range r.fields {
		if verb, ok := commandIn(fill(p.Name), false); ok && isVariable(p.Name) {
			return fmt.Sprintf("a value names a parameter %q", verb)
		}
		switch {
		case !isVariable(p.Value):
		case holdsSQL(p) && sqlWrite().MatchString(fill(p.Value)):
			return "a value holds SQL that writes"
		case selectors.Is(p.Name):
			if found := r.actionFinding(p.Name, fill(p.Value)); found.Weight >= skill.Doubt {
				return found.Text
			}
		}
	}
	return ""
}
