package agent

import (
	"context"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const (
	checkEvery = 6 * time.Hour
	// checkTick is how often, and how long after the start, a server looks for checks that are due.
	checkTick = 10 * time.Minute
)

// check runs a read with inputs that have had an answer, and notes whether it is broken. It never pays.
func (a *Agent) check(ctx context.Context, entry installed, inputs map[string]string) replay.Result {
	settings, err := a.Settings()
	if err != nil || effects.MayWrite(entry.Skill) || entry.needsApproval() || a.awaitTurn(ctx, entry.Skill, settings) != nil {
		return replay.Result{}
	}
	if entry.Source.bought() && a.terms(ctx, entry.Source.Market, api.TermsOrigin(entry.Skill), termsLifetime).Delisted {
		return replay.Result{}
	}
	runner := a.runner(entry, settings)
	result := runner.Run(ctx, entry.Skill, replay.Call{Inputs: inputs})
	a.changeUsage(entry, func(u *usage) {
		if mayBeBroken(entry, result) {
			u.Broken = result.Reason
		} else if answered(result) {
			u.Broken = ""
		}
	})
	return result
}

// CheckSkills runs each read that has answered over HTTP, but not for six hours. A bought
// one that is broken is updated, if the market has a version that works.
func (a *Agent) CheckSkills(ctx context.Context) error {
	ids, err := a.installedIDs()
	for _, id := range ids {
		if u := a.usageOf(id); ctx.Err() != nil || u.Via != replay.ViaHTTP || a.within(u.CheckedAt, checkEvery) {
			continue
		}
		entry, err := a.installed(id)
		if err != nil || effects.MayWrite(entry.Skill) {
			continue
		}
		var inputs map[string]string
		var due bool
		// Noted first, so that two servers do not both check it.
		a.changeUsage(entry, func(u *usage) {
			if due = !a.within(u.CheckedAt, checkEvery); due {
				inputs, u.CheckedAt = u.Inputs, a.now()
			}
		})
		if !due || !mayBeBroken(entry, a.check(ctx, entry, inputs)) || !entry.Source.bought() {
			continue
		}
		if err := a.update(ctx, entry, inputs); err != nil {
			return err
		}
	}
	return err
}

func (a *Agent) update(ctx context.Context, entry installed, inputs map[string]string) error {
	newer, ok := a.newerVersion(ctx, entry)
	if !ok {
		return nil
	}
	before := a.usage(entry)
	result := a.check(ctx, newer, inputs)
	if !answered(result) {
		a.changeUsage(entry, func(u *usage) { *u = before })
		return nil
	}
	a.noteUse(newer, replay.Call{Inputs: inputs}, result)
	return a.install(newer.Skill, newer.Source)
}

// WorkInBackground is for a program that outlives its runs. Until stop is called, it
// pays fees so that no run waits for that, and checks skills. Call it at most once at a time.
func (a *Agent) WorkInBackground(ctx context.Context, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopPaying := a.payFeesInBackground(ctx, report)
	var checking sync.WaitGroup
	checking.Go(func() {
		for pause.For(ctx, checkTick) == nil {
			if err := a.CheckSkills(ctx); err != nil {
				report(err)
			}
		}
	})
	return func() {
		cancel()
		stopPaying()
		checking.Wait()
	}
}
