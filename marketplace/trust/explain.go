package trust

import (
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

var explanations = map[replay.Code]string{
	replay.CodeChanged:         "the answer is not of the shape that the skill expects",
	replay.CodeNotFound:        "the site no longer has the route",
	replay.CodeRejected:        "the site rejected the request",
	replay.CodeServerError:     "the site answered with an error of its own",
	replay.CodeUnreachable:     "the site could not be reached",
	replay.CodeTimeout:         "the site did not answer in time",
	replay.CodeTooLarge:        "the answer was too large",
	replay.CodeRedirect:        "the site redirected the request",
	replay.CodeNoMatch:         "the site found nothing for the probe",
	verify.CodeEmpty:           "the site found nothing for the probe",
	replay.CodeConfirmRequired: "the skill is not shown to read, so nothing was sent",
	verify.CodeNoSearch:        "the site's pages do not show the request to be a search, so it was not sent",
	verify.CodeWrote:           "an answer showed that the probe changes something",
	verify.CodeRobots:          "the site's robots.txt does not allow the check",
	verify.CodePrivateAddress:  "the site is at a private address",
	verify.CodeInputIgnored:    "the answer no longer depends on the inputs",
	replay.CodeLoginRequired:   "the site asked for a login",
	replay.CodeUnauthorized:    "the site asked for a login",
	replay.CodePaymentRequired: "the site asked for payment",
	replay.CodeForbidden:       "the site turned the market away",
	replay.CodeRateLimited:     "the site asked the market to slow down",
	replay.CodeChallenge:       "the site showed a challenge",
	replay.CodeCancelled:       "the check was cut short",
}

// explain gives the public reason for a check's result, from fixed sentences. It is not given the verdict's own reason,
// which may name paths and fields.
func explain(status verify.Status, code replay.Code, drifted bool) string {
	switch {
	case drifted:
		return "the answer has lost a field, or holds one of another type"
	case status == verify.Passed:
		return ""
	case explanations[code] != "":
		return explanations[code]
	case status == verify.Failed:
		return "the probe did not give the answer that it should"
	default:
		return "the market could not tell whether it works"
	}
}
