package listing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/verify"
)

// no stands for an event that does not apply.
const no api.SkillState = ""

func TestEveryEventLeadsToTheStateThatTheManualGives(t *testing.T) {
	type row [6]api.SkillState
	from := row{active, unverified, deprecated, disabled, takenDown, withdrawn}
	never := row{}
	both := func(r row) [2]row { return [2]row{r, r} }
	// Each event has a row for skills that are not moderated, and then one for skills that are.
	want := map[event][2]row{
		versionListed:      both(row{no, no, no, no, no, unverified}),
		rolledBack:         both(row{unverified, no, no, no, no, no}),
		repairWithdrawn:    both(row{disabled, disabled, disabled, no, no, no}),
		allWithdrawn:       both(row{withdrawn, withdrawn, withdrawn, withdrawn, no, withdrawn}),
		passing:            {{active, active, active, active, no, no}, never},
		unchecked:          {{unverified, unverified, unverified, unverified, no, no}, never},
		keepsFailing:       {{deprecated, deprecated, deprecated, deprecated, no, no}, never},
		broken:             both(row{disabled, disabled, disabled, disabled, no, no}),
		adminDeprecated:    both(row{deprecated, deprecated, deprecated, no, no, no}),
		adminDisabled:      both(row{disabled, disabled, disabled, disabled, no, no}),
		adminTookDown:      both(row{takenDown, takenDown, takenDown, takenDown, takenDown, takenDown}),
		adminRestored:      {never, {unverified, unverified, unverified, unverified, unverified, no}},
		adminRestoredEmpty: {never, {withdrawn, withdrawn, withdrawn, withdrawn, withdrawn, withdrawn}},
	}
	require.Len(t, want, len(transitions))
	for e, rows := range want {
		for m, moderated := range []bool{false, true} {
			for i, to := range rows[m] {
				before := status{from[i], "old", moderated}
				after, applies := before.after(e, "new")
				require.Equal(t, to != no, applies, "%+v when %s", before, e)
				if applies {
					require.Equal(t, to, after.state, "%+v when %s", before, e)
				} else {
					require.Equal(t, before, after, "when %s", e)
				}
			}
		}
	}
}

func TestOnlyAnAdminStartsOrEndsModeration(t *testing.T) {
	byAdmin := map[event]bool{
		adminDeprecated: true, adminDisabled: true, adminTookDown: true, adminRestored: false, adminRestoredEmpty: false,
	}
	for e := range transitions {
		for _, state := range anyState {
			for _, moderated := range []bool{false, true} {
				after, applies := status{state: state, moderated: moderated}.after(e, "")
				want, isOrder := byAdmin[e]
				if !isOrder || !applies {
					want = moderated
				}
				require.Equal(t, want, after.moderated, "%s when %s", state, e)
			}
		}
	}
}

func TestEachEventKeepsOrReplacesTheReason(t *testing.T) {
	for _, c := range []struct {
		before status
		event  event
		want   string
	}{
		{status{withdrawn, "old", false}, versionListed, "old"},
		{status{active, "old", false}, rolledBack, "old"},
		{status{deprecated, "old", true}, repairWithdrawn, "new"},
		{status{disabled, "old", true}, allWithdrawn, "old"},
		{status{disabled, "old", false}, passing, "new"},
		{status{active, "old", false}, unchecked, "new"},
		{status{active, "old", false}, keepsFailing, "new"},
		{status{deprecated, "old", false}, broken, "new"},
		{status{deprecated, "old", true}, broken, "old"},
		{status{deprecated, "old", true}, adminDeprecated, "new"},
		{status{deprecated, "old", true}, adminDisabled, "new"},
		{status{deprecated, "old", true}, adminTookDown, "new"},
		{status{takenDown, "old", true}, adminRestoredEmpty, "new"},
	} {
		after, applies := c.before.after(c.event, "new")
		require.True(t, applies)
		require.Equal(t, c.want, after.reason, "%+v when %s", c.before, c.event)
	}
}

func TestAVersionWhoseRepairWasWithdrawnIsNotSoldUntilItPasses(t *testing.T) {
	rules, now := policy.Default().Trust, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	h := Health{status: status{state: active}, Runnable: true, VerifiedAt: &now}
	h.rollBack(true, rules, now)
	require.Equal(t, &now, h.DueAt)

	h.Observe(verify.Verdict{Status: verify.Inconclusive}, rules, now)
	require.Equal(t, disabled, h.State())
	h.Observe(verify.Verdict{Status: verify.Passed}, rules, now)
	require.Equal(t, active, h.State())
}
