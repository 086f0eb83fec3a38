package run

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// Versions finds a market's newer version of a skill that fails.
type Versions interface {
	NewerVersion(ctx context.Context, entry library.Entry) (newer library.Entry, ok bool)
}

// A Checker finds broken skills before a caller does.
type Checker struct {
	home    *home.Home
	library *library.Library
	runner  *Runner
	buyer   Versions
}

// NewChecker returns a Checker. It reads and writes nothing.
func NewChecker(h *home.Home, lib *library.Library, runner *Runner, buyer Versions) *Checker {
	return &Checker{home: h, library: lib, runner: runner, buyer: buyer}
}

const (
	// CheckEvery is how long a read may go unused before it is checked.
	CheckEvery = 6 * time.Hour
	// checkTick is how often a server looks for checks that are due. It also waits this long before the first.
	checkTick = 10 * time.Minute
)

// Check runs a read with inputs that have had an answer, and notes whether it is broken. It never pays.
func (r *Runner) Check(ctx context.Context, entry library.Entry, inputs map[string]string) replay.Result {
	settings, err := r.home.Settings()
	needsPerson := effects.MayWrite(entry.Skill) || entry.NeedsApproval()
	if err != nil || needsPerson || r.Refusal(ctx, entry) != nil || r.pacer.Wait(ctx, entry.Skill, settings) != nil {
		return replay.Result{}
	}
	if entry.Source.Bought() && r.markets.Terms(ctx, entry.Source.Market, api.TermsOrigin(entry.Skill),
		markets.TermsLifetime).Delisted {
		return replay.Result{}
	}
	runner := r.replayer(entry, settings)
	result := runner.Run(ctx, entry.Skill, replay.Call{Inputs: inputs})
	r.library.Usages().Change(entry, func(u *library.Usage) {
		if library.MayBeBroken(entry, result) {
			u.Broken = result.Reason
		} else if library.Answered(result) {
			u.Broken = ""
		}
	})
	return result
}

// CheckDue runs each read that has answered over HTTP, but not for six hours. A bought
// one that is broken is updated, if the market has a version that works.
func (c *Checker) CheckDue(ctx context.Context) error {
	ids, err := c.library.IDs()
	for _, id := range ids {
		if u := c.library.Usages().Latest(id); ctx.Err() != nil || u.Via != replay.ViaHTTP || c.home.Within(u.CheckedAt, CheckEvery) {
			continue
		}
		entry, err := c.library.Get(id)
		if err != nil || effects.MayWrite(entry.Skill) {
			continue
		}
		var inputs map[string]string
		var due bool
		// The time is saved before the check, so that two servers do not both check the skill.
		c.library.Usages().Change(entry, func(u *library.Usage) {
			if due = !c.home.Within(u.CheckedAt, CheckEvery); due {
				inputs, u.CheckedAt = u.Inputs, c.home.Now()
			}
		})
		if !due || !library.MayBeBroken(entry, c.runner.Check(ctx, entry, inputs)) || !entry.Source.Bought() {
			continue
		}
		if err := c.update(ctx, entry, inputs); err != nil {
			return err
		}
	}
	return err
}

func (c *Checker) update(ctx context.Context, entry library.Entry, inputs map[string]string) error {
	newer, ok := c.buyer.NewerVersion(ctx, entry)
	if !ok {
		return nil
	}
	before := c.library.Usages().Of(entry)
	result := c.runner.Check(ctx, newer, inputs)
	if !library.Answered(result) {
		c.library.Usages().Change(entry, func(u *library.Usage) { *u = before })
		return nil
	}
	c.library.Usages().NoteUse(newer, replay.Call{Inputs: inputs}, result)
	return c.library.Install(newer.Skill, newer.Source)
}

// CheckInBackground does the checks that fall due, until ctx is done.
func (c *Checker) CheckInBackground(ctx context.Context, report func(error)) {
	for pause.For(ctx, checkTick) == nil {
		if err := c.CheckDue(ctx); err != nil {
			report(err)
		}
	}
}
