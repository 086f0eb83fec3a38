package vault

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/signin"
	"github.com/wayfare-market/wayfare/internal/cookies"
)

// SignIn returns what the user's pages last held for a site. The state is shared, and must not be changed.
// epoch goes into a signin.Change, and shows whether the user has replaced or removed a secret since.
func (v *Vault) SignIn(site string) (state signin.State, epoch int, _ error) {
	contents, err := v.contents()
	return contents.SignIns[site], contents.Changes, err
}

// KeepSignIn merges what a tab did into its site's state. A guest's visit is not kept, and does not write the vault.
// Nothing is kept for a site with an owner-only login, since any caller could then use its session.
func (v *Vault) KeepSignIn(change signin.Change) (kept bool, err error) {
	contents, err := v.contents()
	if err != nil || !contents.keeps(change) {
		return false, err
	}
	err = v.update(func(c *vaultContents) error {
		if kept = c.keeps(change); kept {
			state := c.SignIns[change.Site]
			state.Apply(change, v.home.Now())
			c.SignIns[change.Site] = state
			c.dropOutdatedCookies(change)
		}
		return nil
	})
	return kept && err == nil, err
}

func (c vaultContents) keeps(change signin.Change) bool {
	_, exists := c.SignIns[change.Site]
	wanted := exists || change.Deliberate || change.SeemsSignedIn && change.Epoch == c.Changes
	return wanted && !c.hasOwnerOnly(change.Site)
}

func (c vaultContents) hasOwnerOnly(site string) bool {
	for origin, entry := range c.Entries {
		if entry.Sealed != nil && isOfSite(origin, site) {
			return true
		}
	}
	return false
}

// dropOutdatedCookies removes the imported and saved cookies that the site has since replaced or removed in the tab.
// Otherwise they would sign the user in again after a sign-out.
func (c *vaultContents) dropOutdatedCookies(change signin.Change) {
	isOutdated := func(saved cookies.Cookie) bool {
		isIt := func(held cookies.Cookie) bool { return held.Name == saved.Name && held.Value == saved.Value }
		return slices.ContainsFunc(change.Before.AllCookies(), isIt) && !slices.ContainsFunc(change.After.AllCookies(), isIt)
	}
	if c.Cookies[change.Site] = slices.DeleteFunc(c.Cookies[change.Site], isOutdated); len(c.Cookies[change.Site]) == 0 {
		delete(c.Cookies, change.Site)
	}
	for origin, entry := range c.Entries {
		saved := cookies.InHeader(entry.Secrets["cookie"])
		if !slices.ContainsFunc(saved, isOutdated) || !isOfSite(origin, change.Site) {
			continue
		}
		var pairs []string
		for _, cookie := range slices.DeleteFunc(saved, isOutdated) {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
		if entry.Secrets["cookie"] = strings.Join(pairs, "; "); len(pairs) == 0 {
			delete(entry.Secrets, "cookie")
		}
	}
}

// siteCookies returns the cookies of a site's sign-in, and those of its imported ones that these do not replace.
func (c vaultContents) siteCookies(site string) []cookies.Cookie {
	state := c.SignIns[site]
	imported := slices.DeleteFunc(slices.Clone(c.Cookies[site]), func(cookie cookies.Cookie) bool {
		_, replaced := state.Cookies[cookie.Slot()]
		return replaced
	})
	return append(imported, state.AllCookies()...)
}
