package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/wayfare-market/wayfare/fit"
)

// keptRefusals bounds the intents that are remembered against one skill. The oldest go first.
const keptRefusals = 500

// A choiceBook remembers which skill the caller chose for an intent, and which they refused.
type choiceBook struct {
	folder string
	locked func(name string, change func() error) error
}

func (a *Agent) choices() choiceBook { return choiceBook{filepath.Join(a.home, "choices"), a.locked} }

// A choice is the skill for one wording of an intent.
type choice struct {
	Skill string `json:"skill"`
	// Host is that of the call's URL, if it had one.
	Host string `json:"host,omitempty"`
	// Optional names the optional inputs that were given. Without them, the skill may do something else.
	Optional []string `json:"optional,omitempty"`
}

func (b choiceBook) chosenPath(intent string) string {
	return filepath.Join(b.folder, "chosen", fileName(fit.Wording(intent))+".json")
}

func (b choiceBook) refusedPath(id string) string {
	return filepath.Join(b.folder, "refused", id+".json")
}

// chosen returns the choices for an intent, one for each host.
func (b choiceBook) chosen(intent string) ([]choice, error) {
	return readList[choice](b.chosenPath(intent))
}

// refused reports whether the caller refused a skill for this task, in these words or others.
// If the refusals cannot be read, it may have been.
func (b choiceBook) refused(intent, id string) (bool, error) {
	refusals, err := readList[string](b.refusedPath(id))
	return err != nil || slices.ContainsFunc(refusals, func(earlier string) bool { return fit.SameTask(intent, earlier) }), err
}

// choose replaces any choice for the same host, and takes back a refusal.
func (b choiceBook) choose(intent string, c choice) error {
	return b.locked("choices", func() error {
		return errors.Join(
			changeList(b.chosenPath(intent), func(all []choice) []choice {
				return append(slices.DeleteFunc(all, func(old choice) bool { return old.Host == c.Host }), c)
			}),
			changeList(b.refusedPath(c.Skill), func(all []string) []string {
				return slices.DeleteFunc(all, func(earlier string) bool { return fit.SameTask(intent, earlier) })
			}),
		)
	})
}

// refuse takes back any choice of the skill. It outlasts the skill's removal, or the next call would buy it again.
func (b choiceBook) refuse(intent, id string) error {
	return b.locked("choices", func() error {
		return errors.Join(
			changeList(b.refusedPath(id), func(all []string) []string {
				all = slices.DeleteFunc(all, func(earlier string) bool { return earlier == intent })
				return latest(append(all, intent), keptRefusals)
			}),
			changeList(b.chosenPath(intent), func(all []choice) []choice {
				return slices.DeleteFunc(all, func(old choice) bool { return old.Skill == id })
			}),
		)
	})
}

func readList[T any](path string) (list []T, _ error) {
	if err := readJSON(path, &list); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s, which can be removed to be asked afresh: %w", path, err)
	}
	return list, nil
}

// changeList spares the disk if nothing changes, as when a caller repeats a choice with each call.
func changeList[T any](path string, change func([]T) []T) error {
	list, err := readList[T](path)
	if err != nil {
		return err
	}
	before, _ := json.Marshal(list) // Strings always encode.
	after, _ := json.Marshal(change(list))
	if slices.Equal(before, after) {
		return nil
	}
	return writePrivate(path, after)
}
