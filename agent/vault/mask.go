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

func (v *Vault) Masker() *mask.Masker {
	// A vault that cannot be read gives a site nothing beyond what was handed out.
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
	return own.distinctSecrets()
}

func isOfSite(origin, site string) bool {
	of, _ := skill.SiteOf(origin)
	return of == site
}

// distinctSecrets leaves out short words and numbers, until they are used. Hiding
// one site's "admin" on every other site's pages would give it away.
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
	return slices.DeleteFunc(secrets, func(s string) bool {
		return len(s) < mask.Distinct && (strings.TrimFunc(s, unicode.IsLetter) == "" || strings.TrimFunc(s, unicode.IsDigit) == "")
	})
}
