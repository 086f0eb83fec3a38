package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/agent/approval"
	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/rows"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// longestWait is under the minute after which many hosts give up on a tool.
const longestWait = 50 * time.Second

// running is the status of a call that has outlasted its caller's wait.
const running replay.Status = "running"

// runTools start calls, and go on with those that have paused.
type runTools struct {
	resolver  *resolve.Resolver
	approvals *approval.Store
	batches   *batch.Runner
	pages     *teach.Pages
	results   *results
	calls     calls
}

type runInput struct {
	Intent   string        `json:"intent,omitempty" jsonschema:"The task in a few words, without its values, such as: search plants by word. It may be sent to the market."`
	Skill    string        `json:"skill,omitempty" jsonschema:"An id from discover or candidates. With the intent, the choice is remembered."`
	Not      []string      `json:"not,omitempty" jsonschema:"Ids of skills that do not serve this intent. It is remembered."`
	NoneFits bool          `json:"none_fits,omitempty" jsonschema:"No candidate fits: go on to a bounty or the browser."`
	URL      string        `json:"url,omitempty" jsonschema:"A page of the site. Give it if you know it."`
	Site     string        `json:"site,omitempty" jsonschema:"Run the skill on another installation: its origin, with any path prefix."`
	Dummies  []inputValues `json:"dummy_inputs,omitempty" jsonschema:"Five made-up sets of inputs that have an answer. If the person allows bounties and no skill fits, these, the intent and the url are published for a stranger to learn."`
	Expected []string      `json:"dummy_answers,omitempty" jsonschema:"For each dummy, short public text that only its right answer holds, such as its price. Without these, you judge the delivery."`
	runOptions
}

type runOptions struct {
	Inputs inputValues `json:"inputs,omitempty" jsonschema:"The task's values, by name. They go only to the site."`
	Fields []string    `json:"fields,omitempty" jsonschema:"Return only these fields, such as name or rows.price."`
	Where  []string    `json:"where,omitempty" jsonschema:"Keep rows that meet all, as: price < 10. Also = != <= > >= contains, or."`
	Sort   string      `json:"sort,omitempty" jsonschema:"A field; -price puts the largest first."`
	Limit  int         `json:"limit,omitempty"`
	Pages  int         `json:"pages,omitempty" jsonschema:"Join up to this many of the site's pages."`
	SaveTo string      `json:"save_to,omitempty" jsonschema:"For a file result: an allowed folder, or a new file in one."`
	MaxAge uint32      `json:"max_age_seconds,omitempty" jsonschema:"Accept a result this old, from a call that set this too."`
	DryRun bool        `json:"dry_run,omitempty" jsonschema:"List the requests, send none to the site, and buy nothing."`
	Brief  bool        `json:"brief,omitempty" jsonschema:"Shorten a success."`
	waiting
}

type waiting struct {
	Wait *uint32 `json:"wait_seconds,omitempty" jsonschema:"After this long, at most 50, return the status running."`
}

func (w waiting) limit() time.Duration {
	if w.Wait == nil {
		return longestWait
	}
	return min(time.Duration(*w.Wait)*time.Second, longestWait)
}

// An outcome is how a call stands.
type outcome struct {
	resolve.Resolution
	// Answer takes the place of the resolution's whole result.
	Answer json.RawMessage `json:"result,omitempty"`
	position
	Rows   *rows.Counts          `json:"rows,omitempty" jsonschema:"What where, sort and limit did."`
	Counts map[replay.Status]int `json:"counts,omitempty" jsonschema:"How many calls of a batch have each status."`
	Call   string                `json:"call,omitempty" jsonschema:"The id for resume and cancel."`
	// question is for the person, if the call waits for an approval.
	question string
	// mayBeRead says that the person may also answer that the skill only reads.
	mayBeRead bool
	brevity   brevity
	Untrusted string `json:"untrusted,omitempty"`
}

func (o outcome) paused() bool { return o.Status == replay.InputRequired && o.Call != "" }

func stoppedAs(status replay.Status, reason string) (o outcome) {
	o.Status, o.Reason = status, reason
	return o
}

func (s *runTools) run(ctx context.Context, in runInput) (outcome, error) {
	t := in.task()
	t.intent.Text, t.intent.Skill, t.intent.URL = in.Intent, in.Skill, in.URL
	t.intent.Not, t.intent.NoneFits = in.Not, in.NoneFits
	t.intent.Expected, t.intent.Site.Address = in.Expected, in.Site
	for _, dummy := range in.Dummies {
		t.intent.Dummies = append(t.intent.Dummies, dummy.text())
	}
	return s.perform(ctx, t, in.limit())
}

func (in runOptions) task() task {
	query := rows.Query{Fields: in.Fields, Where: in.Where, Sort: in.Sort, Limit: in.Limit}
	return task{query: query, brief: in.Brief && !in.DryRun, intent: resolve.Intent{
		MaxAge: time.Duration(in.MaxAge) * time.Second,
		Call:   replay.Call{Inputs: in.Inputs.text(), Pages: in.Pages, DryRun: in.DryRun, SaveTo: in.SaveTo},
	}}
}

func (s *runTools) perform(ctx context.Context, t task, wait time.Duration) (outcome, error) {
	if err := t.query.Check(); err != nil {
		return outcome{}, invalid("%v", err)
	}
	c := &call{task: t}
	s.calls.Lock()
	err := s.resolve(c, nil)
	s.calls.Unlock()
	if err != nil {
		return outcome{}, err
	}
	o, err := await(ctx, c, wait)
	if o.Call == "" {
		s.calls.release(c)
	}
	return o, err
}

