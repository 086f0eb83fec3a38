package verify

import (
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRobotsRulesFollowRFC9309(t *testing.T) {
	t.Parallel()
	const anybody = "User-agent: *\n"
	for _, c := range []struct{ text, allowed, forbidden string }{
		{"", "/a", ""},
		{anybody + "Disallow:", "/a", ""},
		{anybody + "Disallow: *", "", "/ /a"},
		{anybody + "Disallow: /a\nAllow: /a/b", "/a/b/c /b/a /A", "/a /ab /a/b/../c /a/b/%2e%2e/c /%61"},
		{anybody + "Disallow: /a\nAllow: /a", "/a", ""},
		{anybody + "Disallow: /*.gif$\nDisallow: /x$", "/a.gif?s /xy", "/a.gif /a.gif/b.gif /x"},
		{anybody + "Disallow: /s*q=\nAllow: /shop?", "/x/s?q=1 /shop?q=1", "/search?q=1"},
		{anybody + "Disallow: /ø\nDisallow: /a%2fb", "/a/b", "/%c3%b8 /a%2Fb"},
		{
			anybody + "Disallow: /\nUser-agent: other\nUser-agent: WAYFARE/2\nDisallow: /a\n\nUser-agent: wayfare\nDisallow: /b",
			"/c", "/a /b",
		},
		{anybody + "Disallow: /\nUser-agent: wayfare\nDisallow:", "/a", ""},
		{"User-agent: way\nDisallow: /", "/a", ""},
		{"\ufeffuser-agent : * # all\r\nCrawl-delay: soon\r\r\n DISALLOW:/a # no\r\n#Disallow: /b", "/b", "/a"},
		{"Disallow: /b\n<html>\n" + anybody + "Disallow: /a", "/b", "/a"},
	} {
		for want, paths := range map[bool]string{true: c.allowed, false: c.forbidden} {
			for path := range strings.FieldsSeq(paths) {
				address, err := url.Parse("https://site.example" + path)
				require.NoError(t, err)
				require.Equal(t, want, parseRules(c.text, "Wayfare").allow(address), "%s under %q", path, c.text)
			}
		}
	}
}

func TestTheRobotsCacheForgetsTheOldestPastItsSize(t *testing.T) {
	t.Parallel()
	r, now := NewRobots(), time.Now()
	large := cachedRules{rules: rules{{pattern: strings.Repeat("a", maxRobotsBytes)}}, fetched: now}
	for i := range 200 {
		r.put(strconv.Itoa(i/2), large)
	}
	require.Equal(t, maxCachedBytes/large.rules.size(), r.origins.Len())
	_, kept := r.get("99", now)
	require.True(t, kept)
}
