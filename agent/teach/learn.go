package teach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A recordedTask is a task that has just been done.
type recordedTask struct {
	capture.Result
	site, intent string
	steps        library.Task
}

// ErrNotLearned means that a visit gave its answer, but no skill.
var ErrNotLearned = errors.New("no skill was learned")

// A learnOptions says how a performance becomes a skill.
type learnOptions struct {
	from library.Source
	// Repairs is the broken skill whose place it takes, if any.
	Repairs *library.Entry
	// proves has a read tried over HTTP before it is installed.
	proves bool
}

// learnRecorded installs a skill for HTTP or, where a read allows none, one that is rendered.
func (t *Teacher) learnRecorded(ctx context.Context, done recordedTask, how learnOptions) (browsed Browsed, err error) {
	browsed = Browsed{
		Answer: done.Recording.Answer, Inputs: done.Recording.Inputs, Exchanges: len(done.Recording.Exchanges), Omitted: done.Omitted,
		Timing: BrowseTiming{LaunchMS: browser.InMS(done.Launch), TaskMS: browser.InMS(done.Task)},
	}
	if done.intent == "" {
		return browsed, nil
	}
	began := time.Now()
	s, err := t.skillOf(ctx, done, how, &browsed)
	if err == nil {
		err = t.installLearned(s, done, how)
	}
	browsed.Timing.LearnMS = browser.InMS(time.Since(began))
	if err != nil {
		return browsed, fmt.Errorf("%w: %w", ErrNotLearned, err)
	}
	if browsed.Skill, browsed.Via = s.ID, replay.ViaHTTP; s.Rendered {
		browsed.Via = replay.ViaRendered
	}
	return browsed, nil
}

func (t *Teacher) skillOf(ctx context.Context, done recordedTask, how learnOptions, browsed *Browsed) (s *skill.Skill, err error) {
	if how.Repairs != nil {
		if err := t.startRecordingsAnew(how.Repairs.Skill.ID, done); err != nil {
			return nil, err
		}
	}
	var kept []learn.Recording
	browsed.Recording, kept, err = t.recordings.Keep(done.site, done.intent, done.Recording)
	if errors.Is(err, recordings.ErrNoKey) {
		kept = []learn.Recording{done.Recording}
		browsed.Notes = append(browsed.Notes, advice.Textf("The recording was not kept: %v.", err))
	} else if err != nil {
		return nil, err
	}
	if s, err = learnLatest(browsed, kept, done.intent); err == nil {
		err = t.adopt(s)
		// What was said of the skill before decides whether it may be tried below.
		if how.Repairs != nil {
			s = library.AsRepairOf(how.Repairs.Skill, s)
		} else if old, absent := t.library.Get(s.ID); absent == nil {
			s = library.WithStatementOf(old.Skill, s)
		}
		browsed.Notes = append(browsed.Notes, SavedNotes(s)...)
	}
	if !done.steps.Accepts(done.Recording.Inputs) || done.Recording.Answer == "" {
		return s, err
	}
	if err == nil && how.proves && !effects.MayWrite(s) && s.State() != skill.Observed {
		// A wall or a busy site says nothing of the skill, and the browser is no way round either.
		if result := t.prover.Try(ctx, s, how.from, done.Recording.Inputs); result.Empty || library.MayBeBroken(library.NewEntry(s, how.from), result) {
			err = fmt.Errorf("its requests did not give the answer again (%s)", result.Reason)
		}
	}
	if err == nil {
		return s, nil
	}
	browsed.LearnedFrom = 1
	browsed.Notes = append(browsed.Notes, advice.Textf("Each run of this skill needs the browser: %v.", err))
	return renderedSkill(done)
}

// learnLatest leaves out the oldest recordings until the rest agree, since the
// site may have changed or an earlier try gone wrong.
func learnLatest(browsed *Browsed, recordings []learn.Recording, intent string) (*skill.Skill, error) {
	for conflict := ""; ; recordings = recordings[1:] {
		skills, err := learn.Learn(recordings, intent)
		if err == nil {
			browsed.LearnedFrom, browsed.Conflict = len(recordings), conflict
			return skills[0], nil
		}
		if len(recordings) == 1 {
			return nil, err
		}
		conflict = err.Error()
	}
}

func (t *Teacher) installLearned(s *skill.Skill, done recordedTask, how learnOptions) error {
	if t.beforeInstall != nil {
		if err := t.beforeInstall(); err != nil {
			return err
		}
	}
	if old := how.Repairs; old != nil && old.Skill.Site == s.Site && !effects.MayWrite(s) {
		s.ID = old.Skill.ID
	}
	stopgap := renderedID(done.site, done.intent)
	folders := t.recordingsWith(done, s.ID, stopgap)
	if s.ID != stopgap {
		// The intent is to find the skill that needs no browser, and that alone.
		if err := t.library.Discard(stopgap); err != nil {
			return err
		}
	}
	if effects.MayWrite(s) {
		done.steps = library.Task{Start: done.steps.Start}
	}
	done.steps.Recordings = folders
	if err := t.library.SaveTask(s.ID, done.steps); err != nil {
		return err
	}
	return t.library.Install(s, how.from)
}

// recordingsWith names the folder of a performance, and those that the skills have already.
func (t *Teacher) recordingsWith(done recordedTask, ids ...string) []string {
	names := []string{filepath.Base(t.recordings.Dir(done.site, done.intent))}
	for _, id := range ids {
		names = append(names, t.library.Task(id).Recordings...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// startRecordingsAnew removes those of a broken skill, which are of the site as it was. The
// performance's folder becomes the skill's at once, so that Forget finds it even if learning fails.
func (t *Teacher) startRecordingsAnew(id string, done recordedTask) error {
	if err := errors.Join(t.library.RemoveRecordings(id), os.RemoveAll(t.recordings.Dir(done.site, done.intent))); err != nil {
		return err
	}
	steps := t.library.Task(id)
	steps.Recordings = t.recordingsWith(done)
	return t.library.SaveTask(id, steps)
}
