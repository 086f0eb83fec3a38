package teach

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

// Edit corrects an installed skill, as one new version. answer, if not empty, is text of the answer that the skill
// should give in place of its own, and the edit's fields are then those of the new answer.
func (t *Teacher) Edit(ctx context.Context, id string, edit correct.Edit, answer string) (library.Entry, error) {
	entry, err := t.library.Get(id)
	if err != nil {
		return library.Entry{}, t.library.WithNearIDs(id, err)
	}
	corrections, err := t.correctionsOf(ctx, entry, edit, strings.TrimSpace(answer))
	if err != nil {
		return library.Entry{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	return t.library.Correct(entry, corrections...)
}

func (t *Teacher) correctionsOf(ctx context.Context, entry library.Entry, edit correct.Edit, answer string) ([]skill.Correction, error) {
	if len(edit.Description) > MaxIntentBytes {
		return nil, fmt.Errorf("a description has at most %d bytes", MaxIntentBytes)
	}
	if answer == "" {
		return edit.Corrections(entry.Skill)
	}
	chosen, err := t.chooseAnswer(ctx, entry, answer)
	if err != nil {
		return nil, err
	}
	others, err := edit.Corrections(chosen.After)
	return append([]skill.Correction{chosen}, others...), err
}

var errNoSuchAnswer = errors.New("no response of the task holds that text as an answer: " +
	"give a few words that the site showed for the inputs that it was taught or last run with")

// chooseAnswer finds the text in the skill's recordings or, failing that, in what the site answers now.
func (t *Teacher) chooseAnswer(ctx context.Context, entry library.Entry, text string) (skill.Correction, error) {
	s := entry.Skill
	if s.Rendered {
		return skill.Correction{}, errors.New("this skill reads a page in the browser: teach it again to point at another element")
	}
	kept := t.currentRecordings(s)
	for _, recording := range slices.Backward(kept) {
		recording.Answer = text
		if learned, err := learnAsTaught(s, recording); err == nil {
			return correct.AnswerOf(s, learned, entry.Source.Trust())
		}
	}
	inputs := t.library.Usages().Latest(s.ID).Inputs
	canAsk := t.prover != nil && !entry.WritesWith(inputs) && !entry.NeedsApproval() && len(library.MissingInputs(s.Inputs, inputs)) == 0
	if isData := s.Outcome.From.In == skill.JSON && len(s.Outcome.From.Where) == 0; canAsk && isData {
		return t.answerInResponse(ctx, entry, inputs, text)
	}
	if len(kept) > 0 {
		return skill.Correction{}, errNoSuchAnswer
	}
	return skill.Correction{}, errors.New("no recording of this skill is kept, so another answer can be chosen only in " +
		"the JSON of a read that has run here: run it once, teach it again, or import an edited file")
}

// currentRecordings leaves out the recordings from before a repair, which show routes that the site no longer has.
func (t *Teacher) currentRecordings(s *skill.Skill) []trace.Recording {
	lastRoute := func(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Route().Key() }
	return slices.DeleteFunc(t.recordings.In(t.library.Task(s.ID).Recordings), func(recording trace.Recording) bool {
		learned, err := learnAsTaught(s, recording)
		return err != nil || lastRoute(learned) != lastRoute(s.Uncorrected())
	})
}

// learnAsTaught learns with the teacher's own intent, since a corrected description may not vouch for a request.
func learnAsTaught(s *skill.Skill, recording trace.Recording) (*skill.Skill, error) {
	learned, err := learn.Learn([]trace.Recording{recording}, s.Local.Effects.Intent)
	if err != nil {
		return nil, err
	}
	return learned[0], nil
}

// answerInResponse runs a read for the whole of its last response, and has learning find the text in that.
func (t *Teacher) answerInResponse(
	ctx context.Context, entry library.Entry, inputs map[string]string, text string,
) (skill.Correction, error) {
	whole := *entry.Skill
	whole.Outcome, whole.Paging = skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}}, nil
	result := t.prover.Try(ctx, &whole, entry.Source, inputs)
	if !library.Answered(result) {
		return skill.Correction{}, fmt.Errorf("the site gave no response to choose from: %s", result.Reason)
	}
	learned, err := learn.Learn([]trace.Recording{{Answer: text, Exchanges: []trace.Exchange{{
		Kind: "fetch", Method: http.MethodGet, URL: whole.Steps[len(whole.Steps)-1].Origin + "/", Status: http.StatusOK,
		ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: result.Result,
	}}}}, "")
	if err != nil {
		return skill.Correction{}, errNoSuchAnswer
	}
	return correct.AnswerIn(entry.Skill, learned[0].Outcome)
}

// LostNotes tells the user of corrections that did not fit a version that has just been installed.
func LostNotes(s *skill.Skill) []advice.Text {
	if lost := correct.Summary(s.Local.Corrections.Lost...); lost != "" {
		return []advice.Text{advice.Textf("These corrections no longer fit the skill, and were dropped: %s.", lost)}
	}
	return nil
}
