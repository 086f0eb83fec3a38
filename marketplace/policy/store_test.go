package policy_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

func edit(t *testing.T, settings ...string) policy.Edit {
	t.Helper()
	pairs, err := keyvalue.Parse(settings...)
	require.NoError(t, err)
	return policy.Edit{Actor: "ops", Reason: "A trial.", Set: pairs}
}

func current(t *testing.T, s *policy.Store) policy.Policy {
	t.Helper()
	p, err := s.Current(t.Context())
	require.NoError(t, err)
	return p
}

func seeded(t *testing.T) *policy.Store {
	t.Helper()
	s := policy.NewStore(testdb.New(t), time.Now)
	require.NoError(t, s.Seed(t.Context(), policy.Default()))
	return s
}

func TestEveryReplicaFollowsAnEditAndARestartKeepsIt(t *testing.T) {
	t.Parallel()
	db, ctx, now := testdb.New(t), t.Context(), time.Date(2030, 1, 1, 0, 0, 0, 0, time.Local)
	clock := func() time.Time { return now }
	editor, replica := policy.NewStore(db, clock), policy.NewStore(db, clock)
	require.NoError(t, editor.Seed(ctx, policy.Default()))
	first := current(t, replica)
	_, err := editor.Edit(ctx, edit(t, "search_fee=0.002", "hold_seconds=48h"))
	require.NoError(t, err)
	require.Equal(t, usdc.Amount(2000), current(t, editor).SearchFee)
	now = now.Add(policy.Lag)
	require.Equal(t, current(t, editor), current(t, replica))

	require.NoError(t, replica.Seed(ctx, policy.Default()))
	history, err := replica.History(ctx, 0, 1)
	require.NoError(t, err)
	require.Equal(t, []policy.Revision{{Version: 2, Actor: "ops", Reason: "A trial.", At: now.Add(-policy.Lag),
		Changes: []policy.Change{
			{Key: "search_fee", From: "$0.001", To: "$0.002"}, {Key: "hold_seconds", From: "604800", To: "172800"},
		}}}, history)
	old, err := replica.Version(ctx, 1)
	require.NoError(t, err)
	require.Equal(t, first, old)
	_, err = db.Exec(ctx, `UPDATE policies SET actor = 'nobody'`)
	require.Error(t, err)
}

func TestConcurrentEditsAreAllKept(t *testing.T) {
	t.Parallel()
	s := seeded(t)
	settings := []keyvalue.Pair{
		{Key: "search_fee", Value: "$0.003"}, {Key: "hold_seconds", Value: "60"}, {Key: "rank.floor", Value: "0.5"},
		{Key: "attribution.threshold", Value: "4"},
		{Key: "split.maintainers_bps", Value: "1000"}, {Key: "payouts.minimum", Value: "$2.00"},
		{Key: "trust.disable_after", Value: "9"},
	}
	var edits sync.WaitGroup
	for _, pair := range settings {
		e := edit(t, pair.Key+"="+pair.Value)
		edits.Go(func() {
			_, err := s.Edit(t.Context(), e)
			assert.NoError(t, err)
		})
	}
	edits.Wait()
	require.Subset(t, keyvalue.List(current(t, s)), settings)
	require.Equal(t, 1+len(settings), current(t, s).Version)
}

func TestOnlyOneOfSeveralEditsToTheSameVersionIsAccepted(t *testing.T) {
	t.Parallel()
	s := seeded(t)
	var edits sync.WaitGroup
	var taken atomic.Int32
	for i := range 6 {
		e := edit(t, fmt.Sprint("hold_seconds=", i))
		e.Base = 1
		edits.Go(func() {
			if _, err := s.Edit(t.Context(), e); err == nil {
				taken.Add(1)
			} else {
				assert.ErrorContains(t, err, "the policy is at version 2")
			}
		})
	}
	edits.Wait()
	require.EqualValues(t, 1, taken.Load())
}

func TestAnEditThatIsInvalidOrChangesNothingMakesNoVersion(t *testing.T) {
	t.Parallel()
	s := seeded(t)
	for setting, want := range map[string]string{
		"search_fee=1000":             "search_fee must be from",
		"search_fee=0":                "search_fee must be from",
		"install_price.lowest=0.03":   "install_price.highest must be from $0.03",
		"split.contributors_bps=7501": "more than 10000",
		"attribution.route=-1":        "attribution:",
		"rank.similarity=0.5":         "add up to 1",
		"trust.disable_after=2":       "at least deprecate_after",
		"hold_seconds=-1":             "hold_seconds must be from",
		"floor=0.2":                   "choose from rank.floor",
	} {
		_, err := s.Edit(t.Context(), edit(t, "submissions_per_hour=7", setting))
		require.ErrorContains(t, err, want, setting)
	}
	unexplained := edit(t, "search_fee=0.002")
	unexplained.Reason = ""
	_, err := s.Edit(t.Context(), unexplained)
	require.ErrorContains(t, err, "give a reason")
	idle, err := s.Edit(t.Context(), edit(t, "search_fee=0.001"))
	require.NoError(t, err)
	require.Empty(t, idle.Changes)

	want := policy.Default()
	want.Version = 1
	require.Equal(t, want, current(t, s))
}
