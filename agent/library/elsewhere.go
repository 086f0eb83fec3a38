package library

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A Site names the installation on which a skill is to run. The zero value is the skill's own.
type Site struct {
	// Address is an origin, with a path if the installation is served under one.
	Address string `json:"address"`
	// ByPerson says that the person typed the address, and no model or page chose it. A bought skill may then reach
	// that origin even if it is private.
	ByPerson bool `json:"by_person,omitempty"`
}

// Base reads the address.
func (s Site) Base() (travel.Base, error) {
	base, err := travel.ParseBase(s.Address)
	if err != nil {
		return base, fmt.Errorf("%w: site: %w", home.ErrInvalid, err)
	}
	return base, nil
}

// Installations keeps what this machine knows of the installations to which skills have gone.
type Installations struct{ lib *Library }

// Installations returns what is known of the library's skills away from their homes.
func (lib *Library) Installations() Installations { return Installations{lib} }

// At returns an installed skill as it runs on another installation. That entry has its own digest, approval and usage,
// and nothing that is done with it changes the installed skill. At the skill's own address, it returns the entry itself.
// A private value of the user's account at home becomes a required input.
func (lib *Library) At(entry Entry, site Site) (Entry, error) {
	moved, err := lib.Installations().Moved(entry, site)
	if err != nil || !moved.IsElsewhere() {
		return moved, err
	}
	s, err := lib.Installations().withoutPrivate(moved, site)
	if err != nil {
		return Entry{}, err
	}
	away := NewEntry(s, moved.Source)
	away.Version, away.Route = moved.Version, moved.Route
	known := lib.Installations().knownElsewhere(away)
	away.Approved, s.Local.Exact = known.Approved, known.Exact
	return away, nil
}

// Moved is [Library.At] for a caller that does not run the skill. The entry still holds the user's private values.
func (ins Installations) Moved(entry Entry, site Site) (Entry, error) {
	if site.Address == "" {
		return entry, nil
	}
	to, err := site.Base()
	if err != nil {
		return Entry{}, err
	}
	if site.ByPerson {
		entry.Source.AllowedOrigin = to.Origin
	}
	s := ins.withHomeLocated(entry.Skill, to)
	route := travel.RouteOf(s, to)
	if route.From == to {
		return entry, nil
	}
	moved, err := route.Skill(s)
	if err != nil {
		return Entry{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	away := NewEntry(moved, entry.Source)
	away.Version, away.Route = entry.Version, route
	return away, nil
}

// GetAt is Get and then At.
func (lib *Library) GetAt(id string, site Site) (Entry, error) {
	entry, err := lib.Get(id)
	if err != nil {
		return Entry{}, err
	}
	return lib.At(entry, site)
}

// IsElsewhere reports whether the entry is for another installation than its skill's own.
func (e Entry) IsElsewhere() bool { return e.Route != travel.Route{} }

// Where names to a person where the entry runs. Another installation is named in full, since it may be of the same site
// as the skill's own.
func (e Entry) Where() string {
	if e.IsElsewhere() {
		return e.Route.To.String()
	}
	return e.Skill.Site
}

// knownElsewhere is what this machine knows of one version of a skill on one other installation.
type knownElsewhere struct {
	Digest   string   `json:"digest"`
	Approved bool     `json:"approved,omitempty"`
	Exact    []string `json:"exact,omitempty"`
}

func elsewhereFolder(h *home.Home, id string) string { return h.Path("elsewhere", id) }

func elsewherePath(h *home.Home, entry Entry, kind string) string {
	return h.Path("elsewhere", entry.Skill.ID, home.FileName(entry.Route.To.String())+"."+kind+".json")
}

func (ins Installations) knownElsewhere(entry Entry) (known knownElsewhere) {
	if home.ReadJSON(elsewherePath(ins.lib.home, entry, "known"), &known) != nil || known.Digest != entry.Digest() {
		return knownElsewhere{Digest: entry.Digest()}
	}
	return known
}

func (ins Installations) changeElsewhere(entry Entry, change func(*knownElsewhere)) error {
	return ins.lib.home.Locked("skills", func() error {
		known := ins.knownElsewhere(entry)
		change(&known)
		data, err := json.Marshal(known)
		if err != nil {
			return err
		}
		return home.WritePrivate(elsewherePath(ins.lib.home, entry, "known"), data)
	})
}

// TaskOf returns the browser's steps for an entry, with their addresses at its installation.
func (ins Installations) TaskOf(entry Entry) Task {
	task := ins.lib.Task(entry.Skill.ID)
	if !entry.IsElsewhere() {
		return task
	}
	task.Start, task.Answer = entry.Route.Page(task.Start), entry.Route.Selector(task.Answer)
	task.Steps, task.Ending.Address = slices.Clone(task.Steps), entry.Route.Text(task.Ending.Address)
	for i, step := range task.Steps {
		task.Steps[i].Value, task.Steps[i].Selector = entry.Route.Text(step.Value), entry.Route.Selector(step.Selector)
		if step.Action.OpensURL() {
			task.Steps[i].Value = entry.Route.Page(step.Value)
		}
	}
	return task
}
