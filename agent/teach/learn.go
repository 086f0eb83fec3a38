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
	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify/prove"
)

// A recordedTask is a task that has just been done in the browser.
type recordedTask struct {
	capture.Result
	site, intent string
	steps        library.Task
	// isRepeat marks a further example from one page.
	isRepeat bool
	// mustAgree marks one that can only add to the skill of the examples before it. The site has not changed in between.
	mustAgree bool
}

// ErrNotLearned means that a task gave its answer, but no skill could be learned from it.
var ErrNotLearned = errors.New("no skill was learned")

// learnOptions say how a recorded task becomes a skill.
type learnOptions struct {
	from library.Source
	// repairs is the broken skill whose place it takes, if any.
	repairs *library.Entry
}

// learnRecorded learns and installs a skill that works over HTTP. If a read's requests do not explain its answer, it
// installs a rendered skill, which repeats the steps in a browser.
func (t *Teacher) learnRecorded(ctx context.Context, done recordedTask, how learnOptions) (browsed Browsed, err error) {
	browsed = Browsed{
		Answer: done.Recording.Answer, Inputs: done.Recording.Inputs, Exchanges: len(done.Recording.Exchanges),
		Omitted: done.Omitted,
		Timing:  BrowseTiming{LaunchMS: browser.InMS(done.Launch), TaskMS: browser.InMS(done.Task)},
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
		if done.Recording.MayHaveSentFile() {
			browsed.Notes = append(browsed.Notes, advice.Plain(
				"Only the learning failed: the site may have the file already. Look there before you upload it again."))
		}
		return browsed, fmt.Errorf("%w: %w", ErrNotLearned, err)
	}
	if installed, err := t.library.Get(s.ID); err == nil {
		browsed.Notes = append(browsed.Notes, LostNotes(installed.Skill)...)
	}
	if browsed.Skill, browsed.Via = s.ID, replay.ViaHTTP; s.Rendered {
		browsed.Via = replay.ViaRendered
	}
	return browsed, nil
}

func (t *Teacher) skillOf(
	ctx context.Context, done recordedTask, how learnOptions, browsed *Browsed,
) (s *skill.Skill, err error) {
	if how.repairs != nil && !done.isRepeat {
		if err := t.startRecordingsAnew(how.repairs.Skill.ID, done); err != nil {
			return nil, err
		}
	}
	var kept []trace.Recording
	browsed.Recording, kept, err = t.recordings.Keep(done.site, done.intent, done.Recording)
	if errors.Is(err, recordings.ErrNoKey) {
		kept = []trace.Recording{done.Recording}
		browsed.Notes = append(browsed.Notes, advice.Textf("The recording was not kept: %v.", err))
	} else if err != nil {
		return nil, err
	}
	if len(done.Recording.Inputs) == 0 {
		kept = withTellingRepeat(kept, done.intent)
	}
	s, err = learnLatest(browsed, kept, done.intent)
	if done.mustAgree && (err != nil || browsed.LearnedFrom == 1 && len(kept) > 1) {
		return nil, dropExample(browsed, err)
	}
	if err == nil {
		kept = kept[len(kept)-browsed.LearnedFrom:]
		prove.NoteOffered(s, kept)
		if err = t.adopt(s); len(kept) > 1 {
			t.library.KeepIDOfEarlierLesson(s, filepath.Base(t.recordings.Dir(done.site, done.intent)))
		}
		// An earlier statement that the skill writes is carried over first, so that a write is not tried below.
		if how.repairs != nil {
			s = library.AsRepairOf(how.repairs.Skill, s)
		} else if old, absent := t.library.Get(s.ID); absent == nil {
			s = library.WithStatementOf(old.Skill, s)
		}
		browsed.Notes = append(browsed.Notes, SavedNotes(s)...)
	}
	if err == nil && t.cannotSignInAgain(ctx, s, done, how.from) {
		done.Recording.EarlierSignIn = nil
		return t.skillOf(ctx, done, how, browsed)
	}
	if err == nil && t.prover != nil && done.Recording.Answer != "" && !effects.MayWrite(s) && s.State() != skill.Observed {
		s, err = t.proveLearned(ctx, s, kept, how.from, browsed)
	}
	answersInText := done.Recording.Answer != "" && done.Recording.Download == nil
	if canRender := answersInText && done.steps.Accepts(done.Recording.Inputs); err == nil || !canRender {
		return s, err
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		// A task keeps its steps only if the browser saw it write nothing.
		refused.MayHaveWritten = false
	}
	browsed.LearnedFrom = 1
	browsed.Notes = append(browsed.Notes, advice.Textf("Each run of this skill needs the browser: %v.", err))
	return renderedSkill(done)
}

