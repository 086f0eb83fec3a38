package trust

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/review/judge"
	"github.com/wayfare-market/wayfare/verify"
)

func TestFailuresInARowDeprecateThenDisableAndAPassRestores(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	for i, step := range []struct {
		verdict verify.Verdict
		want    api.SkillState
	}{
		{failed, api.SkillActive}, {failed, api.SkillActive}, {passed, api.SkillActive},
		{failed, api.SkillActive}, {inconclusive, api.SkillActive}, {failed, api.SkillActive}, {failed, api.SkillDeprecated},
		{inconclusive, api.SkillDeprecated}, {failed, api.SkillDeprecated}, {failed, api.SkillDisabled},
		{inconclusive, api.SkillDisabled}, {passed, api.SkillActive},
	} {
		w.sweep(step.verdict)
		require.Equal(t, step.want, w.health(id).State, "after check %d", i+1)
	}
	health := w.health(id)
	require.Empty(t, health.Reason)
	require.InDelta(t, 3.0/10, *health.SuccessRate, 1e-9)
	// From 0.5: two failures, a pass, five failures, a pass.
	require.InDelta(t, (0.5*0.64*0.8+0.2)*0.32768*0.8+0.2, health.Reliability, 1e-9)
}

func TestSevenDaysOfInconclusiveChecksMakeASkillUnverifiedAndChangeNoCount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	w.sweep(passed)
	before := w.health(id)
	w.sweep(slices.Repeat([]verify.Verdict{inconclusive}, 27)...)
	require.Equal(t, before, w.health(id))

	w.sweep(inconclusive)
	before.State, before.Reason = api.SkillUnverified, "it has not passed a check since 2030-01-01"
	require.Equal(t, before, w.health(id))
	listing, err := w.catalog.Listing(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, policy.Default().InstallPrice.Lowest, listing.Price)
}

func TestHistoryIsPrunedPagedAndGivesThePercentiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	short := policy.Default()
	short.Trust.ChecksKept = 4
	w.Policy = short
	id := w.list("https://shop.example", 1)[0]
	for _, ms := range []int{900, 10, 20, 30} {
		w.sweep(verify.Verdict{Status: verify.Failed, Took: time.Minute},
			verify.Verdict{Status: verify.Passed, Took: time.Duration(ms) * time.Millisecond})
	}
	require.InDelta(t, 25, *w.health(id).P50MS, 1e-9)
	require.InDelta(t, 29.5, *w.health(id).P95MS, 1e-9)

	first, err := w.Checks(t.Context(), id, api.PageQuery{Limit: 3})
	require.NoError(t, err)
	last, err := w.Checks(t.Context(), id, api.PageQuery{Limit: 3, Cursor: first.Next})
	require.NoError(t, err)
	require.Empty(t, last.Next)
	var numbers []int
	for _, check := range slices.Concat(first.Checks, last.Checks) {
		numbers = append(numbers, check.Number)
	}
	require.Equal(t, []int{8, 7, 6, 5}, numbers)
}

func TestTheFingerprintOfTheLatestPassIsStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.list("https://shop.example", 1)
	stock := []byte(`[{"name":"rope ladder"}]`)
	w.sweep(verify.Verdict{Status: verify.Passed, Answer: stock},
		verify.Verdict{Status: verify.Failed, Answer: []byte(`["closed today"]`)})
	var answer judge.Fingerprint
	require.NoError(t, w.DB.QueryRow(t.Context(), `SELECT answer FROM skills`).Scan(&answer))
	require.NotEmpty(t, answer)
	require.Equal(t, judge.FingerprintOf(stock), answer)
}

func TestADriftFlagsItsContributorsOnceAndLastsUntilAPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	w.exec(`INSERT INTO contributors (wallet) VALUES ('earlier'), ('stranger')`)
	w.exec(`INSERT INTO versions SELECT (jsonb_populate_record(versions, '{"number": 0, "wallet": "earlier"}')).* FROM versions`)
	drift := verify.Verdict{Status: verify.Failed, Drift: []verify.Change{{Path: "/*/na\x00me", Was: "string"}}}
	w.sweep(drift, inconclusive, failed, drift)
	require.True(t, w.health(id).Drifted)
	w.sweep(passed)
	require.False(t, w.health(id).Drifted)
	w.sweep(drift)

	var records string
	require.NoError(t, w.DB.QueryRow(t.Context(),
		`SELECT string_agg(concat_ws(' ', passes, failures, drifts), ', ' ORDER BY wallet) FROM contributors`).Scan(&records))
	require.Equal(t, "1 4 2, 0 0 2, 0 0 0", records, "the author, an earlier contributor, a stranger")
}

