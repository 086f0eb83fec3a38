package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// keptRefusals bounds the refused intents that are remembered for one skill. The oldest are dropped first.
const keptRefusals = 500

// Choices remembers which skill the caller chose for an intent, and which skills they refused.
type Choices struct {
	folder string
	locked func(name string, change func() error) error
}

// Choices returns the record of the caller's choices and refusals.
func (lib *Library) Choices() Choices { return Choices{lib.home.Path("choices"), lib.home.Locked} }

// A Choice is the skill for one wording of an intent.
type Choice struct {
	Skill string `json:"skill"`
	// Host is that of the call's URL, if it had one.
	Host string `json:"host,omitempty"`
	// Elsewhere is set if the skill was chosen for that host by its product.
	Elsewhere bool `json:"elsewhere,omitempty"`
	// Optional names the optional inputs that were given. Without them, the skill may do something else.
	Optional []string `json:"optional,omitempty"`
}

func (b Choices) chosenPath(intent string) string {
	return filepath.Join(b.folder, "chosen", home.FileName(fit.Wording(intent))+".json")
}

func (b Choices) refusedPath(id string) string {
	return filepath.Join(b.folder, "refused", id+".json")
}

// Chosen returns the choices for an intent, one for each host.
func (b Choices) Chosen(intent string) ([]Choice, error) {
	return readList[Choice](b.chosenPath(intent))
}

// Refused reports whether the caller refused a skill for this task, in these words or others. If the refusals cannot be
// read it says yes, which is the safe answer.
func (b Choices) Refused(intent, id string) (bool, error) {
	refusals, err := readList[string](b.refusedPath(id))
	return err != nil || slices.ContainsFunc(refusals, func(earlier string) bool { return fit.SameTask(intent, earlier) }), err
}

// Choose replaces any choice for the same host, and takes back a refusal.
func (b Choices) Choose(intent string, c Choice) error {
	return b.locked("choices", func() error {
		return errors.Join(
			changeList(b.chosenPath(intent), func(all []Choice) []Choice {
				return append(slices.DeleteFunc(all, func(old Choice) bool { return old.Host == c.Host }), c)
			}),
			changeList(b.refusedPath(c.Skill), func(all []string) []string {
				return slices.DeleteFunc(all, func(earlier string) bool { return fit.SameTask(intent, earlier) })
			}),
		)
	})
}

// Refuse records that a skill does not serve an intent, and removes any choice of it. The refusal stays after the skill
// is removed, or the next call would buy it again.
func (b Choices) Refuse(intent, id string) error {
	return b.locked("choices", func() error {
		return errors.Join(
			changeList(b.refusedPath(id), func(all []string) []string {
				all = slices.DeleteFunc(all, func(earlier string) bool { return earlier == intent })
				return latest(append(all, intent), keptRefusals)
			}),
			changeList(b.chosenPath(intent), func(all []Choice) []Choice {
				return slices.DeleteFunc(all, func(old Choice) bool { return old.Skill == id })
			}),
		)
	})
}

func readList[T any](path string) (list []T, _ error) {
	if err := home.ReadJSON(path, &list); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s, which can be removed to be asked afresh: %w", path, err)
	}
	return list, nil
}

// changeList writes the file only if the list has changed. A caller often repeats its choice with each call.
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
	return home.WritePrivate(path, after)
}

// NoteServed records that a skill was taught or delivered for an intent, which counts as choosing it.
func (lib *Library) NoteServed(entry Entry, intent string) {
	lib.Usages().NoteIntent(entry, intent)
	// If the choice cannot be saved, the caller is merely asked once.
	_ = lib.Choices().Choose(intent, Choice{Skill: entry.Skill.ID, Host: fit.Host(api.TermsOrigin(entry.Skill))})
}
