package vault

import "github.com/wayfare-market/wayfare/skill"

// secretsOf returns no secrets if they cannot be read.
func (v *Vault) secretsOf(origin string) map[string]string {
	contents, err := v.contents()
	if err != nil {
		return nil
	}
	origin = skill.InASCII(origin)
	opened, _ := v.open(origin, contents.Entries[origin])
	return opened.Secrets
}

// SameLogin reports whether two origins have the same username, or none, and share a password or a token.
func (v *Vault) SameLogin(a, b string) bool {
	ours, theirs := v.secretsOf(a), v.secretsOf(b)
	for name, value := range ours {
		if name != "username" && value != "" && value == theirs[name] {
			return ours["username"] == theirs["username"]
		}
	}
	return false
}

// IsUsername reports whether a text is the username that is saved for an origin.
func (v *Vault) IsUsername(origin, text string) bool {
	return text != "" && v.secretsOf(origin)["username"] == text
}

// HasLogin reports whether the user has saved a secret for an origin, or imported cookies that it would be sent.
func (v *Vault) HasLogin(origin string) bool {
	contents, err := v.contents()
	if err != nil {
		return false
	}
	imported, _ := v.CookiesFor(origin) // Cookies that cannot be read are no login.
	return contents.Entries[skill.InASCII(origin)].state() != LoginNone || len(imported) > 0
}
