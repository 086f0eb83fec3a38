// Package login tells a caller which sites have logins, and lets it ask the person for one.
//
// The caller may be a model, so it never sees a secret, a username, or the form in which the person types them.
package login

import (
	"slices"
	"sync"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/skill"
)

// A Vault says which logins there are and saves new ones. It gives out no secret.
type Vault interface {
	LoginStatus(origin string) (string, error)
	Sites(skills []*skill.Skill) ([]vault.SiteStatus, error)
	SaveFromForm(origin, username, password string) error
}

// A Service reports on logins, and asks the person for them. It is safe for concurrent use.
type Service struct {
	home    *home.Home
	library *library.Library
	vault   Vault

	mu sync.Mutex
	// requests are by origin, and are never saved.
	requests map[string]*Request
}

// New returns a Service. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, secrets Vault) *Service {
	return &Service{home: h, library: lib, vault: secrets, requests: map[string]*Request{}}
}

// Sites returns each site that has a skill or is in the vault, ordered by name.
func (s *Service) Sites() ([]vault.SiteStatus, error) {
	skills, err := s.library.Skills()
	if err != nil {
		return nil, err
	}
	return s.vault.Sites(skills)
}

// HasLoginAt reports whether the user signs in to the site of a URL. If that cannot be read, it says yes.
func (s *Service) HasLoginAt(url string) bool {
	site, _ := skill.SiteOf(url)
	known, err := s.Sites()
	return err != nil || slices.ContainsFunc(known, func(status vault.SiteStatus) bool {
		return status.Site == site && (status.Login != vault.LoginNone || status.Session == vault.SessionImported)
	})
}
