package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/learn/trace"
)

const (
	// quietPeriod outlasts the pause that search boxes usually take before they call.
	quietPeriod = 500 * time.Millisecond
	// maxTextChange ends the wait for text that keeps changing with no traffic, as a clock does.
	maxTextChange = 2 * time.Second
	// maxSettle ends the wait for a page that never stops changing, or that holds a long poll.
	maxSettle = 10 * time.Second
	// bodyGrace is how long Finish waits for the bodies that it has asked for.
	bodyGrace = 5 * time.Second
)

// selectedText reads a text field's value, since its innerText is always empty.
const selectedText = `(selector, text) => {
	const shown = (` + findAll + `)(selector, text);
	const isField = (e) => e.localName === 'textarea' || e.localName === 'input' && /^(text|search|email|url|tel|number|date)$/.test(e.type);
	return shown.length ? shown.map((e) => isField(e) ? e.value : e.innerText ?? e.textContent).join('\n') : null;
}`

// Finish waits until the page stops changing, and returns the recording. The answer is
// the text of every element that where finds, written "SELECTOR [with TEXT]" as
// in a step. When where is empty, it is the selected text, else the page's. Once
// the window has been closed, it is the text last shown. If the task ends in a
// download, the answer is the file's name. The session stays open.
func (s *Session) Finish(ctx context.Context, where string) (Result, error) {
	script, err := answerScript(where, s.options.Inputs)
	if err != nil {
		return Result{}, fmt.Errorf("read the answer: %w", err)
	}
	r, called := s.recorder, time.Now()
	answer, shown, err := s.awaitAnswer(ctx, script, where)
	if errors.Is(err, errClosed) && s.options.Visible {
		r.locked(func() { answer = r.seen.text })
	} else if err != nil {
		return Result{}, fmt.Errorf("read the answer: %w", s.explain(ctx, err))
	}
	downloads := s.Downloads()
	if len(downloads) > 0 && downloads[len(downloads)-1].Arriving() && !s.options.Visible {
		return Result{}, errors.New("a download is still arriving: wait for it, then finish")
	}
	if s.options.Visible {
		shown = called
	}

	r.readCookies()
	r.locked(r.fetchUnread)
	grace, cancel := context.WithTimeout(ctx, bodyGrace)
	defer cancel()
	// A body that does not come in time is left out.
	_ = s.poll(grace, func() (idle bool, _ error) {
		r.locked(func() { idle = r.asking == 0 })
		return idle, nil
	})

	inputs := s.inputs()
	s.uploads.recorded = true
	r.mu.Lock()
	defer r.mu.Unlock()
	result := Result{Launch: s.launch, Omitted: r.room.omitted, Recording: trace.Recording{
		Exchanges: r.traffic.exchanges(), Storage: r.storage.sorted(), Clicks: slices.Clone(r.seen.clicks),
		Typed: slices.Clone(r.seen.allTyped), Inputs: inputs, Answer: strings.TrimSpace(answer), Uploads: s.uploads.names(),
		UploadHashes: s.uploads.hashesByName(),
	}}
	movedOn, byPerson := s.movedOn, s.options.Visible && !s.attended
	if clicks := r.seen.clicks; byPerson && len(clicks) > 0 {
		movedOn = clicks[len(clicks)-1].At
	}
	endInDownload(&result.Recording, downloads, movedOn, where != "" || byPerson)
	if !s.firstStep.IsZero() {
		result.Task = shown.Sub(s.firstStep)
	}
	return result, s.explain(ctx, ctx.Err())
}

// awaitAnswer reads the answer until it and the network are quiet, and says when the answer last changed.
func (s *Session) awaitAnswer(
	ctx context.Context, script *rod.EvalOptions, where string,
) (answer string, shown time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.StepTimeout+maxSettle)
	defer cancel()
	began, first, found := time.Now(), true, false
	isRested := func() (bool, error) {
		text, present, err := s.readAnswer(ctx, script)
		if err != nil {
			return false, err
		}
		if first && !s.lastStep.IsZero() {
			// Any time that the caller let pass before calling Finish is not counted as the browser's.
			shown = s.lastStep.Add(time.Since(began))
		} else if text != answer || present != found || first {
			shown = time.Now()
		}
		answer, found, first = text, present, false
		if !found {
			if err := s.interruption(); err != nil {
				return false, err
			}
			if time.Since(began) > s.options.StepTimeout {
				if where == "" {
					return false, timeoutError("the page to respond")
				}
				return false, fmt.Errorf("nothing visible matches %q after %s", where, s.options.StepTimeout)
			}
			return false, nil
		}
		var quiet time.Duration
		var downloading bool
		s.recorder.locked(func() {
			r := s.recorder
			downloading = slices.ContainsFunc(r.downloads.all, Download.Arriving)
			if opening := slices.ContainsFunc(r.pages, func(p attachment) bool { return !p.ready }); !opening && !downloading {
				quiet = time.Since(r.traffic.quietSince(s.stepBegan))
			}
		})
		if downloading && !s.attended && !s.options.Visible {
			// Nobody could ask again, so the file gets all the time there is.
			return time.Since(began) >= s.options.StepTimeout, nil
		}
		quiet = min(quiet, time.Since(s.lastStep))
		rested := min(quiet, time.Since(shown)) >= quietPeriod
		return rested || quiet >= maxTextChange || time.Since(began) >= maxSettle, nil
	}
	err = s.despiteDialogs(ctx, func() error { return s.poll(ctx, isRested) })
	return answer, shown, err
}

func answerScript(where string, inputs map[string]string) (*rod.EvalOptions, error) {
	if where == "" {
		return rod.Eval(pageText), nil
	}
	step := Step{Action: Wait}
	step.Selector, step.Value, _ = splitSelector(where)
	step, err := step.Filled(inputs)
	return rod.Eval(selectedText, step.Selector, step.Value), err
}

func (s *Session) readAnswer(ctx context.Context, script *rod.EvalOptions) (text string, found bool, err error) {
	value, err := s.search(ctx, script)
	if err != nil || value == nil || value.Value.Nil() {
		return "", false, err
	}
	if text = value.Value.Str(); len(text) > maxBodyBytes {
		return "", false, fmt.Errorf("it is longer than %d MiB: choose a narrower selector", maxBodyBytes>>20)
	}
	return text, true, nil
}
