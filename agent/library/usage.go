package library

import (
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const (
	keptTimes   = 20
	keptIntents = 20
)

// A Usage is what this machine has seen of one skill. Losing it costs only statistics.
type Usage struct {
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

func (lib *Library) usagePath(id string) string { return lib.home.Path("usage", id+".json") }

// LatestUsage gives whichever version was used last.
func (lib *Library) LatestUsage(id string) (u Usage) {
	if home.ReadJSON(lib.usagePath(id), &u) != nil {
		return Usage{}
	}
	return u
}

func (lib *Library) Usage(entry Entry) Usage {
	u := lib.LatestUsage(entry.Skill.ID)
	if u.Digest != entry.Digest() {
		u.versionUsage = versionUsage{Digest: entry.Digest()}
	}
	return u
}

// ChangeUsage does not wait for the disk, which would take longer than a warm
// run. It reports no failure, since the caller's result matters more.
func (lib *Library) ChangeUsage(entry Entry, change func(*Usage)) {
	_ = lib.home.Locked("usage", func() error {
		u := lib.Usage(entry)
		change(&u)
		return home.ReplaceUnsynced(lib.usagePath(entry.Skill.ID), u)
	})
}

func (lib *Library) NoteUse(entry Entry, call replay.Call, result replay.Result) {
	if result.Status != replay.Succeeded && (result.Timing.Requests == 0 || result.Status == replay.InputRequired) {
		return
	}
	lib.ChangeUsage(entry, func(u *Usage) {
		if u.Runs++; result.Status != replay.Succeeded {
			return
		}
		u.Successes, u.MS = u.Successes+1, latest(append(u.MS, result.Timing.TotalMS), keptTimes)
		if result.Empty {
			return
		}
		u.Via, u.Broken, u.CheckedAt = result.Via, "", lib.home.Now()
		if len(result.Effects) == 0 && !entry.WritesWith(call.Inputs) && call.Resume == "" {
			u.Inputs = call.Inputs
		}
	})
}

// NoteServed is for a skill that was taught or delivered for an intent, which is as good as choosing it.
func (lib *Library) NoteServed(entry Entry, intent string) {
	lib.NoteIntent(entry, intent)
	// Without it, the caller is asked once.
	_ = lib.Choices().Choose(intent, Choice{Skill: entry.Skill.ID, Host: fit.Host(api.TermsOrigin(entry.Skill))})
}

func (lib *Library) NoteIntent(entry Entry, intent string) {
	intent = words.Fold(intent)
	if !slices.Contains(lib.LatestUsage(entry.Skill.ID).Intents, intent) {
		lib.ChangeUsage(entry, func(u *Usage) { u.Intents = latest(append(u.Intents, intent), keptIntents) })
	}
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

func (lib *Library) NotePublished(entry Entry, submission api.Submission) {
	lib.ChangeUsage(entry, func(u *Usage) {
		if u.Published = true; submission.State != api.SubmissionRejected {
			u.ListedAs = submission.Skill
		}
	})
}

// ListedID returns the id by which a market knows a skill. It is empty if none has ever had it.
func (lib *Library) ListedID(entry Entry) string {
	u := lib.LatestUsage(entry.Skill.ID)
	if u.ListedAs == "" && (u.Published || entry.Source.GuardedBy() != "") {
		return entry.Skill.ID
	}
	return u.ListedAs
}
