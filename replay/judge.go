package replay

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var statusCodes = map[int]Code{
	http.StatusUnauthorized:    CodeUnauthorized,
	http.StatusPaymentRequired: CodePaymentRequired,
	http.StatusForbidden:       CodeForbidden,
	http.StatusNotFound:        CodeNotFound,
	http.StatusGone:            CodeNotFound,
	http.StatusTooManyRequests: CodeRateLimited,
}

// CodeOf returns the code of an HTTP status that is no success.
func CodeOf(status int) Code {
	if status >= http.StatusInternalServerError {
		return CodeServerError
	}
	return cmp.Or(statusCodes[status], CodeRejected)
}

// judge reports why a response is not the one that its step expects.
func judge(ctx context.Context, doc *extract.Doc, step skill.Step, lookup extract.Lookup) error {
	// A server action that redirects sends no Location: its body is already the page that it leads to.
	holdsTarget := doc.Status == http.StatusSeeOther && doc.Header.Get("X-Action-Redirect") != ""
	if doc.Status/100 != 2 && !holdsTarget {
		code := CodeOf(doc.Status)
		if IsChallenge(doc) {
			code = CodeChallenge
		}
		return fail(code, "%s answered %d %s", label(step), doc.Status, http.StatusText(doc.Status))
	}
	if doc.Complains() {
		return fail(CodeRejected, "%s answered %d with an error in its body", label(step), doc.Status)
	}
	if saysSignedOut(doc) {
		return fail(CodeLoginRequired, "%s says that nobody is signed in", label(step))
	}
	for _, guard := range step.Guards {
		if err := checkSelectorCost(ctx, doc, guard.Selector); err != nil {
			return err
		}
		found, err := doc.Values(guard.Selector, lookup)
		if err != nil {
			return err
		}
		if len(guard.Among) > 0 && slices.ContainsFunc(found, func(f extract.Found) bool { return !slices.Contains(guard.Among, f.Value) }) {
			return fmt.Errorf("%s has a field that the recordings did not, which the write would lose", label(step))
		}
		if !slices.ContainsFunc(found, func(f extract.Found) bool { return guard.Equals == "" || f.Value == guard.Equals }) {
			return diagnose(doc, fmt.Errorf("%s answered with something other than in the recordings", label(step)))
		}
		if guard.FileSize && !hasSizeOfFile(found, step, lookup) {
			return fmt.Errorf("%s gives another size than the file's, so the site may have kept only a part of it", label(step))
		}
	}
	return nil
}

// diagnose returns the cause of an unexpected response, such as a login page, if it finds one, and otherwise the symptom.
func diagnose(doc *extract.Doc, symptom error) error {
	if f := obstacle(doc); f != nil {
		return f
	}
	return symptom
}

// diagnoseAnswer is diagnose for the page that should hold the answer. A sign-in box in the page's frame shows that
// nobody is signed in, which is no fault if the skill is a guest's.
func diagnoseAnswer(x *run, doc *extract.Doc, symptom error) error {
	f := obstacle(doc)
	if f == nil || f.code == CodeLoginRequired && !x.skill.NeedsLogin() && !x.skill.UsesSavedCookies() && extract.OnlyOffersSignIn(doc) {
		return symptom
	}
	return f
}

// diagnoseEmpty is diagnoseAnswer for an answer with nothing in it. A wall has no rows either, and may ask for a login
// in any words, so beside a sign-in box the page must say that it found nothing.
func diagnoseEmpty(x *run, doc *extract.Doc) error {
	if err := diagnose(doc, nil); err == nil || !extract.SaysNothingFound(doc) {
		return err
	}
	return diagnoseAnswer(x, doc, nil)
}

// A page with more text than this has content of its own, whatever form or widget it also holds.
const maxObstacleText = 1500

func obstacle(doc *extract.Doc) *failure {
	switch {
	case IsChallenge(doc):
		return fail(CodeChallenge, "the site answered with a challenge for a person")
	case hasPasswordField(doc) && len(doc.Readable()) < maxObstacleText:
		return fail(CodeLoginRequired, "the site answered with a login page")
	default:
		return refusalInBody(doc)
	}
}

var loginAddress = lazyregexp.New(`(?i)\b(log[-_]?[io]n|sign[-_]?in|sso|auth(enticate|orize)?)\b`)

