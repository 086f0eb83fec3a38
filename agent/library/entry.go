package library

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A Source is where an installed skill came from. The zero value means that it was learned here.
type Source struct {
	// Market is the URL of the market that sold it.
	Market string `json:"market,omitempty"`
	// Vouched says that the market had verified it, when it was fetched, on a ground that an admin vouched for.
	Vouched bool `json:"vouched,omitempty"`
	// MendedFrom is the seller's market, for a bought skill that broke and was learned again here. The new version
	// keeps the bought one's address guard.
	MendedFrom string `json:"mended_from,omitempty"`
	// AllowedOrigin passes the address guard for one call, since the person named it. It is never stored.
	AllowedOrigin string `json:"-"`
}

// GuardedBy returns the market whose address guard applies to the skill. It is empty for the user's own skill.
func (s Source) GuardedBy() string { return cmp.Or(s.Market, s.MendedFrom) }

// Allowed returns the private origins that the skill may reach, given those that the settings allow every skill.
func (s Source) Allowed(always []string) []string {
	if s.AllowedOrigin == "" {
		return always
	}
	return append(slices.Clone(always), s.AllowedOrigin)
}

// Repaired returns the source of a version that is learned here to replace a broken one.
func (s Source) Repaired() Source { return Source{MendedFrom: s.GuardedBy()} }

// Bought reports whether a market sold this very version.
func (s Source) Bought() bool { return s.Market != "" }

// An Entry is an installed skill. It is stored in one file with its source, so the two cannot disagree.
type Entry struct {
	Source Source       `json:"source"`
	Skill  *skill.Skill `json:"skill"`
	// Approved says that the user lets this version use their login.
	Approved bool `json:"approved,omitempty"`
	// Version is set once the skill has been corrected.
	Version Version `json:"version,omitzero"`
	// Route is set if the entry is the installed skill as it runs on another installation. See [Library.At].
	Route travel.Route `json:"-"`
	// These are computed on first use, since listing skills needs neither.
	digest   func() string
	prepared func() (*replay.Prepared, error)
}

// NewEntry returns the entry for a skill. It does not install it.
func NewEntry(s *skill.Skill, from Source) Entry {
	return Entry{
		Source: from, Skill: s, digest: sync.OnceValue(s.Digest),
		prepared: sync.OnceValues(func() (*replay.Prepared, error) { return replay.Prepare(s) }),
	}
}

// Digest identifies the version of the skill. It is worked out once.
func (e Entry) Digest() string { return e.digest() }

// Prepared returns the skill in the form that runs. It is worked out once.
func (e Entry) Prepared() (*replay.Prepared, error) { return e.prepared() }

// NeedsApproval reports whether the skill was bought, and would use a login that the user has not allowed it.
func (e Entry) NeedsApproval() bool {
	return e.Source.Bought() && !e.Approved && e.Skill.NeedsLogin()
}

// WritesWith reports whether a call with these inputs must be treated as a write.
func (e Entry) WritesWith(inputs map[string]string) bool {
	prepared, err := e.Prepared()
	return err != nil || prepared.WritesWith(inputs)
}

// ParseDelivered reads a skill that a market has sent, and fails unless it has the id and site that were listed.
func ParseDelivered(market api.Client, bought api.Source, id, site string) (Entry, error) {
	s, err := skill.Parse([]byte(bought.YAML))
	if err != nil {
		return Entry{}, err
	}
	if s.ID != id || s.Site != site {
		return Entry{}, errors.New("the market delivered another skill than it listed")
	}
	return NewEntry(s, Source{Market: market.URL}), nil
}

// MayBeBroken reports whether a run failed in a way that a change to the site could explain, and wrote nothing.
func MayBeBroken(entry Entry, result replay.Result) bool {
	return result.Status == replay.Failed && len(result.Effects) == 0 && !result.Substituted &&
		replay.MayBeOutdated(entry.Skill, result.Code)
}

// Answered reports whether a run succeeded and found something.
func Answered(result replay.Result) bool { return result.Status == replay.Succeeded && !result.Empty }