// resolve starts a call, with no confirmation. It needs the lock.
func (s *runTools) resolve(c, earlier *call) error {
	return s.begin(c, earlier, func(ctx context.Context) (resolve.Resolution, error) { return s.resolver.Resolve(ctx, c.intent) })
}

func (s *runTools) begin(c, earlier *call, perform func(context.Context) (resolve.Resolution, error)) error {
	return s.calls.start(c, earlier, func(ctx context.Context) (outcome, error) {
		r, err := perform(ctx)
		switch {
		case len(r.Effects) > 0 && err != nil:
			// An error alone would be shown as a call that did nothing.
			r.Notes = append(r.Notes, advice.Textf("After the write was sent: %v", err))
		case ctx.Err() != nil && (errors.Is(err, context.Canceled) || r.Status == replay.InputRequired):
			if r.Page != nil {
				_ = s.pages.Close(r.Page.Session)
			}
			o := stoppedAs(replay.Cancelled, "the call was cancelled")
			o.Cost = r.Cost
			return o, nil
		case err != nil:
			return outcome{}, err
		}
		return s.conclude(ctx, c, r)
	})
}

// await stops the call if its caller goes away, unless it was approved: the person
// may take most of a host's patience to answer, and a write cut short has no known outcome.
func await(ctx context.Context, c *call, limit time.Duration) (outcome, error) {
	timeout, told := time.After(limit), 0
	report := func(done, total int, message string) {
		// MCP wants each report to be higher than the one before.
		if done > told {
			told = done
			progressOf(ctx)(done, total, message)
		}
	}
	for c.running() {
		select {
		case <-c.ended:
		case <-c.headway.changed:
		case <-ctx.Done():
			if c.approved {
				return stillRunning(c), nil
			}
			c.stop()
			<-c.ended
		case <-timeout:
			if c.running() {
				return stillRunning(c), nil
			}
		}
		c.headway.tell(report)
	}
	return c.outcome, c.err
}

func stillRunning(c *call) outcome {
	o := stoppedAs(running, "the call has not ended yet")
	c.headway.tell(func(_, _ int, message string) { o.Reason = message })
	o.Call, o.Next = c.id, advice.Plain("Call resume with this call to wait for it, or cancel to stop it.")
	return o
}

// conclude puts a resolution in a tool's terms.
func (s *runTools) conclude(ctx context.Context, c *call, r resolve.Resolution) (outcome, error) {
	o := outcome{Resolution: r, Untrusted: untrusted, brevity: brevity{c.brief, c.intent.Skill}}
	o.Resume, o.Result.Result = "", nil

	switch {
	case r.Status == replay.Succeeded:
		s.results.show(&o, r.Result.Result, c.query)
	case r.Status != replay.InputRequired:
	case r.Code == commission.CodeFitUnconfirmed:
		first, _ := s.results.open(r.Result.Result)
		o.Answer, o.position, o.Next = first.Value, first.position, advice.Plain(lookAtTheDelivery)
	case r.Page != nil && c.cannotBrowse:
		_ = s.pages.Close(r.Page.Session) // It may have been left idle.
		o.Status, o.Code, o.Page = replay.Failed, replay.CodeChanged, nil
		o.Next = advice.Plain("Call run with this skill on Wayfare's main server, whose browse tools can mend it.")
	case r.Page != nil:
		o.Next = advice.Plain(onThePage)
	case r.Code == replay.CodeConfirmRequired:
		parked, err := s.approvals.Park(ctx, c.id, c.intent, r)
		if err != nil {
			return outcome{}, err
		}
		o.awaitApproval(parked)
	case r.Code == replay.CodeMissingInput:
		o.Call, o.Next = c.id, advice.Plain("Call resume with this call, and the missing inputs.")
	case r.Code == replay.CodeChoiceRequired:
		o.Call, o.Next = c.id, advice.Plain("Call resume with this call, and one option's value as the input that the choice names.")
	}
	return o, nil
}

// show puts in an outcome what a query leaves of its result.
func (rs *results) show(o *outcome, whole json.RawMessage, query rows.Query) {
	view, err := query.Apply(whole)
	switch {
	case err == nil:
	case len(o.Effects) > 0 || o.Empty:
		// A write that was reported as failed would be sent again.
		query, view = rows.Query{}, rows.View{Value: whole, Note: fmt.Sprintf("No rows were chosen: %v.", err)}
	default:
		o.Status, o.Code, o.Reason = replay.Failed, rows.CodeInvalidQuery, err.Error()
		o.Next = advice.Plain("Correct where or sort, and call again.")
		if long := rs.keep(whole, whole, rows.Query{}); long != nil {
			o.Cursor = long.cursorOf(1)
			o.Next = advice.Plain("The site did answer. Call read_result with this cursor and the corrected query.")
		}
		return
	}
	first, note := rs.openView(whole, view, query)
	o.Answer, o.position, o.Rows = first.Value, first.position, view.Counts
	if note != "" {
		o.Notes = append(o.Notes, advice.Plain(note))
	}
	if o.More && view.Counts != nil {
		o.Notes = append(o.Notes, advice.Plain(rows.OnlyPagesRead))
	}
	if o.Cursor != "" {
		o.Next = advice.Plain(readOn).Then(o.Next)
	}
}
