package server

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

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
	URL       string      `json:"url"`
	Intent    string      `json:"intent,omitempty" jsonschema:"The task, without its values."`
	Inputs    inputValues `json:"inputs,omitempty" jsonschema:"Values you will type or pick, by name: the skill's inputs. A list for several."`
	OwnChrome bool        `json:"own_chrome,omitempty" jsonschema:"Use a tab of the person's running Chrome, with their logins. They must allow it."`
}

type sessionInput struct {
	Session string `json:"session"`
}

type snapshotInput struct {
	sessionInput
	Offset uint32 `json:"offset,omitempty" jsonschema:"A next_offset."`
	Show   string `json:"show,omitempty" jsonschema:"page (default), errors, requests or screenshot."`
}

type actInput struct {
	sessionInput
	Kind   string       `json:"kind"`
	Ref    string       `json:"ref,omitempty"`
	Value  looseText    `json:"value,omitempty"`
	Values []looseText  `json:"values,omitempty"`
	To     string       `json:"to,omitempty"`
	Fields []fieldInput `json:"fields,omitempty"`
}

type fieldInput struct {
	Ref   string    `json:"ref"`
	Value looseText `json:"value"`
}

// A looseText is a string in the schema. A number or a boolean is taken too, as for a tab or a checkbox.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return (*inputValue)(t).UnmarshalJSON(data)
}

func (in actInput) action() teach.Action {
	action := teach.Action{Kind: in.Kind, Ref: in.Ref, Value: string(in.Value), To: in.To}
	if in.Values != nil && (len(in.Values) > 0 || in.Value == "") {
		action.Values = make([]string, len(in.Values))
	}
	for i, value := range in.Values {
		action.Values[i] = string(value)
	}
	for _, field := range in.Fields {
		action.Fields = append(action.Fields, teach.FieldValue{Ref: field.Ref, Value: string(field.Value)})
	}
	return action
}

// A snapshotOutput is a page, which may have a screenshot.
type snapshotOutput struct{ teach.Page }

func (out snapshotOutput) takeImage() (image *mcp.ImageContent, rest any) {
	if out.Screenshot != nil {
		image, out.Screenshot = &mcp.ImageContent{Data: out.Screenshot, MIMEType: "image/jpeg"}, nil
	}
	return image, out
}

func (s pageTools) openPage(ctx context.Context, in openInput) (teach.Page, error) {
	return s.teacher.OpenPage(ctx, teach.PageRequest{
		URL: in.URL, Intent: in.Intent, Inputs: in.Inputs.text(), OwnChrome: in.OwnChrome,
	})
}

func (s pageTools) snapshot(ctx context.Context, in snapshotInput) (out snapshotOutput, err error) {
	switch strings.ToLower(in.Show) {
	case "", "page":
		out.Page, err = s.pages.Snapshot(ctx, in.Session, int(in.Offset))
	case "errors":
		out.Page, err = s.pages.Errors(ctx, in.Session, int(in.Offset))
	case "requests":
		out.Page, err = s.pages.Requests(ctx, in.Session, int(in.Offset))
	case "screenshot":
		out.Page, err = s.pages.Screenshot(ctx, in.Session)
	default:
		err = invalid("show is page, errors, requests or screenshot")
	}
	return out, err
}

func (s pageTools) act(ctx context.Context, in actInput) (teach.Page, error) {
	page, err := s.pages.Act(ctx, in.Session, in.action())
	if missing, ok := errors.AsType[*browser.MissingLoginError](err); ok {
		err = invalid("no login is saved for %s: ask the person for one with credential_request", missing.Origin)
	}
	return page, err
}

func (s pageTools) closePage(_ context.Context, in sessionInput) (done, error) {
	return done{"closed"}, s.pages.Close(in.Session)
}
