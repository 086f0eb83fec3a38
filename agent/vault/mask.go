package vault

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/skill"
)

// Masker hides every secret of the vault. Use it before a text is cut short, since half a secret is not recognised.
func (v *Vault) Masker() *mask.Masker {
	// If the vault cannot be read, only the secrets that were already handed out can have reached a site, and those are
	// masked below.
	contents, _ := v.contents()
	v.mu.Lock()
	used := slices.Collect(maps.Keys(v.handedOut))
	v.mu.Unlock()
	return mask.Join(contents.masker(), mask.New(used...))
}

// Hidden implements replay.Vault.
func (v *Vault) Hidden(site string) []string {
	contents, _ := v.contents()
	own := vaultContents{Entries: map[string]storedEntry{}, Cookies: map[string][]cookies.Cookie{site: contents.Cookies[site]}}
	for origin, entry := range contents.Entries {
		// The first test spares parsing a thousand origins on each run.
		if strings.Contains(origin, site) && isOfSite(origin, site) {
			entry.entrySecrets, _ = v.open(origin, entry)
			own.Entries[origin] = entry
		}
	}
	return append(own.distinctSecrets(), contents.SignIns[site].Secrets()...)
}

func isOfSite(origin, site string) bool {
	of, _ := skill.SiteOf(origin)
	return of == site
}

// distinctSecrets returns the secrets to mask. It leaves out short words and numbers, which are masked only once they
// have been used: masking one site's password "admin" on every other site's pages would reveal it.
func (c vaultContents) distinctSecrets() (secrets []string) {
	for _, entry := range c.Entries {
		secrets = slices.AppendSeq(secrets, maps.Values(entry.Spare))
		for name, value := range entry.Secrets {
			switch name {
			case "username":
			case "password":
				secrets = append(secrets, value, entry.Secrets["username"]+":"+value)
			case "cookie":
				secrets = append(append(secrets, value), cookies.RandomValues(cookies.InHeader(value))...)
			default:
				secrets = append(secrets, value)
			}
		}
	}
	for _, imported := range c.Cookies {
		secrets = append(secrets, cookies.RandomValues(imported)...)
	}
	for _, state := range c.SignIns {
		secrets = append(secrets, state.Secrets()...)
	}
	return slices.DeleteFunc(secrets, func(s string) bool {
		isWordOrNumber := strings.TrimFunc(s, unicode.IsLetter) == "" || strings.TrimFunc(s, unicode.IsDigit) == ""
		return len(s) < mask.Distinct && isWordOrNumber
	})
}
