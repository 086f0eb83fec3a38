package agentbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

// wayfareArguments has the arguments of every browse tool.
type wayfareArguments struct {
	Session     string          `json:"session,omitempty"`
	URL         string          `json:"url,omitempty"`
	Intent      string          `json:"intent,omitempty"`
	Inputs      apptasks.Inputs `json:"inputs,omitempty"`
	Offset      int             `json:"offset,omitempty"`
	Kind        string          `json:"kind,omitempty"`
	Ref         string          `json:"ref,omitempty"`
	Value       string          `json:"value,omitempty"`
	Fields      []wayfareField  `json:"fields,omitempty"`
	Description string          `json:"description,omitempty"`
	Answer      string          `json:"answer,omitempty"`
	Effect      string          `json:"effect,omitempty"`
}

type wayfareField struct {
	Ref   string `json:"ref"`
	Value string `json:"value"`
}

type wayfareReply struct {
	Session    string
	Snapshot   string
	Changes    string
	NextOffset int `json:"next_offset"`
	Dialog     json.RawMessage
	Tabs       []json.RawMessage
	Downloads  []struct{ Path string }
}

// A wayfareTab is one session of Wayfare's browser.
type wayfareTab struct {
	*host
	wayfareReply
	// seen is the current page, as far as the agent has been shown it. isWhole says that no part is missing.
	seen       wayfareLines
	isWhole    bool
	downloaded string
}

func (t *wayfareTab) use(ctx context.Context, tool string, arguments wayfareArguments) error {
	arguments.Session = t.Session
	reply, err := ask[wayfareReply](ctx, t.host, tool, arguments)
	switch {
	case err != nil:
		return err
	case reply.Snapshot == "":
		t.seen = t.seen.with(reply.Changes)
	case arguments.Offset > 0:
		t.seen, t.isWhole = append(t.seen, strings.Split(reply.Snapshot, "\n")...), reply.NextOffset == 0
	default:
		t.seen, t.isWhole = strings.Split(reply.Snapshot, "\n"), reply.NextOffset == 0
	}
	t.wayfareReply = reply
	for _, file := range reply.Downloads {
		t.downloaded = file.Path
	}
	return nil
}

// seek returns the ref that find gives for what the agent has seen. It reads more of the page only while there is none.
func (t *wayfareTab) seek(ctx context.Context, what string, find func(page) string) (string, error) {
	for {
		if ref := find(t.seen.page()); ref != "" {
			return ref, nil
		}
		if t.isWhole {
			return "", fmt.Errorf("the page shows no %s", what)
		}
		if err := t.use(ctx, "browse_snapshot", wayfareArguments{Offset: t.NextOffset}); err != nil {
			return "", err
		}
	}
}

func (t *wayfareTab) locate(ctx context.Context, c control) (string, error) {
	return t.seek(ctx, c.String(), func(p page) string { return p.find(c) })
}

func (t *wayfareTab) act(ctx context.Context, kind, value string) error {
	return t.use(ctx, "browse_act", wayfareArguments{Kind: kind, Value: value})
}

func (t *wayfareTab) actOn(ctx context.Context, on control, kind, value string) error {
	ref, err := t.locate(ctx, on)
	if err != nil {
		return err
	}
	return t.use(ctx, "browse_act", wayfareArguments{Kind: kind, Ref: ref, Value: value})
}

func (t *wayfareTab) signedIn() bool {
	return t.seen.page().find(field("Password")) == "" && t.seen.page().find(link("Sign In")) == ""
}

func (t *wayfareTab) signIn(ctx context.Context, form loginForm) error {
	if err := t.act(ctx, "login", ""); err != nil {
		return err
	}
	return t.click(ctx, form.submit)
}

func (t *wayfareTab) click(ctx context.Context, on control) error {
	return t.actOn(ctx, on, "click", "")
}

func (t *wayfareTab) doubleClick(ctx context.Context, on control) error {
	return t.actOn(ctx, on, "doubleclick", "")
}

func (t *wayfareTab) enter(ctx context.Context, e entry) error {
	if err := t.actOn(ctx, e.into, "fill", e.value); err != nil {
		return err
	}
	return t.act(ctx, "press", "Enter")
}

func (t *wayfareTab) fill(ctx context.Context, entries []entry) error {
	form := wayfareArguments{Kind: "form"}
	for _, e := range entries {
		ref, err := t.locate(ctx, e.into)
		if err != nil {
			return err
		}
		form.Fields = append(form.Fields, wayfareField{ref, e.value})
	}
	return t.use(ctx, "browse_act", form)
}

func (t *wayfareTab) upload(ctx context.Context, on control, path string) error {
	return t.actOn(ctx, on, "upload", path)
}

func (t *wayfareTab) confirm(ctx context.Context, on control) error {
	if err := t.click(ctx, on); err != nil {
		return err
	}
	if t.Dialog == nil {
		return errors.New("no dialog was shown")
	}
	return t.act(ctx, "accept", "")
}

// followToNewTab needs no second call, since Wayfare moves to a tab that a page opens.
func (t *wayfareTab) followToNewTab(ctx context.Context, on control) error {
	err := t.click(ctx, on)
	if err == nil && len(t.Tabs) < 2 {
		return errors.New("no second tab was shown")
	}
	return err
}

func (t *wayfareTab) download(ctx context.Context, on control) error {
	err := t.click(ctx, on)
	if err == nil && t.downloaded == "" {
		return errors.New("no file was downloaded")
	}
	return err
}

func (t *wayfareTab) await(ctx context.Context, words string) error {
	if t.seen.page().indexOf(words) >= 0 {
		return nil
	}
	return t.act(ctx, "wait", words)
}
