package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
)

// keptRecordings is how many are kept of one task. They hold credentials, so no more stay than learning can use.
const keptRecordings = 3

// recordingExtension is that of a recording, which is JSON encrypted with the vault's key.
const recordingExtension = ".age"

// recordingsDir is the folder of one task. Case and spacing do not make another intent.
func (a *Agent) recordingsDir(site, intent string) string {
	task := sha256.Sum256([]byte(site + "\n" + strings.Join(strings.Fields(strings.ToLower(intent)), " ")))
	return filepath.Join(a.home, "recordings", hex.EncodeToString(task[:12]))
}

// removeRecordingsOf removes those that a skill was learned from.
func (a *Agent) removeRecordingsOf(id string) (err error) {
	for _, name := range a.taskOf(id).Recordings {
		if filepath.IsLocal(name) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(a.home, "recordings", name)))
		}
	}
	return err
}

// recordingsWith names the folder of a performance, and those that the skills have already.
func (a *Agent) recordingsWith(done performance, ids ...string) []string {
	names := []string{filepath.Base(a.recordingsDir(done.site, done.intent))}
	for _, id := range ids {
		names = append(names, a.taskOf(id).Recordings...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// startRecordingsAnew removes those of a broken skill, which are of the site as it was. The
// performance's folder becomes the skill's at once, so that Forget finds it even if learning fails.
func (a *Agent) startRecordingsAnew(id string, done performance) error {
	if err := errors.Join(a.removeRecordingsOf(id), os.RemoveAll(a.recordingsDir(done.site, done.intent))); err != nil {
		return err
	}
	t := a.taskOf(id)
	t.Recordings = a.recordingsWith(done)
	return a.keepTask(id, t)
}

// keepRecording saves a recording, in place of an earlier one with the same
// inputs. It returns its file, and the kept recordings whose inputs have the
// same names, oldest first and ending with this one.
func (a *Agent) keepRecording(site, intent string, latest learn.Recording) (path string, alike []learn.Recording, err error) {
	dir := a.recordingsDir(site, intent)
	key, err := vault{a}.recordingsKey()
	if err != nil {
		return "", nil, err
	}
	err = a.locked("recordings", func() error {
		path = filepath.Join(dir, time.Now().UTC().Format("20060102T150405.000000000")+recordingExtension)
		if err := writeSealed(path, latest, key); err != nil {
			return err
		}
		files, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		kept := 1
		for _, file := range slices.Backward(files) {
			other := filepath.Join(dir, file.Name())
			if other == path {
				continue
			}
			earlier, readErr := a.ReadRecording(other)
			if readErr != nil || kept == keptRecordings || maps.Equal(earlier.Inputs, latest.Inputs) {
				if err := os.Remove(other); err != nil {
					return err
				}
				continue
			}
			kept++
			if maps.EqualFunc(earlier.Inputs, latest.Inputs, func(_, _ string) bool { return true }) {
				alike = append(alike, earlier)
			}
		}
		return nil
	})
	if err != nil {
		return "", nil, fmt.Errorf("save the recording: %w", err)
	}
	slices.Reverse(alike)
	return path, append(alike, latest), nil
}

// dropRecordings removes those in which any of an origin's site was called, since they hold its logins.
func (a *Agent) dropRecordings(origin string) error {
	site, err := skill.SiteOf(origin)
	if err != nil {
		return err
	}
	calls := func(e learn.Exchange) bool { return isOfSite(e.URL, site) }
	return a.locked("recordings", func() error {
		root := filepath.Join(a.home, "recordings")
		names, err := fs.Glob(os.DirFS(root), "*/*")
		for _, name := range names {
			path := filepath.Join(root, name)
			if recording, unreadable := a.ReadRecording(path); unreadable != nil || slices.ContainsFunc(recording.Exchanges, calls) {
				err = errors.Join(err, os.Remove(path))
			}
		}
		if err != nil {
			return fmt.Errorf("remove the recordings of %s: %w", site, err)
		}
		return nil
	})
}

// ReadRecording decrypts one of the home's recordings.
func (a *Agent) ReadRecording(path string) (recording learn.Recording, err error) {
	key, err := vault{a}.key()
	if err != nil {
		return recording, err
	}
	sealed, err := os.ReadFile(path)
	if err == nil {
		err = decryptJSON(sealed, key, &recording)
	}
	return recording, err
}

func writeSealed[T any](path string, value T, key *age.X25519Identity) error {
	sealed, err := encryptJSON(value, key.Recipient())
	if err != nil {
		return err
	}
	return writePrivate(path, sealed)
}
