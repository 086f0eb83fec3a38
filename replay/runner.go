// Package replay runs a skill over HTTP and judges its outcome.
//
// A run succeeds only if the outcome check passes. A write is sent at most
// once, and a secret goes only to the origin that it was saved for.
package replay

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Credentials gives the secrets that a skill names as ${vault.NAME}.
type Credentials interface {
	// Secret reports false if nothing is saved under that name for exactly that origin.
	Secret(origin, name string) (value string, ok bool, err error)
}

// Sessions keeps signed-in sessions between runs. The bytes are secret.
type Sessions interface {
	// LoadSession returns nil if there is none.
	LoadSession(site, key string) ([]byte, error)
	SaveSession(site, key string, session []byte) error
}

// A Runner runs skills. Its zero value works, and it is safe for concurrent use.
type Runner struct {
	// Transport defaults to http.DefaultTransport.
	Transport http.RoundTripper
	// Credentials and Sessions may be nil. Credentials may also be a Vault.
	Credentials Credentials
	Sessions    Sessions
	// Payer may be nil, and then a 402 ends the run.
	Payer Payer
	// SendsControls lets a run repeat a search with a nonsense word, when its rows may be the site's substitutes for
	// no match. Without it, such rows are refused.
	SendsControls bool
	// Untried names inputs that may be sent nonsense, and for which nobody knows yet what the site does with a value
	// that it lacks. With SendsControls, a run compares its answer with the answer to nonsense, and reports in
	// Result.Exact those inputs for which the site has none.
	Untried []string
	// ShowsFailedStep puts a failed request's values, and the site's words, in the result. Leave it off if the result
	// goes to anybody but the caller: without it, a reason holds no input and no part of a response.
	ShowsFailedStep bool
	// Shuns, if set, names the addresses to which no redirect and no link to a next page is followed.
	Shuns func(*url.URL) bool
	// UserAgent defaults to DefaultUserAgent.
	UserAgent string
	// Timeout bounds a whole run. It defaults to 30 seconds, or 15 minutes for one that sends or saves a file.
	Timeout time.Duration
	// MaxResponseBytes bounds each response. It defaults to 16 MiB.
	MaxResponseBytes int64
}

// DefaultUserAgent tells a site who is calling.
const DefaultUserAgent = "Wayfare/1 (+https://github.com/wayfare-market/wayfare)"

// A run is the state of one call.
type run struct {
	*Runner
	*Prepared
	call    Call
	session *session
	// bound holds the values that steps have bound so far.
	bound map[string]string
	// generated keeps a placeholder's value the same throughout the run.
	generated map[string]string
	// secrets are the vault's values that the run has used.
	secrets []string
	// given holds the caller's inputs and choices, from this call and the ones that it resumes, without defaults.
	given map[string]string
	// asked is the address of the latest request, before any redirect.
	asked  string
	latest attempt
	// signedIn is the last response of this run's sign-in, if it has made one.
	signedIn *extract.Doc
	// sawNothing is set if the latest answer had nothing in it, as a guest's may.
	sawNothing bool
	// canReadOn is set if a call for more pages would get more rows.
	canReadOn bool
	// asksNonsense marks a control, which must see what the site gives for a value that it lacks.
	asksNonsense bool
	// steered is set once this run's values are known to turn a read into a write.
	steered bool
	// wrote is set once any write of the run may have taken effect. stepWrote says the same of the current step.
	wrote, stepWrote bool
	// dropRisk is the highest chance, so far, that a redirect turned a write into a GET before the site handled it.
	dropRisk dropRisk
	receiver receiver
	// polls counts the requests that were repeated for a job.
	polls   int
	uploads uploads
	saver   saver
	result  Result
}

// Run performs the skill. Every way in which it can end is a Result.
func (r *Runner) Run(ctx context.Context, s *skill.Skill, call Call) Result {
	p, err := Prepare(s)
	if err != nil {
		return Result{Status: Failed, Via: ViaHTTP, Code: CodeInvalidSkill, Reason: err.Error(), Next: CodeInvalidSkill.Next()}
	}
	return r.RunPrepared(ctx, p, call)
}

// RunPrepared is Run for a skill that is run often.
func (r *Runner) RunPrepared(ctx context.Context, p *Prepared, call Call) Result {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, fileTimeoutFor(p.skill, call), 30*time.Second))
	defer cancel()
	x := newRun(r, p, call)
	if err := x.perform(ctx); err != nil {
		if x.end(asFailure(err)); r.ShowsFailedStep {
			showFailedStep(x)
		}
	}
	x.result.Timing.TotalMS = milliseconds(time.Since(started))
	return x.result
}

