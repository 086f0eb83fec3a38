package learn

import (
	"cmp"
	"errors"

	"github.com/wayfare-market/wayfare/learn/files"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// learnWithUploads learns a task, which may send files.
func learnWithUploads(recordings []trace.Recording, intent string) (*skill.Skill, error) {
	lifted, uploads, err := files.LiftUploads(recordings)
	if err := cmp.Or(err, files.CheckDownloads(recordings), uploads.CheckComplete(recordings)); err != nil {
		return nil, err
	}
	if len(uploads) == 0 {
		return learnWithDownloads(recordings, intent)
	}
	s, err := learnWithDownloads(lifted, intent)
	if err == nil {
		err = restoreFiles(s, uploads.Apply)
	}
	if err != nil && !uploads.AreNamed() {
		// The file may be a script's own, such as a report of the page's use, and no part of the task.
		return learnWithDownloads(recordings, intent)
	}
	return s, err
}

// learnWithDownloads learns a task, whose result may be a file. If the examples give some other answer, the file is
// the result only if no response holds that answer as text.
func learnWithDownloads(recordings []trace.Recording, intent string) (*skill.Skill, error) {
	downloads, found := files.LiftDownloads(recordings)
	if !found || !downloads.AreTheAnswer {
		s, err := learnTask(recordings, intent)
		if refused, ok := errors.AsType[*refusal.Error](err); !found || !ok || refused.Code != refusal.CodeAnswerNotFound {
			return s, err
		}
	}
	s, err := learnTask(downloads.Recordings, intent)
	if err != nil {
		return nil, err
	}
	return s, restoreFiles(s, downloads.Apply)
}

// restoreFiles turns a skill's stand-ins into files, which changes what its id follows.
func restoreFiles(s *skill.Skill, apply func(*skill.Skill) error) error {
	if err := apply(s); err != nil {
		return err
	}
	if err := s.Validate(); err != nil {
		return refusal.New(refusal.CodeUnsupported, "%v", err)
	}
	s.ID = sharing.ShapeOf(s).ID()
	return nil
}
