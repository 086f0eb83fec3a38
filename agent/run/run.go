// Package run runs installed skills: over HTTP where it can, and in the browser where only a page will do.
//
// A run keeps to the site's rate and its owner's terms. A bought skill stays behind the address guard, and uses
// a login only once the user has approved that version. A skill that needs no login never opens the vault.
package run

import (
	"context"
	"log/slog"
	"sync"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/savings"
	"github.com/wayfare-market/wayfare/agent/signin"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// A Vault gives a run its secrets.
type Vault interface {
	replay.Credentials
	replay.Vault
	// Sessions returns the store of signed-in sessions for one run.
	Sessions() replay.Sessions
	// SignIn returns what the user's pages last held for a site.
	SignIn(site string) (state signin.State, epoch int, err error)
	// UnlockFor asks the person, if one is there, for what the skill needs.
	UnlockFor(s *skill.Skill) error
}

// Parts are what a Runner works with.
type Parts struct {
	Home    *home.Home
	Library *library.Library
	Vault   Vault
	Browser *browser.Launcher
	Markets *markets.Gateway
	Fees    *purse.Fees
	Pacer   *Pacer
	Savings *savings.Tally
}

// A Runner runs installed skills. It is safe for concurrent use.
type Runner struct {
	home    *home.Home
	library *library.Library
	vault   Vault
	browser *browser.Launcher
	markets *markets.Gateway
	fees    *purse.Fees
	pacer   *Pacer
	savings *savings.Tally
	// silentHomes holds when each travel.Base last failed a look, so that a batch waits for it only once.
	silentHomes sync.Map
	// searches holds how each look.Search last ended, so that a batch makes it only once.
	searches sync.Map
}

// New returns a Runner.
func New(p Parts) *Runner {
	return &Runner{
		home: p.Home, library: p.Library, vault: p.Vault, browser: p.Browser,
		markets: p.Markets, fees: p.Fees, pacer: p.Pacer, savings: p.Savings,
	}
}

// Run performs an installed skill. The error is for a skill that cannot be
// loaded: how the run itself ended is in the result.
func (r *Runner) Run(ctx context.Context, id string, call replay.Call) (replay.Result, error) {
	entry, err := r.library.Get(id)
	if err != nil {
		return replay.Result{}, r.library.WithNearIDs(id, err)
	}
	return r.RunEntry(ctx, entry, call, new(purse.Bills))
}

// RunEntry is Run for a skill that the caller has loaded, which need not be installed. It adds the payments that it
// signs for the site to signed.
func (r *Runner) RunEntry(
	ctx context.Context, entry library.Entry, call replay.Call, signed *purse.Bills,
) (replay.Result, error) {
	return r.run(ctx, entry, call, signed, false)
}

// AwaitTurn waits, however long, until a skill's site may be called again.
func (r *Runner) AwaitTurn(ctx context.Context, entry library.Entry) error {
	settings, err := r.home.Settings()
	if err != nil {
		return err
	}
	return r.pacer.waitLong(ctx, entry.Skill, settings)
}

// RunInTurn is RunEntry for a caller that has just waited with AwaitTurn. An error means that nothing was sent.
func (r *Runner) RunInTurn(ctx context.Context, entry library.Entry, call replay.Call) (replay.Result, error) {
	return r.run(ctx, entry, call, new(purse.Bills), true)
}

func (r *Runner) run(
	ctx context.Context, entry library.Entry, call replay.Call, signed *purse.Bills, hasTurn bool,
) (replay.Result, error) {
	call.Inputs = sharing.LocalInputs(entry.Skill, call.Inputs)
	prepared, err := entry.Prepared()
	if err != nil {
		return replay.Result{}, err
	}
	settings, err := r.home.Settings()
	if err != nil {
		return replay.Result{}, err
	}
	if call.Files == nil {
		call.Files = files.Allowed{Folders: settings.FileFolders, Home: r.home.Dir}
		if entry.Skill.Outcome.As == skill.AsFile && call.SaveTo == "" {
			call.SaveTo = files.OwnFolderIfRoom(r.home.Dir)
		}
	}
	runner := r.replayer(entry, settings)
	if call.DryRun {
		return runner.RunPrepared(ctx, prepared, call), nil
	}
	if proof := entry.Skill.Local.Proof; proof.Verdict == skill.Refuted {
		return replay.Result{
			Status: replay.Failed, Via: replay.ViaHTTP, Code: replay.CodeChanged,
			Reason: "a proof refuted this skill: " + proof.Last(), Next: replay.CodeChanged.Next(),
		}, nil
	}
	if refusal := r.Refusal(ctx, entry); refusal != nil {
		return *refusal, nil
	}
	if entry.NeedsApproval() {
		if !call.Confirm {
			return replay.Result{
				Status: replay.InputRequired, Via: replay.ViaHTTP, Code: replay.CodeConfirmRequired,
				Reason: "this version of the skill was bought, and would use your login for " + entry.Where(),
				Next:   advice.Of(advice.ConfirmLoginUse),
			}, nil
		}
		if err := r.library.ApproveLoginUse(entry); err != nil {
			return replay.Result{}, err
		}
	}
	if err := r.vault.UnlockFor(entry.Skill); err != nil {
		return replay.Result{}, err
	}
	if !hasTurn {
		err = r.pacer.Wait(ctx, entry.Skill, settings)
	}
	if err != nil && ctx.Err() == nil {
		return replay.Result{
			Status: replay.Failed, Via: replay.ViaHTTP, Code: replay.CodeRateLimited, Reason: err.Error(),
			Next: advice.Of(advice.RaiseSiteRate),
		}, nil
	}
	runner.Untried, runner.ShowsFailedStep = entry.Untried(), true
	result := r.perform(ctx, runner, entry, prepared, call, signed)
	if result.Via == replay.ViaHTTP {
		result.Result = entry.Skill.Outcome.WithNames(result.Result)
	}
	if len(result.Exact) > 0 {
		if err := r.library.KeepExact(entry, result.Exact); err != nil {
			slog.WarnContext(ctx, "what the site does with nonsense was not kept, so the next run asks again", "error", err)
		}
	}
	r.savings.NoteRun(entry.Skill, result, settings)
	r.library.Usages().NoteUse(entry, call, result)
	return r.noteElsewhere(entry, result), nil
}

// replayer returns the replay runner for a skill, with its credentials and its address guard.
// It has no payer, so it cannot spend.
func (r *Runner) replayer(entry library.Entry, settings home.Settings) replay.Runner {
	runner := r.withCredentials(entry)
	runner.Transport = guarded(entry.Source, settings.PrivateOrigins)
	if entry.IsElsewhere() {
		runner.Shuns = entry.Route.LeadsHome
	}
	return runner
}

// Try runs a read that is not installed yet. It never pays.
func (r *Runner) Try(ctx context.Context, s *skill.Skill, from library.Source, inputs map[string]string) replay.Result {
	entry := library.NewEntry(s, from)
	settings, err := r.home.Settings()
	if err == nil {
		err = r.pacer.Wait(ctx, s, settings)
	}
	if err != nil {
		return replay.Result{Status: replay.Failed, Code: replay.CodeRateLimited, Reason: err.Error()}
	}
	runner := r.replayer(entry, settings)
	return runner.Run(ctx, s, replay.Call{Inputs: inputs})
}

// runRendered checks the inputs as any run does, and then renders.
func (r *Runner) runRendered(
	ctx context.Context, entry library.Entry, prepared *replay.Prepared, call replay.Call,
) replay.Result {
	inputs, refused := prepared.Inputs(call)
	if refused != nil {
		refused.Via = replay.ViaRendered
		return *refused
	}
	inputs, _ = entry.TaskInputs(inputs)
	result, _ := r.browser.Render(ctx, entry, r.library.Installations().TaskOf(entry), inputs)
	return result
}

// withCredentials gives the vault only to a skill that needs a login, so that no other run opens the vault or the
// keyring.
func (r *Runner) withCredentials(entry library.Entry) replay.Runner {
	s := entry.Skill
	if !s.NeedsLogin() {
		return replay.Runner{Sessions: guestSessions{r.home}, SendsControls: true}
	}
	return replay.Runner{Credentials: storedTokens{r.vault, s, entry.Route}, Sessions: r.vault.Sessions(), SendsControls: true}
}
