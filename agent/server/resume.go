package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

type callInput struct {
	Call string `json:"call"`
}

type resumeInput struct {
	callInput
	Inputs inputValues `json:"inputs,omitempty" jsonschema:"Only what is new or changed."`
	waiting
}

// resume gives the same outcome again for a call that is over, so a write whose answer was lost is not repeated.
func (s *runTools) resume(ctx context.Context, in resumeInput) (outcome, error) {
	if id, ok := batch.IDIn(in.Call); ok {
		return s.resumeBatch(ctx, id, in)
	}
	c, err := s.advance(in.Call, in.Inputs.text())
	if err != nil {
		return outcome{}, err
	}
	return await(ctx, c, in.limit())
}

// advance returns the call to wait for, which is a new one if the named one can go on.
func (s *runTools) advance(id string, inputs map[string]string) (*call, error) {
	s.calls.Lock()
	defer s.calls.Unlock()
	c, err := s.find(id)
	if err != nil {
		return nil, err
	}
	next := &call{}
	changed := !isPartOf(inputs, c.intent.Inputs)
	if c.running() || !c.outcome.paused() {
		if changed {
			return nil, invalid("the call is not waiting for inputs; for other ones, call run")
		}
		return c, nil
	}
	next.task = c.with(inputs)
	if c.outcome.question == "" {
		return next, s.resolve(next, c)
	}
	if changed {
		// Changed inputs need a new approval, so the old one is dropped. If it is gone already, another process may
		// have sent the write, and the error says so.
		if err := s.approvals.Deny(c.id); err != nil {
			return nil, err
		}
		return next, s.resolve(next, c)
	}
	parked, err := s.approvals.Get(c.id)
	if err != nil || !parked.Approved {
		return c, err
	}
	next.approved = true
	return next, s.begin(next, c, func(ctx context.Context) (resolve.Resolution, error) { return s.approvals.Run(ctx, c.id) })
}

// find also knows a call that another process has parked. It needs the lock.
func (s *runTools) find(id string) (*call, error) {
	if c := s.calls.byID[id]; c != nil {
		return c, nil
	}
	parked, err := s.approvals.Get(id)
	if errors.Is(err, approval.ErrNotFound) {
		return nil, errNoCall
	} else if err != nil {
		return nil, err
	}
	c := &call{task: task{intent: parked.Call()}, id: id, stop: func() {}, ended: make(chan struct{})}
	c.outcome = stoppedAs(replay.InputRequired, "the person has not answered yet")
	c.outcome.Skill, c.outcome.Code = parked.Skill, replay.CodeConfirmRequired
	c.outcome.awaitApproval(parked)
	close(c.ended)
	s.calls.keep(id, c)
	return c, nil
}

func (o *outcome) awaitApproval(parked approval.Approval) {
	o.Call, o.question, o.mayBeRead = parked.ID, parked.Question, parked.MayBeRead
	o.Next = advice.Textf("Only the person can approve this. "+
		"Ask them to run `wayfare approve %s` in a terminal of their own, then call resume.", parked.ID)
	if parked.MayBeRead {
		o.Next = o.Next.Then(advice.Plain("They can say there that the skill only reads. So can you, with set_effect, " +
			"if you taught it."))
	}
}

// with returns a paused call's task, with more inputs. Changing an input drops the choices that were made under it.
func (c *call) with(inputs map[string]string) task {
	t, all := c.task, map[string]string{}
	if used := c.outcome.Used; used != nil {
		// The call asks for inputs under the skill's own names, so the earlier inputs take those names too.
		t.intent.Inputs = used.Inputs
	}
	maps.Copy(all, t.intent.Inputs)
	for name, value := range inputs {
		if before, was := t.intent.Inputs[name]; was && before != value {
			maps.DeleteFunc(all, func(name, _ string) bool { return slices.Contains(t.choices, name) })
		}
	}
	maps.Copy(all, inputs)
	if choice := c.outcome.Choice; choice != nil {
		t.choices = append(slices.Clone(t.choices), choice.Name)
	}
	t.intent.Inputs, t.intent.Skill = all, cmp.Or(c.outcome.Skill, t.intent.Skill)
	t.intent.Not, t.intent.NoneFits = nil, false
	return t
}

func isPartOf(part, whole map[string]string) bool {
	for name, value := range part {
		if other, ok := whole[name]; !ok || other != value {
			return false
		}
	}
	return true
}

func (s *runTools) cancel(ctx context.Context, in callInput) (outcome, error) {
	if id, ok := batch.IDIn(in.Call); ok {
		return s.cancelBatch(ctx, id)
	}
	for {
		s.calls.Lock()
		c, err := s.find(in.Call)
		if err != nil || !c.running() {
			defer s.calls.Unlock()
			if err != nil {
				return outcome{}, err
			}
			return s.abandon(c)
		}
		s.calls.Unlock()
		c.stop()
		// The call may have paused just now, and even been resumed as a new call, so the loop looks it up again.
		<-c.ended
	}
}

// abandon drops a call that has ended, if it is paused. It needs the lock.
func (s *runTools) abandon(c *call) (outcome, error) {
	if !c.outcome.paused() {
		return c.outcome, c.err
	}
	if c.outcome.question != "" {
		if err := s.approvals.Deny(c.id); err != nil {
			return outcome{}, err
		}
	}
	dropped := &call{
		task: c.task, id: c.id, stop: c.stop, ended: c.ended, outcome: stoppedAs(replay.Cancelled, "the call was dropped"),
	}
	s.calls.replace(c, dropped)
	return dropped.outcome, nil
}
