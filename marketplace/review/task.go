package review

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

const anotherTask = "it asks the site something else than %s does, and an id keeps its meaning; " +
	"publish it as a skill of its own, with a description that tells the two apart"

// constantsNotIn returns the constants that s sends and other does not, on the routes that both use.
func constantsNotIn(s, other *skill.Skill) []skill.Term {
	return slices.DeleteFunc(s.TermsNotIn(other), func(t skill.Term) bool { return t.Place == "" })
}

// areTwoTasks reports whether two skills both ask and say something different, as "open issues" and "all issues"
// do, so that one answer may hold the other by right.
func areTwoTasks(a, b *skill.Skill) bool {
	differing := slices.Concat(constantsNotIn(a, b), constantsNotIn(b, a))
	return slices.ContainsFunc(differing, maySelect) && !fit.SameTask(a.Description, b.Description)
}

// maySelect is false of a number that is no flag. Such a number, as a page's size is, only trims a copy.
func maySelect(t skill.Term) bool { return !isNumber(t) || t.Constant == "0" || t.Constant == "1" }

func isNumber(t skill.Term) bool {
	return t.Constant != "" && strings.Trim(t.Constant, "0123456789") == ""
}

// keepsMeaning reports whether next may take the id of a skill that the market cannot run beside it. All that the
// id follows must stay, since private=true may be all that tells two writes apart, and only a repair changes a route.
func keepsMeaning(current, next *skill.Skill) bool {
	asksTheSame := len(current.TermsNotIn(next)) == 0 && len(next.TermsNotIn(current)) == 0
	return asksTheSame && (sameOutcomeRoute(current, next) || fit.SameTask(current.Description, next.Description))
}

// listedAlready returns the skill that s is again under another id: one whose id an earlier release derived
// in another way, or whose later versions have come to be the same as s.
func listedAlready(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool { return l.Skill.DerivedID() == s.DerivedID() })
}

// copiedBy returns the skill that s copies, among those whose answers the market cannot compare.
func copiedBy(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool {
		isAlike := !l.Runnable && sameOutcomeRoute(l.Skill, s) && l.Skill.NeedsLogin() == s.NeedsLogin()
		return isAlike && l.State != api.SkillWithdrawn && (l.Skill.SendsSameAs(s) || fit.SameTask(l.Skill.Description, s.Description))
	})
}

func first(others []Listed, test func(Listed) bool) *Listed {
	if at := slices.IndexFunc(others, test); at >= 0 {
		return &others[at]
	}
	return nil
}
