package verify

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A WriteLog remembers the probes that were seen to change something, each by a digest of its requests and values.
type WriteLog interface {
	Has(ctx context.Context, probe string) (bool, error)
	Add(ctx context.Context, probe string) error
}

func (session *Session) wroteBefore(ctx context.Context, requests []outline) *refusal {
	key := runKey(requests)
	wrote := session.wrote[key]
	if log := session.prober.Writes; log != nil && !wrote {
		var err error
		if wrote, err = log.Has(ctx, key); err != nil {
			return &refusal{Inconclusive, CodeBusy, "the record of earlier probes cannot be read just now; try again later"}
		}
	}
	if wrote {
		return &refusal{Inconclusive, CodeWrote, "an earlier answer showed that this probe changes something, so it is not sent again"}
	}
	return nil
}

func (session *Session) noteChange(ctx context.Context, requests []outline, v Verdict, evidence string) Verdict {
	key := runKey(requests)
	session.wrote[key] = true
	reason := "the probe seems to have changed something: " + evidence
	if log := session.prober.Writes; log != nil && log.Add(context.WithoutCancel(ctx), key) != nil {
		reason += ", which could not be recorded"
	}
	return v.as(Inconclusive, CodeWrote, reason)
}

// goneCodes are how a site answers for a record that is no longer there.
var goneCodes = []replay.Code{CodeEmpty, replay.CodeNotFound, replay.CodeNoMatch, replay.CodeRejected, replay.CodeChanged}

// changedBetween compares two runs in a row, and returns the sign that the first changed something, if there is one:
// the record is gone, or there is one more of it. Other differences, such as a time or a price, are common in a read.
func changedBetween(s *skill.Skill, first, again Verdict, inputs map[string]string) string {
	if slices.Contains(goneCodes, again.Code) {
		return "it had an answer once, and then none"
	}
	if again.Status != Passed {
		return ""
	}
	for _, value := range inputs {
		// A number is not counted, since it may equal a count or a time by chance.
		if !skill.IsNumeral(value) && timesIn(again.Answer, value) != timesIn(first.Answer, value) {
			return "its second answer holds its value more often, or less, than its first"
		}
	}
	if picksRecord(s) && len(first.docs) > 0 && len(again.docs) > 0 && pickedIn(s, first) != pickedIn(s, again) {
		return "the record that it picks was another the second time"
	}
	return ""
}

func timesIn(answer json.RawMessage, value string) (times int) {
	for _, column := range columnsOf(answer, words.Fold) {
		times += count(column)[words.Fold(value)]
	}
	return times
}

// recordBindings names the values that a skill takes from one of a list's records, as against a token.
func recordBindings(s *skill.Skill) (names []string) {
	for _, step := range s.Steps {
		for _, binding := range step.Bind {
			if binding.From.Rows != "" || slices.Contains(words.InText(binding.From.Path), "0") {
				names = append(names, binding.Name)
			}
		}
	}
	return names
}

func picksRecord(s *skill.Skill) bool { return len(recordBindings(s)) > 0 }

// pickedIn returns the parts of a run's last address that hold a value of recordBindings.
func pickedIn(s *skill.Skill, v Verdict) (picked string) {
	names, step, sent := recordBindings(s), s.Steps[len(s.Steps)-1], v.docs[len(v.docs)-1].URL
	holdsRecord := func(text string) bool {
		return slices.ContainsFunc(template.Refs(text), func(ref template.Ref) bool {
			return ref.Scope == template.Bind && slices.Contains(names, ref.Name)
		})
	}
	if holdsRecord(step.Path) {
		picked = sent.Path
	}
	for _, pair := range step.Query {
		if holdsRecord(pair.Value) {
			picked += " " + urlquery.Of(sent).Get(pair.Name)
		}
	}
	return picked
}

// AnswersAsSearch reports whether a run gave a list of records that each hold one of the inputs.
func AnswersAsSearch(v Verdict, inputs map[string]string) bool {
	if v.Status != Passed {
		return false
	}
	answer := decode(v.Answer)
	lists := []any{answer}
	if members, isObject := answer.(map[string]any); isObject {
		for _, member := range members {
			lists = append(lists, member)
		}
	}
	for _, list := range lists {
		rows, _ := list.([]any)
		for _, value := range inputs {
			lacks := func(row any) bool { return !words.Holds(extract.Flatten(row), value) }
			if len(rows) > 0 && hasLetters(value) && !slices.ContainsFunc(rows, lacks) {
				return true
			}
		}
	}
	return false
}
