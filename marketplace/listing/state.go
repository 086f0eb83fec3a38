package listing

import (
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A status is the part of a skill's row that the state machine decides.
type status struct {
	state api.SkillState
	// reason is public. It says why the skill is in its state.
	reason string
	// moderated is set while the state is an admin's choice, and not the result of the market's checks.
	moderated bool
}

// An event is something that can change a skill's state.
type event string

const (
	// Contributors cause these, by publishing, withdrawing and purging.
	versionListed   event = "a version became the current one"
	rolledBack      event = "an earlier version replaced a withdrawn one"
	repairWithdrawn event = "the version that repaired the skill was withdrawn"
	allWithdrawn    event = "no version is left"

	// The market's own runs of the skill cause these.
	passing      event = "the skill passed recently"
	unchecked    event = "the skill cannot be run, or has not passed for too long"
	keepsFailing event = "enough checks in a row failed to deprecate the skill"
	broken       event = "enough checks in a row failed to disable the skill"

	// Admins cause these.
	adminDeprecated event = "an admin deprecated the skill"
	adminDisabled   event = "an admin disabled the skill"
	adminTookDown   event = "an admin took the skill down"
	adminRestored   event = "an admin restored the skill"
	// Restoring must not put a withdrawn version back on sale, so that case has its own event.
	adminRestoredEmpty event = "an admin restored a skill that has no version left"
)

const (
	active     = api.SkillActive
	unverified = api.SkillUnverified
	deprecated = api.SkillDeprecated
	disabled   = api.SkillDisabled
	takenDown  = api.SkillTakenDown
	withdrawn  = api.SkillWithdrawn

	initialState = unverified
)

type states []api.SkillState

var (
	forSale      = states{active, unverified, deprecated}
	notRemoved   = states{active, unverified, deprecated, disabled}
	notTakenDown = states{active, unverified, deprecated, disabled, withdrawn}
	notWithdrawn = states{active, unverified, deprecated, disabled, takenDown}
	anyState     = states{active, unverified, deprecated, disabled, withdrawn, takenDown}
)

// A moderationRule says how a transition treats a state that an admin chose.
type moderationRule int

const (
	// evenIfModerated applies the transition either way, and leaves the flag as it is.
	evenIfModerated moderationRule = iota
	// unlessModerated skips the transition, so that the admin's choice stands.
	unlessModerated
	startsModeration
	// endsModeration applies only to a moderated skill.
	endsModeration
)

// A reasonRule says whether a transition replaces the public reason with the event's.
type reasonRule int

const (
	setsReason reasonRule = iota
	keepsReason
	keepsAdminReason
)

// A transition moves a skill from any of some states to another. In any other state, its event changes nothing.
type transition struct {
	from       states
	to         api.SkillState
	moderation moderationRule
	reason     reasonRule
}

// transitions is the whole state machine.
var transitions = map[event]transition{
	versionListed:   {states{withdrawn}, unverified, evenIfModerated, keepsReason},
	rolledBack:      {states{active}, unverified, evenIfModerated, keepsReason},
	repairWithdrawn: {forSale, disabled, evenIfModerated, setsReason},
	allWithdrawn:    {notTakenDown, withdrawn, evenIfModerated, keepsReason},

	passing:      {notRemoved, active, unlessModerated, setsReason},
	unchecked:    {notRemoved, unverified, unlessModerated, setsReason},
	keepsFailing: {notRemoved, deprecated, unlessModerated, setsReason},
	// An admin who deprecates a skill leaves it on sale, but that must not keep a broken skill there.
	broken: {notRemoved, disabled, evenIfModerated, keepsAdminReason},

	// An admin can only make a state stricter. The way back is to restore the skill.
	adminDeprecated:    {forSale, deprecated, startsModeration, setsReason},
	adminDisabled:      {notRemoved, disabled, startsModeration, setsReason},
	adminTookDown:      {anyState, takenDown, startsModeration, setsReason},
	adminRestored:      {notWithdrawn, unverified, endsModeration, keepsReason},
	adminRestoredEmpty: {anyState, withdrawn, endsModeration, setsReason},
}

// after returns the status that an event leads to, and whether the event applies in s at all.
func (s status) after(e event, reason string) (next status, applies bool) {
	t := transitions[e]
	blocked := t.moderation == unlessModerated && s.moderated
	nothingToEnd := t.moderation == endsModeration && !s.moderated
	if !slices.Contains(t.from, s.state) || blocked || nothingToEnd {
		return s, false
	}
	next = status{state: t.to, reason: reason, moderated: s.moderated}
	if t.reason == keepsReason || t.reason == keepsAdminReason && s.moderated {
		next.reason = s.reason
	}
	if t.moderation == startsModeration || t.moderation == endsModeration {
		next.moderated = t.moderation == startsModeration
	}
	return next, true
}
