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

// areTwoTasks reports whether two skills differ both in a constant and in their descriptions, as "open issues" and "all
// issues" do. One's answer may then contain the other's without either being a copy.
func areTwoTasks(a, b *skill.Skill) bool {
	differing := slices.Concat(constantsNotIn(a, b), constantsNotIn(b, a))
	return slices.ContainsFunc(differing, maySelect) && !fit.SameTask(a.Description, b.Description)
}

// maySelect reports whether a constant could choose which rows are returned. A number other than 0 or 1 is taken for a
// page size or the like, which only shortens the same answer.
func maySelect(t identity.Term) bool { return !isNumber(t) || t.Constant == "0" || t.Constant == "1" }

func isNumber(t identity.Term) bool {
	return t.Constant != "" && strings.Trim(t.Constant, "0123456789") == ""
}

// keepsMeaning reports whether next may take the id of a skill whose answers the market cannot compare with next's.
// Every term that the id derives from must stay the same, since private=true may be all that tells two writes apart.
// The route may change, as in a repair, only if the description still says the same task.
func keepsMeaning(current, next *skill.Skill) bool {
	asksTheSame := len(identity.TermsNotIn(current, next)) == 0 && len(identity.TermsNotIn(next, current)) == 0
	return asksTheSame && (sameOutcomeRoute(current, next) || fit.SameTask(current.Description, next.Description))
}

// listedAlready returns the listed skill that derives the same id as s, but is listed under another. That happens if an
// earlier release derived ids in another way, or if the skill's later versions have become the same as s.
func listedAlready(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool { return identity.Derive(l.Skill) == identity.Derive(s) })
}

// copiedBy returns the listed skill that s is a copy of, among those that the market cannot run.
func copiedBy(s *skill.Skill, others []Listed) *Listed {
	return first(others, func(l Listed) bool {
		isAlike := !l.Runnable && sameOutcomeRoute(l.Skill, s) && l.Skill.NeedsLogin() == s.NeedsLogin()
		if !isAlike || l.State == api.SkillWithdrawn {
			return false
		}
		return identity.SameRequests(l.Skill, s) || fit.SameTask(l.Skill.Description, s.Description)
	})
}

func first(others []Listed, test func(Listed) bool) *Listed {
	if at := slices.IndexFunc(others, test); at >= 0 {
		return &others[at]
	}
	return nil
}
