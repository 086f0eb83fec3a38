package trust

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestReplicasCheckEachSkillOnceAndEachSiteStalestFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	want := map[string][]string{}
	for i := range 2 * checksAtOnce {
		site := fmt.Sprintf("site%d.example", i)
		want[site] = w.list("https://"+site, 3)
	}
	var mu sync.Mutex
	var busy sync.Map
	got := map[string][]string{}
	var replicas errgroup.Group
	for range 3 {
		replicas.Go(func() error {
			return w.replica(func(ctx context.Context, s *skill.Skill) verify.Verdict {
				_, overlaps := busy.LoadOrStore(s.Site, true)
				defer busy.Delete(s.Site)
				assert.False(t, overlaps, s.Site)
				// Wait for one round trip, so that a second check of this site would have time to overlap.
				_ = w.DB.Ping(ctx)
				mu.Lock()
				defer mu.Unlock()
				got[s.Site] = append(got[s.Site], s.ID)
				return passed
			}).Sweep(t.Context())
		})
	}
	require.NoError(t, replicas.Wait())
	require.Equal(t, want, got)
}

func TestASweepStartsWithTheStalestSitesAndBoundsItsChecks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var ids []string
	for i := range checksAtOnce + 5 {
		ids = append(ids, w.list(fmt.Sprintf("https://site%d.example", 999-i), 1)...)
	}
	started, proceed := make(chan string, len(ids)), make(chan struct{})
	var sweep errgroup.Group
	sweep.Go(func() error {
		return w.replica(func(_ context.Context, s *skill.Skill) verify.Verdict {
			started <- s.ID
			<-proceed
			return passed
		}).Sweep(t.Context())
	})
	var first []string
	for range checksAtOnce {
		first = append(first, <-started)
	}
	assert.ElementsMatch(t, ids[:checksAtOnce], first)
	proceed <- struct{}{}
	assert.Equal(t, ids[checksAtOnce], <-started)
	var finished int
	err := w.DB.QueryRow(t.Context(), `SELECT count(*) FROM checks`).Scan(&finished)
	close(proceed)
	require.NoError(t, errors.Join(err, sweep.Wait()))
	require.Equal(t, 1, finished, "the next check waits for a free place")
}

func TestAfterDowntimeEachSkillIsCheckedOnceAndThenOnSchedule(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 2)[0]
	w.wait(30 * day)
	require.NoError(t, w.Expire(t.Context()))
	require.Equal(t, api.SkillUnverified, w.health(id).State)

	replica := w.replica(func(context.Context, *skill.Skill) verify.Verdict { return passed })
	for _, step := range []struct {
		wait   time.Duration
		checks int
	}{{0, 1}, {6*time.Hour - time.Second, 1}, {time.Second, 2}} {
		w.wait(step.wait)
		require.NoError(t, replica.Sweep(t.Context()))
		require.Len(t, w.history(id), step.checks)
	}
	require.Equal(t, api.SkillActive, w.health(id).State)
}

func TestAHangingSiteHoldsOneCheckAndNoOtherSiteWaits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var hanging atomic.Int64
	hangs := make(chan struct{}, 1)
	slow := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if hanging.Add(1) == 1 {
			hangs <- struct{}{}
		}
		<-r.Context().Done()
	}))
	defer slow.Close()
	quick := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`[{"name":"rope"}]`))
	}))
	defer quick.Close()
	// The slow site's skills have been due longest, and there are more of them than checks that may run at once.
	stuck := w.list(slow.URL, 10*checksAtOnce)
	others := w.list(quick.URL, 10)

	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	w.Checker = &verify.Prober{}
	var sweep errgroup.Group
	sweep.Go(func() error { return w.Sweep(ctx) })
	<-hangs
	require.Eventually(t, func() bool { return len(w.history(others[len(others)-1])) == 1 }, time.Minute, 5*time.Millisecond)
	require.EqualValues(t, 1, hanging.Load())
	shutDown()
	require.ErrorIs(t, sweep.Wait(), context.Canceled)
	for _, id := range others {
		require.Equal(t, "passed", w.history(id)[0].Status)
	}
	require.Empty(t, w.history(stuck[0]), "a shutdown is no evidence")
}

func TestSitesTakeTurnsWhenMoreAreDueThanCanBeCheckedAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range checksAtOnce {
		w.list(fmt.Sprintf("https://crowd%d.example", i), 4)
	}
	late := w.list("https://late.example", 1)[0]
	var mu sync.Mutex
	var order []string
	require.NoError(t, w.replica(func(_ context.Context, s *skill.Skill) verify.Verdict {
		mu.Lock()
		defer mu.Unlock()
		order = append(order, s.ID)
		return failed
	}).Sweep(t.Context()))
	require.Len(t, order, 4*checksAtOnce+1)
	require.Less(t, slices.Index(order, late), 2*checksAtOnce)
}

func TestAnotherReplicaTakesOverWhenALeaseEndsAndTheLateVerdictIsDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	other := w.replica(func(context.Context, *skill.Skill) verify.Verdict { return passed })
	require.NoError(t, w.replica(func(context.Context, *skill.Skill) verify.Verdict {
		assert.NoError(t, other.Sweep(t.Context()))
		assert.Empty(t, w.history(id))
		w.wait(lease)
		assert.NoError(t, other.Sweep(t.Context()))
		return failed
	}).Sweep(t.Context()))
	history := w.history(id)
	require.Len(t, history, 1)
	require.Equal(t, "passed", history[0].Status)
}

func TestAVerdictIsDroppedIfItsVersionWasReplacedOrTakenDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := w.list("https://shop.example", 2)
	require.NoError(t, w.replica(func(ctx context.Context, s *skill.Skill) verify.Verdict {
		if s.ID == ids[0] {
			w.exec(`UPDATE skills SET version = 2 WHERE id = $1`, s.ID)
		} else {
			assert.NoError(t, w.Moderate(ctx, Order{TakeDown, s.ID, "The owner asked.", "ops"}))
		}
		return failed
	}).Sweep(t.Context()))
	for _, id := range ids {
		require.Empty(t, w.history(id))
		require.InDelta(t, 1, *w.health(id).SuccessRate, 0)
	}
}

func TestASweepStartsNoCheckThatItsDeadlineWouldCutShort(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	replica := w.replica(func(context.Context, *skill.Skill) verify.Verdict { return passed })
	for checks, left := range []time.Duration{checkTimeout, 5 * time.Minute} {
		ctx, cancel := context.WithTimeout(t.Context(), left)
		require.NoError(t, replica.Sweep(ctx))
		cancel()
		require.Len(t, w.history(id), checks)
	}
}

func TestACheckThatPanicsIsInconclusive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	ids := w.list("https://shop.example", 2)
	require.NoError(t, w.replica(func(context.Context, *skill.Skill) verify.Verdict {
		panic("a parser's bug")
	}).Sweep(t.Context()))
	for _, id := range ids {
		require.Equal(t, "inconclusive", w.history(id)[0].Status)
	}
}

func TestACheckThatFindsTheSiteBusyIsTriedAgainSoon(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.list("https://shop.example", 1)[0]
	for _, verdict := range []verify.Verdict{{Status: verify.Inconclusive, Code: verify.CodeBusy}, passed} {
		require.Empty(t, w.history(id))
		require.NoError(t, w.replica(func(context.Context, *skill.Skill) verify.Verdict { return verdict }).Sweep(t.Context()))
		w.wait(lease)
	}
	require.Len(t, w.history(id), 1)
}
