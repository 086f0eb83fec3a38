package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const (
	keptTimes   = 20
	keptIntents = 20
)

// A usage is what this machine has seen of one skill. Losing it costs only statistics.
type usage struct {
	// Intents are the latest that the skill has served, in any version. They are shown, and prove no fit.
	Intents []string `json:"intents,omitempty"`
	// Inputs are the latest with which a read gave an answer. Checks use them, and they never leave for a market.
	Inputs map[string]string `json:"inputs,omitempty"`
	// CheckedAt is when it last gave an answer, or was checked.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// Published is set once it has gone to the market, which may then be asked about it.
	Published bool `json:"published,omitempty"`
	// ListedAs is the id that the market gave it, which is that of its shape or of the skill that it is a version of.
	ListedAs string `json:"listed_as,omitempty"`
	versionUsage
}

// A versionUsage starts again with each version.
type versionUsage struct {
	Digest    string `json:"digest"`
	Runs      int    `json:"runs"`
	Successes int    `json:"successes"`
	// Via is the way of its latest answer. An empty answer would pass with a wrong request too, so it sets none.
	Via string    `json:"via,omitempty"`
	MS  []float64 `json:"ms,omitempty"`
	// Broken is why it fails with Inputs, if it does.
	Broken string `json:"broken,omitempty"`
}

func (a *Agent) usagePath(id string) string { return filepath.Join(a.home, "usage", id+".json") }

// usageOf gives whichever version was used last.
func (a *Agent) usageOf(id string) (u usage) {
	if readJSON(a.usagePath(id), &u) != nil {
		return usage{}
	}
	return u
}

func (a *Agent) usage(entry installed) usage {
	u := a.usageOf(entry.Skill.ID)
	if u.Digest != entry.digest() {
		u.versionUsage = versionUsage{Digest: entry.digest()}
	}
	return u
}

// changeUsage does not wait for the disk, which would take longer than a warm
// run. It reports no failure, since the caller's result matters more.
func (a *Agent) changeUsage(entry installed, change func(*usage)) {
	_ = a.locked("usage", func() error {
		u := a.usage(entry)
		change(&u)
		return replaceUnsynced(a.usagePath(entry.Skill.ID), u)
	})
}

// replaceUnsynced needs a lock, for its temporary file.
func replaceUnsynced[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = os.WriteFile(path+".new", data, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (a *Agent) noteUse(entry installed, call replay.Call, result replay.Result) {
	if result.Status != replay.Succeeded && (result.Timing.Requests == 0 || result.Status == replay.InputRequired) {
		return
	}
	a.changeUsage(entry, func(u *usage) {
		if u.Runs++; result.Status != replay.Succeeded {
			return
		}
		u.Successes, u.MS = u.Successes+1, latest(append(u.MS, result.Timing.TotalMS), keptTimes)
		if result.Empty {
			return
		}
		u.Via, u.Broken, u.CheckedAt = result.Via, "", a.now()
		if len(result.Effects) == 0 && !entry.writesWith(call.Inputs) && call.Resume == "" {
			u.Inputs = call.Inputs
		}
	})
}

// noteServed is for a skill that was taught or delivered for an intent, which is as good as choosing it.
func (a *Agent) noteServed(entry installed, intent string) {
	a.noteIntent(entry, intent)
	// Without it, the caller is asked once.
	_ = a.choices().choose(intent, choice{Skill: entry.Skill.ID, Host: fit.Host(api.TermsOrigin(entry.Skill))})
}

func (a *Agent) noteIntent(entry installed, intent string) {
	intent = words.Fold(intent)
	if !slices.Contains(a.usageOf(entry.Skill.ID).Intents, intent) {
		a.changeUsage(entry, func(u *usage) { u.Intents = latest(append(u.Intents, intent), keptIntents) })
	}
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }
