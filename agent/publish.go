package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Publish offers an installed skill's shape to a market on terms, whose YAML it fills in, and waits for the verdict.
// If a look at the site leaves any value unsettled, it sends nothing and returns an *UnsettledError.
func (a *Agent) Publish(ctx context.Context, market api.Client, id string, terms api.PublishRequest) (api.Submission, error) {
	s, err := a.Settle(ctx, id, terms.Probe)
	if err != nil {
		return api.Submission{}, err
	}
	if unsettled := sharing.Unsettled(s); len(unsettled) > 0 && !s.Rendered {
		return api.Submission{}, fmt.Errorf("publish %s: %w", id, &UnsettledError{unsettled})
	}
	entry, err := a.installed(id)
	if err != nil {
		return api.Submission{}, err
	}
	shape := sharing.ShapeOf(s)
	// A repair has other requests than its listing, and so would derive another id.
	if listed := a.listedID(entry); terms.Replaces == "" && listed != "" && listed != shape.ID() {
		if l, err := market.Listing(ctx, listed); err == nil && l.Health.State != api.SkillWithdrawn {
			terms.Replaces = listed
		}
	}
	submission, err := submit(ctx, market, shape, terms)
	polls := pause.Polls(25*time.Millisecond, 2*time.Second)
	for err == nil && submission.State == api.SubmissionPending {
		if err = polls.Wait(ctx); err == nil {
			submission, err = market.Submission(ctx, submission.ID)
		}
	}
	if err != nil {
		return submission, fmt.Errorf("publish %s: %w", id, err)
	}
	a.notePublished(entry, submission)
	return submission, nil
}

// submit is the one way by which a skill reaches a market's review, and it takes nothing but a shape.
func submit(ctx context.Context, market api.Client, shape sharing.Shape, terms api.PublishRequest) (_ api.Submission, err error) {
	if terms.YAML, err = sourceOf(shape); err != nil {
		return api.Submission{}, err
	}
	return market.Publish(ctx, terms)
}

// sourceOf returns the YAML of a shape that can work for somebody else.
func sourceOf(shape sharing.Shape) (string, error) {
	if err := shape.Complete(); err != nil {
		return "", err
	}
	source, err := shape.Marshal()
	return string(source), err
}

func (a *Agent) notePublished(entry installed, submission api.Submission) {
	a.changeUsage(entry, func(u *usage) {
		if u.Published = true; submission.State != api.SubmissionRejected {
			u.ListedAs = submission.Skill
		}
	})
}

// listedID returns the id by which a market knows a skill. It is empty if none has ever had it.
func (a *Agent) listedID(entry installed) string {
	u := a.usageOf(entry.Skill.ID)
	if u.ListedAs == "" && (u.Published || entry.Source.guardedBy() != "") {
		return entry.Skill.ID
	}
	return u.ListedAs
}
