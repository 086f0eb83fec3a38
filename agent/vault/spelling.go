package vault

import (
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// respell moves what was saved under a name such as bücher.de to the spelling that is now looked up.
func (c *vaultContents) respell() {
	// If both spellings have an entry, neither is lost: the other one takes its place once it is removed.
	for _, origin := range slices.Sorted(maps.Keys(c.Entries)) {
		if _, taken := c.Entries[skill.InASCII(origin)]; !taken {
			c.Entries[skill.InASCII(origin)] = c.Entries[origin]
			delete(c.Entries, origin)
		}
	}
	// Cookies and sessions must not come back so, since they are removed to stop them acting as an account.
	for _, site := range slices.Sorted(maps.Keys(c.Cookies)) {
		if spelt := skill.InASCII(site); spelt != site {
			c.Cookies[spelt] = slices.Concat(c.Cookies[site], c.Cookies[spelt])
			delete(c.Cookies, site)
		}
	}
	maps.DeleteFunc(c.Sessions, func(site string, _ map[string][]byte) bool { return skill.InASCII(site) != site })
}
