// Package teach learns skills: from HAR files, from a task that a person or a script does in the browser, and
// from a page session that a calling agent drives.
//
// The answer of a task is returned even if no skill can be learned from it. Teaching can save a login, but can
// never read one: only the browser fills logins in.
package teach

import (
	"context"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify/prove"
)

// MaxIntentBytes bounds an intent, and a skill's description.
const MaxIntentBytes = 1000

// Logins is where the secrets of a recorded sign-in go.
type Logins interface {
	// SaveRecorded saves the values that are not saved yet, and returns those.
	SaveRecorded(recorded []skill.RecordedSecret) ([]skill.RecordedSecret, error)
}

// A Prover runs a read that is not installed yet.
type Prover interface {
	Try(ctx context.Context, s *skill.Skill, from library.Source, inputs map[string]string) replay.Result
}

// A Sharer publishes a skill if the user has agreed to that, and returns a note for the caller.
type Sharer interface {
	Share(ctx context.Context, id string, offer publish.Offer) advice.Text
}

// Parts are what a Teacher works with.
type Parts struct {
	Library    *library.Library
	Recordings *recordings.Store
	Browser    *browser.Launcher
	Pages      *Pages
	Logins     Logins
	// Without a Prover, a skill is installed unproved. Without a Sharer, nothing is shared.
	Prover Prover
	Sharer Sharer
	// BeforeInstall, if set, is called before a skill that was taught in the browser is installed.
	BeforeInstall func() error
}

// A Teacher turns recordings into installed skills. It is safe for concurrent use.
type Teacher struct {
	library       *library.Library
	recordings    *recordings.Store
	browser       *browser.Launcher
	pages         *Pages
	logins        Logins
	prover        Prover
	sharer        Sharer
	beforeInstall func() error
}

// New returns a Teacher.
func New(p Parts) *Teacher {
	return &Teacher{
		library: p.Library, recordings: p.Recordings, browser: p.Browser, pages: p.Pages,
		logins: p.Logins, prover: p.Prover, sharer: p.Sharer, beforeInstall: p.BeforeInstall,
	}
}

// Learn learns skills from recordings and installs them. The first is the one
// for the intent, if there is one. It makes no request, and publishes nothing.
func (t *Teacher) Learn(recordings []trace.Recording, intent string) ([]*skill.Skill, error) {
	skills, err := learn.Learn(recordings, intent)
	if err == nil {
		err = t.adopt(skills...)
	}
	if err != nil {
		return nil, err
	}
	for i, s := range skills {
		prove.NoteOffered(s, recordings)
		skills[i] = t.library.WithCorrections(s, library.Source{})
		if err := t.library.Install(skills[i], library.Source{}); err != nil {
			return nil, err
		}
	}
	return skills, nil
}

// adopt gives skills that were just learned their ids in this home, and puts their recorded secrets in the vault.
// Afterwards each skill's Local.Recorded holds only the secrets that were saved.
func (t *Teacher) adopt(skills ...*skill.Skill) (err error) {
	if err := t.library.AssignIDs(skills...); err != nil {
		return err
	}
	for _, s := range skills {
		if s.Local.Recorded, err = t.logins.SaveRecorded(s.Local.Recorded); err != nil {
			return err
		}
	}
	return nil
}

// SavedNotes tells the user which of a sign-in's values learning has just put in the vault.
func SavedNotes(s *skill.Skill) (notes []advice.Text) {
	for _, secret := range s.Local.Recorded {
		notes = append(notes, advice.Textf("The sign-in's %s was saved in the vault, for %s.", secret.Name, secret.Origin))
	}
	return notes
}