func TestRepairsArePagedAndLeaveOutWhatNoRepairWouldHelp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	broken := slices.Concat(w.list("https://shop.example", 4), w.list("https://other.example", 1))
	w.sweep(failed)
	w.list("https://healthy.example", 1)
	require.NoError(t, w.Moderate(t.Context(), Order{TakeDown, broken[0], "The owner asked.", "ops"}))
	w.exec(`UPDATE skills SET state = 'withdrawn' WHERE id = $1`, broken[1])

	var found []string
	for at, more := (api.PageQuery{Limit: 2}), true; more; more = at.Cursor != "" {
		page, err := w.Repairs(t.Context(), "", at)
		require.NoError(t, err)
		for _, s := range page.Skills {
			found = append(found, s.ID)
		}
		at.Cursor = page.Next
	}
	require.ElementsMatch(t, broken[2:], found)
	page, err := w.Repairs(t.Context(), "Other.example", api.PageQuery{})
	require.NoError(t, err)
	require.Len(t, page.Skills, 1)

	w.sweep(failed)
	require.Len(t, w.history(broken[0]), 1, "taken down")
	require.Len(t, w.history(broken[1]), 1, "withdrawn")
	require.ErrorContains(t, w.Moderate(t.Context(), Order{Deprecate, broken[1], "It would be sold again.", "ops"}), "withdrawn")
}

func TestNoPassUndoesTheOperatorAndEachActionIsLoggedForGood(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	order := func(action Action, reason string) error {
		return w.Moderate(t.Context(), Order{action, id, reason, "ops"})
	}
	require.ErrorContains(t, order(Restore, "Why not."), "not moderated")
	for _, reason := range []string{"", " ", "two\nlines", "\xff"} {
		require.ErrorContains(t, order(Disable, reason), "give a reason")
	}
	require.Equal(t, api.SkillActive, w.health(id).State)

	require.NoError(t, order(Deprecate, "A better one exists."))
	w.sweep(passed)
	require.Equal(t, api.SkillDeprecated, w.health(id).State)
	require.Equal(t, "A better one exists.", w.health(id).Reason)
	w.sweep(failed, failed, failed, failed, failed)
	require.Equal(t, api.SkillDisabled, w.health(id).State)
	require.ErrorContains(t, order(Deprecate, "It would be sold again."), "stricter")

	require.NoError(t, order(TakeDown, "The owner asked."))
	require.NoError(t, order(Restore, "The owner relented."))
	require.Equal(t, api.SkillDisabled, w.health(id).State, "its checks still say so")
	w.sweep(passed)
	require.Equal(t, api.SkillActive, w.health(id).State)

	entries, err := adminlog.Reader{DB: w.DB}.List(t.Context(), adminlog.Query{Subject: id, Limit: 10})
	require.NoError(t, err)
	require.Len(t, entries, 3)
	require.Equal(t, []string{"ops", "take-down", "The owner asked."},
		[]string{entries[1].Actor, entries[1].Action, entries[1].Reason})
	require.WithinDuration(t, w.Now().Add(-6*time.Hour), entries[1].At, 0)
	for _, sql := range []string{`UPDATE admin_log SET reason = 'other'`, `DELETE FROM admin_log`, `TRUNCATE admin_log`} {
		_, err := w.DB.Exec(t.Context(), sql)
		require.ErrorContains(t, err, "append-only")
	}
}

func TestThePolicyNamesEachSettingThatIsOutOfRange(t *testing.T) {
	rules := policy.Default().Trust
	require.NoError(t, rules.Validate())
	rules.FeedbackWeight, rules.DisableAfter = 0.31, 2
	require.EqualError(t, rules.Validate(),
		"trust.disable_after must be at least deprecate_after\ntrust.feedback_weight must be from 0 to 0.3")
}
