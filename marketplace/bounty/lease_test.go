package bounty_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

const lease = 10 * time.Minute

func TestASiteHasOneLeaseHoweverManyBountiesAndWorkers(t *testing.T) {
	w := newWorld(t)
	ids := []string{w.post().ID, w.post().ID, w.post().ID}
	require.ErrorContains(t, errorOf(w.requester.TakeLease(t.Context(), ids[0])), "its own bounty")
	var granted atomic.Int32
	var racing sync.WaitGroup
	for i := range 12 {
		worker := w.Buyer(0)
		racing.Go(func() {
			if _, err := worker.TakeLease(t.Context(), ids[i%len(ids)]); err == nil {
				granted.Add(1)
			} else {
				assert.ErrorContains(t, err, "another worker has this site's lease")
			}
		})
	}
	racing.Wait()
	require.EqualValues(t, 1, granted.Load())

	w.Wait(lease)
	first := must(w.worker.TakeLease(t.Context(), ids[2]))(t)
	require.Equal(t, first.EndsAt, must(w.worker.TakeLease(t.Context(), ids[2]))(t).EndsAt, "asking again does not extend it")
	elsewhere := w.PostBounty(w.requester, testmarket.ShopBounty(w.ShopSkill("Find rope"), fee))
	require.ErrorContains(t, errorOf(w.worker.TakeLease(t.Context(), elsewhere.ID)), "lease of another bounty")
}

func TestALateDeliveryIsRefusedOnceTheLeaseHasPassedOn(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id, slow := w.post().ID, w.Buyer(0)
	must(slow.TakeLease(ctx, id))(t)
	w.Wait(lease)
	require.ErrorContains(t, errorOf(slow.Deliver(ctx, id, w.Delivery(w.skill))), "does not have the bounty's lease")
	must(w.worker.TakeLease(ctx, id))(t)
	require.ErrorContains(t, errorOf(slow.Deliver(ctx, id, w.Delivery(w.skill))), "does not have the bounty's lease")
	require.Equal(t, api.LeaseExpired, must(slow.ReleaseLease(ctx, id))(t).State)

	require.Equal(t, api.LeasePassed, w.Deliver(w.worker, id, w.skill).State)
	require.ErrorContains(t, errorOf(slow.Deliver(ctx, id, w.Delivery(w.skill))), "does not have the bounty's lease")
	must(w.requester.AcceptBounty(ctx, id))(t)
	w.requireClosed(id, api.BountyPaid, 0, fee)
}

func TestAWorkerWhoHardCodesTheVisibleInputsGetsNothing(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	b := w.post()
	var visible []string
	for _, example := range b.Examples {
		visible = append(visible, example["word"])
	}
	cheat := w.skillWith(fmt.Sprintf(`query: [{name: q, value: %q}]`, strings.Join(visible, ",")),
		`, where: [{path: /name, is: equals, value: "${input.word}"}]`)
	for range 2 {
		failed := w.Deliver(w.worker, b.ID, cheat)
		require.Equal(t, api.LeaseFailed, failed.State)
		require.Equal(t, "the skill works for the example, and not for an input that is hidden", failed.Reason)
		require.ErrorContains(t, errorOf(w.requester.Delivered(ctx, b.ID)), "no delivery")
	}
	require.ErrorContains(t, errorOf(w.worker.TakeLease(ctx, b.ID)), "tried this bounty 2 times")
	w.elapse(day)
	w.requireClosed(b.ID, api.BountyRefunded, fee, 0)
}

func TestASkillThatOnlyChecksItsInputGetsNothing(t *testing.T) {
	w := newWorld(t)
	w.override.Store(new(func(out http.ResponseWriter, r *http.Request) bool {
		unknown := r.URL.Path == "/exists" && !slices.Contains(stock, r.URL.Query().Get("q"))
		if unknown {
			http.NotFound(out, r)
		}
		return unknown
	}))
	cheat := w.skillWith(`query: [{name: q, value: fender}]`, "")
	cheat.Steps = append([]skill.Step{{Method: "GET", Origin: w.site.URL, Path: "/exists", Query: w.skill.Steps[0].Query}},
		cheat.Steps...)
	cheat.ID = identity.Derive(cheat)
	require.Equal(t, "the hidden inputs get the same answer as the example", w.Deliver(w.worker, w.post().ID, cheat).Reason)
}

