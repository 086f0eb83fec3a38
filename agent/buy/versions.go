package buy

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// NewerVersion returns the market's version of a failing skill, if it differs and the wallet owns it. If a bought skill
// has no newer version, it reports the failure, which makes the market check that skill. The version has the user's
// corrections, and is passed over if one that changes the task does not fit it.
func (b *Buyer) NewerVersion(ctx context.Context, entry library.Entry) (newer library.Entry, ok bool) {
	return b.newerVersion(ctx, entry, api.Feedback{Worked: new(false)})
}

// NewerVersionElsewhere is NewerVersion for an installed skill that failed on another installation. The market is told
// the product's version there, which may be empty, and nothing else of the host.
func (b *Buyer) NewerVersionElsewhere(ctx context.Context, entry library.Entry, version string) (library.Entry, bool) {
	return b.newerVersion(ctx, entry, api.Feedback{Worked: new(false), Elsewhere: true, ProductVersion: version})
}

func (b *Buyer) newerVersion(ctx context.Context, entry library.Entry, failure api.Feedback) (newer library.Entry, ok bool) {
	url := entry.Source.Market
	if url == "" && b.library.Usages().Latest(entry.Skill.ID).Published {
		url = b.markets.URL
	}
	if url == "" {
		return newer, false
	}
	// A failure that the user's own corrections may have caused is not held against the seller.
	digest, isAsSold := entry.Skill.Uncorrected().Digest(), !correct.ChangesTask(entry.Skill.Local.Corrections.Made)
	err := b.markets.At(ctx, url, func(v markets.Live) error {
		if !entry.Source.Bought() {
			if changed, err := listedOtherwise(ctx, v.Client, entry.Skill.ID, digest); err != nil || !changed {
				return err
			}
		}
		current, err := v.Source(ctx, entry.Skill.ID)
		if err == nil {
			newer, err = library.ParseDelivered(v.Client, current, entry.Skill.ID, entry.Skill.Site)
		}
		if err == nil && entry.Source.Vouched && newer.Digest() != digest {
			listing, unread := v.Listing(ctx, entry.Skill.ID)
			newer.Source.Vouched = unread == nil && IsVouched(listing)
		}
		if err == nil && entry.Source.Bought() && isAsSold && newer.Digest() == digest {
			failure.Digest = digest
			_, err = v.Feedback(ctx, entry.Skill.ID, failure)
		}
		return err
	})
	if err != nil || newer.Skill == nil || newer.Digest() == digest {
		return newer, false
	}
	newer = library.NewEntry(b.library.WithCorrections(newer.Skill, newer.Source), newer.Source)
	return newer, !correct.ChangesTask(newer.Skill.Local.Corrections.Lost)
}

// listedOtherwise reports whether the market lists another version than digest of a skill that the wallet
// published. It looks through the wallet's submissions, so the market does not hear which skill has failed.
func listedOtherwise(ctx context.Context, market api.Client, id, digest string) (changed bool, _ error) {
	const maxSubmissionPages = 20
	cursor := ""
	// Every page is read, even after a match. The page at which it stopped would tell the market roughly which skill
	// has failed.
	for range maxSubmissionPages {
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

// Feedback tells a market whether the installed version of a skill worked. It fills in the report's digest, and
// sends neither inputs nor answers.
func (b *Buyer) Feedback(ctx context.Context, market api.Client, id string, report api.Feedback) (api.FeedbackReceipt, error) {
	entry, err := b.library.Get(id)
	if err != nil {
		return api.FeedbackReceipt{}, err
	}
	// The id and digest of a skill that was learned here may depend on its private values, so the market is sent only
	// its own id for the skill, and the digest of the shape.
	if id = b.library.Usages().ListedID(entry); id == "" {
		return api.FeedbackReceipt{}, fmt.Errorf("give feedback: %s was learned here, and no market has it", entry.Skill.ID)
	}
	digest := sharing.ShapeOf(entry.Skill).Skill().Digest()
	if entry.Source.Bought() {
		if digest = entry.Skill.Uncorrected().Digest(); correct.ChangesTask(entry.Skill.Local.Corrections.Made) {
			return api.FeedbackReceipt{}, fmt.Errorf("give feedback: your corrections change what %s does, so undo them first", id)
		}
	}
	report.Digest = digest
	receipt, err := market.Feedback(ctx, id, report)
	if err != nil {
		return receipt, fmt.Errorf("give feedback: %w", err)
	}
	return receipt, nil
}
