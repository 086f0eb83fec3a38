package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/travel"
	"github.com/wayfare-market/wayfare/verify/ground"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// maxSessionWrites bounds the writes of one review or check. The proof of a repair, which runs two versions in turn,
// takes the most.
const maxSessionWrites = 120

// A writeTrial is one run of a write on a ground, between two reads.
type writeTrial struct {
	*Session
	skill  *skill.Skill
	inputs map[string]string
	plan   readback.Plan
	// reader is nil if a page shows the write, and setup if nothing is made first.
	reader, setup *skill.Skill
}

// proveWrite passes if the write succeeds, and the read shows the change that the probe's plan calls for.
func (session *Session) proveWrite(ctx context.Context, s *skill.Skill, probe map[string]string) Verdict {
	inputs, plan := readback.Split(probe)
	if plan == nil {
		return Verdict{Status: Inconclusive, Code: CodeReadBack, Reason: "the probe's read-back cannot be read"}
	}
	t := writeTrial{Session: session, skill: s, inputs: inputs, plan: *plan}
	var refused *refusal
	if t.reader, refused = t.helper(ctx, plan.Skill); refused != nil {
		return refused.verdict()
	}
	if t.setup, refused = t.helper(ctx, plan.Setup); refused != nil {
		return refused.verdict()
	}
	v, refused := t.run(ctx)
	if refused != nil {
		return v.as(refused.status, refused.code, refused.reason)
	}
	return v
}

func (t writeTrial) run(ctx context.Context) (v Verdict, refused *refusal) {
	values := t.stay.newValues()
	values.Declare(t.skill, t.inputs)
	if refused = t.makeRecord(ctx, values); refused != nil {
		return v, refused
	}
	// A second record tells a skill that removes the one which it is given from one that removes the latest, or all.
	var bystander *readback.Values
	if t.plan.Gone && t.plan.NamesRecord(t.inputs) {
		bystander = t.stay.newValues()
		if refused = t.makeRecord(ctx, bystander); refused != nil {
			return v, refused
		}
	}
	inputs, err := values.Fill(t.inputs)
	if err != nil {
		return v, &refusal{Inconclusive, CodeReadBack, err.Error()}
	}
	before, refused := t.read(ctx, values)
	if refused != nil {
		return v, refused
	}
	appear, vanish := t.plan.Changes(t.inputs)
	// A read may repeat what it was asked for, as a wiki does with the name of a page that is missing. That proves nothing.
	appear = slices.DeleteFunc(appear, before.shows)
	if len(appear)+len(vanish) == 0 || !all(vanish, before.shows) {
		return v, &refusal{Inconclusive, CodeReadBack,
			"before the write, the read-back must lack the values that are to appear, and show those that are to go"}
	}
	if v = t.write(ctx, t.skill, inputs); v.Status != Passed {
		return v, nil
	}
	after, refused := t.read(ctx, values)
	switch {
	case refused != nil:
		return v, refused
	case !all(appear, after.shows):
		missing := slices.DeleteFunc(appear, after.shows)
		return v, &refusal{Failed, CodeNotShown, "the site accepted the write, and the read-back does not show " + missing[0]}
	case slices.ContainsFunc(vanish, after.shows):
		return v, &refusal{Failed, CodeNotShown, "the site accepted the write, and the read-back still shows the setup's record"}
	case bystander == nil:
		return v, nil
	}
	other, refused := t.read(ctx, bystander)
	if refused == nil && !all(vanish, other.shows) {
		refused = &refusal{Failed, CodeNotShown, "the write also took away a record that it was not given"}
	}
	return v, refused
}

func all(names []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(name) })
}

