package cookiestores

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/cookies"
)

func TestAProfileThatChromiumWroteIsDecrypted(t *testing.T) {
	// With no desktop and no bus, Chromium uses no keyring.
	for _, name := range []string{"XDG_CURRENT_DESKTOP", "DESKTOP_SESSION", "GNOME_DESKTOP_SESSION_ID", "KDE_FULL_SESSION"} {
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", `sid={"k":"k1tt1wake"}; Max-Age=86400; Path=/; HttpOnly`)
		w.Header().Add("Set-Cookie", "chip=own; Max-Age=86400; Path=/; Secure; SameSite=None; Partitioned")
	}))
	defer site.Close()
	profile := filepath.Join(t.TempDir(), "profile")
	process, err := chromium.Launch(chromium.Options{Profile: profile})
	require.NoError(t, err)
	defer process.Stop()
	browser := rod.New().Context(t.Context()).Client(cdp.New().Start(process)).MustConnect()
	browser.MustPage().MustNavigate(site.URL).MustWaitLoad()
	for _, partition := range []proto.NetworkCookiePartitionKey{
		{TopLevelSite: "https://news.example", HasCrossSiteAncestor: true},
		{TopLevelSite: "http://127.0.0.1", HasCrossSiteAncestor: true},
	} {
		require.NoError(t, browser.SetCookies([]*proto.NetworkCookieParam{{
			Name: "chip", Value: "embedded", URL: "https://127.0.0.1", Secure: true, PartitionKey: &partition,
			Expires: proto.TimeSinceEpoch(time.Now().Add(time.Hour).Unix()),
		}}))
	}
	require.Len(t, browser.MustGetCookies(), 4)
	process.Stop()

	found, path, err := Read(t.Context(), profile, site.Listener.Addr().String())
	require.NoError(t, err)
	require.Len(t, found, 2)
	slices.SortFunc(found, func(a, b cookies.Cookie) int { return strings.Compare(b.Name, a.Name) })
	require.Equal(t, "own", found[1].Value)
	require.True(t, found[1].Partitioned)
	require.JSONEq(t, `{"k":"k1tt1wake"}`, found[0].Value)
	require.True(t, found[0].HTTPOnly)
	require.WithinDuration(t, time.Now().Add(24*time.Hour), found[0].Expires, time.Hour)

	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	wrongKey := func(string) ([]byte, error) { return derive("another password", 1) }
	_, err = readChromium(t.Context(), db, "127.0.0.1", []keys{wrongKey})
	require.ErrorContains(t, err, "does not decrypt")
	found, err = readChromium(t.Context(), db, "127.0.0.1", append([]keys{wrongKey}, chromiumKeys(path)...))
	require.NoError(t, err, "an old key in one store does not hide the right one in the next")
	require.Len(t, found, 2)
	found, err = readChromium(t.Context(), db, "example.com", []keys{wrongKey})
	require.NoError(t, err, "another site's cookie is not decrypted")
	require.Empty(t, found)

	_, err = chromiumKeys(path)[0]("v11")
	require.ErrorContains(t, err, "a cookies.txt needs none")
}
