package vault

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/wayfare-market/wayfare/agent/vault/cookiestores"
	"github.com/wayfare-market/wayfare/agent/vault/logincsv"
	"github.com/wayfare-market/wayfare/skill"
)

// ImportedLogins accounts for every row of a file.
type ImportedLogins struct {
	// Saved counts the logins that are new or changed, and Unchanged those that the vault had.
	Saved     int `json:"saved"`
	Unchanged int `json:"unchanged"`
	// Spare lists the origins that got a login besides the one in use.
	Spare   []string           `json:"spare"`
	Skipped []logincsv.Skipped `json:"skipped"`
}

// ImportLogins reads a password manager's CSV export. An origin goes on using the account that
// it has, or else takes its first row's. Unless replace is set, no saved password changes.
func (v *Vault) ImportLogins(file io.Reader, replace bool) (ImportedLogins, error) {
	logins, skipped, err := logincsv.Read(file)
	if err != nil {
		return ImportedLogins{}, err
	}
	report := ImportedLogins{Spare: []string{}, Skipped: append([]logincsv.Skipped{}, skipped...)}
	err = v.update(func(c *vaultContents) error {
		firstRows := map[[2]string]logincsv.Login{}
		for _, login := range logins {
			account := [2]string{login.Origin, login.Username}
			firstRows[account] = cmp.Or(firstRows[account], login)
			entry := c.Entries[login.Origin]
			saved, known := entry.passwordOf(login.Username)
			var conflict string
			var replaceable bool
			switch first := firstRows[account]; {
			case entry.Sealed != nil:
				conflict = "the origin's entry is owner-only"
			case first.Password != login.Password:
				conflict = fmt.Sprintf("row %d gives the same account another password", first.Row)
			case known && saved == login.Password:
				report.Unchanged++
			case known && !replace:
				conflict, replaceable = "the vault has another password for the account", true
			default:
				if report.Saved++; !v.importLogin(c, login) {
					report.Spare = append(report.Spare, login.Origin)
				}
			}
			if conflict != "" {
				report.Skipped = append(report.Skipped, logincsv.Skipped{
					Row: login.Row, Origin: login.Origin, Reason: conflict, NeedsAttention: true, Replaceable: replaceable,
				})
			}
		}
		return nil
	})
	slices.Sort(report.Spare)
	report.Spare = slices.Compact(report.Spare)
	slices.SortStableFunc(report.Skipped, func(a, b logincsv.Skipped) int { return a.Row - b.Row })
	return report, err
}

func (v *Vault) importLogin(c *vaultContents, login logincsv.Login) (inUse bool) {
	entry := c.Entries[login.Origin]
	_, taken := entry.Secrets["password"]
	if inUse = !taken || entry.Secrets["username"] == login.Username; inUse {
		site, _ := skill.SiteOf(login.Origin)
		entry.useLogin(login.Username, login.Password)
		entry.SavedAt, entry.SavedBy = v.home.Now(), savedByImport
		c.endSessions(site)
	} else {
		entry.Spare = with(entry.Spare, login.Username, login.Password)
	}
	c.Entries[login.Origin] = entry
	return inUse
}

// ImportedCookies names no cookie's value.
type ImportedCookies struct {
	Site    string `json:"site"`
	File    string `json:"file"`
	Saved   int    `json:"saved"`
	Expired int    `json:"expired"`
}

// ImportCookies replaces a site's session with a browser's. From is firefox,
// chrome or chromium, a profile's folder, its database, or a cookies.txt.
func (v *Vault) ImportCookies(ctx context.Context, siteURL, from string) (ImportedCookies, error) {
	site, err := skill.SiteOf(siteURL)
	if err != nil {
		return ImportedCookies{}, err
	}
	found, path, err := cookiestores.Read(ctx, from, site)
	if err != nil {
		return ImportedCookies{}, err
	}
	live := unexpired(found, v.home.Now())
	if len(live) == 0 {
		return ImportedCookies{}, fmt.Errorf("%s has no cookie for %s that has not expired: "+
			"sign in there with \"remember me\", close the browser and try again", path, site)
	}
	return ImportedCookies{
		Site: site, File: path, Saved: len(live), Expired: len(found) - len(live),
	}, v.update(func(c *vaultContents) error {
		for origin, entry := range c.Entries {
			if entry.Sealed != nil && isOfSite(origin, site) {
				return fmt.Errorf("the login for %s is owner-only, and cookies would get round its passphrase", origin)
			}
		}
		c.Cookies[site] = live
		c.endSessions(site)
		return nil
	})
}
