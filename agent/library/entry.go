package library

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A Source is where an installed skill came from. The zero value means that it was learned here.
type Source struct {
	// Market is the URL of the market that sold it.
	Market string `json:"market,omitempty"`
	// MendedFrom is that URL for a bought skill that was learned again here. It keeps its address guard.
	MendedFrom string `json:"mended_from,omitempty"`
}

// GuardedBy returns the market whose address guard applies to the skill. It is empty for the user's own skill.
func (s Source) GuardedBy() string { return cmp.Or(s.Market, s.MendedFrom) }

// Repaired returns the source of a version that is learned here to replace a broken one.
func (s Source) Repaired() Source { return Source{MendedFrom: s.GuardedBy()} }

// Bought reports whether a market sold this very version.
func (s Source) Bought() bool { return s.Market != "" }

// An Entry skill shares one file with its source, so the two cannot disagree.
type Entry struct {
	Source Source       `json:"source"`
	Skill  *skill.Skill `json:"skill"`
	// Approved says that the user lets this version use their login.
	Approved bool `json:"approved,omitempty"`
	// Listing skills needs neither of these.
	digest   func() string
	prepared func() (*replay.Prepared, error)
}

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

// MayBeBroken is true of a failure that a change to the site could explain, if nothing was written.
func MayBeBroken(entry Entry, result replay.Result) bool {
	changes := []replay.Code{replay.CodeChanged, replay.CodeNotFound, replay.CodeRejected, replay.CodeRedirect, replay.CodeNoMatch}
	// A site may start to ask its guests for a token.
	if !entry.Skill.NeedsLogin() {
		changes = append(changes, replay.CodeUnauthorized, replay.CodeForbidden)
	}
	return result.Status == replay.Failed && len(result.Effects) == 0 && slices.Contains(changes, result.Code)
}

func Answered(result replay.Result) bool { return result.Status == replay.Succeeded && !result.Empty }
