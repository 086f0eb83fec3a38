package listing

import (
	"fmt"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/verify"
)

// Health is a skill's state and the evidence behind it (§3.4). Its methods are pure, and change the state only
// through the table of transitions.
type Health struct {
	status status

	// Version is the number of the current version.
	Version int
	// Runnable is set if the market may run the skill, and Writes if the skill is listed as a write.
	Runnable, Writes bool
	// Measured is the moving average of the market's own checks. Reliability blends it with buyers' feedback.
	Measured, Reliability float64
	Passes, Failures      int
	// Failing counts the latest failures in a row.
	Failing int
	// WorksElsewhere is set if it passes on another installation of its product. Failures on its own site then say more
	// of that site than of the skill.
	WorksElsewhere bool
	// Drift has the paths of the fields that the answer has lost, or that have changed their type.
	Drift []string
	// VerifiedAt is the time of the last pass, and DueAt that of the next check. Each is nil if there is none.
	VerifiedAt, DueAt *time.Time
}

// State returns the skill's state.
func (h *Health) State() api.SkillState { return h.status.state }

// apply reports whether the event applied in the skill's state.
func (h *Health) apply(e event, reason string) (applied bool) {
	h.status, applied = h.status.after(e, reason)
	return applied
}

// Observe counts the verdict of a check, schedules the next check, and updates the state.
func (h *Health) Observe(v verify.Verdict, rules policy.Trust, now time.Time) {
	h.DueAt = new(now.Add(rules.SweepEvery()))
	switch v.Status {
	case verify.Passed:
		h.Passes, h.Failing, h.VerifiedAt, h.Drift = h.Passes+1, 0, &now, []string{}
		h.Measured += rules.Smoothing * (1 - h.Measured)
	case verify.Failed:
		h.Failures, h.Failing = h.Failures+1, h.Failing+1
		h.Measured -= rules.Smoothing * h.Measured
	}
	if v.NoRead() {
		h.MarkAsWrite()
	}
	if ShowsDrift(v) {
		h.Drift = make([]string, len(v.Drift))
		for i, change := range v.Drift {
			// The site chose the field's name, and PostgreSQL cannot store a NUL or invalid UTF-8.
			h.Drift[i] = strings.ToValidUTF8(strings.ReplaceAll(change.Path, "\x00", ""), "")
		}
	}
	h.Reassess(rules, now)
}

// ShowsDrift reports whether a check found that the answer has lost a field, or that a field has changed its type.
func ShowsDrift(v verify.Verdict) bool { return v.Status != verify.Inconclusive && len(v.Drift) > 0 }

// maxUnverifiedReliability is the highest reliability with which a skill that was never run can start.
const maxUnverifiedReliability = 0.5

// MarkAsWrite lists the skill as a write, which takes it out of the sweep until it is published again. Its earlier
// passes no longer count. Call Reassess afterwards.
func (h *Health) MarkAsWrite() {
	h.Writes, h.Runnable, h.DueAt = true, false, nil
	// A skill that is off sale keeps the time of its last pass, since the sales after that time are the ones refunded.
	if h.State().ForSale() {
		h.VerifiedAt = nil
	}
	h.Passes, h.Measured = 0, min(h.Measured, maxUnverifiedReliability)
}

// Reassess moves the skill to the state that its checks so far call for.
func (h *Health) Reassess(rules policy.Trust, now time.Time) {
	failing := fmt.Sprintf("it failed its last %d checks", h.Failing)
	switch {
	case h.Failing >= rules.DeprecateAfter && h.WorksElsewhere:
		h.apply(keepsFailing, failing+" on its own site, and works on another installation")
	case h.Failing >= rules.DisableAfter:
		h.apply(broken, failing)
	case h.Failing >= rules.DeprecateAfter:
		h.apply(keepsFailing, failing)
	case h.Writes && !h.Runnable:
		h.apply(unchecked, "it is not shown to read, so the market does not run it")
	case !h.Runnable || h.VerifiedAt == nil:
		h.apply(unchecked, "the market cannot run it")
	case now.Sub(*h.VerifiedAt) >= rules.StaleAfter():
		h.apply(unchecked, "it has not passed a check since "+h.VerifiedAt.UTC().Format(time.DateOnly))
	default:
		h.apply(passing, "")
	}
}

var restrictions = map[api.SkillState]event{deprecated: adminDeprecated, disabled: adminDisabled, takenDown: adminTookDown}

// Restrict deprecates, disables or takes down the skill on an admin's order. It reports false, and changes nothing, if
// the skill's present state does not allow that.
func (h *Health) Restrict(to api.SkillState, reason string) bool {
	applied := h.apply(restrictions[to], reason)
	if applied && to.Removed() {
		h.DueAt = nil
	}
	return applied
}

// Restore lets the checks decide the skill's state again, and makes a check due. hasVersion says whether the current
// version is neither withdrawn nor purged. Restore reports false, and changes nothing, if no admin chose the state.
func (h *Health) Restore(hasVersion bool, rules policy.Trust, now time.Time) bool {
	if !hasVersion || h.State() == withdrawn {
		return h.apply(adminRestoredEmpty, "")
	}
	if !h.apply(adminRestored, "") {
		return false
	}
	h.Reassess(rules, now)
	if h.Runnable {
		h.DueAt = &now
	}
	return true
}

// passReview notes that the current version has just passed in a review. Only the skill's first such pass is counted:
// passes raise the price, and a contributor could otherwise add one each time it publishes.
func (h *Health) passReview(rules policy.Trust, now time.Time) {
	h.Passes, h.Failing, h.Drift = max(h.Passes, 1), 0, []string{}
	h.VerifiedAt, h.DueAt = &now, new(now.Add(rules.SweepEvery()))
	h.apply(passing, "")
}

// rollBack notes that an earlier version is current again, and makes its check due at once. If a later version had
// repaired it, it is known to be broken, and so is not sold until it passes.
func (h *Health) rollBack(wasRepaired bool, rules policy.Trust, now time.Time) {
	if wasRepaired && h.Runnable && h.apply(repairWithdrawn, "Its repair was withdrawn.") {
		h.Failing = max(h.Failing, rules.DisableAfter)
	}
	h.apply(rolledBack, "")
	h.DueAt = nil
	if h.Runnable && h.State() != takenDown {
		h.DueAt = &now
	}
}
