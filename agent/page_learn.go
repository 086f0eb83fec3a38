package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// ErrNotLearned means that a visit gave its answer, but no skill.
var ErrNotLearned = errors.New("no skill was learned")

// A lesson says how a performance becomes a skill.
type lesson struct {
	from source
	// mends is the broken skill whose place it takes, if any.
	mends *installed
	// proves has a read tried over HTTP before it is installed.
	proves bool
}

// learnPerformed installs a skill for HTTP or, where a read allows none, one that is rendered.
func (a *Agent) learnPerformed(ctx context.Context, done performance, how lesson) (browsed Browsed, err error) {
	browsed = Browsed{
		Answer: done.Recording.Answer, Inputs: done.Recording.Inputs, Exchanges: len(done.Recording.Exchanges), Omitted: done.Omitted,
		Timing: BrowseTiming{LaunchMS: inMS(done.Launch), TaskMS: inMS(done.Task)},
	}
	if done.intent == "" {
		return browsed, nil
	}
	began := time.Now()
	s, err := a.skillOf(ctx, done, how, &browsed)
	if err == nil {
		err = a.installLearned(s, done, how)
	}
	browsed.Timing.LearnMS = inMS(time.Since(began))
	if err != nil {
		return browsed, fmt.Errorf("%w: %w", ErrNotLearned, err)
	}
	if browsed.Skill, browsed.Via = s.ID, replay.ViaHTTP; s.Rendered {
		browsed.Via = replay.ViaRendered
	}
	return browsed, nil
}

func (a *Agent) skillOf(ctx context.Context, done performance, how lesson, browsed *Browsed) (s *skill.Skill, err error) {
	if how.mends != nil {
		if err := a.startRecordingsAnew(how.mends.Skill.ID, done); err != nil {
			return nil, err
		}
	}
	var recordings []learn.Recording
	browsed.Recording, recordings, err = a.keepRecording(done.site, done.intent, done.Recording)
	if errors.Is(err, errNoVaultKey) {
		recordings = []learn.Recording{done.Recording}
		browsed.Notes = append(browsed.Notes, advice.Textf("The recording was not kept: %v.", err))
	} else if err != nil {
		return nil, err
	}
	if s, err = learnLatest(browsed, recordings, done.intent); err == nil {
		err = a.adopt(s)
		// What was said of the skill before decides whether it may be tried below.
		if how.mends != nil {
			s = asMendOf(how.mends.Skill, s)
		} else if old, absent := a.installed(s.ID); absent == nil {
			s = withStatementOf(old.Skill, s)
		}
		browsed.Notes = append(browsed.Notes, SavedNotes(s)...)
	}
	if !done.task.takes(done.Recording.Inputs) || done.Recording.Answer == "" {
		return s, err
	}
	if err == nil && how.proves && !effects.MayWrite(s) && s.State() != skill.Observed {
		// A wall or a busy site says nothing of the skill, and the browser is no way round either.
		if result := a.try(ctx, s, how.from, done.Recording.Inputs); result.Empty || mayBeBroken(newInstalled(s, how.from), result) {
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

// try runs a read that is not installed yet. It never pays.
func (a *Agent) try(ctx context.Context, s *skill.Skill, from source, inputs map[string]string) replay.Result {
	entry := newInstalled(s, from)
	settings, err := a.Settings()
	if err == nil {
		err = a.awaitTurn(ctx, s, settings)
	}
	if err != nil {
		return replay.Result{Status: replay.Failed, Code: replay.CodeRateLimited, Reason: err.Error()}
	}
	runner := a.runner(entry, settings)
	return runner.Run(ctx, s, replay.Call{Inputs: inputs})
}

func (a *Agent) installLearned(s *skill.Skill, done performance, how lesson) error {
	// A workshop keeps one skill, which is the one to deliver.
	if a.workshop != nil {
		if err := os.RemoveAll(filepath.Dir(a.skillPath(s.ID))); err != nil {
			return err
		}
	}
	if old := how.mends; old != nil && old.Skill.Site == s.Site && !effects.MayWrite(s) {
		s.ID = old.Skill.ID
	}
	stopgap := renderedID(done.site, done.intent)
	recordings := a.recordingsWith(done, s.ID, stopgap)
	if s.ID != stopgap {
		// The intent is to find the skill that needs no browser, and that alone.
		if err := errors.Join(os.RemoveAll(a.skillPath(stopgap)), os.RemoveAll(a.taskPath(stopgap)), os.RemoveAll(a.usagePath(stopgap))); err != nil {
			return err
		}
	}
	if effects.MayWrite(s) {
		done.task = task{Start: done.task.Start}
	}
	done.task.Recordings = recordings
	if err := a.keepTask(s.ID, done.task); err != nil {
		return err
	}
	return a.install(s, how.from)
}