func TestASiteThatLimitsTheCheckIsNotKeptLeased(t *testing.T) {
	w := newWorld(t)
	w.answer("/stock", http.StatusTooManyRequests, "")
	failed := w.Deliver(w.worker, w.post().ID, w.skill)
	require.Equal(t, api.LeaseFailed, failed.State)
	require.False(t, failed.Bounty.SiteLeased)
}

func TestADeliveryThatCouldHarmTheRequesterIsRefusedAndTheLeaseStands(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id, elsewhere := w.post().ID, w.ShopSkill("Find rope")
	must(w.worker.TakeLease(ctx, id))(t)
	for want, spoil := range map[string]func(*skill.Skill){
		"only a read":          func(s *skill.Skill) { s.Steps[0].Method = "DELETE" },
		"that needs no login":  func(s *skill.Skill) { s.Login = true },
		"the bounty is for":    func(s *skill.Skill) { *s = *elsewhere },
		"to another site":      func(s *skill.Skill) { s.Steps = append([]skill.Step{elsewhere.Steps[0]}, s.Steps...) },
		"the bounty's inputs":  func(s *skill.Skill) { s.Inputs, s.Steps[0].Query = nil, nil },
		"must require and use": func(s *skill.Skill) { s.Inputs[0].Required, s.Inputs[0].Default = false, "anchor" },
		"and use the bounty's": func(s *skill.Skill) { s.Steps[0].Query[0].Value = "anchor" },
		"neither calls another": func(s *skill.Skill) {
			s.Steps = append([]skill.Step{{Method: "GET", Origin: elsewhere.Steps[0].Origin, Path: "/"}}, s.Steps...)
		},
		"an address on one": func(s *skill.Skill) {
			s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "url", Value: "https://worker.example/${input.word}"})
		},
		"example of the input": func(s *skill.Skill) {
			s.Inputs = append(s.Inputs, skill.Input{Name: "more", Type: "string", Required: true})
		},
	} {
		s := w.skillWith(`query: [{name: q, value: "${input.word}"}]`, "")
		spoil(s)
		s.ID = identity.Derive(s)
		require.ErrorContains(t, errorOf(w.worker.Deliver(ctx, id, w.Delivery(s))), want)
	}
	require.ErrorContains(t, errorOf(w.worker.Deliver(ctx, id, api.Delivery{YAML: w.Delivery(w.skill).YAML, Example: 3})),
		"from 0 to 2")
	require.Equal(t, api.LeasePassed, w.Deliver(w.worker, id, w.skill).State)
}

func TestAWorkerThatKeepsDeliveringNothingIsMadeToWait(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	ids := []string{w.post().ID, w.post().ID, w.post().ID}
	for _, id := range ids {
		must(w.worker.TakeLease(ctx, id))(t)
		w.elapse(lease)
	}
	require.ErrorContains(t, errorOf(w.worker.TakeLease(ctx, ids[0])), "last 3 leases came to nothing, so it must wait 1h")
	w.Wait(89 * time.Minute)
	require.ErrorContains(t, errorOf(w.worker.TakeLease(ctx, ids[0])), "must wait")
	w.Wait(time.Minute)
	require.Equal(t, api.LeasePassed, w.Deliver(w.worker, ids[0], w.skill).State)

	must(w.worker.TakeLease(ctx, ids[1]))(t)
	w.elapse(lease)
	must(w.worker.TakeLease(ctx, ids[2]))(t)
}

func TestACheckThatACrashLostStartsAgainAndAStaleOneChangesNothing(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.post().ID
	must(w.worker.TakeLease(ctx, id))(t)
	for range 2 {
		require.Equal(t, api.LeaseChecking, must(w.worker.Deliver(ctx, id, w.Delivery(w.skill)))(t).State)
	}
	w.elapse(3 * lease)
	require.Equal(t, api.LeaseUnchecked, must(w.worker.Lease(ctx, id))(t).State)

	must(w.worker.TakeLease(ctx, id))(t)
	must(w.worker.Deliver(ctx, id, w.Delivery(w.skill)))(t)
	require.NoError(t, w.Bounties.Checker.Check(ctx, &river.Job[bounty.CheckArgs]{Args: bounty.CheckArgs{Bounty: id, Lease: 1}}))
	require.Equal(t, api.BountyChecking, w.history(id).State)

	must(w.DB.Exec(ctx, `UPDATE river_job SET state = 'running', attempted_at = now()`))(t)
	w.Wait(lease)
	require.NoError(t, w.Replica(w.Config).StartJobs(ctx))
	require.Eventually(t, func() bool { return w.history(id).State == api.BountyDelivered }, time.Minute, 20*time.Millisecond)
}
