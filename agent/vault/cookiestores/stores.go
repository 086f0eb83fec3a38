// Package cookiestores reads one site's cookies from Firefox, Chromium or a cookies.txt.
// It decrypts no other site's, and changes nothing in a browser's profile.
package cookiestores

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/publicsuffix"
	_ "modernc.org/sqlite" // The driver.

	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/scratch"
)

// Read returns a site's cookies, expired ones included, and the file that had them.
// From is firefox, chrome or chromium, a profile's folder, its database, or a cookies.txt.
func Read(ctx context.Context, from, site string) (found []cookies.Cookie, path string, err error) {
	if path, err = locate(from); err != nil {
		return nil, "", err
	}
	file, err := os.Open(path)
	if chromium.IsLocked(err) {
		return nil, "", fmt.Errorf("the running browser has locked %s: export a cookies.txt from it, or use Firefox", path)
	}
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = file.Close() }()
	const sqliteMark = "SQLite format 3\x00"
	var start bytes.Buffer
	if _, _ = io.CopyN(&start, file, int64(len(sqliteMark))); start.String() == sqliteMark {
		found, err = readDatabase(ctx, path, site)
	} else {
		found, err = readText(io.MultiReader(&start, file), site)
	}
	if err != nil {
		return nil, "", fmt.Errorf("read %s: %w", path, err)
	}
	return found, path, nil
}

// The folders that hold a browser's profiles, under the user's home, on Linux, macOS and Windows.
var profileFolders = map[string][]string{
	"firefox": {
		".mozilla/firefox", ".config/mozilla/firefox", "snap/firefox/common/.mozilla/firefox",
		".var/app/org.mozilla.firefox/.mozilla/firefox",
		"Library/Application Support/Firefox/Profiles", "AppData/Roaming/Mozilla/Firefox/Profiles",
	},
	"chrome": chromium.DataFolders["chrome"], "chromium": chromium.DataFolders["chromium"],
}

// locate finds the file that holds a browser's cookies. It fails if there are several profiles, since they may be
// different people's.
func locate(from string) (string, error) {
	var folders []string
	home, _ := os.UserHomeDir()
	for _, folder := range profileFolders[strings.ToLower(from)] {
		folders = append(folders, filepath.Join(home, folder))
	}
	if folders == nil {
		if info, err := os.Stat(from); err != nil || !info.IsDir() {
			return from, err
		}
		folders = []string{from}
	}
	var found []string
	for _, folder := range folders {
		for _, pattern := range []string{"cookies.sqlite", "Cookies", "*/cookies.sqlite", "*/Cookies", "*/Network/Cookies"} {
			matches, _ := fs.Glob(os.DirFS(folder), pattern) // The patterns are valid.
			for _, match := range matches {
				if !strings.HasPrefix(match, "System Profile/") && !strings.HasPrefix(match, "Guest Profile/") {
					found = append(found, filepath.Join(folder, match))
				}
			}
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("found no profile with cookies for %q: name the profile's folder, or a cookies.txt", from)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("there are several profiles, so name one of these files: %q", found)
	}
}

// readDatabase works on a private copy, since a running browser locks the original.
func readDatabase(ctx context.Context, path, site string) ([]cookies.Cookie, error) {
	folder, err := scratch.New("cookies")
	if err != nil {
		return nil, err
	}
	defer folder.Remove()
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if err := copyDatabase(path+suffix, folder.Path("copy"+suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(folder.Path("copy")))
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	var table string
	err = db.QueryRowContext(ctx,
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name IN ('moz_cookies', 'cookies')`).Scan(&table)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: close the browser and try again", err)
	}
	switch table {
	case "moz_cookies":
		return readFirefox(ctx, db, site)
	case "cookies":
		return readChromium(ctx, db, site, chromiumKeys(path))
	default:
		return nil, errors.New("it is not Firefox's or Chromium's database of cookies")
	}
}

const maxDatabaseBytes = 256 << 20

func copyDatabase(from, to string) error {
	if info, err := os.Stat(from); err == nil && info.Size() > maxDatabaseBytes {
		return fmt.Errorf("it is larger than %d MiB", maxDatabaseBytes>>20)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}

// A row is a cookie whose expiry and value are still in its browser's own terms.
type row struct {
	cookies.Cookie
	expiry    int64
	encrypted []byte
	// partition is empty for a cookie that goes to its site from any page.
	partition string
}

func rowsOf(ctx context.Context, db *sql.DB, site, query string) (found []row, _ error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r row
		err := rows.Scan(&r.Domain, &r.Path, &r.Name, &r.Value, &r.Secure, &r.HTTPOnly, &r.expiry, &r.encrypted, &r.partition)
		if err != nil {
			// Not wrapped: it would quote the value.
			return nil, errors.New("a cookie's row is damaged")
		}
		if r.Path = cmp.Or(r.Path, "/"); ofSite(r.Domain, site) {
			found = append(found, r)
		}
	}
	return found, rows.Err()
}

// ofSite reports whether a cookie's domain is in a site. Cookies know nothing of ports,
// and a suffix such as com or github.io does not hold the sites below it.
func ofSite(domain, site string) bool {
	name := (&url.URL{Host: site}).Hostname()
	domain = strings.ToLower(strings.Trim(domain, "[]."))
	registered, err := publicsuffix.EffectiveTLDPlusOne(domain)
	return domain == name || err == nil && registered == name
}
