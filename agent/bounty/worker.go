// Package bounty does strangers' tasks for pay: a Worker learns and delivers them, and a Validator judges
// disputed deliveries. The requester's side is package commission.
//
// A stranger chooses the site and the task, so this work has no vault and no browser profile, and sees none of
// the user's settings or skills. It keeps to robots.txt and to public addresses.
package bounty

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/expect"
)

// A Worker learns bounties and delivers them.
type Worker struct {
	// dir holds the workspaces. It is the only part of the home that a worker knows.
	dir   string
	pages *teach.Pages
}

// NewWorker returns a Worker. It reads and writes nothing.
func NewWorker(dir string, pages *teach.Pages) *Worker {
	return &Worker{dir: dir, pages: pages}
}

// Lease reads the site's robots.txt, and then takes the lease, unless the wallet has it.
func (w *Worker) Lease(ctx context.Context, market api.Client, id string) (api.Lease, error) {
	history, err := market.Bounty(ctx, id)
	if err != nil {
		return api.Lease{}, err
	}
	if len(history.Examples) == 0 {
		return api.Lease{}, errors.New("the market gave a bounty with no examples")
	}
	if err := robotsAllow(ctx, guestProber(market.URL), api.StartURL(history.URL, history.Examples[0])); err != nil {
		return api.Lease{}, err
	}
	return market.TakeLease(ctx, id)
}

func (w *Worker) enterWorkspace(ctx context.Context, market api.Client, id string) (*workspace, error) {
	lease, err := w.Lease(ctx, market, id)
	if err != nil {
		return nil, err
	}
	return w.openWorkspace(market.URL, lease)
}

// Browse takes a bounty and does its task with one of its examples, counted
// from 1. The bounty gives the task its URL, intent and inputs.
func (w *Worker) Browse(
	ctx context.Context, market api.Client, id string, example int, demo teach.Demonstration,
) (teach.Browsed, error) {
	space, err := w.enterWorkspace(ctx, market, id)
	if err != nil {
		return teach.Browsed{}, err
	}
	if demo.Inputs, err = space.example(example); err != nil {
		return teach.Browsed{}, err
	}
	demo.URL, demo.Intent = space.Bounty.URL, space.Bounty.Intent
	return space.teacher.Browse(ctx, demo)
}

// OpenPage is Browse for a calling agent, which goes on with the Act and Finish of its sessions.
func (w *Worker) OpenPage(ctx context.Context, market api.Client, id string, example int) (api.Lease, teach.Page, error) {
	space, err := w.enterWorkspace(ctx, market, id)
	if err != nil {
		return api.Lease{}, teach.Page{}, err
	}
	p, err := space.openExample(ctx, example)
	if err != nil {
		return api.Lease{}, teach.Page{}, err
	}
	return space.Lease, p.Page(0), nil
}

func (w *workspace) openExample(ctx context.Context, number int) (*teach.Session, error) {
	inputs, err := w.example(number)
	if err != nil {
		return nil, err
	}
	request := teach.PageRequest{URL: w.Bounty.URL, Intent: w.Bounty.Intent, Inputs: inputs, Fixed: true}
	return w.teacher.OpenSession(ctx, request, library.Source{})
}

// Deliver hands in the skill that was last learned for a bounty, and waits for the market's
// check. A skill that fails the publish gate here, or lacks an expected answer, is kept back, and the lease then stands.
func (w *Worker) Deliver(ctx context.Context, market api.Client, id string) (api.Lease, error) {
	lease, err := market.Lease(ctx, id)
	if err == nil && lease.State == api.LeaseExpired {
		err = errors.New("the lease has run out")
	}
	if err == nil && lease.State == api.LeaseHeld {
		var delivery api.Delivery
		if delivery, err = w.deliveryFor(ctx, market.URL, lease); err == nil {
			lease, err = market.Deliver(ctx, id, delivery)
		}
	}
	polls := pause.Polls(50*time.Millisecond, 2*time.Second)
	for err == nil && lease.State == api.LeaseChecking {
		if err = polls.Wait(ctx); err == nil {
			lease, err = market.Lease(ctx, id)
		}
	}
	if err != nil {
		return lease, fmt.Errorf("deliver: %w", err)
	}
	return lease, os.RemoveAll(w.workspacePath(id))
}

