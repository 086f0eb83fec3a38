package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/verify"
)

// maxConstantsTried bounds the requests that one skill's constants cost its site in a comparison.
const maxConstantsTried = 5

// A side is one of two skills that are compared, with two of its runs.
type side struct {
	skill        *skill.Skill
	first, again verify.Verdict
}

// choosesRows reports whether a constant that only own sends is why its answer differs from other's, as state=open
// is and a made-up x=a is not. If one answer is the start of the other, as a page's size makes it, a constant must
// also show in every row that it kept: the open issues may happen to be the first of all issues.
func (r *reviewer) choosesRows(ctx context.Context, own, other side, inputs map[string]string, isSlice bool) bool {
	constants := constantsNotIn(own.skill, other.skill)
	differing := slices.Concat(constants, constantsNotIn(other.skill, own.skill))
	for i, constant := range constants {
		showsInRows := !isNumber(constant) &&
			verify.EveryRowHolds(own.first.Answer, constant.Constant) && !verify.EveryRowHolds(other.first.Answer, constant.Constant)
		if !maySelect(constant) || isSlice && !showsInRows {
			continue
		}
		if !slices.ContainsFunc(differing, func(t identity.Term) bool { return t.Name != constant.Name }) {
			// Nothing else could have made the difference.
			return true
		}
		if i < maxConstantsTried {
			if depends, tried := r.dependsOn(ctx, own, constant, inputs); depends {
				return true
			} else if tried {
				continue
			}
		}
		// With no trial, the constant counts only where a trim is an unlikely cause.
		mayBeTrimmed := isSlice || !showsInRows && slices.ContainsFunc(differing, func(t identity.Term) bool { return !maySelect(t) })
		if !mayBeTrimmed {
			return true
		}
	}
	return false
}

// dependsOn runs a skill without a constant. It has not tried if the market cannot, or may not, send that request.
func (r *reviewer) dependsOn(ctx context.Context, own side, constant identity.Term, inputs map[string]string) (depends, tried bool) {
	without := own.skill.Clone()
	for i := range without.Steps {
		for _, pairs := range pairsOf(&without.Steps[i]) {
			*pairs = slices.DeleteFunc(*pairs, func(pair skill.Pair) bool {
				return strings.EqualFold(pair.Name, constant.Name) && pair.Value == constant.Constant
			})
		}
	}
	if identity.SameRequests(without, own.skill) || without.Validate() != nil {
		return false, false
	}
	v := r.run(ctx, without, inputs)
	if v.Status != verify.Passed {
		return false, false
	}
	echo := echoesOf(own.skill)
	baseline := verify.NewBaseline(echo.removed(own.first).Answer, echo.removed(own.again).Answer)
	return !baseline.Same(echo.removed(v).Answer), true
}
