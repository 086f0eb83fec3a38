package bounties

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A habit gives the chances, out of 100, that a worker misbehaves in each way instead of delivering a good skill.
type habit struct{ hardCodes, releases, oversleeps int }

var diligent habit

func habitOf(worker int) habit {
	switch worker {
	case 0, 1:
		return habit{oversleeps: 100}
	case 2, 3:
		return habit{hardCodes: 100}
	default:
		return habit{hardCodes: 4, releases: 5, oversleeps: 3}
	}
}

// A hold is a period in which a worker had a lease on a site, by what the market had told it.
type hold struct {
	site     string
	from, to time.Time
}

// work competes for bounties until ctx ends: on its own site if it has one, and else on the public ones.
func (w *world) work(ctx context.Context, worker actor, random *rand.Rand, h habit, ownSite string) {
	ofColluders := func(b api.Bounty) bool {
		return slices.ContainsFunc(w.sites[sites-ownNodes:], func(site *httptest.Server) bool { return site.URL == b.URL })
	}
	for pause.For(ctx, poll/2+time.Duration(random.Int64N(int64(poll)))) == nil {
		page, _ := worker.Bounties(ctx, api.BountyQuery{State: api.BountyOpen, Site: ownSite})
		// The worker ignores SiteLeased, so that the market's own refusal of a second lease is tested.
		open := slices.DeleteFunc(page.Bounties, func(b api.Bounty) bool { return ownSite == "" && ofColluders(b) })
		if len(open) == 0 {
			continue
		}
		id := open[random.IntN(len(open))].ID
		lease, err := persist(ctx, func() (api.Lease, error) { return worker.TakeLease(ctx, id) })
		switch problem, refused := errors.AsType[*api.Problem](err); {
		case err == nil && lease.State == api.LeaseHeld:
			w.count("leases granted")
			w.useLease(ctx, worker, lease, random.IntN(100), h)
		case refused && problem.Status == http.StatusTooManyRequests:
			w.count(waits)
			_ = pause.For(ctx, leaseTime)
		default:
			w.count("leases refused")
		}
	}
}

func (w *world) useLease(ctx context.Context, worker actor, lease api.Lease, draw int, h habit) {
	id, held := lease.Bounty.ID, hold{site: lease.Bounty.Site, from: time.Now()}
	late, releases := draw < h.oversleeps, draw >= 100-h.releases
	cheats := !late && draw < h.oversleeps+h.hardCodes
	browsing := 300 * time.Millisecond
	if late {
		browsing += time.Until(lease.EndsAt)
	}
	_ = pause.For(ctx, browsing)
	held.to = slices.MinFunc([]time.Time{time.Now(), lease.EndsAt}, time.Time.Compare)
	w.note(func() { w.holds = append(w.holds, held) })
	if releases {
		_, _ = persist(ctx, func() (api.Lease, error) { return worker.ReleaseLease(ctx, id) })
		return
	}
	delivery, err := solution(lease.Bounty, cheats)
	if err != nil {
		w.fault("no skill could be written: %v", err)
	}
	lease, err = persist(ctx, func() (api.Lease, error) { return worker.Deliver(ctx, id, delivery) })
	switch {
	case late && err == nil:
		w.fault("bounty %s took a delivery after its lease", id)
	case late:
		w.count(lateDeliveries)
		return
	}
	// The outcome is read even if trading ends meanwhile. It is read after a refusal too, since that may be the refusal
	// of a retry whose first attempt was accepted.
	polling, stop := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer stop()
	for lease.State = api.LeaseChecking; lease.State == api.LeaseChecking && pause.For(polling, poll/2) == nil; {
		lease, _ = persist(polling, func() (api.Lease, error) { return worker.Lease(polling, id) })
	}
	switch {
	case lease.State == api.LeasePassed && cheats:
		w.fault("bounty %s passed a hard-coded skill", id)
	case lease.State == api.LeasePassed:
		w.note(func() { w.passed[id] = append(w.passed[id], worker.address()) })
	case lease.State == api.LeaseFailed && cheats:
		w.count(cheatsCaught)
	case lease.State == api.LeaseFailed:
		w.fault("bounty %s failed a good skill: %s", id, lease.Reason)
	}
}
