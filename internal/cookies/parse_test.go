package cookies_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/cookies"
)

func TestCookiesThatBrowsersKeepAreSentBackUnchanged(t *testing.T) {
	for _, pair := range []string{`a={"id":1}`, `App[user]=x`, `u@x=1`, `n=José`, `q="a b"`, `p=a\b,c d`, `nameless`, `e=`} {
		cookie, ok := cookies.ParseSet(pair + "; Path = /shop; HttpOnly")
		require.True(t, ok, pair)
		kept, ok := cookies.ParseSet(cookies.SetLine(cookie))
		require.True(t, ok, pair)
		require.Equal(t, pair, cookies.Pair(kept))
		require.Equal(t, "/shop", kept.Path)
		require.True(t, kept.HttpOnly)
		require.Equal(t, pair, cookies.Pair(cookies.SentIn(http.Header{"Cookie": {"first=1; " + pair}})[1]))
	}
	for _, line := range []string{"", "=", "=a=b", "a=b\x01"} {
		_, ok := cookies.ParseSet(line)
		require.False(t, ok, line)
	}
}

func TestExpiryIsReadInEverySpelling(t *testing.T) {
	for text, want := range map[string]time.Time{
		"Thu, 01-Jan-70 00:00:01 GMT":     time.Date(1970, 1, 1, 0, 0, 1, 0, time.UTC),
		"Sunday, 6-Nov-33 8:49:37 GMT":    time.Date(2033, 11, 6, 8, 49, 37, 0, time.UTC),
		"Sun Nov  6 08:49:37 1994":        time.Date(1994, 11, 6, 8, 49, 37, 0, time.UTC),
		"Wed, 09 Jun 2021 10:18:14 +0000": time.Date(2021, 6, 9, 10, 18, 14, 0, time.UTC),
		"31 Feb 2021 10:18:14":            {},
		"soon":                            {},
	} {
		cookie, _ := cookies.ParseSet("a=b; expires=" + text)
		require.Equal(t, want, cookie.Expires, text)
	}
}
