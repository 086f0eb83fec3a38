package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// Publish offers an installed skill to a market on terms, whose YAML it fills in,
// and waits for the verdict. The local copy is never touched.
func (a *Agent) Publish(ctx context.Context, market api.Client, id string, terms api.PublishRequest) (api.Submission, error) {
	entry, err := a.installed(id)
	if err != nil {
		return api.Submission{}, a.withNearIDs(id, err)
	}
	if entry.Skill.Rendered {
		return api.Submission{}, fmt.Errorf("publish %s: %w", id, skill.ErrRendered)
	}
	source, err := entry.Skill.Marshal()
	if err != nil {
		return api.Submission{}, err
	}
	terms.YAML = string(source)
	submission, err := market.Publish(ctx, terms)
	for wait := 25 * time.Millisecond; err == nil && submission.State == api.SubmissionPending; wait = min(wait*3/2, 2*time.Second) {
		if err = pause.For(ctx, wait); err == nil {
			submission, err = market.Submission(ctx, submission.ID)
		}
	}
	if err != nil {
		return submission, fmt.Errorf("publish %s: %w", id, err)
	}
	a.notePublished(entry)
	return submission, nil
}
