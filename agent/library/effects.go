package library

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A Speaker is who says what a skill does.
type Speaker int

// The speakers, from the least trusted.
const (
	// ByModel is a caller of MCP or the local API. It can settle a skill that was taught here. Of a bought
	// one it knows only what the seller says, and a seller's words may not make a skill a read.
	ByModel Speaker = iota
	// ByCommand is the command line, which can confirm any write, and so can settle a bought skill too.
	ByCommand
	// ByPerson has seen the evidence and answered a question, and so can overrule it.
	ByPerson
)

// ErrOnlyPerson means that a statement was not kept, because only the person can make it.
var ErrOnlyPerson = errors.New("only the person can say that this skill reads")

// StateEffect keeps a statement that an installed skill reads or writes, and returns the verdict that follows.
// If digest is set, the statement is about that version only. It lasts for as long as the skill's requests stay the same.
func (lib *Library) StateEffect(id, digest, says string, by Speaker) (verdict effects.Verdict, err error) {
	statement := skill.Statement{Says: says, ByPerson: by == ByPerson}
	if says == "" || statement.Check() != nil {
		return verdict, fmt.Errorf(`%w: the effect must be "read" or "write"`, home.ErrInvalid)
	}
	err = lib.home.Locked("skills", func() error {
		entry, err := lib.Get(id)
		if err != nil {
			return err
		}
		if digest != "" && digest != entry.Digest() {
			return fmt.Errorf("%w: the skill has changed since it was shown", home.ErrInvalid)
		}
		if verdict = effects.Of(entry.Skill); says == skill.SaysRead {
			if err := mayCallItARead(entry, verdict, by); err != nil || verdict.Effect == effects.Reads {
				return err
			}
		}
		entry.Skill = effects.WithStatement(entry.Skill, statement)
		verdict = effects.Of(entry.Skill)
		return lib.save(entry)
	})
	return verdict, lib.WithNearIDs(id, err)
}

func mayCallItARead(entry Entry, verdict effects.Verdict, by Speaker) error {
	var why string
	switch {
	case verdict.Effect == effects.Writes && by != ByPerson:
		why = "there is evidence of a write (" + strings.Join(verdict.Evidence, "; ") + ")"
	case verdict.Effect == effects.Unproven && by == ByModel && entry.Source.GuardedBy() != "":
		why = "it was bought"
	default:
		return nil
	}
	return advice.With(fmt.Errorf("%w, since %s", ErrOnlyPerson, why),
		advice.Remedy{Kind: advice.OverruleEvidence, Skill: entry.Skill.ID})
}

// WithStatementOf carries the user's statement about an old version over to a new one, if it still holds. "Write"
// always does. "Read" was said of particular requests and evidence, so it is dropped when either changes.
func WithStatementOf(old, s *skill.Skill) *skill.Skill {
	said, now := old.Local.Effects.Statement, s.Local.Effects.Statement
	switch {
	case said.Says == skill.SaysWrite && !now.ByPerson:
	case said.Says == skill.SaysRead && now.Says != skill.SaysWrite && sameRequests(old, s) && sameEvidence(old, s):
	default:
		return s
	}
	return effects.WithStatement(s, said)
}

func sameRequests(a, b *skill.Skill) bool {
	return slices.EqualFunc(a.Requests(), b.Requests(), func(x, y skill.Step) bool {
		sameRoute := x.Method == y.Method && x.Origin == y.Origin && x.Path == y.Path
		sameValues := slices.Equal(x.Query, y.Query) && slices.Equal(x.Headers, y.Headers)
		return sameRoute && sameValues && reflect.DeepEqual(x.Body, y.Body) && reflect.DeepEqual(x.Receive, y.Receive)
	}) && slices.EqualFunc(a.Inputs, b.Inputs, func(x, y skill.Input) bool { return x.Name == y.Name && x.Default == y.Default })
}

func sameEvidence(a, b *skill.Skill) bool {
	return slices.Equal(effects.Of(effects.WithStatement(a, skill.Statement{})).Evidence,
		effects.Of(effects.WithStatement(b, skill.Statement{})).Evidence)
}

// AsRepairOf prepares a skill that was learned to replace a broken one. It may have been learned with the old
// description as its intent. That description may be a seller's, and a seller's words must not make a POST count as a
// read, so the old skill's own intent is put back.
func AsRepairOf(old, s *skill.Skill) *skill.Skill {
	if strings.HasPrefix(strings.Join(strings.Fields(old.Description), " "), s.Local.Effects.Intent) {
		s.Local.Effects.Intent = old.Local.Effects.Intent
	}
	return WithStatementOf(old, s)
}

// judgeStoredEarlier fills in the record of teaching for a skill that an earlier release learned here, which stored
// none.
func judgeStoredEarlier(s *skill.Skill, from Source) {
	if s.Local.Effects.Taught || from.Bought() {
		return
	}
	if effects.MarkTaughtEarlier(s); from.MendedFrom != "" {
		s.Local.Effects.Intent = ""
	}
}
