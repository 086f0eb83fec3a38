package server

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/agent/teach"
)

// pageTools let the caller do a task in the browser.
type pageTools struct {
	teacher *teach.Teacher
	pages   *teach.Pages
	library *library.Library
	runner  *run.Runner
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

func (s pageTools) closePage(_ context.Context, in sessionInput) (done, error) {
	return done{"closed"}, s.pages.Close(in.Session)
}