// isLoginPage needs a password field and an address such as /login. With both, the length of the page does not matter.
func isLoginPage(doc *extract.Doc) bool {
	return loginAddress().MatchString(doc.URL.RequestURI()) && hasPasswordField(doc)
}

func hasPasswordField(doc *extract.Doc) bool {
	return doc.Format() == skill.HTML && doc.HTML().Find("input[type=password]").Length() > 0
}

func topMembers(doc *extract.Doc) map[string]any {
	root, _ := doc.Data(skill.JSON)
	members, _ := root.(map[string]any)
	return members
}

func saysSignedOut(doc *extract.Doc) bool {
	members := topMembers(doc)
	return members["login_required"] == true || members["loginRequired"] == true
}

var (
	loginText = lazyregexp.New(`(?i)unauthori[sz]ed|unauthenticated|not (logged|signed) in|please (log|sign) ?in|` +
		`(login|authentication) (is )?required|(session|token) (has )?(expired|is invalid)|` +
		`invalid (session|token|api key)|access denied`)
	failureWord = lazyregexp.New(`(?i)^(fail(ed|ure)?|error|[45]\d\d)$`)
)

const maxMessageBytes = 200

// refusalInBody looks for a refusal in the body of a 200. Use it only on a response that is known not to hold the
// answer, since in an answer a field such as "status": "failed" could be data.
func refusalInBody(doc *extract.Doc) *failure {
	members := topMembers(doc)
	signedOut := len(doc.Body) < maxMessageBytes && doc.Format() == skill.Text && loginText().Match(doc.Body)
	for _, key := range []string{"authenticated", "isAuthenticated", "logged_in", "loggedIn", "signed_in", "signedIn"} {
		signedOut = signedOut || members[key] == false
	}
	for _, key := range []string{"message", "msg", "detail", "reason"} {
		text, _ := members[key].(string)
		signedOut = signedOut || (len(text) < maxMessageBytes && loginText().MatchString(text))
	}
	if signedOut {
		return fail(CodeLoginRequired, "the site answered that it needs a login")
	}
	for _, key := range []string{"status", "code", "statusCode", "status_code", "result"} {
		if text, _ := extract.Scalar(members[key]); failureWord().MatchString(text) {
			return fail(CodeRejected, "the site answered %d with an error in its body", doc.Status)
		}
	}
	for name, member := range members {
		if text, _ := member.(string); errorNames.In(name) && strings.Contains(strings.TrimSpace(text), " ") && !noErrorText().MatchString(text) {
			return fail(CodeRejected, "the site answered %d with an error in its body", doc.Status)
		}
	}
	return nil
}

var (
	errorNames = lexicon.Named("notices/errors")
	// Some envelopes fill their error's text even when all went well.
	noErrorText = lazyregexp.New(`(?i)\b(no errors?|success(ful(ly)?)?|ok)\b`)
)

var challengeText = lazyregexp.New(`(?i)just a moment|checking your browser|verify (that )?you are (a )?human|` +
	`are you a (robot|human)|not a (ro)?bot|unusual traffic|complete the captcha`)

// IsChallenge reports whether a response is a check for bots in the place of a page.
func IsChallenge(doc *extract.Doc) bool {
	if doc.Header.Get("Cf-Mitigated") == "challenge" || doc.Header.Get("X-Amzn-Waf-Action") != "" {
		return true
	}
	// A page that is long enough to be folded has content of its own, and reading all its text would be slow.
	if doc.Format() != skill.HTML || doc.IsFolded() {
		return false
	}
	text := doc.HTML().Find("title").Text() + " " + doc.Readable()
	widget := doc.HTML().Find(`[class*="captcha"], [id*="captcha"], iframe[src*="captcha"], .cf-turnstile`)
	return Obstacle(text, widget.Length() > 0, false) == CodeChallenge
}

// Obstacle returns CodeChallenge or CodeLoginRequired if a page is only a challenge or a login form.
// captcha and password say whether it shows such a widget or field.
func Obstacle(text string, captcha, password bool) Code {
	switch {
	case len(text) >= maxObstacleText:
		return ""
	case captcha || challengeText().MatchString(text):
		return CodeChallenge
	case password:
		return CodeLoginRequired
	default:
		return ""
	}
}
