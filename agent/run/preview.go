package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Preview says what a call would change, and writes nothing. With look, it reads from the site what the call would
// replace, unless the skill may not use the login yet, or may not call the site.
func (r *Runner) Preview(ctx context.Context, entry library.Entry, inputs map[string]string, look bool) (replay.Preview, error) {
	prepared, err := entry.Prepared()
	if err != nil {
		return replay.Preview{}, err
	}
	settings, err := r.home.Settings()
	if err != nil {
		return replay.Preview{}, err
	}
	look = look && !entry.NeedsApproval() && !r.isDelisted(ctx, entry) && r.Refusal(ctx, entry) == nil
	runner := r.replayer(entry, settings)
	preview, refused := runner.Preview(ctx, prepared, replay.Call{Inputs: sharing.LocalInputs(entry.Skill, inputs)}, look)
	if refused != nil {
		return preview, fmt.Errorf("%w: %s", home.ErrInvalid, refused.Reason)
	}
	return preview, nil
}

// Looks reports whether a preview of the skill would read anything from its site.
func (r *Runner) Looks(entry library.Entry) bool {
	prepared, err := entry.Prepared()
	return err == nil && !entry.NeedsApproval() && prepared.HasPresent()
}

func (r *Runner) isDelisted(ctx context.Context, entry library.Entry) bool {
	return entry.Source.Bought() &&
		r.markets.Terms(ctx, entry.Source.Market, api.TermsOrigin(entry.Skill), markets.TermsLifetime).Delisted
}

// Username returns the saved name that a skill signs in with, if it has one. It is for the person, and never for a model.
func (r *Runner) Username(entry library.Entry) string {
	for _, step := range entry.Skill.Requests() {
		names := step.Uses(template.Vault)
		if slices.Contains(names, "username") || slices.Contains(names, "basic") {
			username, _, _ := r.vault.Secret(step.Origin, "username") // An owner-only login gives none.
			return username
		}
	}
	return ""
}