func newRun(r *Runner, p *Prepared, call Call) *run {
	return &run{
		Runner: r, Prepared: p, call: call, session: newSession(), bound: map[string]string{}, generated: map[string]string{},
		result: Result{Status: Succeeded, Via: ViaHTTP},
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if bad, ok := errors.AsType[*template.ValueError](err); ok && bad.Ref.Scope == template.Input {
		return fail(CodeInvalidInput, "%v", bad)
	}
	// The values of a list that cannot be joined were picked by the caller's items.
	if bad, ok := errors.AsType[*template.ValueError](err); ok && bad.Ref.Joins() {
		return fail(CodeInvalidInput, "the list %s %v", bad.Ref.Name, bad.Err)
	}
	if errors.Is(err, extract.ErrTooLarge) {
		return fail(CodeTooLarge, "%v", err)
	}
	switch {
	case errors.Is(err, extract.ErrMarker):
		return fail(CodeRejected, "%v", err)
	case errors.Is(err, extract.ErrOtherPage):
		return fail(CodeNotFound, "%v", err)
	default:
		return fail(CodeChanged, "%v", err)
	}
}

func (x *run) end(f *failure) {
	r := &x.result
	r.Result, r.Empty, r.More, r.Pages = nil, false, false, 0
	r.Status, r.Code, r.Reason, r.Next = f.status(), f.code, x.mask(f.reason), f.next
	if f.next.IsZero() {
		r.Next = f.code.Next()
	}
	r.Missing, r.Choice = f.missing, f.choice
	switch {
	case x.wrote:
		r.Status, r.Choice = OutcomeUnknown, nil
		r.Next = advice.Plain("Look on the site before calling again: the write was sent and may have taken effect.")
	case r.Status == InputRequired:
		r.Resume = x.resumeToken()
	case f.next.IsZero():
		r.Next = withSessionAdvice(x, r.Next, f.code)
	}
}

func withSessionAdvice(x *run, next advice.Text, code Code) advice.Text {
	if !x.skill.UsesSavedCookies() || !mayBeSignedOut(code) {
		return next
	}
	return next.Then(advice.Textf("The saved session may have ended. %s", x.howToSave(x.last().Origin, savedCookies)))
}

func (x *run) perform(ctx context.Context) error {
	if err := x.checkInputs(); err != nil {
		return err
	}
	closeFiles, err := x.openFiles()
	defer closeFiles()
	if err != nil {
		return err
	}
	if x.call.DryRun {
		return x.plan()
	}
	if x.skill.Rendered {
		return fail(CodeInvalidSkill, "%v", skill.ErrRendered)
	}
	if err := x.checkConfirmed(); err != nil {
		return err
	}
	if err := x.loadSavedCookies(); err != nil {
		return err
	}
	// A write cannot be repeated if the session turns out to have ended, so it starts a new one.
	if x.sessionKey != "" && !x.mayWrite() {
		if done, err := x.withoutSigningIn(ctx); done {
			return err
		}
	}
	// If the site renews the kept session's token, the session is alive, and the write needs no new sign-in.
	if x.mayWrite() && len(x.refreshSteps) > 0 && x.resumeSession() && x.refresh(ctx) {
		return x.steps(ctx)
	}
	if err := x.openSession(ctx); err != nil {
		return err
	}
	return x.steps(ctx)
}

// withoutSigningIn tries a read on the kept session, then on a refreshed one.
// done is false if signing in again might give another answer.
func (x *run) withoutSigningIn(ctx context.Context) (done bool, err error) {
	if !x.resumeSession() && len(x.skill.SignIn) > 0 {
		return false, nil
	}
	err = x.steps(ctx)
	// Many sites show a signed-out caller an empty list, so that proves nothing yet.
	hasRows := err == nil && !x.result.Empty && !x.sawNothing
	failedOtherwise := err != nil && (!mayBeSignedOut(asFailure(err).code) || errors.Is(err, errJobFailed))
	if x.steered || hasRows || failedOtherwise {
		return true, err
	}
	if !x.refresh(ctx) {
		return false, nil
	}
	err = x.steps(ctx)
	stillRefused := err != nil && slices.Contains(loginRefusals, asFailure(err).code)
	return x.steered || !stillRefused, err
}

var loginRefusals = []Code{CodeLoginRequired, CodeUnauthorized, CodeForbidden}

// mayBeSignedOut reports whether an ended session could explain a failure. Sites answer one with more than a 401.
func mayBeSignedOut(code Code) bool {
	return slices.Contains(loginRefusals, code) ||
		slices.Contains([]Code{CodeNotFound, CodeRejected, CodeChanged, CodeNoMatch, CodeRedirect}, code)
}

func (x *run) steps(ctx context.Context) error {
	defer x.receiver.hangUp()
	var doc *extract.Doc
	for i, step := range x.main {
		var err error
		x.saver.awaited = x.skill.Outcome.As == skill.AsFile && i == len(x.main)-1
		doc, err = x.step(ctx, step)
		if x.saver.awaited = false; err != nil {
			x.saver.discard()
			return err
		}
	}
	if err := x.checkWriteArrived(); err != nil {
		return err
	}
	if err := checkEnd(x, doc); err != nil {
		return err
	}
	if x.skill.Outcome.As == skill.AsFile {
		if err := checkPlaceholder(ctx, x); err != nil {
			x.saver.discard()
			return err
		}
		return x.saver.finish(doc, x.mask, &x.result)
	}
	answer, err := x.answer(ctx, doc)
	if err != nil {
		return err
	}
	// The later pages are read before any control is sent, since a site may keep the latest search in the session.
	first := answer
	if answer, err = x.followPages(ctx, doc, first); err != nil {
		return err
	}
	if err := checkAnswer(ctx, x, doc, first); err != nil {
		return err
	}
	if nestsDeeper(answer.Value, maxResultDepth) {
		return fail(CodeTooLarge, "the answer is nested more than %d levels deep", maxResultDepth)
	}
	r := &x.result
	if r.Result, err = x.encode(answer.Value); err != nil {
		return err
	}
	r.Empty, r.Reason, r.Next = answer.Empty, "the outcome check passed", advice.Plain("Use the result.")
	if r.More && x.canReadOn {
		r.Next = advice.Of(advice.ReadMorePages)
	} else if r.More {
		r.Next = advice.Plain(CannotReadOn)
	}
	return nil
}

// answer reads the outcome from the last step's response.
func (x *run) answer(ctx context.Context, doc *extract.Doc) (extract.Answer, error) {
	o := x.skill.Outcome
	if !x.writes {
		// Shows is the proof of a write. A search that was learned as a write, and is now known to read, may find nothing.
		o.Shows = nil
	}
	if err := checkOutcomeCost(ctx, doc, o); err != nil {
		return extract.Answer{}, err
	}
	answer, err := doc.Outcome(o, x.lookup(x.last().Step))
	switch {
	case errors.Is(err, extract.ErrOtherPage):
		return answer, diagnoseAnswer(x, doc, cmp.Or(substituteIn(x, doc), err))
	case err != nil:
		return answer, diagnoseAnswer(x, doc, cmp.Or(noticeInTable(x, doc), err))
	case answer.Empty && x.wrote && len(o.From.Where) > 0:
		return answer, fail(CodeNoMatch, "the site does not show what was written")
	case answer.Empty && x.wrote && o.As == skill.AsData && o.From.Rows == "" && !extract.HasShape(answer.Value, o.Fields):
		return answer, diagnoseAnswer(x, doc, errors.New("the answer to the write is blank, where it had fields"))
	case o.As == skill.AsStatus && len(doc.Body) > 0 && doc.Format() == skill.HTML:
		return answer, diagnoseAnswer(x, doc, errors.New("the response is a page, where there was none"))
	case answer.Empty:
		return answer, diagnoseEmpty(x, doc)
	case len(o.Fields) == 0 || o.As == skill.AsPage || o.As == skill.AsStatus:
		// These results have no fields to check, so a login page, a challenge or an error would pass for one. Look for those.
		return answer, diagnoseAnswer(x, doc, nil)
	default:
		return answer, nil
	}
}

// step sends one request, judges its response and takes its bindings.
func (x *run) step(ctx context.Context, step preparedStep) (*extract.Doc, error) {
	step, err := x.withSteering(step)
	if err != nil {
		return nil, err
	}
	filled := withItems(x, x.withInstallationTags(x.withoutUnset(step.Step)))
	request, err := renderFirst(filled, x.lookup(step.Step))
	if err != nil {
		return nil, err
	}
	hideEncodedTokens(x, step.Step)
	return x.complete(ctx, step, request)
}

func (x *run) complete(ctx context.Context, step preparedStep, request Request) (*extract.Doc, error) {
	x.asked, x.latest = request.URL, attempt{step: step, previous: x.latest.answer}
	doc, err := await(ctx, x, step, request)
	if err != nil {
		return nil, err
	}
	if err := judge(ctx, doc, step.Step, x.lookup(step.Step)); err != nil {
		return nil, err
	}
	for _, binding := range step.Bind {
		if binding.InRefusal {
			continue
		}
		value, err := x.bind(ctx, doc, step, binding)
		if err != nil {
			return nil, err
		}
		x.bound[binding.Name] = value
	}
	return doc, nil
}