// dropExample forgets a further example that could not be learned together with the earlier ones, and says why.
func dropExample(browsed *Browsed, cause error) error {
	if cause == nil {
		cause = errors.New(browsed.Conflict)
	}
	err := fmt.Errorf("this example does not agree with the one before, so the skill stays as it was: %w", cause)
	if browsed.Recording != "" {
		err = errors.Join(err, os.Remove(browsed.Recording))
	}
	browsed.Recording, browsed.Conflict, browsed.LearnedFrom = "", "", 0
	return err
}

// cannotSignInAgain tries a read that has an earlier page's sign-in. If the site takes that only from a browser, the
// skill is better off with the page's session.
func (t *Teacher) cannotSignInAgain(ctx context.Context, s *skill.Skill, done recordedTask, from library.Source) bool {
	mayTry := t.prover != nil && !effects.MayWrite(s) && s.State() != skill.Observed
	return mayTry && len(done.Recording.EarlierSignIn) > 0 && len(s.SignIn) > 0 &&
		t.prover.Try(ctx, s, from, done.Recording.Inputs).Status != replay.Succeeded
}

// withTellingRepeat chooses among the recordings of a task that has no inputs. The latest is the teacher's last word.
// The one before it counts only if it settles a value, as by showing that the 1 of /report/1 stays.
func withTellingRepeat(recordings []trace.Recording, intent string) []trace.Recording {
	if len(recordings) < 2 {
		return recordings
	}
	latest, both := recordings[len(recordings)-1:], recordings[len(recordings)-2:]
	alone, err := learn.Learn(latest, intent)
	if err != nil || len(alone[0].Unexplained) == 0 {
		return latest
	}
	together, err := learn.Learn(both, intent)
	if err != nil || len(together[0].Unexplained) >= len(alone[0].Unexplained) {
		return latest
	}
	return both
}

// learnLatest leaves out the oldest recordings until the rest agree, since the
// site may have changed or an earlier try gone wrong.
func learnLatest(browsed *Browsed, recordings []trace.Recording, intent string) (*skill.Skill, error) {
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
	if old := how.repairs; old != nil && old.Skill.Site == s.Site && !effects.MayWrite(s) {
		s.ID = old.Skill.ID
	}
	rendered := renderedID(done.site, done.intent)
	folders := t.recordingsWith(done, s.ID, rendered)
	if s.ID != rendered {
		// The corrections of an earlier rendered skill for this intent pass to this one, unless it has its own.
		s = t.library.WithCorrections(s, how.from)
		if old, err := t.library.Get(rendered); err == nil {
			s = correct.Carry(old.Skill, s, how.from.Trust())
		}
	}
	if effects.MayWrite(s) {
		done.steps = library.Task{Start: done.steps.Start}
	}
	done.steps.Recordings = folders
	earlier := t.library.Task(s.ID)
	if err := t.library.SaveTask(s.ID, done.steps); err != nil {
		return err
	}
	if err := t.library.Install(s, how.from); err != nil {
		// The earlier version stays installed, so it gets its own steps back.
		earlier.Recordings = folders
		return errors.Join(err, t.library.SaveTask(s.ID, earlier))
	}
	if s.ID == rendered {
		return nil
	}
	// The rendered skill is removed, so that the intent finds only the one that needs no browser.
	// That comes last, or a full disk would leave neither.
	return t.library.Discard(rendered)
}

// recordingsWith returns the recordings folder of this task, and those that the given skills already have.
func (t *Teacher) recordingsWith(done recordedTask, ids ...string) []string {
	names := []string{filepath.Base(t.recordings.Dir(done.site, done.intent))}
	for _, id := range ids {
		names = append(names, t.library.Task(id).Recordings...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// startRecordingsAnew removes a broken skill's recordings, which show the site as it was before it changed. The new
// task's folder is assigned to the skill at once, so that Forget finds it even if learning fails.
func (t *Teacher) startRecordingsAnew(id string, done recordedTask) error {
	if err := errors.Join(t.library.RemoveRecordings(id), os.RemoveAll(t.recordings.Dir(done.site, done.intent))); err != nil {
		return err
	}
	steps := t.library.Task(id)
	steps.Recordings = t.recordingsWith(done)
	return t.library.SaveTask(id, steps)
}
