package review

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

const anotherTask = "it asks the site something else than %s does, and an id keeps its meaning; " +
	"publish it as a skill of its own, with a description that tells the two apart"

// differingConstants returns the values that only one of two skills sends on the routes that both use.
// A constant that the other skill has as an input's default is no difference.
func differingConstants(a, b *skill.Skill) []skill.Constant {
	sentBy := func(s, other *skill.Skill) []skill.Constant {
		shared := slices.DeleteFunc(slices.Clone(s.Steps), func(step skill.Step) bool {
			return !slices.Contains(routeKeys(other), step.Route().Key())
		})
		constants := (&skill.Skill{Steps: shared}).Constants()
		for i := range shared {
			// Constants leaves out what has no letter or digit, such as op=> and a bare ?archived.
			for _, pairs := range pairsOf(&shared[i]) {
				for _, pair := range *pairs {
					if !strings.ContainsFunc(pair.Value, words.IsPart) {
						constants = append(constants, skill.Constant{Place: skill.InQuery, Name: pair.Name, Value: "=" + pair.Value})
					}
				}
			}
		}
		return slices.DeleteFunc(constants, func(c skill.Constant) bool {
			isDefault := slices.ContainsFunc(other.Inputs, func(in skill.Input) bool { return in.Default == c.Value })
			return isDefault || c.Place != skill.InQuery && c.Place != skill.InBody
		})
	}
	ours, theirs := sentBy(a, b), sentBy(b, a)
	return slices.DeleteFunc(slices.Concat(ours, theirs), func(c skill.Constant) bool {
		return slices.Contains(ours, c) && slices.Contains(theirs, c)
	})
}

// areTwoTasks reports whether two skills both ask and say something different, as "open issues" and "all issues"
// do, so that one answer may hold the other by right. Another number, such as a page's size, only trims a copy.
func areTwoTasks(a, b *skill.Skill) bool {
	selects := func(c skill.Constant) bool {
		return c.Value == "0" || c.Value == "1" || strings.Trim(c.Value, "0123456789") != ""
	}
	return slices.ContainsFunc(differingConstants(a, b), selects) && !fit.SameTask(a.Description, b.Description)
}

// keepsMeaning reports whether next may take the id of a skill that the market cannot run beside it. Its
// constants must stay, since private=true may be all that tells two writes apart, and only a repair changes a route.
func keepsMeaning(listed Listed, next *skill.Skill) bool {
	current := listed.Skill
	return len(differingConstants(current, next)) == 0 &&
		(sameOutcomeRoute(current, next) || fit.SameTask(current.Description, next.Description))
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
