// Package replay runs a skill over HTTP and judges its outcome.
//
// A run succeeds only if the outcome check passes. A write is sent at most
// once, and a secret goes only to the origin that it was saved for.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/skill"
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
	// Credentials and Sessions may be nil.
	Credentials Credentials
	Sessions    Sessions
	// UserAgent defaults to DefaultUserAgent.
	UserAgent string
	// Timeout bounds a whole run. It defaults to 30 seconds.
	Timeout time.Duration
	// MaxResponseBytes bounds each response. It defaults to 16 MiB.
	MaxResponseBytes int64
}

// DefaultUserAgent tells a site who is calling.
const DefaultUserAgent = "Wayfare/1 (+https://github.com/wayfare-market/wayfare)"

// A run is the state of one call.
type run struct {
	*Runner
	skill   *skill.Skill
	call    Call
	session *session
	// bound holds the values that steps have bound so far.
	bound map[string]string
	// generated keeps a placeholder's value the same throughout the run.
	generated map[string]string
	// wrote is set once a write may have taken effect.
	wrote  bool
	result Result
}

// Run performs the skill. Every way in which it can end is a Result.
func (r *Runner) Run(ctx context.Context, s *skill.Skill, call Call) Result {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, 30*time.Second))
	defer cancel()
	x := &run{Runner: r, skill: s, call: call, session: newSession(), bound: map[string]string{}, generated: map[string]string{}}
	x.result = Result{Status: Succeeded, Via: ViaHTTP}
	if err := x.perform(ctx); err != nil {
		x.end(asFailure(err))
	}
	x.result.Timing.TotalMS = milliseconds(time.Since(started))
	return x.result
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if bad, ok := errors.AsType[*template.ValueError](err); ok && bad.Ref.Scope == template.Input {
		return fail(CodeInvalidInput, "%v", bad)
	}
	return fail(CodeChanged, "%v", err)
}

func (x *run) end(f *failure) {
	r := &x.result
	r.Status, r.Code, r.Reason, r.Next = f.status(), f.code, f.reason, cmp.Or(f.next, nextSteps[f.code])
	r.Missing, r.Choice = f.missing, f.choice
	if x.wrote {
		r.Status, r.Choice = OutcomeUnknown, nil
		r.Next = "Look on the site before calling again: the write was sent and may have taken effect."
	}
}

func (x *run) perform(ctx context.Context) error {
	if err := x.skill.Validate(); err != nil {
		return fail(CodeInvalidSkill, "%v", err)
	}
	if err := x.checkInputs(); err != nil {
		return err
	}
	if x.call.DryRun {
		return x.plan()
	}
	writes := x.skill.Writes()
	if writes && !x.call.Confirm {
		return fail(CodeConfirmRequired, "this skill changes something on %s", x.skill.Site)
	}
	// A write cannot be repeated if the session turns out to have ended, so it starts a new one.
	if len(x.skill.SignIn) > 0 && !writes && x.resumeSession() {
		err := x.steps(ctx)
		if err == nil || !mayBeSignedOut(asFailure(err).code) {
			return err
		}
		x.session = newSession()
	}
	if err := x.signIn(ctx); err != nil {
		return err
	}
	return x.steps(ctx)
}

// Sites show a signed-out caller many things besides a 401.
func mayBeSignedOut(code Code) bool {
	return slices.Contains([]Code{CodeLoginRequired, CodeUnauthorized, CodeForbidden, CodeNotFound, CodeRejected, CodeChanged, CodeNoMatch, CodeRedirect}, code)
}

func (x *run) checkInputs() error {
	given := maps.Clone(x.call.Inputs)
	x.call.Inputs = map[string]string{}
	var names, absent []string
	var missing []skill.Input
	for _, in := range x.skill.Inputs {
		names = append(names, in.Name)
		value, ok := given[in.Name]
		delete(given, in.Name)
		switch {
		case ok:
			if err := in.Check(value); err != nil {
				return fail(CodeInvalidInput, "%v", err)
			}
		case in.Required:
			missing, absent = append(missing, in), append(absent, in.Name)
		default:
			value = in.Default
		}
		x.call.Inputs[in.Name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !x.isChoice(name) {
			return fail(CodeInvalidInput, "the skill has no input %q; it takes: %s", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		x.call.Inputs[name] = given[name]
	}
	if len(missing) > 0 {
		return &failure{code: CodeMissingInput, reason: "missing input: " + strings.Join(absent, ", "), missing: missing}
	}
	return nil
}

func (x *run) isChoice(name string) bool {
	return slices.ContainsFunc(x.skill.Steps, func(step skill.Step) bool {
		return slices.ContainsFunc(step.Bind, func(b skill.Binding) bool { return b.Name == name })
	})
}

func (x *run) steps(ctx context.Context) error {
	var doc *extract.Doc
	for _, step := range x.skill.Steps {
		var err error
		// A label does not say which step writes, so then any may.
		if doc, err = x.step(ctx, step, x.skill.Write || step.Writes()); err != nil {
			return err
		}
	}
	answer, err := doc.Outcome(x.skill.Outcome, x.lookup(x.skill.Steps[len(x.skill.Steps)-1]))
	if err != nil {
		return diagnose(doc, err)
	}
	if answer.Empty && x.wrote && len(x.skill.Outcome.From.Where) > 0 {
		return fail(CodeNoMatch, "the site does not show what was written")
	}
	if answer.Empty || x.skill.Outcome.As == skill.AsPage || x.skill.Outcome.As == skill.AsStatus {
		// These results have no shape that a login page or a challenge would fail to fit.
		if f := obstacle(doc); f != nil {
			return f
		}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(answer.Value); err != nil {
		return err
	}
	x.result.Result, x.result.Empty = bytes.TrimSpace(encoded.Bytes()), answer.Empty
	return nil
}

// step sends one request, judges its response and takes its bindings.
func (x *run) step(ctx context.Context, step skill.Step, writes bool) (*extract.Doc, error) {
	request, err := render(x.withoutUnset(step), x.lookup(step))
	if err != nil {
		return nil, err
	}
	doc, err := x.exchange(ctx, step, request, writes)
	if err != nil {
		return nil, err
	}
	if err := judge(doc, step, x.lookup(step)); err != nil {
		return nil, err
	}
	for _, binding := range step.Bind {
		if x.bound[binding.Name], err = x.bind(doc, step, binding); err != nil {
			return nil, err
		}
	}
	return doc, nil
}

// plan lists the requests, with placeholders left where a secret or a response would go.
func (x *run) plan() error {
	for _, step := range slices.Concat(x.skill.SignIn, x.skill.Steps) {
		request, err := render(x.withoutUnset(step), func(ref template.Ref) (string, error) {
			switch {
			case ref.Scope == template.Input || ref.Scope == template.Now || ref.Scope == template.New:
				return x.lookup(step)(ref)
			case ref.Has("bare"):
				return "0", nil
			default:
				return ref.Scope + "." + ref.Name, nil
			}
		})
		if err != nil {
			return err
		}
		x.result.Requests = append(x.result.Requests, request)
	}
	x.result.Status = Planned
	return nil
}
