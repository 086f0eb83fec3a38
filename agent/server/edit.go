package server

import (
	"context"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
)

type editInput struct {
	skillInput
	Description  string            `json:"description,omitempty" jsonschema:"It may be published."`
	RenameInputs map[string]string `json:"rename_inputs,omitempty" jsonschema:"Old name to new."`
	RenameFields map[string]string `json:"rename_fields,omitempty" jsonschema:"Old name to new."`
	MakeInput    map[string]string `json:"make_input,omitempty" jsonschema:"A key of fixed to the new input's name."`
	MakeFixed    inputValues       `json:"make_fixed,omitempty" jsonschema:"An input to the value to always send."`
	Answer       string            `json:"answer,omitempty" jsonschema:"Text that the site showed, from the part to return instead."`
	Undo         bool              `json:"undo,omitempty" jsonschema:"Alone: take back the last change."`
}

type editOutput struct {
	library.Revision
	Untrusted string `json:"untrusted"`
}

func (s learnTools) edit(ctx context.Context, in editInput) (editOutput, error) {
	edit := correct.Edit{
		Description: in.Description, RenameInputs: in.RenameInputs, RenameFields: in.RenameFields,
		MakeInput: in.MakeInput, MakeFixed: in.MakeFixed.text(),
	}
	var entry library.Entry
	var err error
	switch asks := !edit.IsZero() || in.Answer != ""; {
	case in.Undo && asks:
		err = invalid("undo goes alone")
	case in.Undo:
		entry, err = s.library.Undo(in.Skill, 0)
	case asks:
		entry, err = s.teacher.Edit(ctx, in.Skill, edit, in.Answer)
	default:
		entry, err = s.library.Get(in.Skill)
		err = s.library.WithNearIDs(in.Skill, err)
	}
	if err != nil {
		return editOutput{}, err
	}
	return editOutput{entry.Revision(), untrusted}, nil
}
