package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// readsAtOnce is for one site, and within its pace. It keeps a slow site from setting the batch's speed.
const readsAtOnce = 4

// patience is how many failures in a row make a batch leave a site alone. Each may be one item's own, but a wrong
// password must not be tried a thousand times, nor a thousand writes sent to a site that is down.
var patience = map[replay.Code]int{
	replay.CodeRateLimited: 1, replay.CodeChallenge: 1, purse.CodeFeeUnpaid: 1, purse.CodeDelisted: 1, run.CodeOtherProduct: 1,
	replay.CodeLoginRequired: 3, replay.CodeUnauthorized: 3, replay.CodePaymentRequired: 3,
	replay.CodeServerError: 5, replay.CodeUnreachable: 5, replay.CodeTimeout: 5,
}

// A lane is items that are begun in order: one site's reads, or a step's writes.
type lane struct {
	items []item

	mu       sync.Mutex
	failures int
	stopped  bool
	// isSafe is set while the latest item succeeded and cost nothing. Otherwise items go one at a time, so that each
	// sees the fees and the refusals before it.
	isSafe bool
	err    error
}

func (b *batch) perform(ctx context.Context, wave []item) error {
	lanes := map[string]*lane{}
	for _, it := range wave {
		site := b.stages.numbered(it.Step).entry.Skill.Site
		if lanes[site] == nil {
			lanes[site] = new(lane)
		}
		lanes[site].items = append(lanes[site].items, it)
	}
	var running sync.WaitGroup
	for _, l := range lanes {
		running.Go(func() { b.performLane(ctx, l) })
	}
	running.Wait()
	var err error
	for _, l := range lanes {
		err = errors.Join(err, l.err)
	}
	return err
}

func (b *batch) performLane(ctx context.Context, l *lane) {
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, readsAtOnce)
	for _, it := range l.items {
		slots <- struct{}{}
		_, isSafe := l.status()
		alone := !isSafe || !b.isStateless(it)
		if alone {
			running.Wait()
		}
		// The batch may be stopped before the wait for a turn, or during it.
		if b.mustStop(ctx, l) {
			return
		}
		if err := b.runner.AwaitTurn(ctx, b.stages.numbered(it.Step).entry); err != nil && ctx.Err() == nil {
			l.stop(err)
		}
		if b.mustStop(ctx, l) {
			return
		}
		running.Go(func() {
			defer func() { <-slots }()
			if err := b.performItem(ctx, l, it); err != nil {
				l.stop(err)
			}
		})
		if alone {
			running.Wait()
		}
	}
}

func (b *batch) mustStop(ctx context.Context, l *lane) bool {
	stopped, _ := l.status()
	return stopped || ctx.Err() != nil || b.isCancelled()
}

// isStateless reports whether a read can run beside others. In a session, a site may keep the latest search, and give
// one call the other's rows.
func (b *batch) isStateless(it item) bool {
	s := b.stages.numbered(it.Step).entry.Skill
	return !it.Writes && len(s.Requests()) == 1 && !s.NeedsLogin() && !s.Rendered && b.Plan.Pages <= 1
}

func (l *lane) status() (stopped, isSafe bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stopped, l.isSafe
}

func (l *lane) stop(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped = true; l.err == nil {
		l.err = err
	}
}

// note reports whether the site must now be left alone.
func (l *lane) note(r replay.Result) (gaveUp bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isSafe = r.Status == replay.Succeeded && r.SiteFee.Total() == 0
	limit, counts := patience[r.Code]
	if !counts {
		l.failures = 0
		return false
	}
	l.failures++
	gaveUp = l.failures >= limit || sentNothing(r)
	l.stopped = l.stopped || gaveUp
	return gaveUp
}

func sentNothing(r replay.Result) bool {
	return r.Via == replay.ViaHTTP && r.Timing.Requests == 0 && len(r.Effects) == 0 && r.Status == replay.Failed
}

func (b *batch) performItem(ctx context.Context, l *lane, it item) error {
	s := b.stages.numbered(it.Step)
	entry := s.entry
	if entry.NeedsApproval() {
		// The wave was checked for a yes, which for a read allows the login and no write.
		if err := b.library.ApproveLoginUse(entry); err != nil {
			return err
		}
		entry.Approved = true
	}
	if b.resultBytes() > maxResultBytes {
		it.Ending = failure(replay.CodeTooLarge, "not run, since the batch's results have reached %d MiB", maxResultBytes>>20)
		return b.finish(it)
	}
	before := it.Ending
	if it.Writes {
		it.Ending = Ending{Status: sending}
		if err := b.record(change{Items: []item{it}}); err != nil {
			return err
		}
		// A write that is cut short has no known outcome, so an interrupt takes effect after it.
		ctx = context.WithoutCancel(ctx)
	}
	result, err := b.runner.RunInTurn(ctx, entry, b.callOf(s, it))
	if err != nil {
		// The run was not begun.
		it.Ending = before
		return errors.Join(err, b.finish(it))
	}
	it.Ending, it.Fee = endingOf(result), it.Fee+result.SiteFee.Total()
	gaveUp := l.note(result)
	switch isFirstLimit := result.Code == replay.CodeRateLimited && before.Code != result.Code; {
	case !it.Writes && result.Code == replay.CodeConfirmRequired:
		// A value from the site has turned the read into a write, which the person has not seen.
		it.Ending, it.Writes, it.Approved = Ending{Status: NotRun}, true, ""
	case !it.Writes && ctx.Err() != nil && result.Status != replay.Succeeded:
		it.Ending = before
	case gaveUp && (sentNothing(result) || !it.Writes && isFirstLimit):
		it.Status = NotRun
	}
	b.mu.Lock()
	b.timing.Requests += result.Timing.Requests
	b.timing.SiteMS += result.Timing.SiteMS
	if result.Via == replay.ViaRendered {
		b.via = result.Via
	}
	if gaveUp {
		b.halt, b.remedy = fmt.Sprintf("%s gets no more calls for now: %s", entry.Skill.Site, result.Reason), result.Next
	}
	b.mu.Unlock()
	return b.finish(it)
}

func (b *batch) callOf(s *stage, it item) replay.Call {
	call := replay.Call{Inputs: it.Inputs, Confirm: it.Writes}
	if s.parent == fromCaller {
		call.Pages = b.Plan.Pages
	}
	if s.entry.Skill.Outcome.As == skill.AsFile {
		call.SaveTo = b.anchored(b.Plan.SaveTo)
	}
	// Who began the batch named its files, so it does not matter who resumes it.
	if b.Folder != "" {
		call.Files = files.Anywhere{}
	}
	return call
}

func (b *batch) resultBytes() (bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.items {
		bytes += len(b.items[i].Result)
	}
	return bytes
}

// finish notes how an item ended. If the disk refuses, this process's report still has it.
func (b *batch) finish(it item) error {
	err := b.record(change{Items: []item{it}})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.items[it.Index] = it
	if b.caller.Progress != nil {
		done := 0
		for i := range b.items {
			if !slices.Contains([]replay.Status{NotRun, sending}, b.items[i].Status) {
				done++
			}
		}
		b.caller.Progress(done, len(b.items))
	}
	return err
}
