package savings

import (
	"encoding/json"
	"math"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

func TestSavingsLoseNoRunAndCreditOnlySuccesses(t *testing.T) {
	t.Parallel()
	tally := New(home.New(t.TempDir()))
	defer tally.home.Backlog.Hold()()
	// A browser is taken to need $0.144 and 16 seconds for this.
	ran := &skill.Skill{Steps: make([]skill.Step, 1), Inputs: make([]skill.Input, 1)}
	sent := replay.Timing{Requests: 1, TotalMS: 50}
	var runs sync.WaitGroup
	for range 20 {
		runs.Go(func() {
			tally.NoteRun(ran, replay.Result{
				Status: replay.Succeeded, Timing: sent, SiteFee: replay.SiteFee{Owed: 2000},
			}, home.Settings{})
		})
	}
	runs.Wait()
	tally.NoteRun(ran, replay.Result{Status: replay.Failed, Timing: sent, SiteFee: replay.SiteFee{Paid: 500}}, home.Settings{})
	tally.NoteRun(ran, replay.Result{Status: replay.Succeeded}, home.Settings{})
	tally.NoteRun(ran, replay.Result{Status: replay.Succeeded, Timing: sent}, home.Settings{RediscoveryCost: new(usdc.Cent)})

	s, err := tally.Total()
	require.NoError(t, err)
	require.Equal(t, []int64{21, 1}, []int64{s.Runs, s.FailedRuns})
	require.Equal(t, usdc.Amount(20*144_000+10_000-20*2000-500), s.MoneySaved())
	require.InDelta(t, 21*16_000-22*50, s.MSSaved(), 1e-6)
}

func TestDamagedSavingsAreKeptUntilTheyAreReset(t *testing.T) {
	t.Parallel()
	tally := New(home.New(t.TempDir()))
	require.NoError(t, os.WriteFile(tally.path(), []byte(`{"runs": 4`), 0o600))
	tally.NotePurchase(1000, 0, false, 0)
	_, err := tally.Total()
	require.Equal(t, []advice.Remedy{{Kind: advice.ResetSavings}}, advice.RemediesOf(err))
	require.NoError(t, tally.Reset())
	tally.NotePurchase(1000, 0, false, 0)
	s, err := tally.Total()
	require.NoError(t, err)
	require.Equal(t, usdc.Amount(-1000), s.MoneySaved())
}

// A longer total would leave its tail behind when a shorter one overwrites it.
func TestTheLongestSavingsFitOneWrite(t *testing.T) {
	t.Parallel()
	const n, ms = math.MinInt64, -1.2345678901234567e-6
	data, err := json.Marshal(Total{time.Now().UTC().Truncate(time.Second), n, n, n, n, n, n, n, n, ms, n, ms})
	require.NoError(t, err)
	require.Less(t, len(data), savingsBytes)
}
