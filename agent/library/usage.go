package library

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

const (
	keptTimes   = 20
	keptIntents = 20
)

// Usage is what this machine has seen of one skill. Losing it costs only statistics.
type Usage struct {
	// Intents are the latest that the skill has served, in any version. They are only shown, and are not evidence that
	// it fits.
	Intents []string `json:"intents,omitempty"`
	// Inputs are the latest with which the skill, if it is a read, gave an answer. Checks use them. They are never sent
	// to a market.
	Inputs map[string]string `json:"inputs,omitempty"`
	// CheckedAt is when it last gave an answer, or was checked.
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// Published is set once the skill has been submitted. Only then may the market be asked about it.
	Published bool `json:"published,omitempty"`
	// ListedAs is the skill's id at the market: the id of its shape, or of the listing that it is a version of.
	ListedAs string `json:"listed_as,omitempty"`
	versionUsage
}

// A versionUsage starts again with each version.
type versionUsage struct {
	Digest    string `json:"digest"`
	Runs      int    `json:"runs"`
	Successes int    `json:"successes"`
	// Via is how its latest answer was got. An empty answer does not set it, since a wrong request gives one too.
	Via string    `json:"via,omitempty"`
	MS  []float64 `json:"ms,omitempty"`
	// Broken is the reason why the skill fails with the usage's Inputs, if it does.
	Broken string `json:"broken,omitempty"`
}

// Usages keeps the Usage of each skill.
type Usages struct{ home *home.Home }

// Usages returns what this machine has seen of the library's skills.
func (lib *Library) Usages() Usages { return Usages{lib.home} }

func (us Usages) path(id string) string { return us.home.Path("usage", id+".json") }

// pathOf keeps each installation's usage apart.
func (us Usages) pathOf(entry Entry) string {
	if entry.IsElsewhere() {
		return elsewherePath(us.home, entry, "usage")
	}
	return us.path(entry.Skill.ID)
}

// Latest returns the usage of whichever version of a skill was used last on its own installation.
func (us Usages) Latest(id string) Usage { return us.flushed(us.path(id)) }

func (us Usages) flushed(path string) Usage {
	us.home.Backlog.Flush()
	return savedUsage(path)
}

func savedUsage(path string) (u Usage) {
	if home.ReadJSON(path, &u) != nil {
		return Usage{}
	}
	return u
}

// Of returns what is known of a skill. The figures of any other version are left out.
func (us Usages) Of(entry Entry) Usage { return us.flushed(us.pathOf(entry)).of(entry) }

func (u Usage) of(entry Entry) Usage {
	if u.Digest != entry.Digest() {
		u.versionUsage = versionUsage{Digest: entry.Digest()}
	}
	return u
}

// Change saves a change without syncing, since waiting for the disk would take longer than a warm run. It ignores
// a failure, since the caller's result matters more.
func (us Usages) Change(entry Entry, change func(*Usage)) {
	us.home.Backlog.Flush()
	us.save(entry, change)
}

func (us Usages) save(entry Entry, change func(*Usage)) {
	_ = us.home.Locked("usage", func() error {
		u := savedUsage(us.pathOf(entry)).of(entry)
		change(&u)
		return home.ReplaceUnsynced(us.pathOf(entry), u)
	})
}

// changeSoon is Change for a change that may wait. Only an existing file's changes wait, and they are dropped
// if it is gone by then. Otherwise they would bring back the inputs of a skill that has just been forgotten.
func (us Usages) changeSoon(entry Entry, change func(*Usage)) {
	exists := func() bool {
		_, err := os.Stat(us.pathOf(entry))
		return err == nil
	}
	if !exists() {
		us.Change(entry, change)
		return
	}
	home.Defer(&us.home.Backlog, entry.Skill.ID+" "+entry.Digest(), change, func(changes func(*Usage)) {
		if exists() {
			us.save(entry, changes)
		}
	})
}

// NoteUse counts a run that succeeded, or that sent a request and failed.
func (us Usages) NoteUse(entry Entry, call replay.Call, result replay.Result) {
	wasTried := result.Timing.Requests > 0 && result.Status != replay.InputRequired
	if result.Status != replay.Succeeded && !wasTried {
		return
	}
	// The change may wait, so it must not hold on to the answer, which can be large, or share the caller's inputs.
	result.Result, call.Inputs = nil, maps.Clone(call.Inputs)
	now := us.home.Now()
	us.changeSoon(entry, func(u *Usage) {
		if u.Runs++; result.Status != replay.Succeeded {
			return
		}
		u.Successes, u.MS = u.Successes+1, latest(append(u.MS, result.Timing.TotalMS), keptTimes)
		if result.Empty {
			return
		}
		u.Via, u.Broken, u.CheckedAt = result.Via, "", now
		if len(result.Effects) == 0 && !entry.WritesWith(call.Inputs) && call.Resume == "" {
			u.Inputs = call.Inputs
		}
	})
}

// NoteIntent records that a skill has served an intent.
func (us Usages) NoteIntent(entry Entry, intent string) {
	intent = words.Fold(intent)
	if !slices.Contains(us.Of(entry).Intents, intent) {
		us.Change(entry, func(u *Usage) { u.Intents = latest(append(u.Intents, intent), keptIntents) })
	}
}

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

// NotePublished records that a skill has gone to the market, and the id that it has there.
func (us Usages) NotePublished(entry Entry, submission api.Submission) {
	us.Change(entry, func(u *Usage) {
		if u.Published = true; submission.State != api.SubmissionRejected {
			u.ListedAs = submission.Skill
		}
	})
}

// ListedID returns the id by which a market knows a skill. It is empty if none has ever had it.
func (us Usages) ListedID(entry Entry) string {
	u := us.Of(entry)
	if u.ListedAs == "" && !entry.IsElsewhere() && (u.Published || entry.Source.GuardedBy() != "") {
		return entry.Skill.ID
	}
	return u.ListedAs
}
