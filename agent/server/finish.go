package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay/advice"
)

type finishInput struct {
	sessionInput
	Description string      `json:"description,omitempty" jsonschema:"What the task does, without its values. Later intents are matched with it. It may be published, so keep private words out."`
	Answer      string      `json:"answer,omitempty" jsonschema:"The ref of the element that holds the answer."`
	Inputs      inputValues `json:"inputs,omitempty" jsonschema:"The values that you typed or picked, by name, if you have not given them."`
	stating
}

type finishOutput struct {
	Answer json.RawMessage `json:"result" jsonschema:"The text that the page showed."`
	position
	Learned   *library.Candidate `json:"learned,omitempty" jsonschema:"What was learned, if anything."`
	Notes     []advice.Text      `json:"notes,omitempty"`
	Next      string             `json:"next,omitempty"`
	Untrusted string             `json:"untrusted"`
}

// finishPage gives the answer also when nothing could be learned.
func (s pageTools) finishPage(ctx context.Context, in finishInput) (finishOutput, error) {
	statement, err := in.statement()
	if err != nil {
		return finishOutput{}, err
	}
	finish := teach.Finish{Description: in.Description, Answer: in.Answer, Inputs: in.Inputs.text(), Statement: statement}
	browsed, err := s.pages.Finish(ctx, in.Session, finish)
	notes := browsed.Notes
	if errors.Is(err, teach.ErrNotLearned) {
		notes = append(notes, advice.Textf("%v", err))
	} else if err != nil {
		return finishOutput{}, err
	}
	answer, _ := encode(browsed.Answer) // A string always encodes.
	first, note := s.results.open(answer, nil)
	notes = slices.DeleteFunc(append(notes, advice.Plain(browsed.Conflict), advice.Plain(note)), advice.Text.IsZero)
	out := finishOutput{Answer: first.Value, position: first.position, Notes: notes, Untrusted: untrusted}
	if learned, err := s.library.Inspect(browsed.Skill); err == nil {
		out.Learned, out.Next = &learned.Candidate, "For other values, call run with the skill's `arguments`."
	}
	if out.Cursor != "" {
		out.Next = strings.TrimSpace(readOn + " " + out.Next)
	}
	return out, nil
}
