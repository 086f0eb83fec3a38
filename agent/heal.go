package agent

import (
	"context"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill/effects"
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

func answered(result replay.Result) bool { return result.Status == replay.Succeeded && !result.Empty }

// heal replaces a broken skill from the market, or else learns it again. It returns the version that is then installed.
func (r *resolver) heal(ctx context.Context, entry installed) (installed, error) {
	good := r.usage(entry).Inputs
	if maps.Equal(good, r.intent.Inputs) {
		good = nil
	}
	if good != nil && answered(r.check(ctx, entry, good)) {
		r.Next = advice.Plain("Check the inputs: the skill still works with earlier ones.")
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
		adopt := result.Status == replay.Succeeded || entry.Source.bought() && !mayBeBroken(newer, result)
		if result.Empty && !effects.MayWrite(newer.Skill) {
			// A wrong request is empty too, so the version must show that it can find something.
			adopt = good != nil && answered(r.try(ctx, newer.Skill, newer.Source, good))
		}
		if adopt {
			r.Result, r.Healed = result, PathMarket
			return newer, r.install(newer.Skill, newer.Source)
		}
		r.Cost.Site += result.SiteFee.Total()
	}
	if entry.writesWith(r.intent.Inputs) {
		return entry, nil
	}
	if err := r.learnAgain(ctx, entry, good); err != nil || r.Healed == "" {
		return entry, err
	}
	repair := offer{avoid: r.intent.Inputs, replaces: r.listedID(entry)}
	if note := r.share(ctx, r.Resolution.Skill, repair); !note.IsZero() {
		r.Notes = append(r.Notes, note)
	}
	return r.installed(r.Resolution.Skill)
}

// newerVersion returns the market's version of a failing skill, if it differs and the wallet owns it.
// If a bought one is the same, the market hears that it failed, which has it checked.
func (a *Agent) newerVersion(ctx context.Context, entry installed) (newer installed, ok bool) {
	url := entry.Source.Market
	if url == "" && a.usageOf(entry.Skill.ID).Published {
		url = a.market
	}
	if url == "" {
		return newer, false
	}
	err := a.atMarket(ctx, url, func(v liveMarket) error {
		if !entry.Source.bought() {
			if changed, err := listedOtherwise(ctx, v.Client, entry.Skill.ID, entry.digest()); err != nil || !changed {
				return err
			}
		}
		current, err := v.Source(ctx, entry.Skill.ID)
		if err == nil {
			newer, err = delivered(v.Client, current, entry.Skill.ID, entry.Skill.Site)
		}
		if err == nil && entry.Source.bought() && newer.digest() == entry.digest() {
			_, err = v.Feedback(ctx, entry.Skill.ID, api.Feedback{Worked: new(false), Digest: entry.digest()})
		}
		return err
	})
	return newer, err == nil && newer.Skill != nil && newer.digest() != entry.digest()
}

// listedOtherwise reports whether the market lists another version than digest of a skill that the wallet
// published. It looks through the wallet's submissions, so the market does not hear which skill has failed.
func listedOtherwise(ctx context.Context, market api.Client, id, digest string) (changed bool, _ error) {
	const maxPages = 20
	cursor := ""
	// It reads on after a match, since the page that it stopped at would narrow the skill down.
	for range maxPages {
		page, err := market.Submissions(ctx, cursor)
		if err != nil {
			return false, err
		}
		changed = changed || slices.ContainsFunc(page.Submissions, func(s api.Submission) bool {
			return s.Skill == id && s.Listing != nil && s.Listing.Digest != digest
		})
		if cursor = page.Next; cursor == "" {
			break
		}
	}
	return changed, nil
}
