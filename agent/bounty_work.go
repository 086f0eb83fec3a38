package agent

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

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

// TakeBounty reads the site's robots.txt, and then takes the lease, unless the wallet has it.
func (a *Agent) TakeBounty(ctx context.Context, market api.Client, id string) (api.Lease, error) {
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

func (a *Agent) enterWorkshop(ctx context.Context, market api.Client, id string) (*Agent, error) {
	lease, err := a.TakeBounty(ctx, market, id)
	if err != nil {
		return nil, err
	}
	return a.openWorkshop(market.URL, lease)
}

// BrowseBounty takes a bounty and does its task with one of its examples, counted
// from 1. The bounty gives the visit its URL, intent and inputs.
func (a *Agent) BrowseBounty(ctx context.Context, market api.Client, id string, example int, visit Visit) (Browsed, error) {
	shop, err := a.enterWorkshop(ctx, market, id)
	if err != nil {
		return Browsed{}, err
	}
	if visit.Inputs, err = shop.workshop.example(example); err != nil {
		return Browsed{}, err
	}
	visit.URL, visit.Intent = shop.workshop.Bounty.URL, shop.workshop.Bounty.Intent
	return shop.Browse(ctx, visit)
}

// OpenBounty is BrowseBounty for a calling agent, which goes on with Act and FinishPage.
func (a *Agent) OpenBounty(ctx context.Context, market api.Client, id string, example int) (api.Lease, Page, error) {
	shop, err := a.enterWorkshop(ctx, market, id)
	if err != nil {
		return api.Lease{}, Page{}, err
	}
	p, err := a.openExample(ctx, shop, example)
	if err != nil {
		return api.Lease{}, Page{}, err
	}
	return shop.workshop.Lease, p.part(0), nil
}

func (a *Agent) openExample(ctx context.Context, shop *Agent, number int) (*pageSession, error) {
	w := shop.workshop
	inputs, err := w.example(number)
	if err != nil {
		return nil, err
	}
	return shop.openPageIn(ctx, &a.pages, PageRequest{URL: w.Bounty.URL, Intent: w.Bounty.Intent, Inputs: inputs}, source{})
}

// DeliverBounty hands in the skill that was last learned for a bounty, and waits for the market's
// check. A skill that fails the publish gate here, or lacks an expected answer, is kept back, and the lease then stands.
func (a *Agent) DeliverBounty(ctx context.Context, market api.Client, id string) (api.Lease, error) {
	lease, err := market.Lease(ctx, id)
	if err == nil && lease.State == api.LeaseExpired {
		err = errors.New("the lease has run out")
	}
	if err == nil && lease.State == api.LeaseHeld {
		var delivery api.Delivery
		if delivery, err = a.deliveryFor(ctx, market.URL, lease); err == nil {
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
	return lease, os.RemoveAll(a.workshopPath(id))
}

func (a *Agent) deliveryFor(ctx context.Context, market string, lease api.Lease) (api.Delivery, error) {
	shop, err := a.openWorkshop(market, lease)
	if err != nil {
		return api.Delivery{}, err
	}
	learned, err := shop.Skills()
	switch {
	case err != nil:
		return api.Delivery{}, err
	case len(learned) == 0:
		return api.Delivery{}, errors.New("nothing has been learned for this bounty yet")
	}
	shape, err := deliverable(learned[0], shop.taskOf(learned[0].ID))
	if err != nil {
		return api.Delivery{}, err
	}
	source, err := sourceOf(shape)
	if err != nil {
		return api.Delivery{}, err
	}
	s := shape.Skill()
	var v verify.Verdict
	for i, example := range lease.Bounty.Examples {
		if v = shop.workshop.prober.Gate(ctx, s, example); v.Status == verify.Passed {
			return api.Delivery{YAML: source, Example: i}, meetsExamples(ctx, shop.workshop.prober, s, lease.Bounty)
		}
		// Only an example with no answer is worth another.
		if v.Code != verify.CodeEmpty && v.Code != replay.CodeNotFound {
			break
		}
	}
	return api.Delivery{}, fmt.Errorf("what was learned does not work: %s", v.Reason)
}

// deliverable returns the shape of a workshop's skill. A workshop's browser starts empty, so every value came
// from the bounty or from what the site gives a guest, except those that the worker typed or put in an address.
func deliverable(s *skill.Skill, done task) (sharing.Shape, error) {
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
		return sharing.Shape{}, fmt.Errorf("%w; do the task again, and type nothing but the bounty's inputs", &UnsettledError{workers})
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
			return fmt.Errorf("what was learned is not this task: its answer to example %d does not hold the expected %q", i+1, text)
		}
	}
	return nil
}

// ReleaseBounty leaves a bounty to other workers, and forgets what was recorded for it.
func (a *Agent) ReleaseBounty(ctx context.Context, market api.Client, id string) (api.Lease, error) {
	lease, err := market.ReleaseLease(ctx, id)
	if err != nil {
		return lease, err
	}
	return lease, os.RemoveAll(a.workshopPath(id))
}
