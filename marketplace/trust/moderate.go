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
	// Restore hands a skill back to its checks, which may still call for a worse state than active.
	Restore Action = "restore"
)

var stateAfter = map[Action]api.SkillState{Deprecate: api.SkillDeprecated, Disable: api.SkillDisabled, TakeDown: api.SkillTakenDown}

// An Order is an operator's action on a skill. Its reason is public, and its actor is not.
type Order struct {
	Action               Action
	Skill, Reason, Actor string
}

// Moderate carries out an order, logs it, and pays the refunds that follow.
func (s *Service) Moderate(ctx context.Context, order Order) error {
	order.Reason = strings.TrimSpace(order.Reason)
	if err := s.edit(ctx, order.Skill, func(e *edit) error {
		stands, err := catalog.Stands(ctx, e.tx, e.id)
		if err != nil {
			return err
		}
		if err := e.obey(order, stands && e.state != api.SkillWithdrawn); err != nil {
			return err
		}
		return adminlog.Append(ctx, e.tx, adminlog.Entry{Actor: order.Actor, Action: string(order.Action), Subject: e.id, Reason: order.Reason, At: e.now})
	}); err != nil {
		return err
	}
	return sales.Refund(ctx, s.DB)
}

// obey is told whether the skill's current version stands, since no order may put a withdrawn one back on sale.
func (e *edit) obey(order Order, stands bool) error {
	state, restricts := stateAfter[order.Action]
	switch {
	case !restricts && order.Action != Restore:
		return fault.Invalid.Errorf("%q is not an action", order.Action)
	case e.state == api.SkillWithdrawn && (order.Action == Deprecate || order.Action == Disable):
		return fault.Conflict.Errorf("%s was withdrawn by its contributors, and can only be taken down", e.id)
	case order.Action == Restore && !e.moderated:
		return fault.Conflict.Errorf("%s is not moderated: its checks made it %s", e.id, e.state)
	case order.Action == Restore && !stands:
		e.state, e.reason, e.moderated = api.SkillWithdrawn, "", false
		return nil
	case order.Action == Restore:
		e.state, e.moderated = api.SkillUnverified, false
		e.settle(e.policy.Trust, e.now)
		if e.runnable {
			e.dueAt = &e.now
		}
		return nil
	case e.state == api.SkillTakenDown && state != api.SkillTakenDown, e.state == api.SkillDisabled && state == api.SkillDeprecated:
		return fault.Conflict.Errorf("the state of %s is %s, which is stricter than %s", e.id, e.state, state)
	}
	e.state, e.reason, e.moderated = state, order.Reason, true
	if e.removed() {
		e.dueAt = nil
	}
	return nil
}
