package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay/advice"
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
	// KeepOpen leaves the page open for a further example.
	KeepOpen bool `json:"-"`
	// OfferSecond leaves it open, for a short while, if a second example would settle something about a read.
	OfferSecond bool `json:"-"`
}

// Finish returns the answer, learns the skill and ends the session, unless the result names the session as still open.
// Finishing it again then gives a further example. With ErrNotLearned the rest of the result is good. After any other
// error the session is still open.
func (ps *Pages) Finish(ctx context.Context, session string, finish Finish) (browsed Browsed, err error) {
	var unlearned error
	err = ps.use(ctx, session, func(p *Session) error {
		finish = p.examples.complete(finish)
		done, err := p.finish(ctx, finish)
		if err != nil {
			return err
		}
		// The proof runs over HTTP, and so needs the sign-in from the vault.
		unkept := p.KeepSignIns()
		if browsed, unlearned = p.teacher.learnSession(ctx, p, done, finish); unkept != nil {
			browsed.Notes = append(browsed.Notes, advice.Textf("The sign-in was not saved in the vault: %v.", unkept))
		}
		isOffered := finish.OfferSecond && browsed.wantsSecondExample() && !done.isRepeat
		// A bounty names its own examples, and opens a page for each.
		if p.finished = p.Request.Fixed || !finish.KeepOpen && !isOffered; !p.finished {
			browsed.Session = p.ID
			p.spare.Store(!finish.KeepOpen)
		}
		return nil
	})
	if err != nil {
		return Browsed{}, err
	}
	if browsed.Session == "" {
		_ = ps.Close(session) // Another call may have closed it just now.
	}
	return browsed, unlearned
}

// learnSession learns the skill of a session's task, and offers it for sharing.
func (t *Teacher) learnSession(ctx context.Context, p *Session, done recordedTask, finish Finish) (Browsed, error) {
	if p.Repairs != nil && strings.TrimSpace(done.Recording.Answer) == "" {
		return Browsed{}, fmt.Errorf(
			"%w: an empty answer cannot mend a skill, so do the task with inputs that find something", ErrNotLearned)
	}
	browsed, err := t.learnRecorded(ctx, done, learnOptions{from: p.From, repairs: p.Repairs})
	browsed = masked(p.Tab, browsed)
	entry, absent := t.library.Get(browsed.Skill)
	if err != nil || absent != nil {
		return browsed, p.MaskError(err)
	}
	p.examples.overHTTP = !entry.Skill.Rendered
	browsed.Outline = correct.OutlineOf(entry.Skill, p.Mask)
	if p.Request.Intent != "" {
		t.library.NoteServed(entry, p.Request.Intent)
	}
	if t.sharer == nil {
		return browsed, nil
	}
	shared := publish.Offer{Described: strings.TrimSpace(finish.Description) != "", Avoid: done.Recording.Inputs}
	if p.Repairs != nil && p.Repairs.Skill.ID == browsed.Skill {
		shared.Replaces = t.library.Usages().ListedID(*p.Repairs)
	}
	if note := t.sharer.Share(ctx, browsed.Skill, shared); !note.IsZero() {
		browsed.Notes = append(browsed.Notes, note)
	}
	return browsed, nil
}

func (p *Session) finish(ctx context.Context, finish Finish) (done recordedTask, err error) {
	if p.Request.Fixed {
		finish = Finish{Answer: finish.Answer}
	}
	done.intent = cmp.Or(strings.TrimSpace(finish.Description), p.Request.Intent)
	inputs := map[string]string{}
	maps.Copy(inputs, p.Request.Inputs)
	maps.Copy(inputs, finish.Inputs)
	if err = checkInputNames(inputs); len(done.intent) > MaxIntentBytes {
		err = fmt.Errorf("a description has at most %d bytes", MaxIntentBytes)
	}
	if err != nil {
		return done, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	p.Capture.SetInputs(inputs)
	defer p.Capture.SetInputs(p.Request.Inputs)
	if err := p.look(ctx); err != nil {
		return done, err
	}
	if wall := browser.WallOf(p.View); wall != "" && finish.Answer == "" {
		return done, fmt.Errorf("%w: the page is a wall (%s), and holds no answer", home.ErrInvalid, wall)
	}
	var answer capture.Step
	if finish.Answer != "" {
		target, err := p.Capture.Locate(ctx, finish.Answer, "")
		if err != nil {
			return done, fmt.Errorf("%w: the answer: %w", home.ErrInvalid, err)
		}
		answer = capture.Step{Selector: target.Selector, Value: target.Text}
	}
	var unreadable error
	done.Result, err = p.Capture.Finish(ctx, answerAt(answer))
	done.site, unreadable = skill.SiteOf(p.View.WebURL)
	if err = errors.Join(err, unreadable); err != nil {
		return done, err
	}
	done.Recording.Statement = finish.Statement
	p.NoteSignIn(&done.Recording, done.site)
	done.steps = p.TaskDone(done.Recording, done.intent, answerAt(answer.Generalized(done.Recording.Inputs)))
	done.steps.Ending = done.steps.EndingAt(p.Mask(p.View.URL), done.Recording.Answer, done.Recording.Inputs)
	return p.examples.add(done, finish)
}

func answerAt(where capture.Step) string {
	if where.Value == "" {
		return where.Selector
	}
	return where.Selector + " with " + where.Value
}

func masked(t *browser.Tab, browsed Browsed) Browsed {
	browsed.Answer, browsed.Inputs = t.Mask(browsed.Answer), maps.Clone(browsed.Inputs)
	browsed.Downloads = t.KeepDownloads()
	for name, value := range browsed.Inputs {
		browsed.Inputs[name] = t.Mask(value)
	}
	if ask := browsed.SecondExample; ask != nil {
		ask.Suggested = t.Mask(ask.Suggested)
		browsed.Notes = append(browsed.Notes, advice.Plain(ask.String()))
	}
	return browsed
}
