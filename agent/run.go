package agent

import (
	"context"
	"net/http"
	"sync"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// Runs share these, so that connections stay open between them.
var (
	publicOnly       = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(false) })
	publicOrLoopback = sync.OnceValue(func() http.RoundTripper { return netguard.Transport(true) })
)

// Run performs an installed skill. The error is for a skill that cannot be
// loaded: how the run itself ended is in the result.
func (a *Agent) Run(ctx context.Context, id string, call replay.Call) (replay.Result, error) {
	entry, err := a.installed(id)
	if err != nil {
		return replay.Result{}, err
	}
	prepared, err := entry.prepared()
	if err != nil {
		return replay.Result{}, err
	}
	runner := replay.Runner{Credentials: vault{a}, Sessions: vault{a}.sessions()}
	if entry.Source.bought() {
		runner.Transport = publicOnly()
		if netguard.IsLoopbackURL(entry.Source.Market) {
			runner.Transport = publicOrLoopback()
		}
		if prepared.NeedsLogin() && !call.Confirm && !call.DryRun {
			return replay.Result{
				Status: replay.InputRequired, Via: replay.ViaHTTP, Code: replay.CodeConfirmRequired,
				Reason: "this skill was bought, and would use your login for " + entry.Skill.Site,
				Next:   "See its requests with --dry-run, then call again with --confirm.",
			}, nil
		}
	}
	result := a.runOnTerms(ctx, runner, entry, prepared, call)
	a.noteRun(entry.Skill, result)
	// An empty answer would pass with a wrong request too.
	if result.Status == replay.Succeeded && !result.Empty && a.state(entry) == skill.Candidate {
		// The run's result matters more than this note of it.
		_ = writePrivate(a.validatedPath(id), []byte(entry.digest()))
	}
	return result, nil
}
