package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// pageTools let the caller do a task in the browser.
type pageTools struct {
	teacher *teach.Teacher
	pages   *teach.Pages
	library *library.Library
	results *results
}

type openInput struct {
	URL    string      `json:"url"`
	Intent string      `json:"intent,omitempty" jsonschema:"The task in a few words, without its values."`
	Inputs inputValues `json:"inputs,omitempty" jsonschema:"The values that you will type or pick, under names of your choice. They become the skill's inputs."`
}

type sessionInput struct {
	Session string `json:"session"`
}

type snapshotInput struct {
	sessionInput
	Offset uint32 `json:"offset,omitempty" jsonschema:"An earlier next_offset."`
}

type actInput struct {
	sessionInput
	Kind  string `json:"kind" jsonschema:"One of click, doubleclick, fill, select, press, goto, wait and login."`
	Ref   string `json:"ref,omitempty" jsonschema:"The element's ref in the latest snapshot."`
	Value string `json:"value,omitempty" jsonschema:"The text to fill in, the option, the key (such as Enter) or the URL."`
}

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

func (s pageTools) openPage(ctx context.Context, in openInput) (teach.Page, error) {
	return s.teacher.OpenPage(ctx, teach.PageRequest{URL: in.URL, Intent: in.Intent, Inputs: in.Inputs.text()})
}

func (s pageTools) snapshot(ctx context.Context, in snapshotInput) (teach.Page, error) {
	return s.pages.Snapshot(ctx, in.Session, int(in.Offset))
}

func (s pageTools) act(ctx context.Context, in actInput) (teach.Page, error) {
	page, err := s.pages.Act(ctx, in.Session, teach.Action{Kind: in.Kind, Ref: in.Ref, Value: in.Value})
	if missing, ok := errors.AsType[*browser.MissingLoginError](err); ok {
		err = invalid("no login is saved for %s: ask the person for one with credential_request", missing.Origin)
	}
	return page, err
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

func (s pageTools) closePage(_ context.Context, in sessionInput) (done, error) {
	return done{"closed"}, s.pages.Close(in.Session)
}
