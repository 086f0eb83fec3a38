package judge

import (
	"context"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// waiting confirms the new line that says how step i waits for its answer, if the site really makes it wait so.
func (c confirmation) waiting(ctx context.Context, i int, isNew func(string) bool) []string {
	step := c.version.Steps[i]
	line := lineOf(skill.Skill{Steps: []skill.Step{{Path: "/", Poll: step.Poll, Receive: step.Receive}}})
	if !isNew(line) || c.answer == nil {
		return nil
	}
	// A step that receives fails unless the site answers over that transport, so the version's answer is its proof.
	// A poll also passes if the first response is already the answer.
	if step.Poll != nil {
		impatient := c.version.Clone()
		impatient.Steps[i].Poll = nil
		first, with := c.run(ctx, impatient, c.probe), c.run(ctx, c.version, c.probe)
		if with.Status != verify.Passed || withinNoise(first, c.run(ctx, impatient, c.probe), with) {
			return nil
		}
	}
	return []string{line}
}
