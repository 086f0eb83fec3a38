package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// Publish offers an installed skill to a market with probe, a public example of
// its inputs, and waits for the verdict. The local copy is never touched.
func (a *Agent) Publish(ctx context.Context, market api.Client, id string, probe map[string]string) (api.Submission, error) {
	s, err := a.Skill(id)
	if err != nil {
		return api.Submission{}, err
	}
	source, err := s.Marshal()
	if err != nil {
		return api.Submission{}, err
	}
	submission, err := market.Publish(ctx, api.PublishRequest{YAML: string(source), Probe: probe})
	for wait := 25 * time.Millisecond; err == nil && submission.State == api.SubmissionPending; wait = min(wait*3/2, 2*time.Second) {
		if err = pause.For(ctx, wait); err == nil {
			submission, err = market.Submission(ctx, submission.ID)
		}
	}
	if err != nil {
		return submission, fmt.Errorf("publish %s: %w", id, err)
	}
	return submission, nil
}
