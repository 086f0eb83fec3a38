package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
)

// A Finish says what a page session's task was.
type Finish struct {
	// Description says what the skill does for any inputs. It may be published, so it holds nothing private.
	// Without one the session's intent serves, and is never published.
	Description string `json:"description,omitempty"`
	// Answer is the ref of the element that holds the result. Without one, the result is the page's text.
	Answer string `json:"answer,omitempty"`
	// Inputs name the values that were typed or chosen, besides those that the session was opened with.
	Inputs map[string]string `json:"inputs,omitempty"`
	// Statement is the teacher's word on whether the task reads or writes.
	Statement skill.Statement `json:"-"`
}

// FinishPage returns the answer, learns the skill and ends the session. With
// ErrNotLearned the rest of the result is good. After any other error the session is still open.
func (a *Agent) FinishPage(ctx context.Context, session string, finish Finish) (browsed Browsed, err error) {
	var done performance
	var p *pageSession
	err = a.pages.use(ctx, session, func(open *pageSession) (err error) {
		p = open
		done, err = p.finish(ctx, finish)
		p.finished = err == nil
		return err
	})
	if err != nil {
		return Browsed{}, err
	}
	_ = a.pages.end(session) // Another call may have closed it just now.

	if p.mends != nil && strings.TrimSpace(done.Recording.Answer) == "" {
		return Browsed{}, fmt.Errorf("%w: an empty answer cannot mend a skill, so do the task with inputs that find something", ErrNotLearned)
	}
	// A workshop proves its skill when it delivers, within robots.txt.
	forBounty := p.agent.workshop != nil
	browsed, err = p.agent.learnPerformed(ctx, done, lesson{from: p.from, mends: p.mends, proves: !forBounty})
	browsed = p.masked(browsed)
	entry, absent := a.installed(browsed.Skill)
	if err != nil || absent != nil || forBounty {
		return browsed, p.maskError(err)
	}
	if p.request.Intent != "" {
		a.noteServed(entry, p.request.Intent)
	}
	shared := offer{described: strings.TrimSpace(finish.Description) != "", avoid: done.Recording.Inputs}
	if p.mends != nil && p.mends.Skill.ID == browsed.Skill {
		shared.replaces = a.listedID(*p.mends)
	}
	if note := a.share(ctx, browsed.Skill, shared); !note.IsZero() {
		browsed.Notes = append(browsed.Notes, note)
	}
	return browsed, nil
}

func (p *pageSession) finish(ctx context.Context, finish Finish) (done performance, err error) {
	if p.agent.workshop != nil {
		// The bounty says what the task and its inputs are.
		finish = Finish{Answer: finish.Answer}
	}
	done.intent = cmp.Or(strings.TrimSpace(finish.Description), p.request.Intent)
	inputs := map[string]string{}
	maps.Copy(inputs, p.request.Inputs)
	maps.Copy(inputs, finish.Inputs)
	if err = checkInputNames(inputs); len(done.intent) > maxIntentBytes {
		err = fmt.Errorf("a description has at most %d bytes", maxIntentBytes)
	}
	if err != nil {
		return done, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	p.browser.SetInputs(inputs)
	defer p.browser.SetInputs(p.request.Inputs)
	if err := p.look(ctx); err != nil {
		return done, err
	}
	if wall := wallOf(p.view); wall != "" && finish.Answer == "" {
		return done, fmt.Errorf("%w: the page is a wall (%s), and holds no answer", ErrInvalid, wall)
	}
	var answer capture.Step
	if finish.Answer != "" {
		target, err := p.browser.Locate(ctx, finish.Answer, "")
		if err != nil {
			return done, fmt.Errorf("%w: the answer: %w", ErrInvalid, err)
		}
		answer = capture.Step{Selector: target.Selector, Value: target.Text}
	}
	var unreadable error
	done.Result, err = p.browser.Finish(ctx, answerAt(answer))
	done.site, unreadable = skill.SiteOf(p.view.URL)
	done.Recording.Statement = finish.Statement
	done.task = p.taskDone(done.Recording, done.intent, answerAt(answer.Generalized(done.Recording.Inputs)))
	return done, errors.Join(err, unreadable)
}

func answerAt(where capture.Step) string {
	if where.Value == "" {
		return where.Selector
	}
	return where.Selector + " with " + where.Value
}

func (t *tab) masked(browsed Browsed) Browsed {
	browsed.Answer, browsed.Inputs = t.mask(browsed.Answer), maps.Clone(browsed.Inputs)
	for name, value := range browsed.Inputs {
		browsed.Inputs[name] = t.mask(value)
	}
	return browsed
}
