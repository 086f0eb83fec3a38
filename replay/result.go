package replay

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// A Call is one use of a skill.
type Call struct {
	// Inputs also carries the answer to a Choice, under the choice's name.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Confirm allows a write.
	Confirm bool `json:"confirm,omitempty"`
	// DryRun lists the requests and sends none.
	DryRun bool `json:"dry_run,omitempty"`
	// Pages is the most pages to read and join, up to MaxPages. Zero means one.
	Pages int `json:"pages,omitempty"`
	// Resume is the Resume of an earlier Result. Inputs then holds only what is new or changed.
	Resume string `json:"resume,omitempty"`
	// SaveTo is where a result that is a file goes: a folder, or the path of a file that does not exist yet.
	SaveTo string `json:"save_to,omitempty"`
	// Files opens the paths of file inputs, and SaveTo. If it is nil, no file is read, and a download is only measured.
	Files Files `json:"-"`
}

// A Status is how a run ended.
type Status string

// The statuses.
const (
	// Succeeded means that the outcome check passed.
	Succeeded Status = "succeeded"
	// InputRequired means that the same call can go on once it is given more.
	InputRequired Status = "input_required"
	// OutcomeUnknown means that a write was sent and may have taken effect.
	OutcomeUnknown Status = "outcome_unknown"
	Failed         Status = "failed"
	Cancelled      Status = "cancelled"
	// Planned is the end of a dry run.
	Planned Status = "planned"
)

// A Code is the cause of a run that did not succeed.
type Code string

// The codes.
const (
	CodeInvalidSkill    Code = "invalid_skill"
	CodeMissingInput    Code = "missing_input"
	CodeInvalidInput    Code = "invalid_input"
	CodeChoiceRequired  Code = "choice_required"
	CodeConfirmRequired Code = "confirm_required"
	// CodeLoginRequired means that the vault lacks a secret, or the site showed a login page.
	CodeLoginRequired   Code = "login_required"
	CodeUnauthorized    Code = "unauthorized"
	CodePaymentRequired Code = "payment_required"
	CodeForbidden       Code = "forbidden"
	CodeRateLimited     Code = "rate_limited"
	CodeChallenge       Code = "challenge"
	CodeNotFound        Code = "not_found"
	// CodeRejected is any other 4xx status, or an error inside a 200.
	CodeRejected    Code = "rejected"
	CodeServerError Code = "server_error"
	CodeUnreachable Code = "unreachable"
	CodeTimeout     Code = "timeout"
	CodeTooLarge    Code = "too_large"
	CodeRedirect    Code = "redirect"
	// CodeNoMatch means that a response had no row for the inputs, so the next step has no record to ask for.
	CodeNoMatch Code = "no_match"
	// CodeChanged means that a response is not of the shape that the skill expects.
	CodeChanged   Code = "changed"
	CodeCancelled Code = "cancelled"
)

// Inconclusive reports whether the site turned the caller away, which says
// nothing of whether the skill works.
func (c Code) Inconclusive() bool {
	switch c {
	case CodeLoginRequired, CodeUnauthorized, CodePaymentRequired, CodeForbidden, CodeRateLimited, CodeChallenge, CodeCancelled:
		return true
	default:
		return false
	}
}

// Next is what a caller can usually do about it.
func (c Code) Next() advice.Text {
	if remedy, ok := remedies[c]; ok {
		return advice.Of(remedy)
	}
	return advice.Plain(nextSteps[c])
}

// The values of Result.Via.
const (
	// ViaHTTP says that the answer came from requests, and not from a page in a browser.
	ViaHTTP = "http"
	// ViaRendered says that a browser showed it.
	ViaRendered = "rendered"
)

