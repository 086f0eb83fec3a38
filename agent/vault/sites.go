package vault

import (
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// The states of a login.
const (
	LoginNone      = "none"
	LoginSaved     = "saved"
	LoginOwnerOnly = "owner-only"
)

// The states of a session. Only the site can say whether it still honours one.
const (
	SessionNone = "none"
	// SessionKept is left from a sign-in by a skill or in a page.
	SessionKept = "kept"
	// SessionImported is a browser's cookies, and SessionExpired says that they have all run out.
	SessionImported = "imported"
	SessionExpired  = "expired"
)

// A SiteStatus holds no secret and no username, so a model may see it.
type SiteStatus struct {
	Site string `json:"site"`
	// Login is none, saved or owner-only. It is saved if any origin has a secret that every caller can use.
	Login string `json:"login"`
	// Origins are those that have an entry in the vault.
	Origins []string `json:"origins,omitempty"`
	// Named are those whose login every caller can use, and was saved by itself and not in a password manager's export.
	Named []string `json:"-"`
	// Session is none, kept, imported or expired.
	Session string `json:"session"`
	// NeedsLogin says that one of its skills does.
	NeedsLogin bool `json:"needs_login"`
	// Skills are ids.
	Skills []string `json:"skills"`
}

// Sites returns each site that is in the vault or has one of these skills, ordered by name.
func (v *Vault) Sites(skills []*skill.Skill) ([]SiteStatus, error) {
	contents, err := v.contents()
	if err != nil {
		return nil, err
	}

	byName := map[string]*SiteStatus{}
	of := func(site string) *SiteStatus {
		if byName[site] == nil {
			byName[site] = &SiteStatus{Site: site, Login: LoginNone, Session: SessionNone, Skills: []string{}}
		}
		return byName[site]
	}
	for _, s := range skills {
		status := of(s.Site)
		status.Skills, status.NeedsLogin = append(status.Skills, s.ID), status.NeedsLogin || s.NeedsLogin()
	}
	for _, origin := range slices.Sorted(maps.Keys(contents.Entries)) {
		site, _ := skill.SiteOf(origin)
		status := of(site)
		status.Origins = append(status.Origins, origin)
		if entry := contents.Entries[origin]; entry.state() == LoginSaved && entry.SavedBy != savedByImport {
			status.Named = append(status.Named, origin)
		}
		if login := contents.Entries[origin].state(); login != LoginNone && status.Login != LoginSaved {
			status.Login = login
		}
	}
	for site, imported := range contents.Cookies {
		if of(site).Session = SessionExpired; len(unexpired(imported, v.home.Now())) > 0 {
			of(site).Session = SessionImported
		}
	}
	for site := range contents.Sessions {
		of(site).Session = SessionKept
	}
	for site, state := range contents.SignIns {
		if state.Lives(v.home.Now()) && of(site).Session != SessionImported {
			of(site).Session = SessionKept
		}
	}
	sites := []SiteStatus{}
	for _, site := range slices.Sorted(maps.Keys(byName)) {
		sites = append(sites, *byName[site])
	}
	return sites, nil
}

func (e storedEntry) state() string {
	switch {
	case e.Sealed != nil:
		return LoginOwnerOnly
	// A sign-out leaves an empty cookie header.
	case slices.ContainsFunc(slices.Collect(maps.Values(e.Secrets)), func(secret string) bool { return secret != "" }):
		return LoginSaved
	default:
		return LoginNone
	}
}

// LoginStatus says whether an origin has a password: LoginNone, LoginSaved or LoginOwnerOnly.
func (v *Vault) LoginStatus(origin string) (string, error) {
	contents, err := v.contents()
	if err != nil {
		return "", err
	}
	entry := contents.Entries[origin]
	switch _, saved := entry.Secrets["password"]; {
	case entry.Sealed != nil:
		return LoginOwnerOnly, nil
	case saved:
		return LoginSaved, nil
	default:
		return LoginNone, nil
	}
}
