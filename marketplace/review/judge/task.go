package judge

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

const anotherTask = "it asks the site something else than %s does, and an id keeps its meaning; " +
	"publish it as a skill of its own, with a description that tells the two apart"

// constantsNotIn returns the constants that s sends and other does not, on the routes that both use.
func constantsNotIn(s, other *skill.Skill) []identity.Term {
	return slices.DeleteFunc(identity.TermsNotIn(s, other), func(t identity.Term) bool { return t.Place == "" })
}

// areTwoTasks reports whether two skills both ask and say something different, as "open issues" and "all issues"
// do, so that one answer may hold the other by right.
func areTwoTasks(a, b *skill.Skill) bool {
	differing := slices.Concat(constantsNotIn(a, b), constantsNotIn(b, a))
	return slices.ContainsFunc(differing, maySelect) && !fit.SameTask(a.Description, b.Description)
}

// maySelect is false of a number that is no flag. Such a number, as a page's size is, only trims a copy.
func maySelect(t identity.Term) bool { return !isNumber(t) || t.Constant == "0" || t.Constant == "1" }

func isNumber(t identity.Term) bool {
	return t.Constant != "" && strings.Trim(t.Constant, "0123456789") == ""
}

// keepsMeaning reports whether next may take the id of a skill that the market cannot run beside it. All that the
// id follows must stay, since private=true may be all that tells two writes apart, and only a repair changes a route.
func keepsMeaning(current, next *skill.Skill) bool {
	asksTheSame := len(identity.TermsNotIn(current, next)) == 0 && len(identity.TermsNotIn(next, current)) == 0
	return asksTheSame && (sameOutcomeRoute(current, next) || fit.SameTask(current.Description, next.Description))
}

// listedAlready returns the skill that s is again under another id: one whose id an earlier release derived
// in another way, or whose later versions have come to be the same as s.
func listedAlready(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool { return identity.Derive(l.Skill) == identity.Derive(s) })
}

// copiedBy returns the skill that s copies, among those whose answers the market cannot compare.
func copiedBy(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool {
		isAlike := !l.Runnable && sameOutcomeRoute(l.Skill, s) && l.Skill.NeedsLogin() == s.NeedsLogin()
		return isAlike && l.State != api.SkillWithdrawn && (identity.SameRequests(l.Skill, s) || fit.SameTask(l.Skill.Description, s.Description))
	})
}

func first(others []Listed, test func(Listed) bool) *Listed {
	if at := slices.IndexFunc(others, test); at >= 0 {
		return &others[at]
	}
	return nil
}
