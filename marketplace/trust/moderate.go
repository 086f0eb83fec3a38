package trust

import (
	"context"
	"strings"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
)

// An Action is what an operator can do to a skill.
type Action string

// The actions.
const (
	Deprecate Action = "deprecate"
	Disable   Action = "disable"
	TakeDown  Action = "take-down"
	// Restore lets the checks decide a skill's state again. They may still call for a worse state than active.
	Restore Action = "restore"
)

var stateAfter = map[Action]api.SkillState{
	Deprecate: api.SkillDeprecated, Disable: api.SkillDisabled, TakeDown: api.SkillTakenDown,
}

// An Order is an operator's action on a skill. Its reason is public, and its actor is not.
type Order struct {
	Action               Action
	Skill, Reason, Actor string
}

// Moderate carries out an order, logs it, and pays the refunds that follow.
func (s *Service) Moderate(ctx context.Context, order Order) error {
	order.Reason = strings.TrimSpace(order.Reason)
	if err := s.edit(ctx, order.Skill, func(e *edit) error {
		hasVersion, err := catalog.HasVersion(ctx, e.tx, e.ID)
		if err != nil {
			return err
		}
		if err := e.moderate(order, hasVersion); err != nil {
			return err
		}
		return adminlog.Append(ctx, e.tx, adminlog.Entry{
			Actor: order.Actor, Action: string(order.Action), Subject: e.ID, Reason: order.Reason, At: e.now,
		})
	}); err != nil {
		return err
	}
	return sales.Refund(ctx, s.DB)
}

// moderate applies an order to the skill's state, or says why the state does not allow it.
func (e *edit) moderate(order Order, hasVersion bool) error {
	if order.Action == Restore {
		if !e.Restore(hasVersion, e.policy.Trust, e.now) {
			return fault.Conflict.Errorf("%s is not moderated: its checks made it %s", e.ID, e.State())
		}
		return nil
	}
	state, known := stateAfter[order.Action]
	if !known {
		return fault.Invalid.Errorf("%q is not an action", order.Action)
	}
	if e.Restrict(state, order.Reason) {
		return nil
	}
	if e.State() == api.SkillWithdrawn {
		return fault.Conflict.Errorf("%s was withdrawn by its contributors, and can only be taken down", e.ID)
	}
	return fault.Conflict.Errorf("the state of %s is %s, which is stricter than %s", e.ID, e.State(), state)
}
