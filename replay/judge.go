package replay

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/internal/extract"
	"github.com/wayfare-market/wayfare/skill"
)

var statusCodes = map[int]Code{
	http.StatusUnauthorized:    CodeUnauthorized,
	http.StatusPaymentRequired: CodePaymentRequired,
	http.StatusForbidden:       CodeForbidden,
	http.StatusNotFound:        CodeNotFound,
	http.StatusGone:            CodeNotFound,
	http.StatusTooManyRequests: CodeRateLimited,
}

// judge reports why a response is not the one that its step expects.
func judge(doc *extract.Doc, step skill.Step, lookup extract.Lookup) error {
	if doc.Status/100 != 2 {
		code := cmp.Or(statusCodes[doc.Status], CodeRejected)
		if isChallenge(doc) {
			code = CodeChallenge
		} else if doc.Status >= http.StatusInternalServerError {
			code = CodeServerError
		}
		return fail(code, "%s answered %d %s", label(step), doc.Status, http.StatusText(doc.Status))
	}
	if doc.Complains() {
		return fail(CodeRejected, "%s answered %d with an error in its body", label(step), doc.Status)
	}
	for _, guard := range step.Guards {
		found, err := doc.Values(guard.Selector, lookup)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(found, func(f extract.Found) bool { return guard.Equals == "" || f.Value == guard.Equals }) {
			return diagnose(doc, fmt.Errorf("%s does not show %q as it should", label(step), guard.Path))
		}
	}
	return nil
}

// diagnose prefers the obstacle that explains an unexpected response to the symptom.
func diagnose(doc *extract.Doc, symptom error) error {
	if f := obstacle(doc); f != nil {
		return f
	}
	return symptom
}

// A page with more text than this has content of its own, whatever form or widget it also holds.
const maxObstacleText = 1500

func obstacle(doc *extract.Doc) *failure {
	switch {
	case isChallenge(doc):
		return fail(CodeChallenge, "the site answered with a challenge for a person")
	case doc.Format() == skill.HTML && doc.HTML().Find("input[type=password]").Length() > 0 && len(doc.Readable()) < maxObstacleText:
		return fail(CodeLoginRequired, "the site answered with a login page")
	default:
		return nil
	}
}

var challengeText = regexp.MustCompile(`(?i)just a moment|checking your browser|verify (that )?you are (a )?human|are you a (robot|human)|not a (ro)?bot|unusual traffic|complete the captcha`)

func isChallenge(doc *extract.Doc) bool {
	if doc.Header.Get("Cf-Mitigated") == "challenge" || doc.Header.Get("X-Amzn-Waf-Action") != "" {
		return true
	}
	if doc.Format() != skill.HTML {
		return false
	}
	text := doc.HTML().Find("title").Text() + " " + doc.Readable()
	widget := doc.HTML().Find(`[class*="captcha"], [id*="captcha"], iframe[src*="captcha"], .cf-turnstile`)
	return len(text) < maxObstacleText && (widget.Length() > 0 || challengeText.MatchString(text))
}
