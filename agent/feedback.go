package agent

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Feedback tells a market whether the installed version of a skill worked. It sends neither inputs nor answers.
func (a *Agent) Feedback(ctx context.Context, market api.Client, id string, worked bool) (api.FeedbackReceipt, error) {
	entry, err := a.installed(id)
	if err != nil {
		return api.FeedbackReceipt{}, err
	}
	// The id and the digest of a skill that was learned here may follow its local values.
	if id = a.listedID(entry); id == "" {
		return api.FeedbackReceipt{}, fmt.Errorf("give feedback: %s was learned here, and no market has it", entry.Skill.ID)
	}
	digest := sharing.ShapeOf(entry.Skill).Skill().Digest()
	receipt, err := market.Feedback(ctx, id, api.Feedback{Worked: &worked, Digest: digest})
	if err != nil {
		return receipt, fmt.Errorf("give feedback: %w", err)
	}
	return receipt, nil
}
