package hosts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const journalVersion = 1

// A Journal remembers what was added to which file, so that it alone is taken back.
// It holds digests, and none of a host's settings.
type Journal struct {
	path   string
	dryRun bool
	lock   *flock.Flock
	saved  struct {
		Version int      `json:"version"`
		Shared  bool     `json:"turned_sharing_on,omitempty"`
		Records []record `json:"files"`
	}
}

type record struct {
	Host   string `json:"host"`
	Path   string `json:"path"`
	Format string `json:"format"`
	// Entries holds the digest of every entry that was ever written, since after a crash the file may still have an
	// older one.
	Entries []string `json:"entries"`
	Made    scaffold `json:"made"`
}

// Open reads the journal in the agent's home, and keeps other processes from it until Close.
// With dryRun, nothing is ever written.
func Open(home string, dryRun bool) (*Journal, error) {
	j := &Journal{path: filepath.Join(home, "setup.json"), dryRun: dryRun, lock: flock.New(filepath.Join(home, "setup.lock"))}
	if !dryRun {
		if err := j.lock.Lock(); err != nil {
			return nil, fmt.Errorf("lock %s: %w", j.path, err)
		}
	}
	j.saved.Version = journalVersion
	data, err := os.ReadFile(j.path)
	if err == nil {
		err = json.Unmarshal(data, &j.saved)
	}
	if j.saved.Version != journalVersion ||
		slices.ContainsFunc(j.saved.Records, func(r record) bool { return formats[r.Format] == nil }) {
		err = errors.New("a newer version of Wayfare wrote it: upgrade")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		j.Close()
		return nil, fmt.Errorf("read %s: %w", j.path, err)
	}
	return j, nil
}

// Close lets other processes open the journal.
func (j *Journal) Close() { _ = j.lock.Close() }

// TurnedSharingOn reports whether sharing is among what setting up did.
func (j *Journal) TurnedSharingOn() bool { return j.saved.Shared }

// SetSharing changes the setting from was to share, by calling save. The journal notes "on" before the setting
// changes and "off" after it, so that after a crash undoing the setup still turns sharing off.
func (j *Journal) SetSharing(was, share bool, save func(share bool) error) error {
	if share && !was {
		if err := j.NoteSharing(true); err != nil {
			return err
		}
	}
	if share != was && !j.dryRun {
		if err := save(share); err != nil {
			return err
		}
	}
	if !share && j.TurnedSharingOn() {
		return j.NoteSharing(false)
	}
	return nil
}

// NoteSharing records whether setting up has turned sharing on.
func (j *Journal) NoteSharing(on bool) error {
	j.saved.Shared = on
	return j.save()
}

func (j *Journal) find(path string) int {
	return slices.IndexFunc(j.saved.Records, func(r record) bool { return r.Path == path })
}

func (j *Journal) note(r record) error {
	if i := j.find(r.Path); i >= 0 {
		j.saved.Records[i] = r
	} else {
		j.saved.Records = append(j.saved.Records, r)
	}
	return j.save()
}

func (j *Journal) drop(r record) error {
	i := j.find(r.Path)
	j.saved.Records = slices.Delete(j.saved.Records, i, i+1)
	return j.save()
}

func (j *Journal) save() error {
	if j.dryRun {
		return nil
	}
	data, err := json.MarshalIndent(j.saved, "", "  ")
	if err == nil {
		err = atomic.WriteFile(j.path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", j.path, err)
	}
	return nil
}
