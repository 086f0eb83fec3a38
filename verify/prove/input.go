package prove

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// tryInput looks for evidence that the answer follows one input, and that an unknown value is told from a known one.
func (p *proof) tryInput(ctx context.Context, in skill.Input) {
	isOffered := slices.Contains(p.Skill.Local.Offered, in.Name)
	suggested := suggestions(p.Skill, in, p.Example, p.first)
	other, hasOther := p.Others[in.Name]

	nonsenseGivesFirst := false
	if isOffered && in.Type != skill.TypeBoolean {
		nonsenseGivesFirst = p.tryNonsense(ctx, in)
	}
	isOffered = isOffered && p.mayNameOtherRecords(in.Name)
	var unseen []string
	if hasOther {
		unseen = []string{other}
	} else if isOffered {
		unseen = suggested[:min(len(suggested), maxUnseen)]
	}
	repeats := 0
	for _, value := range unseen {
		result := p.try(ctx, in.Name, value)
		if hasOther {
			p.Other = &result
		}
		if !answered(result) {
			continue
		}
		if !p.equalsFirst(ctx, result.Result, in.Name, value) {
			p.note(skill.Proven, "another value of %s gives another answer", in.Name)
			return
		}
		repeats++
	}

	switch {
	case repeats > 0 && repeats == len(unseen) && nonsenseGivesFirst && !recordedValuesDiffer(p.Recordings, in.Name):
		p.note(skill.Refuted, "every value of %s gives the same answer, nonsense too", in.Name)
	case !hasOther && recordedValuesDiffer(p.Recordings, in.Name):
		p.note(skill.Proven, "the recordings have two values of %s, with two answers", in.Name)
	case repeats > 0:
		p.leaveOpen(in, suggested, "another value of %s gives the same answer")
	case len(unseen) > 0:
		p.leaveOpen(in, suggested, "another value of %s gives no answer")
	case isOffered:
		p.leaveOpen(in, suggested, "the site's answers suggest no other value of %s")
	default:
		p.leaveOpen(in, suggested, "no page offers %s as a search, a filter or a link, so no other value was sent")
	}
}

func (p *proof) leaveOpen(in skill.Input, suggested []string, format string) {
	p.note(skill.Open, format, in.Name)
	if p.Unsettled == "" {
		p.Unsettled = in.Name
		given := p.Inputs[in.Name]
		fits := func(value string) bool { return isSameKind(given, value) && !p.isOtherCode(given, value) }
		if at := slices.IndexFunc(suggested, fits); at >= 0 {
			p.Suggested = suggested[at]
		}
	}
}

// isOtherCode reports whether a code is of another series than the given one, as a receipt's number is beside a
// parcel's: it has another pattern, or other letters in front and a place in the given one's own record.
func (p *proof) isOtherCode(given, value string) bool {
	if !words.HasDigit(given) || skill.IsNumeral(given) || strings.Contains(given, " ") {
		return false
	}
	series := func(code string) string {
		return strings.ToLower(code[:max(0, strings.IndexFunc(code, unicode.IsDigit))])
	}
	if series(given) != "" && series(given) == series(value) {
		return false
	}
	isInOwnRecord := slices.ContainsFunc(p.Skill.Outcome.Like.Keys, func(key skill.Key) bool { return key.Input == p.Unsettled }) &&
		words.Holds(string(p.first), value)
	return isInOwnRecord || words.Shape(given) != words.Shape(value)
}

// isSameKind reports whether a value could stand where the given one did: a number for a number, a code for a code,
// an address for an address. A lone word in lower case is no stand-in for a name of several.
func isSameKind(given, value string) bool {
	isCode := func(text string) bool { return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789") }
	isName := strings.Contains(given, " ") && given != strings.ToLower(given)
	isLoneWord := !strings.Contains(value, " ") && value == strings.ToLower(value)
	return skill.IsNumeral(given) == skill.IsNumeral(value) && isCode(given) == isCode(value) && (!isName || !isLoneWord) &&
		strings.Contains(given, "@") == strings.Contains(value, "@") && strings.Contains(given, "/") == strings.Contains(value, "/")
}

// tryNonsense makes the skill check for a fallback if the site has one. It reports whether nonsense gives the
// example's own answer.
func (p *proof) tryNonsense(ctx context.Context, in skill.Input) (givesFirst bool) {
	// Keys would refuse the site's fallback for some values only, and so hide that it has one.
	keys := p.Skill.Outcome.Like.Keys
	p.Skill.Outcome.Like.Keys = nil
	defer func() { p.Skill.Outcome.Like.Keys = keys }()
	value := in.Nonsense(p.Inputs[in.Name])
	result := p.try(ctx, in.Name, value)
	if !answered(result) {
		p.noteRefusal(in, result)
		return false
	}
	// A fallback is one answer for all unknown values. An answer that is worked out from the value is none.
	secondValue, isBound := skill.OppositeNonsense(value)
	if !isBound {
		secondValue = in.Nonsense(value)
	}
	second := p.try(ctx, in.Name, secondValue)
	if !answered(second) {
		p.noteRefusal(in, second)
		return false
	}
	if !verify.BaselineApartFrom(result.Result, result.Result, value, secondValue).Same(second.Result) {
		// They may differ only by a clock, which asking for the first again shows.
		again := p.try(ctx, in.Name, value)
		if !answered(again) || !verify.BaselineApartFrom(result.Result, again.Result, value, secondValue).Same(second.Result) {
			p.note(skill.Proven, "each nonsense value of %s has an answer of its own", in.Name)
			return false
		}
	}
	if like := &p.Skill.Outcome.Like; !slices.Contains(like.FallsBack, in.Name) {
		like.FallsBack = append(like.FallsBack, in.Name)
	}
	p.note(skill.Proven, "the site has one answer for every unknown %s, which each run now checks for", in.Name)
	return p.equalsFirst(ctx, result.Result, in.Name, value)
}

func (p *proof) noteRefusal(in skill.Input, result replay.Result) {
	if p.stopped || result.Code.Inconclusive() {
		p.note(skill.Open, "nonsense for %s could not be tried (%s)", in.Name, result.Code)
	} else {
		p.note(skill.Proven, "nonsense for %s is not taken for an answer", in.Name)
	}
}