func (w *Worker) deliveryFor(ctx context.Context, market string, lease api.Lease) (api.Delivery, error) {
	space, err := w.openWorkspace(market, lease)
	if err != nil {
		return api.Delivery{}, err
	}
	learned, err := space.library.Skills()
	switch {
	case err != nil:
		return api.Delivery{}, err
	case len(learned) == 0:
		return api.Delivery{}, errors.New("nothing has been learned for this bounty yet")
	}
	if lease.Bounty.Format == skill.Format {
		// The requester could not read a fingerprint, and the skill runs without one.
		learned[0] = learned[0].WithoutProduct()
	}
	shape, err := deliverable(learned[0], space.library.Task(learned[0].ID))
	if err != nil {
		return api.Delivery{}, err
	}
	text, err := publish.SourceOf(shape)
	if err != nil {
		return api.Delivery{}, err
	}
	s := shape.Skill()
	var v verify.Verdict
	for i, example := range lease.Bounty.Examples {
		if v = space.prober.Gate(ctx, s, example); v.Status == verify.Passed {
			return api.Delivery{YAML: text, Example: i}, meetsExamples(ctx, space.prober, s, lease.Bounty)
		}
		// Another example can help only if this one merely had no answer.
		if v.Code != verify.CodeEmpty && v.Code != replay.CodeNotFound {
			break
		}
	}
	return api.Delivery{}, fmt.Errorf("what was learned does not work: %s", v.Reason)
}

// deliverable returns the shape to deliver. A workspace's browser starts empty, so each value came from the bounty or
// from what the site gives a guest, and may be shared. The exceptions are values that the worker typed or put in an
// address, which fail the delivery.
func deliverable(s *skill.Skill, done library.Task) (sharing.Shape, error) {
	var fromSite []skill.Assessment
	var workers []sharing.Value
	for _, v := range sharing.Values(s) {
		inAddress := slices.ContainsFunc(done.Steps[min(1, len(done.Steps)):], func(step capture.Step) bool {
			_, query, _ := strings.Cut(step.Value, "?")
			plain, _ := url.QueryUnescape(query) // A query that cannot be read was not sent as it stands either.
			return step.Action == capture.Goto && words.Holds(plain, v.Value)
		})
		switch {
		case v.Standing == skill.Shareable || v.Repeats != "":
		case provenance.WasTyped(v.Assessment) || inAddress:
			workers = append(workers, v)
		default:
			fromSite = append(fromSite, skill.Assessment{Constant: v.Constant, Standing: skill.Shareable})
		}
	}
	if len(workers) > 0 {
		return sharing.Shape{}, fmt.Errorf("%w; do the task again, and type nothing but the bounty's inputs",
			&publish.UnsettledError{Values: workers})
	}
	return sharing.ShapeOf(sharing.Assessed(s, fromSite...)), nil
}

// meetsExamples fails unless the answer to each of a bounty's public examples holds the text that is expected of it.
func meetsExamples(ctx context.Context, prober *verify.Prober, s *skill.Skill, b api.Bounty) error {
	for i, text := range b.Expected[:min(len(b.Expected), len(b.Examples))] {
		switch v := prober.Probe(ctx, s, b.Examples[i]); {
		case v.Status != verify.Passed:
			return fmt.Errorf("what was learned has no answer for example %d: %s", i+1, v.Reason)
		case !expect.Holds(v.Answer, text):
			return fmt.Errorf("what was learned is not this task: its answer to example %d does not hold the expected %q",
				i+1, text)
		}
	}
	return nil
}

// Release leaves a bounty to other workers, and forgets what was recorded for it.
func (w *Worker) Release(ctx context.Context, market api.Client, id string) (api.Lease, error) {
	lease, err := market.ReleaseLease(ctx, id)
	if err != nil {
		return lease, err
	}
	return lease, os.RemoveAll(w.workspacePath(id))
}
