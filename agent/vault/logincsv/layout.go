package logincsv

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill"
)

// The names of the columns, by their letters and digits alone. The "login" ones are Bitwarden's.
var (
	urlNames      = []string{"url", "loginuri", "website", "urls"}
	usernameNames = []string{"username", "loginusername"}
	passwordNames = []string{"password", "loginpassword"}
)

// A layout gives the place of each column, or -1.
type layout struct {
	url, username, password int
	// Dashlane has two more usernames, Proton Pass has an email, and 1Password exports what was archived.
	username2, username3, email, archived int
	width                                 int
	// bareCommas says that any comma may part two addresses, also one in a query.
	bareCommas bool
	// padded says that spaces were put round the cells, as the header shows.
	padded bool
}

func namesOf(cells []string) (names []string) {
	for _, cell := range cells {
		names = append(names, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, cell))
	}
	return names
}

func layoutOf(cells []string) (layout, bool) {
	names := namesOf(cells)
	place := func(wanted ...string) int {
		return slices.IndexFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
	}
	l := layout{
		url: place(urlNames...), username: place(usernameNames...), password: place(passwordNames...),
		username2: place("username2"), username3: place("username3"), email: place("email"),
		archived: place("archived"), width: len(cells), bareCommas: place("loginuri", "urls") >= 0,
	}
	if l.username < 0 {
		l.username = l.email
	}
	if min(l.url, l.username, l.password) < 0 {
		return l, false
	}
	l.padded = !slices.ContainsFunc(cells[1:], func(cell string) bool { return cell != "" && cell == strings.TrimSpace(cell) })
	return l, true
}

func (l layout) check(header []string) error {
	names := namesOf(header)
	for _, at := range []int{l.url, l.username, l.password} {
		if slices.Contains(names[at+1:], names[at]) {
			return errors.New("two columns are named " + names[at] + ": remove one")
		}
	}
	return nil
}

// read gives the row's logins, or else why it has none.
func (l layout) read(row int, cells []string) (logins []Login, _ Skipped) {
	if len(cells) <= max(l.url, l.username, l.password) || !blank(cells[min(l.width, len(cells)):]) {
		return nil, Skipped{Row: row, Reason: "its cells do not line up with the header", NeedsAttention: true}
	}
	cell := func(at int) string {
		if at < 0 || at >= len(cells) {
			return ""
		}
		return strings.TrimSpace(cells[at])
	}
	username, password := cmp.Or(cell(l.username), cell(l.username2), cell(l.username3), cell(l.email)), cells[l.password]
	if l.padded {
		password = cell(l.password)
	}
	origins := l.origins(cell(l.url))
	if len(origins) == 0 {
		return nil, Skipped{Row: row, Reason: "it has no website's address"}
	}
	left := Skipped{Row: row, Origin: origins[0], NeedsAttention: true}
	switch {
	case strings.EqualFold(cell(l.archived), "true"):
		left.Reason, left.NeedsAttention = "it is archived", false
	case cell(l.password) == "":
		left.Reason, left.NeedsAttention = "it has no password", false
	case !utf8.ValidString(username + password):
		left.Reason = "its login is not in UTF-8: save the file as CSV UTF-8"
	case mangling(password) != "":
		left.Reason = "a spreadsheet seems to have made " + mangling(password) + " of its password"
	case mangling(username) != "":
		left.Reason = "a spreadsheet seems to have made " + mangling(username) + " of its username"
	default:
		for _, origin := range origins {
			logins = append(logins, Login{row, origin, username, password})
		}
	}
	return logins, left
}

// A website has a dot or a port in its name, which LastPass's http://sn, for a note, has not.
var website = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^https?://(localhost|[\pL\d_-]+(\.[\pL\d_-]+)+\.?|\[[0-9a-f:.]+\]|[\w-]+:\d+)(:\d+)?$|^https://[\w-]+$`)
})

// addressBreak is a break that no address can hold. Proton Pass puts a comma and a space between addresses.
var addressBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,\s+|\n`) })

func (l layout) origins(cell string) (origins []string) {
	for _, part := range addressBreak().Split(cell, -1) {
		// A query may hold a comma and then another site's address, which must not get the login.
		if query := strings.IndexAny(part, "?#"); query >= 0 && !l.bareCommas {
			part = part[:query]
		}
		addresses := []string{part}
		if l.bareCommas || l.email >= 0 {
			addresses = strings.Split(part, ",")
		}
		origins = append(origins, originsOf(addresses)...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(origins, func(origin string) bool {
		isRepeat := seen[origin]
		seen[origin] = true
		return isRepeat
	})
}

// originsOf reads the texts that stood between commas.
func originsOf(addresses []string) (origins []string) {
	inPath := false
	for _, address := range addresses {
		address = strings.TrimSpace(address)
		scheme, rest, hasScheme := strings.Cut(address, "://")
		if !hasScheme {
			// It may be the rest of an address that holds a comma.
			if scheme, rest = "https", address; inPath || !strings.ContainsAny(address, ".:") {
				continue
			}
		}
		host, path := rest, ""
		if end := strings.IndexAny(rest, "/?#"); end >= 0 {
			host, path = rest[:end], rest[end:]
		}
		inPath = len(path) > 1
		origin, err := skill.OriginOf(scheme + "://" + host)
		isEmail := !hasScheme && strings.Contains(host, "@")
		if err == nil && website().MatchString(origin) && !isEmail {
			origins = append(origins, origin)
		}
	}
	return origins
}
