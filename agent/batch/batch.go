package batch

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// A batch is one that this process holds the lock of.
type batch struct {
	*Runner
	id     string
	caller Caller
	stages stages
	// broken says why there are no stages, if a skill has gone or changed its inputs since the batch began.
	broken error

	// mu guards what follows while items run side by side.
	mu sync.Mutex
	state
	journal *journal
	// halt says why the batch has stopped with items left, and remedy what would let it go on.
	halt   string
	remedy advice.Text
	// timing adds up the calls that this process has made.
	timing replay.Timing
	// via is set once one of them has needed a browser.
	via string
	// question is set if the batch has stopped for the person.
	question *approval.Approval
}

// record applies a change, and saves it if the batch has a journal.
func (b *batch) record(c change) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.journal.length > 0 {
		if err := b.journal.write(c); err != nil {
			return err
		}
	}
	return b.apply(c)
}

// keep begins the journal. A batch that only reads, and reaches its end, leaves nothing on the disk.
func (b *batch) keep() error {
	if b.journal.length > 0 {
		return nil
	}
	err := b.journal.write(change{Header: &b.header, Items: b.items, Listed: b.listed})
	if err == nil && b.caller.Begun != nil {
		b.caller.Begun()
	}
	return err
}

func (b *batch) list(items []item, steps ...int) error {
	for i := range items {
		items[i].Index = len(b.items) + i
	}
	return b.record(change{Items: items, Listed: steps})
}

// run does all that can be done now. Whatever stops it, the report says what was sent.
func (b *batch) run(ctx context.Context) Report {
	began := time.Now()
	var err error
	for err == nil && !b.isOver() && b.halt == "" && b.question == nil {
		err = b.advance(ctx)
	}
	if !b.isOver() {
		err = errors.Join(err, b.keep())
	}
	if err != nil {
		b.halt, b.remedy = err.Error(), advice.Text{}
	}
	b.timing.TotalMS = float64(time.Since(began).Milliseconds())
	return b.report()
}

var errInterrupted = errors.New("the batch was interrupted")

func (b *batch) isCancelled() bool {
	_, err := os.Stat(b.path(b.id, stopSuffix))
	return err == nil
}

// advance does the next thing: it hears the person, lists a step's items, asks the person, or runs some items.
func (b *batch) advance(ctx context.Context) error {
	switch {
	case b.isCancelled():
		return b.drop("the batch was cancelled")
	case ctx.Err() != nil:
		return errInterrupted
	case b.broken != nil:
		return b.broken
	case b.asked != "":
		return b.hear()
	}
	for _, s := range b.stages {
		if !slices.Contains(b.listed, s.number) && b.isDone(s.parent) {
			return b.list(b.fedItems(s), s.number)
		}
	}
	wave := b.nextWave()
	if slices.ContainsFunc(wave, b.needsYes) {
		return b.ask(ctx)
	}
	return b.perform(ctx, wave)
}

func (b *batch) isDone(step int) bool {
	return slices.Contains(b.listed, step) && !slices.ContainsFunc(b.waiting(), func(it item) bool { return it.Step == step })
}

// nextWave returns the items to run next: those of the first step that has any left and, if it only reads, of the
// steps that follow it up to one that may write. So a write comes after every earlier step, and before every later one.
func (b *batch) nextWave() (wave []item) {
	for _, s := range b.stages {
		items := slices.DeleteFunc(b.waiting(), func(it item) bool { return it.Step != s.number })
		mayWrite := slices.ContainsFunc(items, func(it item) bool { return it.Writes }) ||
			!slices.Contains(b.listed, s.number) && s.entry.WritesWith(s.Inputs)
		switch {
		case mayWrite && len(wave) > 0:
			return wave
		case mayWrite:
			return items
		}
		wave = append(wave, items...)
	}
	return wave
}

func (b *batch) drop(why string) error {
	if b.asked != "" {
		if err := b.approvals.Deny(b.asked); err != nil && !errors.Is(err, approval.ErrNotFound) {
			return err
		}
	}
	return b.record(change{Dropped: why, Asked: new("")})
}