// A Result is the end of a run.
type Result struct {
	Status Status `json:"status"`
	// Result is the answer, as JSON. It is set only on success.
	Result json.RawMessage `json:"result"`
	// Empty says that the site answered properly, with nothing.
	Empty bool `json:"empty,omitempty"`
	// Pages counts the pages in the answer. More says that the site has, or may have, others.
	Pages  int    `json:"pages,omitempty"`
	More   bool   `json:"more,omitempty"`
	Via    string `json:"via"`
	Timing Timing `json:"timing"`
	// SiteFee is not set by a run. The code that supplies the Payer fills it in.
	SiteFee SiteFee `json:"site_fee,omitzero"`
	Code    Code    `json:"code,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	// Next is what the caller can do about it.
	Next advice.Text `json:"next,omitzero"`
	// HTTPStatus is that of the last response, if any came.
	HTTPStatus int `json:"http_status,omitempty"`
	// FailedStep is set if Runner.ShowsFailedStep is, and the run went wrong at a request.
	FailedStep *FailedStep `json:"failed_step,omitempty"`
	// Effects lists the writes that were sent.
	Effects []string      `json:"effects,omitempty"`
	Missing []skill.Input `json:"missing,omitempty"`
	Choice  *Choice       `json:"choice,omitempty"`
	// Resume holds the inputs and choices so far, when more input is required. It never holds a confirmation.
	Resume string `json:"resume,omitempty"`
	// Exact names those of Runner.Untried for which the site refused nonsense, so that no later run need send any.
	Exact []string `json:"-"`
	// Substituted says that the site answered for another value of an input. The skill works, so it needs no healing.
	Substituted bool `json:"-"`
	// OtherPage says that a browser ended on another kind of page than the taught answer's.
	OtherPage bool `json:"-"`
	// Requests is what a dry run would send.
	Requests []Request `json:"requests,omitempty"`
}

// Timing is where a run's time went.
type Timing struct {
	TotalMS float64 `json:"total_ms"`
	// SiteMS is the time spent waiting for the site.
	SiteMS   float64 `json:"site_ms"`
	Requests int     `json:"requests"`
}

// A Choice asks which of several rows was meant. Repeat the call with an
// option's value as the input Name.
type Choice struct {
	Name    string   `json:"name"`
	Options []Option `json:"options"`
}

// An Option is one answer to a Choice.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label,omitempty"`
}

// A Request is a step with its templates filled.
type Request struct {
	Method  string       `json:"method"`
	URL     string       `json:"url"`
	Headers []skill.Pair `json:"headers,omitempty"`
	Body    string       `json:"body,omitempty"`
	// StandIns explains the names in angle quotes that a dry run has in place of the values that it does not know.
	StandIns []StandIn `json:"stand_ins,omitempty"`
	// isLink is set if URL is a link that the site gave, and not the step's own address.
	isLink bool
}

// A failure ends a run.
type failure struct {
	// httpStatus is that of a control's last response.
	httpStatus int
	code       Code
	reason     string
	next       advice.Text
	missing    []skill.Input
	choice     *Choice
	// doneBefore is as in Unpaid.
	doneBefore bool
}

func (f *failure) Error() string { return f.reason }

func fail(code Code, format string, args ...any) *failure {
	return &failure{code: code, reason: fmt.Sprintf(format, args...)}
}

func (f *failure) status() Status {
	switch f.code {
	case CodeMissingInput, CodeChoiceRequired, CodeConfirmRequired:
		return InputRequired
	case CodeCancelled:
		return Cancelled
	default:
		return Failed
	}
}

// remedies are the next steps that each kind of caller takes in its own way.
var remedies = map[Code]advice.Kind{
	CodeConfirmRequired: advice.Confirm,
	CodeLoginRequired:   advice.SaveSiteLogin,
	CodeUnauthorized:    advice.CheckLogin,
	CodeForbidden:       advice.CheckAccount,
}

// checkOrLearn is for a refusal whose reason is not known.
const checkOrLearn = "Check the inputs. If they are right, learn the skill again."

// nextSteps are the same for every caller.
var nextSteps = map[Code]string{
	CodeMissingInput:    "Call again with the missing inputs.",
	CodeInvalidInput:    "Correct the input and call again.",
	CodeChoiceRequired:  "Call again with one option's value as the input that the choice names.",
	CodeRateLimited:     "Wait, then call again.",
	CodeChallenge:       "Open the site in a browser: it asks for a person.",
	CodeNotFound:        checkOrLearn,
	CodeRejected:        checkOrLearn,
	CodeNoMatch:         checkOrLearn,
	CodeServerError:     "Call again later.",
	CodeUnreachable:     "Check that the site is up, then call again.",
	CodeTimeout:         "Call again later.",
	CodeInvalidSkill:    "Learn or install the skill again.",
	CodePaymentRequired: "The site charges for this. Pay it, or allow its fee, then call again.",
	CodeTooLarge:        "Ask for less, with narrower inputs or fewer pages.",
	CodeRedirect:        "Open the address in a browser. If it asks for a login, save one; otherwise learn the skill again.",
	CodeCancelled:       "Call again if it is still wanted: nothing was written.",
	CodeChanged:         "Learn the skill again: the site may have changed.",
}

// maxResultDepth is well below the limits of the JSON encoders and parsers between here and the caller.
// If one of them refused the result, the caller would not learn that a write was sent.
const maxResultDepth = 500

func nestsDeeper(value any, levels int) bool {
	switch value := value.(type) {
	case []any:
		return levels == 0 || slices.ContainsFunc(value, func(item any) bool { return nestsDeeper(item, levels-1) })
	case map[string]any:
		for _, member := range value {
			if levels == 0 || nestsDeeper(member, levels-1) {
				return true
			}
		}
	}
	return false
}
