package prove

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// repeatExample runs the example's own inputs, and reports whether the proof can go on.
func (p *proof) repeatExample(ctx context.Context) bool {
	result := p.send(ctx, p.Inputs)
	wasRecorded := len(p.Recordings) > 0
	switch {
	case answered(result):
	case wasRecorded && result.Empty:
		p.note(skill.Refuted, "its requests found nothing where the browser had an answer")
		return false
	case wasRecorded && p.blamesSkill(result):
		p.note(skill.Refuted, "its requests did not give the answer again (%s)", result.Reason)
		return false
	case result.Empty:
		p.note(skill.Open, "the example found nothing, which proves nothing")
		return false
	default:
		p.note(skill.Open, "the example could not be run (%s)", result.Reason)
		return false
	}
	if p.first = result.Result; !wasRecorded {
		p.note(skill.Proven, "the example has an answer")
		return true
	}
	shown := shownWords(p.Skill, p.Recordings[len(p.Recordings)-1])
	lost := lacking(shown, p.first)
	switch {
	// A few words, as in "3 minutes ago", may change by themselves.
	case len(lost) < 2 || 10*len(lost) <= len(shown):
		p.note(skill.Proven, "the recorded inputs give the recorded answer")
	case bytes.Equal(p.first, p.secondAnswer(ctx)):
		p.note(skill.Refuted, "two runs agree on an answer that lacks %d of the %d words that the page showed",
			len(lost), len(shown))
		return false
	default:
		p.note(skill.Open, "the answer changes on every run, so it could not be compared with the recorded one")
	}
	return true
}

// blamesSkill reports whether a failure is the skill's own. A login wall or a busy site would stop a browser too.
func (p *proof) blamesSkill(result replay.Result) bool {
	return result.Status == replay.Failed && replay.MayBeOutdated(p.Skill, result.Code)
}

// lacking returns the words that the answer does not have.
func lacking(expected []string, answer json.RawMessage) []string {
	// A result is always JSON. It may be a lone text, which the parser takes only in a list.
	value, _ := codec.ParseJSON("[" + string(answer) + "]")
	has := words.NewSet(extract.Flatten(value))
	return slices.DeleteFunc(slices.Clone(expected), func(word string) bool { return has[word] })
}
