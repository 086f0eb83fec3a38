package purse_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
)

func TestABatchPaysForEachCallAndStopsAtTheDailyCap(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.changeWallet(func(w *purse.Settings) { w.Caps.Daily, w.AutoTopUp = 3*siteFee, 0 })
	plan := batch.Plan{Steps: []batch.Step{{Skill: "hours"}}, Each: slices.Repeat([]map[string]string{{}}, 5)}
	r, err := s.agent.Batches.Start(t.Context(), batch.NewID(), plan, batch.Caller{})
	require.NoError(t, err)
	require.Equal(t, map[replay.Status]int{replay.Succeeded: 3, batch.NotRun: 2}, r.Counts, r.Reason)
	require.Contains(t, r.Reason, "daily cap")
	require.EqualValues(t, 3, s.calls.Load())

	s.changeWallet(func(w *purse.Settings) { w.Caps.Daily = usdc.Dollar })
	r, err = s.agent.Batches.Resume(t.Context(), r.Call, batch.Caller{})
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, r.Status)
	require.Equal(t, 5*siteFee, r.SiteFee)
}

func TestARunLeavesRoomUnderTheCapForOneThatIsUnderWay(t *testing.T) {
	t.Parallel()
	s := newOwnedSite(t, usdc.Dollar)
	s.changeWallet(func(w *purse.Settings) { w.Caps.Daily, w.AutoTopUp = siteFee, 0 })
	beside := make(chan replay.Result, 1)
	s.answerWith(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.answerWith(s)
		result, _ := s.agent.Runner.Run(r.Context(), "hours", replay.Call{})
		beside <- result
		s.ServeHTTP(w, r)
	}))
	s.requireRun("hours", siteFee, 0)
	require.Equal(t, purse.CodeFeeUnpaid, (<-beside).Code)
}
