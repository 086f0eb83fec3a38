package server

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

type manyInput struct {
	Skill  string       `json:"skill,omitempty"`
	Steps  []manyStep   `json:"steps,omitempty"`
	Chain  string       `json:"chain,omitempty"`
	Site   string       `json:"site,omitempty"`
	Each   []manyValues `json:"each,omitempty"`
	Inputs manyValues   `json:"inputs,omitempty"`
	rows.Query
	Pages  int     `json:"pages,omitempty"`
	SaveTo string  `json:"save_to,omitempty"`
	SaveAs string  `json:"save_as,omitempty"`
	Forget string  `json:"forget,omitempty"`
	DryRun bool    `json:"dry_run,omitempty"`
	Brief  bool    `json:"brief,omitempty"`
	Wait   *uint32 `json:"wait_seconds,omitempty"`
}

type manyStep struct {
	Skill  string            `json:"skill"`
	Site   string            `json:"site,omitempty"`
	Inputs manyValues        `json:"inputs,omitempty"`
	From   map[string]string `json:"from,omitempty"`
	rows.Query
}

// manyValues are inputValues whose schema is only "an object". run's spells the values out, and this tool has three.
type manyValues map[string]inputValue

func (values manyValues) text() map[string]string { return inputValues(values).text() }

// runMany runs a batch, or keeps the saved chains.
func (s *runTools) runMany(ctx context.Context, in manyInput) (outcome, error) {
	named := 0
	for _, isNamed := range []bool{in.Skill != "", in.Steps != nil, in.Chain != "", in.Forget != ""} {
		if isNamed {
			named++
		}
	}
	hasInputs := in.Each != nil || in.Inputs != nil
	switch {
	case named > 1 || named == 0 && (hasInputs || in.SaveAs != "" || in.Site != ""):
		return outcome{}, invalid("give one of skill, steps, chain and forget")
	case in.Forget != "" && (hasInputs || in.SaveAs != "" || in.DryRun), in.SaveAs != "" && in.DryRun:
		return outcome{}, invalid("forget goes alone, and save_as has no dry_run")
	case in.Forget != "":
		if err := s.batches.ForgetChain(in.Forget, batch.Caller{}); err != nil {
			return outcome{}, err
		}
		fallthrough
	case named == 0:
		chains, err := s.batches.Chains()
		return s.showChains("these chains are saved", chains...), err
	}
	plan, err := s.planOf(in)
	if err != nil {
		return outcome{}, err
	}
	if in.SaveAs != "" {
		chain, err := s.batches.SaveChain(in.SaveAs, plan, batch.Caller{})
		if err != nil || !hasInputs {
			return s.showChains("the chain is saved, and was not run", chain), err
		}
	}
	if in.DryRun {
		report, err := s.batches.DryRun(plan, batch.Caller{})
		return s.batchOutcome(report), err
	}
	id := batch.NewID()
	s.calls.Lock()
	c, err := s.beginBatch(id, in.Brief, func(ctx context.Context, caller batch.Caller) (batch.Report, error) {
		return s.batches.Start(ctx, id, plan, caller)
	})
	s.calls.Unlock()
	if err != nil {
		return outcome{}, err
	}
	o, err := await(ctx, c, waiting{in.Wait}.limit())
	if o.Call == "" {
		s.calls.release(c)
	}
	return o, err
}

func (s *runTools) planOf(in manyInput) (plan batch.Plan, err error) {
	plan = batch.Plan{Inputs: in.Inputs.text(), Query: in.Query, Pages: in.Pages, SaveTo: in.SaveTo}
	plan.Site.Address = in.Site
	if in.Each != nil {
		plan.Each = []map[string]string{}
	}
	for _, inputs := range in.Each {
		plan.Each = append(plan.Each, inputs.text())
	}
	for _, step := range in.Steps {
		plan.Steps = append(plan.Steps, batch.Step{
			Skill: step.Skill, Site: step.Site, Inputs: step.Inputs.text(), From: step.From, Query: step.Query,
		})
	}
	if in.Skill != "" {
		plan.Steps = []batch.Step{{Skill: in.Skill}}
	}
	if in.Chain != "" {
		plan.Steps, err = s.batches.Chain(in.Chain)
	}
	return plan, err
}

