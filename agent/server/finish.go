package server

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
)

type finishInput struct {
	sessionInput
	Description string      `json:"description,omitempty" jsonschema:"What the task does, without its values. It may be published: keep private words out."`
	Answer      string      `json:"answer,omitempty" jsonschema:"The ref of the element that holds the answer."`
	Inputs      inputValues `json:"inputs,omitempty" jsonschema:"The values that you typed or picked, by name, if not yet given."`
	Try         inputValues `json:"try,omitempty" jsonschema:"Other values to try the new skill with. A write is only planned."`
	KeepOpen    bool        `json:"keep_open,omitempty" jsonschema:"To give a second example: redo the task with other inputs, and finish again."`
	stating
}

// A lesson is a skill that has just been learned.
type lesson struct {
	library.Candidate
	correct.Outline
}

type finishOutput struct {
	Answer json.RawMessage `json:"result" jsonschema:"The text that the page showed."`
	position
	Learned   *lesson       `json:"learned,omitempty" jsonschema:"What was learned, if anything."`
	Trial     *trial        `json:"trial,omitempty" jsonschema:"The run with the values of try."`
	Session   string        `json:"session,omitempty" jsonschema:"Set if the page is still open."`
	Notes     []advice.Text `json:"notes,omitempty"`
	Next      string        `json:"next,omitempty"`
	Untrusted string        `json:"untrusted"`
}

// A trial is enough of a run to see whether a skill follows its inputs.
type trial struct {
	Status replay.Status `json:"status"`
	// Result is the start of the answer. Rows counts them all, if it is a list.
	Result json.RawMessage `json:"result,omitempty"`
	Rows   *int            `json:"rows,omitempty"`
	Reason string          `json:"reason,omitempty"`
	// WouldSend has the requests of a write, none of which was sent.
	WouldSend []string `json:"would_send,omitempty"`
	// StandIns says where each value will come from that those requests have only a name for.
	StandIns []string `json:"stand_ins,omitempty"`
}

// finishPage gives the answer also when nothing could be learned.
func (s pageTools) finishPage(ctx context.Context, in finishInput) (finishOutput, error) {
	statement, err := in.statement()
	if err != nil {
		return finishOutput{}, err
	}
	browsed, err := s.pages.Finish(ctx, in.Session, teach.Finish{
		Description: in.Description, Answer: in.Answer, Inputs: in.Inputs.text(), Statement: statement,
		KeepOpen: in.KeepOpen, OfferSecond: len(in.Try) == 0,
	})
	notes := browsed.Notes
	if errors.Is(err, teach.ErrNotLearned) {
		notes = append(notes, advice.Textf("%v", err))
	} else if err != nil {
		return finishOutput{}, err
	}
	answer, _ := encode(browsed.Answer) // A string always encodes.
	first, note := s.results.open(answer)
	notes = slices.DeleteFunc(append(notes, advice.Plain(browsed.Conflict), advice.Plain(note)), advice.Text.IsZero)
	out := finishOutput{Answer: first.Value, position: first.position, Session: browsed.Session, Notes: notes, Untrusted: untrusted}
	if entry, err := s.library.Get(browsed.Skill); err == nil {
		if len(in.Try) > 0 {
			out.Trial = s.try(ctx, entry, browsed.Inputs, in.Try.text())
		}
		out.Learned = &lesson{s.library.Candidate(entry), browsed.Outline}
		out.Learned.Arguments.Brief = true
	}
	out.Next = out.whatNext()
	return out, nil
}

func (out finishOutput) whatNext() string {
	var next []string
	if out.Cursor != "" {
		next = append(next, readOn)
	}
	switch learned := out.Learned; {
	case learned == nil:
	case out.Trial != nil || learned.Proof == skill.Proven || len(learned.Arguments.Inputs) == 0:
		next = append(next, "Call run with `arguments` next time.")
	case learned.Writes:
		next = append(next, "Try other values: run with `arguments` and dry_run.")
	default:
		next = append(next, "Try other values: run with `arguments`.")
	}
	if out.Session != "" {
		next = append(next, "The page stays open for a second example: redo the task, and finish again.")
	}
	return strings.Join(next, " ")
}

// try runs a new skill with other values in place of the recorded ones. A run that may write is only planned.
func (s pageTools) try(ctx context.Context, entry library.Entry, recorded, others map[string]string) *trial {
	const shownRows, shownBytes = 2, 600
	inputs := map[string]string{}
	for _, in := range entry.Skill.Inputs {
		if value, given := recorded[in.Name]; given {
			inputs[in.Name] = value
		}
	}
	maps.Copy(inputs, others)
	result, err := s.runner.Run(ctx, entry.Skill.ID, replay.Call{Inputs: inputs, DryRun: entry.WritesWith(inputs)})
	if err != nil {
		return &trial{Status: replay.Failed, Reason: wording.Explain(err)}
	}
	t := &trial{Status: result.Status}
	if result.Status != replay.Succeeded {
		t.Reason = result.Reason
	}
	for _, request := range result.Requests {
		t.WouldSend = append(t.WouldSend, teach.Truncate(strings.TrimSpace(request.Method+" "+request.URL+" "+request.Body), shownBytes))
		for _, standIn := range request.StandIns {
			if line := standIn.Name + " will be " + standIn.From; !slices.Contains(t.StandIns, line) {
				t.StandIns = append(t.StandIns, line)
			}
		}
	}
	var rows []json.RawMessage
	if t.Result = result.Result; json.Unmarshal(result.Result, &rows) == nil && rows != nil {
		t.Rows = new(len(rows))
		t.Result, _ = encode(rows[:min(len(rows), shownRows)]) // They were just decoded.
	}
	if len(t.Result) > shownBytes {
		t.Result, _ = encode(teach.Truncate(string(t.Result), shownBytes) + "…") // A string always encodes.
	}
	return t
}