// helper returns a listed skill that the plan names, for the installation on which the trial runs.
func (t writeTrial) helper(ctx context.Context, id string) (*skill.Skill, *refusal) {
	if id == "" {
		return nil, nil
	}
	s, err := t.prober.Grounds.Skill(ctx, id)
	if err != nil {
		return nil, errGroundsUnread
	}
	if s != nil && travel.Home(s).Origin != t.stay.Origin {
		s, err = travel.To(s, travel.Home(t.skill))
	}
	if s == nil || err != nil || ground.CheckSkill(s) != nil {
		return nil, &refusal{Inconclusive, CodeReadBack, fmt.Sprintf("the read-back needs %s, which the market cannot run here", id)}
	}
	return s, nil
}

func (t writeTrial) write(ctx context.Context, s *skill.Skill, inputs map[string]string) Verdict {
	writes := max(1, WritingSteps(s))
	allowed := t.stay.writes+writes <= maxSessionWrites
	if allowed {
		var err error
		if allowed, err = t.prober.Grounds.Spend(ctx, t.stay.Origin, writes, !t.isCheck); err != nil {
			return errGroundsUnread.verdict()
		}
	}
	if !allowed {
		return Verdict{Status: Inconclusive, Code: CodeGroundSpent,
			Reason: "the proving ground has had all the writes that it may get for now; try again tomorrow"}
	}
	t.stay.writes += writes
	return t.runAs(ctx, s, inputs, true)
}

func (t writeTrial) makeRecord(ctx context.Context, values *readback.Values) *refusal {
	if t.setup == nil {
		return nil
	}
	values.Declare(t.setup, t.plan.SetupInputs)
	inputs, err := values.Fill(t.plan.SetupInputs)
	if err != nil {
		return &refusal{Inconclusive, CodeReadBack, err.Error()}
	}
	v := t.write(ctx, t.setup, inputs)
	if v.Status != Passed {
		return helperFailed("setup", v)
	}
	values.SetMade(v.Answer)
	return nil
}

// helperFailed gives only the code. The reason may name a helper's paths, which the publisher has not bought.
func helperFailed(helper string, v Verdict) *refusal {
	code := CodeReadBack
	if v.Code == CodeGroundSpent || isTemporary(v.Code) {
		code = v.Code
	}
	return &refusal{Inconclusive, code, fmt.Sprintf("the %s did not work (%s)", helper, v.Code)}
}

// A reading is what the read-back gave at one moment.
type reading struct {
	text   string
	values *readback.Values
}

func (r reading) shows(fresh string) bool { return strings.Contains(r.text, r.values.Fresh(fresh)) }

// absentCodes are how a read says that there is no such record.
var absentCodes = []replay.Code{CodeEmpty, replay.CodeNotFound, replay.CodeNoMatch}

func (t writeTrial) read(ctx context.Context, values *readback.Values) (reading, *refusal) {
	reader := t.reader
	inputs, err := values.Fill(t.plan.Inputs)
	switch {
	case err != nil:
	case reader == nil:
		reader, inputs, err = readback.PageReader(t.skill, travel.Home(t.skill), t.plan.Page, t.inputs, values)
	case MayBeSearch(reader):
		// The market lists it as a read only because the site's page shows it to be a search.
		reader = effects.WithStatement(reader, skill.Statement{Says: skill.SaysRead})
	}
	if err != nil {
		return reading{}, &refusal{Inconclusive, CodeReadBack, t.stay.Hide(err.Error())}
	}
	v := t.runAs(ctx, reader, inputs, false)
	if t.reader == nil && v.Code == replay.CodeChanged {
		// The address gives no HTML, but it may give JSON or plain text.
		reader.Outcome = skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}}
		v = t.runAs(ctx, reader, inputs, false)
	}
	switch {
	case v.Status == Passed && t.reader == nil && len(v.docs) > 0:
		// A page may show a value only in its markup, as a settings form does.
		return reading{strings.ToLower(string(v.Answer) + v.docs[len(v.docs)-1].Text()), values}, nil
	case v.Status == Passed:
		return reading{strings.ToLower(string(v.Answer)), values}, nil
	case slices.Contains(absentCodes, v.Code):
		return reading{"", values}, nil
	default:
		return reading{}, helperFailed("read-back", v)
	}
}
