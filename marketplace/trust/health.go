package trust

import (
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify"
)

// health is the part of a skill's row that checks and operators decide (§3.4).
type health struct {
	version   int
	runnable  bool
	writes    bool
	state     api.SkillState
	reason    string
	moderated bool
	measured  float64

	passes, failures, failing int
	drift                     []string
	verifiedAt, dueAt         *time.Time
}

// removed skills go to nobody, and are not checked.
func (h *health) removed() bool {
	return h.state.Removed()
}

// observe counts a verdict, and moves to the state that follows.
func (h *health) observe(v verify.Verdict, rules policy.Trust, now time.Time) {
	h.dueAt = new(now.Add(rules.SweepEvery()))
	switch v.Status {
	case verify.Passed:
		h.passes, h.failing, h.verifiedAt, h.drift = h.passes+1, 0, &now, []string{}
		h.measured += rules.Smoothing * (1 - h.measured)
	case verify.Failed:
		h.failures, h.failing = h.failures+1, h.failing+1
		h.measured -= rules.Smoothing * h.measured
	}
	if v.NoRead() {
		h.holdForWrite()
	}
	if drifted(v) {
		h.drift = make([]string, len(v.Drift))
		for i, change := range v.Drift {
			h.drift[i] = change.Path
		}
	}
	h.settle(rules, now)
}

// mostUnverified is the highest reliability with which a skill that was never run can start.
const mostUnverified = 0.5

// holdForWrite takes a skill out of the sweep until it is published again. Its passes no longer count.
func (h *health) holdForWrite() {
	h.writes, h.runnable, h.dueAt = true, false, nil
	// For a skill that is off sale, the last pass decides which sales are refunded.
	if h.state.ForSale() {
		h.verifiedAt = nil
	}
	h.passes, h.measured = 0, min(h.measured, mostUnverified)
}

func drifted(v verify.Verdict) bool { return v.Status != verify.Inconclusive && len(v.Drift) > 0 }

// settle moves to the state that the checks so far call for. The operator's choice stands,
// except that it cannot keep a broken skill on sale.
func (h *health) settle(rules policy.Trust, now time.Time) {
	broken := h.failing >= rules.DisableAfter
	failing := fmt.Sprintf("it failed its last %d checks", h.failing)
	switch {
	case h.removed():
	case h.moderated && broken:
		h.state = api.SkillDisabled
	case h.moderated:
	case broken:
		h.state, h.reason = api.SkillDisabled, failing
	case h.failing >= rules.DeprecateAfter:
		h.state, h.reason = api.SkillDeprecated, failing
	case h.writes:
		h.state, h.reason = api.SkillUnverified, "it is not shown to read, so the market does not run it"
	case !h.runnable || h.verifiedAt == nil:
		h.state, h.reason = api.SkillUnverified, "the market cannot run it"
	case now.Sub(*h.verifiedAt) >= rules.StaleAfter():
		h.state, h.reason = api.SkillUnverified, "it has not passed a check since "+h.verifiedAt.UTC().Format(time.DateOnly)
	default:
		h.state, h.reason = api.SkillActive, ""
	}
}

// An opinion is what buyers have lately said of a version.
type opinion struct {
	wallets int
	// worked is the mean, over wallets, of the share of their reports that were good.
	worked float64
}

// halfHeard is the number of wallets at which feedback has half its greatest weight.
const halfHeard = 5

// blend is a skill's reliability (§6).
func (o opinion) blend(measured float64, rules policy.Trust) float64 {
	weight := rules.FeedbackWeight * float64(o.wallets) / float64(o.wallets+halfHeard)
	return measured + weight*(o.worked-measured)
}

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

// explain gives the public reason for a check. It never sees the verdict's own, which may name paths and fields.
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
