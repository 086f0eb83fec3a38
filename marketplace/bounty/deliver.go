package bounty

import (
	"bytes"
	"context"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Deliver takes a skill from the worker that holds the lease, and queues its check. If the skill is refused here, the
// worker keeps the lease and can deliver again.
func (w *Workers) Deliver(ctx context.Context, wallet chain.Address, id string, delivery api.Delivery) (api.Lease, error) {
	b, err := read(ctx, w.store.db, id, "")
	if err != nil {
		return api.Lease{}, err
	}
	if b.Worker != wallet.String() {
		return api.Lease{}, errNoLease
	}
	offered, err := w.vetDelivery(ctx, wallet, b, delivery)
	if err != nil {
		return api.Lease{}, err
	}
	source, err := offered.Marshal()
	if err != nil {
		return api.Lease{}, err
	}
	if _, err := w.store.change(ctx, id, func(c *change) error {
		if c.Worker == wallet.String() && bytes.Equal(c.source, source) {
			return nil
		}
		if !c.heldBy(wallet) {
			return errNoLease
		}
		c.source, c.route, c.example, c.deliveredAt = source, outcomeRoute(offered), delivery.Example, &c.now
		if err := c.setLease(ctx, api.LeaseChecking, ""); err != nil {
			return err
		}
		return c.startCheck(ctx, w.jobs, "The worker delivered a skill.")
	}); err != nil {
		return api.Lease{}, err
	}
	return w.Lease(ctx, wallet, id)
}

func outcomeRoute(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Route().Key() }

func (w *Workers) vetDelivery(
	ctx context.Context, wallet chain.Address, b bounty, delivery api.Delivery,
) (*skill.Skill, error) {
	offered, err := skill.Parse([]byte(delivery.YAML))
	switch {
	case err != nil:
		return nil, fault.Invalid.Errorf("%v", err)
	case delivery.Example < 0 || delivery.Example >= len(b.Examples):
		return nil, fault.Invalid.Errorf("the example is an index from 0 to %d", len(b.Examples)-1)
	case offered.Site != b.Site:
		return nil, fault.Invalid.Errorf("the bounty is for %s, and the skill for %s", b.Site, offered.Site)
	case skill.FormatNumber(offered.Format) > skill.FormatNumber(b.Format):
		return nil, fault.Invalid.Errorf("the skill needs %s, and the bounty's requester reads only up to %s",
			offered.Format, b.Format)
	case effects.MayWrite(offered) && !verify.MayBeSearch(offered) || offered.NeedsLogin():
		return nil, fault.Invalid.Errorf("a bounty takes only a read that needs no login")
	case offered.ID != identity.Derive(offered):
		return nil, fault.Invalid.Errorf("the skill's id must be %s", identity.Derive(offered))
	}
	names := inputNames(b.Examples[0])
	if slices.ContainsFunc(names, func(name string) bool { return !dependsOn(offered, name) }) {
		return nil, fault.Invalid.Errorf("the skill must require and use the bounty's inputs, %q", names)
	}
	// The other site could be the worker's own. It would then see the hidden inputs, and later the requester's real
	// ones.
	if scan.InvolvesOtherSite(offered) {
		return nil, fault.Invalid.Errorf("a delivery neither calls another site, nor gives its own an address on one")
	}
	return offered, w.publisher.Vet(ctx, wallet, api.PublishRequest{YAML: delivery.YAML, Probe: b.Examples[delivery.Example]})
}

// dependsOn reports whether s requires the input, and sends it or filters by it. The publish gate alone is not enough,
// since it does not vary an input that has a default.
func dependsOn(s *skill.Skill, name string) bool {
	filters, sent := s.Outcome.From.Where, false
	for _, step := range s.Steps {
		sent = sent || slices.Contains(step.Uses(template.Input), name)
		for _, binding := range step.Bind {
			filters = slices.Concat(filters, binding.From.Where)
		}
	}
	picks := slices.ContainsFunc(filters, func(m skill.Match) bool {
		return slices.ContainsFunc(template.Refs(m.Value), func(ref template.Ref) bool {
			return ref.Scope == template.Input && ref.Name == name
		})
	})
	return (sent || picks) && slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Name == name && in.Required })
}
