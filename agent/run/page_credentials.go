package run

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A computedHeader is a header that the page's script works out: learning could not explain its value, and the vault
// has none.
type computedHeader struct{ origin, header, secret, prefix string }

func (r *Runner) computedHeaders(entry library.Entry) (headers []computedHeader) {
	if len(entry.Skill.Unexplained) == 0 || entry.Source.Bought() {
		return nil
	}
	for _, step := range entry.Skill.Requests() {
		for _, h := range step.Headers {
			refs := template.Refs(h.Value)
			if len(refs) != 1 || refs[0].Scope != template.Vault || !slices.Contains(entry.Skill.Unexplained, refs[0].Name) {
				continue
			}
			prefix, whole := strings.CutSuffix(h.Value, refs[0].String())
			if _, saved, _ := r.vault.Secret(step.Origin, refs[0].Name); whole && !saved {
				headers = append(headers, computedHeader{step.Origin, h.Name, refs[0].Name, prefix})
			}
		}
	}
	return headers
}

// pageCredentials are taken from one page load, for a run over HTTP to use: the computed headers' values, by origin and
// name, and the cookies that were sent with them, by origin.
type pageCredentials struct {
	Secrets map[string]string `json:"secrets"`
	Cookies map[string]string `json:"cookies"`

	credentials replay.Credentials
	transport   http.RoundTripper
}

func (pc pageCredentials) Secret(origin, name string) (string, bool, error) {
	if value, ok := pc.Secrets[origin+" "+name]; ok {
		return value, true, nil
	}
	return pc.credentials.Secret(origin, name)
}

// A pageVault makes a run with page credentials mask the vault's secrets as usual, and the page's cookies too.
type pageVault struct {
	pageCredentials
	replay.Vault
}

func (v pageVault) Cookies(site string) ([]cookies.Cookie, error) { return v.Vault.Cookies(site) }

func (v pageVault) Hidden(site string) []string {
	hidden := v.Vault.Hidden(site)
	for _, header := range v.pageCredentials.Cookies {
		hidden = append(hidden, cookies.RandomValues(cookies.InHeader(header))...)
	}
	return hidden
}

// RoundTrip sends the page's cookies in place of the run's own, since a computed header may be valid only with those.
func (pc pageCredentials) RoundTrip(r *http.Request) (*http.Response, error) {
	if origin, _ := skill.OriginOf(r.URL.String()); pc.Cookies[origin] != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Cookie", pc.Cookies[origin])
	}
	return pc.transport.RoundTrip(r)
}

func (pc pageCredentials) applyTo(runner replay.Runner) replay.Runner {
	pc.credentials, pc.transport = runner.Credentials, cmp.Or(runner.Transport, http.DefaultTransport)
	runner.Credentials, runner.Transport = pc, pc
	if saved, ok := pc.credentials.(replay.Vault); ok {
		runner.Credentials = pageVault{pc, saved}
	}
	return runner
}

func credentialsIn(recording trace.Recording, headers []computedHeader) (pc pageCredentials, complete bool) {
	pc.Secrets, pc.Cookies = map[string]string{}, map[string]string{}
	for _, e := range recording.Exchanges {
		origin, _ := skill.OriginOf(e.URL)
		for _, h := range headers {
			if value, ok := strings.CutPrefix(e.RequestHeader.Get(h.header), h.prefix); ok && value != "" && origin == h.origin {
				pc.Secrets[origin+" "+h.secret], pc.Cookies[origin] = value, withoutClearances(e.RequestHeader.Get("Cookie"))
			}
		}
	}
	return pc, !slices.ContainsFunc(headers, func(h computedHeader) bool { return pc.Secrets[h.origin+" "+h.secret] == "" })
}

