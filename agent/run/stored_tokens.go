package run

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// storedTokens is the vault as one skill sees it. A secret that the site's page takes from local storage has the value
// that the user's pages last held there.
type storedTokens struct {
	Vault
	skill *skill.Skill
	route travel.Route
}

// Secret implements replay.Credentials.
func (t storedTokens) Secret(origin, name string) (string, bool, error) {
	if t.skill.Auth == nil {
		return t.Vault.Secret(origin, name)
	}
	i := slices.IndexFunc(t.skill.Auth.Stored, func(s skill.Stored) bool { return s.Secret == name && s.Area == "local" })
	if i < 0 {
		return t.Vault.Secret(origin, name)
	}
	state, _, err := t.SignIn(t.skill.Site)
	if err != nil {
		return "", false, err
	}
	if token, known := state.Token(skill.InASCII(origin), t.headerWith(name), t.skill.Auth.Stored[i].Key); known {
		return token, token != "", nil
	}
	return t.Vault.Secret(origin, name)
}

// headerWith names the header in which the skill sends a secret, if it does so.
func (t storedTokens) headerWith(secret string) string {
	isIt := func(ref template.Ref) bool { return ref.Scope == template.Vault && ref.Name == secret }
	for _, step := range t.skill.Requests() {
		for _, header := range step.Headers {
			if slices.ContainsFunc(template.Refs(header.Value), isIt) {
				return header.Name
			}
		}
	}
	return ""
}
