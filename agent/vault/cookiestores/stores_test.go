package cookiestores

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/internal/cookies"
)

const cookiesTxt = "# Netscape HTTP Cookie File\n\n" +
	"#HttpOnly_.example.com\tTRUE\t/\tTRUE\t4102444800\tsid\tk1tt1wake\n" +
	"www.example.com\tFALSE\t/app\tFALSE\t0\tprefs\t{\"a\": 1}\n" +
	".notexample.com\tTRUE\t/\tFALSE\t0\tsid\tanother-site\n"

var exampleCookies = []cookies.Cookie{
	{
		Name: "sid", Value: "k1tt1wake", Domain: ".example.com", Path: "/", Secure: true, HTTPOnly: true,
		Expires: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
	},
	{Name: "prefs", Value: `{"a": 1}`, Domain: "www.example.com", Path: "/app"},
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestACookiesTxtGivesOneSitesCookiesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cookiesTxt)
	require.NoError(t, err)
	for _, text := range []string{
		cookiesTxt, "\ufeff" + cookiesTxt, utf16, strings.ReplaceAll(cookiesTxt, "\n", "\r\n"),
		strings.ReplaceAll(cookiesTxt, "\t", "    "), strings.ReplaceAll(cookiesTxt, "TRUE", "true"),
		strings.ReplaceAll(cookiesTxt, "\t0\t", "\t\t"),
	} {
		found, _, err := Read(t.Context(), fileWith(t, text), "example.com")
		require.NoError(t, err)
		require.Equal(t, exampleCookies, found, text)
	}
}

func TestASuffixIsNoSite(t *testing.T) {
	t.Parallel()
	path := fileWith(t, cookiesTxt+"mara.github.io\tFALSE\t/\tTRUE\t0\tsid\tx\n")
	for site, want := range map[string]int{"com": 0, "github.io": 0, "mara.github.io": 1} {
		found, _, err := Read(t.Context(), path, site)
		require.NoError(t, err)
		require.Len(t, found, want, site)
	}
}

func TestAFileThatHoldsNoCookiesIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	for cause, text := range map[string]string{
		"line 6 is not a cookie": cookiesTxt + "sid=k1tt1wake\n",
		"larger than 16 MiB":     strings.Repeat("#", maxTextBytes+1),
		"close the browser":      "SQLite format 3\x00" + strings.Repeat("k1tt1wake", 100),
	} {
		_, _, err := Read(t.Context(), fileWith(t, text), "example.com")
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "k1tt1wake")
	}
}

// runningFirefox holds a profile open as Firefox does: locked, with its newest rows still in the log.
func runningFirefox(t *testing.T, profile string, version int, expiry int64) {
	t.Helper()
	require.NoError(t, os.MkdirAll(profile, 0o700))
	db, err := sql.Open("sqlite", filepath.Join(profile, "cookies.sqlite"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	_, err = db.ExecContext(t.Context(), fmt.Sprintf(`
		PRAGMA locking_mode = exclusive; PRAGMA journal_mode = wal; PRAGMA user_version = %d;
		CREATE TABLE moz_cookies (id INTEGER PRIMARY KEY, originAttributes TEXT NOT NULL DEFAULT '', name TEXT, value TEXT,
			host TEXT, path TEXT, expiry INTEGER, lastAccessed INTEGER, creationTime INTEGER, isSecure INTEGER, isHttpOnly INTEGER);
		INSERT INTO moz_cookies (originAttributes, name, value, host, path, expiry, isSecure, isHttpOnly) VALUES
			('', 'sid', 'k1tt1wake', '.example.com', '/', %d, 1, 1),
			('', 'prefs', '{"a": 1}', 'www.example.com', '/app', 0, 0, 0),
			('^userContextId=2', 'sid', 'a-container', '.example.com', '/', 0, 1, 1),
			('^partitionKey=%%28https%%2Cchips.example%%29', 'sid', 'own', 'www.chips.example', '/', 0, 1, 1),
			('^partitionKey=%%28https%%2Cchips.example%%2Cf%%29', 'sid', 'below-a-frame', 'www.chips.example', '/', 0, 1, 1),
			('^partitionKey=%%28https%%2Cchips.example%%29&userContextId=2', 'sid', 'a-container', 'chips.example', '/', 0, 1, 1),
			('^partitionKey=%%28https%%2Cnews.example%%29', 'sid', 'embedded', 'www.chips.example', '/', 0, 1, 1),
			('', 'sid', 'another-site', '.notexample.com', '/', 0, 1, 1)`, version, expiry))
	require.NoError(t, err)
}

func TestARunningFirefoxGivesOneSitesCookies(t *testing.T) {
	t.Parallel()
	for version, expiry := range map[int]int64{15: 4102444800, 16: 4102444800_000} {
		profile := t.TempDir()
		runningFirefox(t, profile, version, expiry)
		found, _, err := Read(t.Context(), profile, "example.com")
		require.NoError(t, err)
		require.Equal(t, exampleCookies, found)
		found, _, err = Read(t.Context(), profile, "chips.example")
		require.NoError(t, err)
		require.Equal(t, []cookies.Cookie{
			{Name: "sid", Value: "own", Domain: "www.chips.example", Path: "/", Secure: true, HTTPOnly: true, Partitioned: true},
		}, found)
	}
}

func TestABrowsersNameFindsItsOnlyProfile(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	_, _, err := Read(t.Context(), "firefox", "example.com")
	require.ErrorContains(t, err, "found no profile")

	runningFirefox(t, filepath.Join(home, ".mozilla/firefox/a.default"), 15, 4102444800)
	found, _, err := Read(t.Context(), "Firefox", "example.com")
	require.NoError(t, err)
	require.Equal(t, exampleCookies, found)

	runningFirefox(t, filepath.Join(home, ".mozilla/firefox/b.work"), 15, 4102444800)
	_, _, err = Read(t.Context(), "firefox", "example.com")
	require.ErrorContains(t, err, "several profiles")
}
