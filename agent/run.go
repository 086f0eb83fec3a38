package agent

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Run performs an installed skill. The error is for a skill that cannot be
// loaded: how the run itself ended is in the result.
func (a *Agent) Run(ctx context.Context, id string, call replay.Call) (replay.Result, error) {
	entry, err := a.installed(id)
	if err != nil {
		return replay.Result{}, a.withNearIDs(id, err)
	}
	return a.run(ctx, entry, call, new(siteBills))
}

// run adds to signed what it signs for the site.
func (a *Agent) run(ctx context.Context, entry installed, call replay.Call, signed *siteBills) (replay.Result, error) {
	call.Inputs = sharing.LocalInputs(entry.Skill, call.Inputs)
	prepared, err := entry.prepared()
	if err != nil {
		return replay.Result{}, err
	}
	settings, err := a.Settings()
	if err != nil {
		return replay.Result{}, err
	}
	runner := a.runner(entry, settings)
	if call.DryRun {
		return runner.RunPrepared(ctx, prepared, call), nil
	}
	if entry.needsApproval() {
		if !call.Confirm {
			return replay.Result{
				Status: replay.InputRequired, Via: replay.ViaHTTP, Code: replay.CodeConfirmRequired,
				Reason: "this version of the skill was bought, and would use your login for " + entry.Skill.Site,
				Next:   advice.Of(advice.ConfirmLoginUse),
			}, nil
		}
		if err := a.approve(entry); err != nil {
			return replay.Result{}, err
		}
	}
	if err := a.unlockFor(entry.Skill); err != nil {
		return replay.Result{}, err
	}
	if err := a.awaitTurn(ctx, entry.Skill, settings); err != nil && ctx.Err() == nil {
		return replay.Result{
			Status: replay.Failed, Via: replay.ViaHTTP, Code: replay.CodeRateLimited, Reason: err.Error(),
			Next: advice.Of(advice.RaiseSiteRate),
		}, nil
	}
	result := a.runByItsMeans(ctx, runner, entry, prepared, call, signed)
	a.noteRun(entry.Skill, result, settings)
	a.noteUse(entry, call, result)
	return result, nil
}

// runner has no payer.
func (a *Agent) runner(entry installed, settings Settings) replay.Runner {
	runner := a.runnerFor(entry.Skill)
	if market := entry.Source.guardedBy(); market != "" {
		runner.Transport = guarded{netguard.IsLoopbackURL(market), settings.PrivateOrigins}
	}
	return runner
}

// Runs share these, so that connections stay open between them.
var (
	publicOnly       = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(false) })
	publicOrLoopback = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(true) })
)

// guarded keeps a bought skill from the private addresses that the user has not allowed.
type guarded struct {
	loopback bool
	allowed  []string
}

func (g guarded) RoundTrip(r *http.Request) (*http.Response, error) {
	switch origin, _ := skill.OriginOf(r.URL.String()); {
	case slices.Contains(g.allowed, origin):
		return http.DefaultTransport.RoundTrip(r)
	case g.loopback:
		return publicOrLoopback().RoundTrip(r)
	default:
		return publicOnly().RoundTrip(r)
	}
}
