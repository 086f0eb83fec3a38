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

// choosesRows reports whether a constant that only own sends is the reason why the two answers differ. state=open would
// be such a constant, and a made-up x=a would not.
//
// isSlice says that one answer is just the first rows of the other, as a smaller page size would make it. The open
// issues may also happen to be the first of all issues, so in that case a constant counts if its value shows in every
// row of own's answer, and not in every row of the other.
func (r *reviewer) choosesRows(ctx context.Context, own, other side, inputs map[string]string, isSlice bool) bool {
	constants := constantsNotIn(own.skill, other.skill)
	differing := slices.Concat(constants, constantsNotIn(other.skill, own.skill))
	for i, constant := range constants {
		showsInRows := !isNumber(constant) &&
			verify.EveryRowHolds(own.first.Answer, constant.Constant) &&
			!verify.EveryRowHolds(other.first.Answer, constant.Constant)
		if !maySelect(constant) || isSlice && !showsInRows {
			continue
		}
		if !slices.ContainsFunc(differing, func(t identity.Term) bool { return t.Name != constant.Name }) {
			// The skills differ in no other constant, so this one must have made the difference.
			return true
		}
		if i < maxConstantsTried {
			if depends, tried := r.dependsOn(ctx, own, constant, inputs); depends {
				return true
			} else if tried {
				continue
			}
		}
		// The constant could not be tried. It then counts only if a different page size is an unlikely explanation.
		differsInSize := slices.ContainsFunc(differing, func(t identity.Term) bool { return !maySelect(t) })
		mayBeTrimmed := isSlice || !showsInRows && differsInSize
		if !mayBeTrimmed {
			return true
		}
	}
	return false
}

// dependsOn runs a skill without a constant, and reports whether the answer changes. tried is false if the market
// cannot, or may not, send that request.
func (r *reviewer) dependsOn(
	ctx context.Context, own side, constant identity.Term, inputs map[string]string,
) (depends, tried bool) {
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