func withoutClearances(header string) string {
	var pairs []string
	for _, c := range cookies.InHeader(header) {
		if !cookies.IsClearance(c.Name) {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

// perform runs a skill over HTTP. It uses the browser only if the skill is rendered, or to read a header that the page
// computes.
func (r *Runner) perform(
	ctx context.Context, runner replay.Runner, entry library.Entry, prepared *replay.Prepared, call replay.Call,
	signed *purse.Bills,
) (result replay.Result) {
	if entry.Skill.Rendered {
		return r.runRendered(ctx, entry, prepared, call)
	}
	// A try that the site refuses may still have been paid for, so the fees of all tries are added up.
	var paid usdc.Amount
	defer func() { result.SiteFee.Paid = paid }()
	run := func(runner replay.Runner) replay.Result {
		tried := r.fees.RunOnTerms(ctx, runner, entry, prepared, call, signed)
		paid += tried.SiteFee.Paid
		return tried
	}
	headers := r.computedHeaders(entry)
	if len(headers) == 0 {
		return run(runner)
	}
	inputs, refused := prepared.Inputs(call)
	writes := entry.WritesWith(inputs)
	// Such a call stops before it sends anything, so no page is loaded for it.
	if unconfirmed := writes && !call.Confirm; refused != nil || unconfirmed {
		return run(runner)
	}
	runOn := func(pc pageCredentials) replay.Result {
		result := run(pc.applyTo(runner))
		if result.Status == replay.Succeeded {
			result.Reason += ", with a header borrowed from one page load"
		}
		return result
	}
	// Sessions are stored under this key, so it cannot be renamed.
	began, key := time.Now(), "loan "+entry.Digest()
	var kept pageCredentials
	// A read first tries the credentials of an earlier page load. A write does not, since it could not be sent again if
	// they had expired.
	if data, _ := runner.Sessions.LoadSession(entry.Skill.Site, key); !writes && json.Unmarshal(data, &kept) == nil {
		if result := runOn(kept); !refusedBySite(result) {
			return result
		}
	}
	// The timeout covers only the browser. If it cut a write short, the write's outcome would be unknown.
	browsing, cancel := context.WithTimeout(ctx, browser.RenderTimeout)
	defer cancel()
	inputs, showsAnswer := entry.TaskInputs(inputs)
	fromPage, complete, shown := r.readFromPage(browsing, entry, headers, inputs, writes)
	if !complete && shown.Status != "" && (showsAnswer || shown.Status != replay.Succeeded) {
		return shown
	}
	if !complete {
		return run(runner)
	}
	result = runOn(fromPage)
	if refusedBySite(result) && !writes && showsAnswer {
		// The header is valid only for the page's own request, so the page must give the answer.
		if shown.Status == "" {
			shown, _ = r.browser.Render(browsing, entry, r.library.Installations().TaskOf(entry), inputs)
		}
		if library.Answered(shown) {
			result = shown
		}
	} else if data, err := json.Marshal(fromPage); err == nil && result.Status == replay.Succeeded {
		_ = runner.Sessions.SaveSession(entry.Skill.Site, key, data) // The next run can load the page again.
	}
	result.Timing.TotalMS = browser.InMS(time.Since(began))
	return result
}

func refusedBySite(result replay.Result) bool {
	return slices.Contains([]replay.Code{
		replay.CodeUnauthorized, replay.CodeForbidden, replay.CodeRejected, replay.CodeLoginRequired,
	}, result.Code)
}

// readFromPage loads the task's first page, and takes the computed headers from its requests. If none has them and the
// task is a read, it does the remaining steps too, and returns what the page then shows.
func (r *Runner) readFromPage(
	ctx context.Context, entry library.Entry, headers []computedHeader, inputs map[string]string, writes bool,
) (fromPage pageCredentials, complete bool, shown replay.Result) {
	steps := r.library.Installations().TaskOf(entry)
	if steps.Start == "" || steps.OpensWrite(inputs) != "" {
		return fromPage, false, shown
	}
	err := r.browser.InTab(ctx, entry, steps, inputs, func(t *browser.Tab) error {
		if err := t.Do(ctx, capture.Step{Action: capture.Goto, Value: steps.Start}); err != nil {
			return err
		}
		view, err := t.Capture.View(ctx)
		if browser.WallOf(view) == replay.CodeChallenge {
			shown = browser.Failure(replay.CodeChallenge, "the site showed a wall in place of the page")
		}
		if err != nil || shown.Status != "" {
			return err
		}
		loaded, err := t.Capture.Finish(ctx, "")
		fromPage, complete = credentialsIn(loaded.Recording, headers)
		canGoOn := !writes && steps.Accepts(inputs) && len(steps.Steps) > 1
		if err != nil || complete || !canGoOn {
			return err
		}
		steps.Steps = steps.Steps[1:]
		shown, loaded.Recording, err = t.Redo(ctx, steps, entry.Skill.Site)
		fromPage, complete = credentialsIn(loaded.Recording, headers)
		return err
	})
	if err != nil {
		return fromPage, false, browser.Failure(replay.CodeChanged, "the skill needs a header from its page: "+err.Error())
	}
	return fromPage, complete, shown
}
