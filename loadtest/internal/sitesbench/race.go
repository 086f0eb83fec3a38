package sitesbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// turnTimeout is longer than Wayfare's own limit on a run, so that Wayfare reports its own timeouts.
const turnTimeout = 90 * time.Second

// settleTime is the rest between a browser's run and the next timed call.
const settleTime = 400 * time.Millisecond

// A race is one task, done by a skill, by hand-written HTTP and by a browser.
type race struct {
	suite apptasks.Suite
	task  apptasks.Task
	skill string
	data  apps.Data
	app   *apps.Installation
	api   *localAPI
}

// A runner is one way to do the task.
type runner struct {
	// do returns the answer, and the time that getting it took.
	do func(context.Context, apptasks.Case) (string, time.Duration, error)
	// mistake makes the error for a wrong answer.
	mistake func(error) error
	// next is the number of its next case.
	next int
	took []time.Duration
}

// run interleaves the three, so that a change in the machine's load hits them alike. A round is one browser run and
// some pairs of calls. The first round is not counted: it signs in, opens connections and fills the caches.
func (r race) run(ctx context.Context, rounds, pairs int) (times, error) {
	client, err := r.signedIn(ctx, r.app.PublicURL)
	if err != nil {
		return times{}, err
	}
	defer client.Close()
	// Reading a write back is not timed, so it goes round any proxy.
	witness, err := r.signedIn(ctx, r.app.URL)
	if err != nil {
		return times{}, err
	}
	defer witness.Close()
	once, eachTime := r.suite.Parts(r.app.PublicURL, r.task)
	tab, err := openTab(ctx, r.data, once)
	if err != nil {
		return times{}, err
	}
	defer tab.close()

	replay := &runner{
		do: func(ctx context.Context, c apptasks.Case) (string, time.Duration, error) {
			return r.api.run(ctx, r.skill, c.Inputs, r.task.ReadBack != nil)
		},
		mistake: func(err error) error { return &verdictError{wrong, err.Error()} },
	}
	bare := &runner{
		do: func(ctx context.Context, c apptasks.Case) (string, time.Duration, error) {
			began := time.Now()
			answer, err := r.task.ByHand(ctx, client, c.Inputs)
			return answer, time.Since(began), err
		},
		mistake: func(err error) error { return fmt.Errorf("the hand-written answer is wrong: %w", err) },
	}
	browser := &runner{
		do: func(ctx context.Context, c apptasks.Case) (string, time.Duration, error) {
			return tab.perform(ctx, eachTime, r.task.Answer, c)
		},
		mistake: func(err error) error { return fmt.Errorf("the browser's answer is wrong: %w", err) },
	}
	// Each runner counts through the cases from a start of its own, so no write is made twice. The starts are even, so
	// all take the same turns with a read's two cases.
	calls := 2 * (rounds + 1) * pairs
	replay.next, bare.next, browser.next = apptasks.Lessons, apptasks.Lessons+calls, apptasks.Lessons+2*calls

	for round := range rounds + 1 {
		// A page goes on loading after its answer is visible, which would slow whichever call came next.
		if err := pause.For(ctx, settleTime); err != nil {
			return times{}, err
		}
		for _, next := range append(alternating(replay, bare, round*pairs, pairs), browser) {
			took, err := r.turn(ctx, next, witness)
			if err != nil {
				return times{}, err
			}
			if round > 0 {
				next.took = append(next.took, took)
			}
		}
	}
	return times{replay: median(replay.took), bare: median(bare.took), browser: median(browser.took)}, nil
}

// alternating returns pairs of a and b, numbered from first. The second call of a pair finds the site's caches warm, so
// they swap places after every two pairs, which is once for each of a read's two cases.
func alternating[T any](a, b T, first, pairs int) (order []T) {
	for pair := first; pair < first+pairs; pair++ {
		both := []T{a, b}
		if pair/2%2 == 1 {
			slices.Reverse(both)
		}
		order = append(order, both...)
	}
	return order
}

// turn has a runner do its next case, and checks the answer. For a write, it also checks what the site has stored.
func (r race) turn(ctx context.Context, who *runner, witness *apps.Client) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	c := r.task.Case(who.next)
	who.next++
	answer, took, err := who.do(ctx, c)
	if err != nil {
		return 0, err
	}
	fault := c.Check(answer)
	if r.task.ReadBack != nil {
		stored, err := r.task.ReadBack(ctx, witness, c.Inputs)
		if err != nil {
			return 0, fmt.Errorf("read a write back: %w", err)
		}
		fault = errors.Join(fault, c.CheckStored(stored))
	}
	if fault != nil {
		return 0, who.mistake(fmt.Errorf("for %v, %w", c.Inputs, fault))
	}
	return took, nil
}

func (r race) signedIn(ctx context.Context, origin string) (*apps.Client, error) {
	client := apps.NewClient(origin)
	if !r.task.NeedsLogin {
		return client, nil
	}
	if err := r.suite.SignIn.ByHand(ctx, client); err != nil {
		client.Close()
		return nil, fmt.Errorf("sign in by hand: %w", err)
	}
	return client, nil
}
