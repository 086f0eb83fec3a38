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
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A computedHeader is one whose value learning could not explain, and that the vault lacks.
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

// A pageCredentials is what one page load lent: secrets by origin and name, and the cookies that went with them, by origin.
type pageCredentials struct {
	Secrets map[string]string `json:"secrets"`
	Cookies map[string]string `json:"cookies"`

	credentials replay.Credentials
	transport   http.RoundTripper
}

func (l pageCredentials) Secret(origin, name string) (string, bool, error) {
	if value, lent := l.Secrets[origin+" "+name]; lent {
		return value, true, nil
	}
	return l.credentials.Secret(origin, name)
}

// pageVault keeps a run on a loan masking what it would without one, and the loan too.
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

// RoundTrip sends the page's cookies in place of the run's own, since its header may hold only with those.
func (l pageCredentials) RoundTrip(r *http.Request) (*http.Response, error) {
	if origin, _ := skill.OriginOf(r.URL.String()); l.Cookies[origin] != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Cookie", l.Cookies[origin])
	}
	return l.transport.RoundTrip(r)
}

func (l pageCredentials) applyTo(runner replay.Runner) replay.Runner {
	l.credentials, l.transport = runner.Credentials, cmp.Or(runner.Transport, http.DefaultTransport)
	runner.Credentials, runner.Transport = l, l
	if saved, ok := l.credentials.(replay.Vault); ok {
		runner.Credentials = pageVault{l, saved}
	}
	return runner
}

func credentialsIn(recording learn.Recording, headers []computedHeader) (l pageCredentials, complete bool) {
	l.Secrets, l.Cookies = map[string]string{}, map[string]string{}
	for _, e := range recording.Exchanges {
		origin, _ := skill.OriginOf(e.URL)
		for _, h := range headers {
			if value, ok := strings.CutPrefix(e.RequestHeader.Get(h.header), h.prefix); ok && value != "" && origin == h.origin {
				l.Secrets[origin+" "+h.secret], l.Cookies[origin] = value, withoutClearances(e.RequestHeader.Get("Cookie"))
			}
		}
	}
	return l, !slices.ContainsFunc(headers, func(h computedHeader) bool { return l.Secrets[h.origin+" "+h.secret] == "" })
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

// perform runs a skill over HTTP, unless only a page can give its answer or one of its headers.
func (r *Runner) perform(ctx context.Context, runner replay.Runner, entry library.Entry, prepared *replay.Prepared, call replay.Call, signed *purse.Bills) (result replay.Result) {
	if entry.Skill.Rendered {
		return r.runRendered(ctx, entry, prepared, call)
	}
	// A try that is turned down may have been paid for.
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
	if refused != nil || writes && !call.Confirm {
		return run(runner)
	}
	runOn := func(l pageCredentials) replay.Result {
		result := run(l.applyTo(runner))
		if result.Status == replay.Succeeded {
			result.Reason += ", with a header borrowed from one page load"
		}
		return result
	}
	began, key := time.Now(), "loan "+entry.Digest()
	var kept pageCredentials
	// A write cannot be sent again if the loan has run out, so it takes a new one.
	if data, _ := runner.Sessions.LoadSession(entry.Skill.Site, key); !writes && json.Unmarshal(data, &kept) == nil {
		if result := runOn(kept); !turnedDown(result) {
			return result
		}
	}
	// Only the browser is bound by this: a write that it cut short would have no known outcome.
	browsing, cancel := context.WithTimeout(ctx, browser.RenderTimeout)
	defer cancel()
	lent, complete, shown := r.readFromPage(browsing, entry, headers, inputs)
	if !complete && shown.Status != "" {
		return shown
	}
	if !complete {
		return run(runner)
	}
	result = runOn(lent)
	if turnedDown(result) && !writes {
		// The header holds for one request only.
		if shown.Status == "" {
			shown, _ = r.browser.Render(browsing, entry, r.library.Task(entry.Skill.ID), inputs)
		}
		if library.Answered(shown) {
			result = shown
		}
	} else if data, err := json.Marshal(lent); err == nil && result.Status == replay.Succeeded {
		_ = runner.Sessions.SaveSession(entry.Skill.Site, key, data) // The next run can borrow again.
	}
	result.Timing.TotalMS = browser.InMS(time.Since(began))
	return result
}

func turnedDown(result replay.Result) bool {
	return slices.Contains([]replay.Code{replay.CodeUnauthorized, replay.CodeForbidden, replay.CodeRejected, replay.CodeLoginRequired}, result.Code)
}

// readFromPage loads the task's first page. If that sends no such header, it does a read's other steps there too, and gives their result.
func (r *Runner) readFromPage(ctx context.Context, entry library.Entry, headers []computedHeader, inputs map[string]string) (lent pageCredentials, complete bool, shown replay.Result) {
	steps := r.library.Task(entry.Skill.ID)
	if steps.Start == "" || steps.OpensWrite(inputs) != "" {
		return lent, false, shown
	}
	err := r.browser.InTab(ctx, inputs, entry.Source, func(t *browser.Tab) error {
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
		if lent, complete = credentialsIn(loaded.Recording, headers); err != nil || complete || entry.WritesWith(inputs) || !steps.Accepts(inputs) || len(steps.Steps) == 1 {
			return err
		}
		steps.Steps = steps.Steps[1:]
		shown, loaded.Recording, err = t.Redo(ctx, steps, entry.Skill.Site)
		lent, complete = credentialsIn(loaded.Recording, headers)
		return err
	})
	if err != nil {
		return lent, false, browser.Failure(replay.CodeChanged, "the skill needs a header from its page: "+err.Error())
	}
	return lent, complete, shown
}
