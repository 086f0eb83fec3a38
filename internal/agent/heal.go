package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

// mayBeBroken is true of a failure that a change to the site could explain, if nothing was written.
func mayBeBroken(entry installed, result replay.Result) bool {
	changes := []replay.Code{replay.CodeChanged, replay.CodeNotFound, replay.CodeRejected, replay.CodeRedirect, replay.CodeNoMatch}
	// A site may start to ask its guests for a token.
	if !entry.Skill.NeedsLogin() {
		changes = append(changes, replay.CodeUnauthorized, replay.CodeForbidden)
	}
	return result.Status == replay.Failed && len(result.Effects) == 0 && slices.Contains(changes, result.Code)
}

// heal replaces a broken skill from the market, or else learns it again. It returns the version that is then installed.
func (r *resolver) heal(ctx context.Context, entry installed) (installed, error) {
	if good := r.usage(entry).Inputs; good != nil && !maps.Equal(good, r.intent.Inputs) && r.check(ctx, entry, good).Status == replay.Succeeded {
		r.Next = "Check the inputs: the skill still works with earlier ones."
		return entry, nil
	}
	r.Cost.Site += r.SiteFee.Total()
	r.SiteFee = replay.SiteFee{}
	if newer, ok := r.newerVersion(ctx, entry); ok {
		call := r.intent.Call
		// A confirmation was for the version before.
		call.Confirm = false
		result, err := r.run(ctx, newer, call, &r.signed)
		if err != nil {
			return entry, err
		}
		// One's own skill gives way only to a version that has proved itself.
		if result.Status == replay.Succeeded || entry.Source.bought() && !mayBeBroken(newer, result) {
			r.Result, r.Healed = result, PathMarket
			return newer, r.install(newer.Skill, newer.Source)
		}
		r.Cost.Site += result.SiteFee.Total()
	}
	if entry.Skill.Writes() {
		return entry, nil
	}
	if err := r.learnAgain(ctx, entry); err != nil || r.Healed == "" {
		return entry, err
	}
	if note := r.share(ctx, r.Resolution.Skill, offer{replaces: entry.Skill.ID, avoid: r.intent.Inputs}); note != "" {
		r.note("%s", note)
	}
	return r.installed(r.Resolution.Skill)
}

// newerVersion returns the market's version of a failing skill, if it differs and the wallet owns it.
// If it is the same, the market hears that it failed, which has it checked.
func (a *Agent) newerVersion(ctx context.Context, entry installed) (newer installed, ok bool) {
	url := entry.Source.Market
	if url == "" && a.usageOf(entry.Skill.ID).Published {
		url = a.market
	}
	if url == "" {
		return newer, false
	}
	err := a.atMarket(ctx, url, func(v liveMarket) error {
		current, err := v.Source(ctx, entry.Skill.ID)
		if err == nil {
			newer, err = delivered(v.Client, current, entry.Skill.ID, entry.Skill.Site)
		}
		if err == nil && newer.digest() == entry.digest() {
			_, err = v.Feedback(ctx, entry.Skill.ID, api.Feedback{Worked: new(false), Digest: entry.digest()})
		}
		return err
	})
	return newer, err == nil && newer.digest() != entry.digest()
}
