package sitecheck

import (
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A Verdict is how one skill fared on the copy.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	Broken Verdict = "broken"
	// Unconfirmed is for a write that the copy accepted, and that no read could show. It may have been dropped.
	Unconfirmed Verdict = "unconfirmed"
	// Skipped says nothing of whether the skill works.
	Skipped Verdict = "skipped"
)

// The codes of a skipped skill, besides those of a run.
const (
	CodeWriteNotSent replay.Code = "write_not_sent"
	CodeNotTrusted   replay.Code = "not_trusted"
	CodeNotBought    replay.Code = "not_bought"
	CodeCannotTravel replay.Code = "cannot_travel"
	// CodeNotVouched does not change a report's status, since anybody can list such a skill.
	CodeNotVouched replay.Code = "not_vouched"
	// CodeNeedsLeftOut is for a write whose setup or read-back the owner has left out.
	CodeNeedsLeftOut replay.Code = "needs_left_out"
	// CodeReadBack is for a write whose read-back could tell nothing.
	CodeReadBack replay.Code = "read_back"
	// CodeFoundNothing is for an empty answer, which both other data and a broken search would give.
	CodeFoundNothing replay.Code = "found_nothing"
)

// CodeNotShown is for a broken write: the copy accepted it, and its read-back does not show it.
const CodeNotShown replay.Code = "not_shown"

// A Finding is the check of one skill.
type Finding struct {
	Skill string `json:"skill"`
	// Name and Description are its seller's words.
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Verdict     Verdict     `json:"verdict"`
	Code        replay.Code `json:"code,omitempty"`
	Reason      string      `json:"reason,omitempty"`
	// FailedStep is the request at which a broken skill stopped.
	FailedStep *replay.FailedStep `json:"failed_step,omitempty"`
	// Effects are the writes that were sent.
	Effects []string `json:"effects,omitempty"`
	// ReadBack says that a read showed the write to have taken effect.
	ReadBack bool `json:"read_back,omitempty"`
	// Paid is the price of what was bought for it, and the copy's own fees.
	Paid usdc.Amount `json:"paid"`
}

func (f *Finding) leaveUnconfirmed(why string) {
	f.Verdict, f.Code, f.Reason = Unconfirmed, CodeReadBack, "the copy accepted the write, but "+why
}

// A Status sums up a report.
type Status string

// The statuses.
const (
	AllPassed Status = "passed"
	// ReadsPassed means that only writes were skipped, since the owner did not allow them.
	ReadsPassed Status = "reads_passed"
	// Incomplete means that nothing broke, but that a skill could not be tried or read back, or none was.
	Incomplete Status = "incomplete"
	WouldBreak Status = "broken"
)

// A Report is the check of one copy.
type Report struct {
	Status Status `json:"status"`
	Site   string `json:"site"`
	// Of names the site or the product whose skills were run.
	Of          string      `json:"of"`
	Passed      int         `json:"passed"`
	Broken      int         `json:"broken"`
	Skipped     int         `json:"skipped"`
	Unconfirmed int         `json:"unconfirmed"`
	Paid        usdc.Amount `json:"paid"`
	Skills      []Finding   `json:"skills"`

	writesNotSent, notVouched int
}

func (r *Report) add(f Finding) {
	r.Skills, r.Paid = append(r.Skills, f), r.Paid+f.Paid
	switch f.Verdict {
	case Passed:
		r.Passed++
	case Broken:
		r.Broken++
	case Skipped:
		r.Skipped++
	case Unconfirmed:
		r.Unconfirmed++
	}
	if f.Code == CodeWriteNotSent {
		r.writesNotSent++
	}
	if f.Code == CodeNotVouched {
		r.notVouched++
	}
}

func (r *Report) conclude() {
	switch {
	case r.Broken > 0:
		r.Status = WouldBreak
	case r.Passed == 0 || r.Unconfirmed > 0 || r.Skipped > r.writesNotSent+r.notVouched:
		r.Status = Incomplete
	case r.writesNotSent > 0:
		r.Status = ReadsPassed
	default:
		r.Status = AllPassed
	}
}

// verdictOf holds a failure against the copy, unless it was the caller's own login, money or inputs that stopped the run.
func verdictOf(s *skill.Skill, result replay.Result) Verdict {
	switch result.Code {
	case replay.CodeMissingInput, replay.CodeInvalidInput, replay.CodeChoiceRequired, replay.CodeConfirmRequired,
		replay.CodeRateLimited, replay.CodePaymentRequired, replay.CodeCancelled, purse.CodeFeeUnpaid, purse.CodeDelisted:
		return Skipped
	case replay.CodeLoginRequired:
		// A guest's skill that now meets a login wall is broken.
		if s.NeedsLogin() {
			return Skipped
		}
	}
	if result.Status == replay.Succeeded {
		return Passed
	}
	return Broken
}
