package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A Collection is the requester's own call through a delivery.
type Collection struct {
	replay.Result
	// Skill is set if the call had an answer, and the skill was installed.
	Skill  string     `json:"skill,omitempty"`
	Bounty api.Bounty `json:"bounty"`
}

// CollectBounty runs a delivery with the real inputs, which go only to the site. If they have an
// answer, it installs the skill and releases the fee. With an error, the result may still be good.
func (a *Agent) CollectBounty(ctx context.Context, market api.Client, id string, call replay.Call) (Collection, error) {
	history, err := market.Bounty(ctx, id)
	if err != nil {
		return Collection{}, err
	}
	return a.collect(ctx, market, history.Bounty, call, new(siteBills))
}

func (a *Agent) collect(ctx context.Context, market api.Client, b api.Bounty, call replay.Call, signed *siteBills) (c Collection, _ error) {
	c.Bounty = b
	sent, err := market.Delivered(ctx, b.ID)
	if err != nil {
		return c, err
	}
	site, _ := skill.SiteOf(b.URL)
	entry, err := delivered(market, sent, sent.ID, site)
	if err != nil {
		return c, err
	}
	if entry.Skill.Writes() || entry.Skill.NeedsLogin() || entry.Skill.Rendered {
		return c, errors.New("the delivery is not a read for a guest, so it was not run")
	}
	if other := unexpectedOrigin(entry.Skill, b.URL); other != "" && !call.Confirm && !call.DryRun {
		c.Result = replay.Result{
			Status: replay.InputRequired, Code: replay.CodeConfirmRequired, Reason: "the delivery also calls " + other + ", which may be somebody else's",
			Next: fmt.Sprintf("If it is the site's own, run `wayfare bounty accept %s --confirm` with your inputs.", b.ID),
		}
		return c, nil
	}
	if c.Result, err = a.run(ctx, entry, call, signed); err != nil || call.DryRun {
		return c, err
	}
	if c.Status != replay.Succeeded || c.Empty {
		if b.State == api.BountyDelivered {
			c.Next = fmt.Sprintf("Without an answer the fee is not released. Try other inputs, or dispute the delivery for %s with `wayfare bounty reject %s`. "+
				"Otherwise the worker is paid at %s.", b.RejectionFee, b.ID, b.DueAt.UTC().Format("2006-01-02 15:04 MST"))
		}
		return c, nil
	}
	// A stranger's skill never replaces one that is here.
	if _, err = a.installed(entry.Skill.ID); errors.Is(err, ErrNotInstalled) {
		err = a.install(entry.Skill, entry.Source)
	}
	if err != nil {
		return c, err
	}
	c.Skill = entry.Skill.ID
	a.noteServed(entry, b.Intent)
	if b.State == api.BountyDisputed {
		return c, nil
	}
	paid, err := market.AcceptBounty(ctx, b.ID)
	if err != nil {
		return c, fmt.Errorf("the skill works and is installed, but its fee was not released: %w", err)
	}
	c.Bounty = paid
	return c, nil
}

// unexpectedOrigin finds one that is neither the page's nor the site's main or API host. On a shared host, a subdomain may be the worker's.
func unexpectedOrigin(s *skill.Skill, page string) string {
	own, _ := skill.OriginOf(page)
	for _, origin := range s.Origins() {
		if !slices.Contains([]string{own, "https://" + s.Site, "https://www." + s.Site, "https://api." + s.Site}, origin) {
			return origin
		}
	}
	return ""
}
