package server

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// stating is the part of an input in which the teacher says whether a task reads or writes.
type stating struct {
	Effect string `json:"effect,omitempty" jsonschema:"read if the task changes nothing on the site, write if it does. Give it if you know."`
}

func (in stating) statement() (skill.Statement, error) {
	statement := skill.Statement{Says: in.Effect}
	if err := statement.Check(); err != nil {
		return skill.Statement{}, invalid("%v", err)
	}
	return statement, nil
}

type effectInput struct {
	skillInput
	Effect string `json:"effect" jsonschema:"read or write."`
}

type effectOutput struct {
	effects.Verdict
	Untrusted string `json:"untrusted"`
}

func (s skillTools) stateEffect(_ context.Context, in effectInput) (effectOutput, error) {
	verdict, err := s.library.StateEffect(in.Skill, "", in.Effect, library.ByModel)
	if errors.Is(err, library.ErrOnlyPerson) {
		err = invalid("%s", wording.Explain(err))
	}
	return effectOutput{verdict, untrusted}, err
}