func (s *runTools) showChains(reason string, chains ...batch.Chain) outcome {
	o := stoppedAs(replay.Succeeded, reason)
	list, _ := encode(append([]batch.Chain{}, chains...)) // They hold only texts and numbers.
	s.results.show(&o, list, rows.Query{})
	return o
}

// A headway is how far a running batch has come.
type headway struct {
	latest atomic.Pointer[[2]int]
	// changed wakes the caller that waits. It misses changes that come faster than it can pass them on.
	changed chan struct{}
}

func (h *headway) set(done, total int) {
	h.latest.Store(&[2]int{done, total})
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// tell gives the latest counts to report, unless no item has ended.
func (h *headway) tell(report progress) {
	if at := h.latest.Load(); at != nil {
		report(at[0], at[1], fmt.Sprintf("%d of %d calls are done", at[0], at[1]))
	}
}

// beginBatch starts a call under a batch's own id. It needs the lock.
func (s *runTools) beginBatch(id string, brief bool, perform func(context.Context, batch.Caller) (batch.Report, error)) (*call, error) {
	c := &call{task: task{brief: brief}, id: id, headway: headway{changed: make(chan struct{}, 1)}}
	s.calls.drop(id)
	return c, s.calls.start(c, nil, func(ctx context.Context) (outcome, error) {
		report, err := perform(ctx, batch.Caller{Progress: c.headway.set})
		o := s.batchOutcome(report)
		o.brevity.wanted = brief
		return o, err
	})
}

// resumeBatch waits for a batch that is running here, repeats the answer of one that is over, and goes on with any other.
func (s *runTools) resumeBatch(ctx context.Context, id string, in resumeInput) (o outcome, err error) {
	if len(in.Inputs) > 0 {
		return o, invalid("a batch takes no more inputs; for other ones, call run_many")
	}
	s.calls.Lock()
	c := s.calls.byID[id]
	if c == nil || !c.running() && (c.outcome.Call != "" || c.err != nil) {
		c, err = s.beginBatch(id, c != nil && c.brief, func(ctx context.Context, caller batch.Caller) (batch.Report, error) {
			return s.batches.Resume(ctx, id, caller)
		})
	}
	s.calls.Unlock()
	if err != nil {
		return o, err
	}
	return await(ctx, c, in.limit())
}

func (s *runTools) cancelBatch(ctx context.Context, id string) (outcome, error) {
	s.calls.Lock()
	c := s.calls.byID[id]
	s.calls.Unlock()
	if c != nil {
		c.stop()
		<-c.ended
	}
	report, err := s.batches.Cancel(ctx, id)
	if errors.Is(err, batch.ErrNotFound) && c != nil {
		// It only read, and reached its end.
		return c.outcome, c.err
	}
	return s.batchOutcome(report), err
}

// batchOutcome puts a report in a tool's terms.
func (s *runTools) batchOutcome(r batch.Report) outcome {
	o := stoppedAs(r.Status, r.Reason)
	o.Call, o.Counts, o.Untrusted = r.Call, r.Counts, untrusted
	o.Via, o.Timing, o.TookMS = r.Via, r.Timing, r.Timing.TotalMS
	o.Cost.Site, o.Cost.Total = r.SiteFee, r.SiteFee
	for _, note := range r.Notes {
		o.Notes = append(o.Notes, advice.Plain(note))
	}
	switch {
	case r.Question != nil:
		o.Code = replay.CodeConfirmRequired
		o.awaitApproval(*r.Question)
	case r.Call != "":
		o.Next = r.Remedy.Then(advice.Plain("Then call resume with this call to do the rest, or cancel to drop it."))
	case r.Status == batch.Partial || r.Status == replay.Failed:
		o.Next = advice.Plain("Each item has its reason. Repeat only those that failed; run can mend a broken skill.")
	}
	if r.Status == replay.OutcomeUnknown {
		o.Next = advice.Plain("Look on the site before repeating an item whose outcome is unknown.").Then(o.Next)
	}
	results, _ := encode(r.Results) // They were encoded by their runs.
	s.results.show(&o, results, rows.Query{})
	return o
}
