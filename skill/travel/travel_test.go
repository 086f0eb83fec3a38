package travel_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/skill/travel"
)

func route(t *testing.T, from, to string) travel.Route {
	t.Helper()
	a, err := travel.ParseBase(from)
	require.NoError(t, err)
	b, err := travel.ParseBase(to)
	require.NoError(t, err)
	return travel.Route{From: a, To: b}
}

// issueSkill is what learning would make of one task at an installation.
func issueSkill(t *testing.T, at travel.Base) *skill.Skill {
	t.Helper()
	site, err := skill.SiteOf(at.Origin)
	require.NoError(t, err)
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v2
id: issue
name: issue
description: Read an issue
site: %[3]q
product: {prefix: %[2]q, marks: ["generator:forge"]}
inputs: [{name: word, type: string, required: true}]
steps:
  - method: GET
    origin: %[1]s
    path: %[2]s/issues
    query: [{name: q, value: "${input.word}"}, {name: redirect_to, value: "%[2]s/issues"}, {name: file, value: /notes/a.md}]
    headers: [{name: Origin, value: "%[1]s"}, {name: Referer, value: "%[1]s%[2]s/issues"}]
    bind: [{name: issue, from: {in: html, path: 'a[href^="%[2]s/issues/"]', attr: href, pattern: '^%[2]s/issues/(\d+)'}}]
  - method: POST
    origin: %[1]s
    path: %[2]s/issues/${bind.issue}/view
    body: {kind: json, text: '{"returnUrl":"%[2]s/issues","path":"/notes"}'}
outcome: {as: page, from: {in: html}, like: {ends_at: "%[2]s/issues/*"}}
`, at.Origin, at.Prefix, site))
	require.NoError(t, err)
	return s
}

func TestAMovedSkillIsTheOneThatWouldBeLearnedThere(t *testing.T) {
	bases := []string{"https://git.example.com", "http://10.0.0.7:3000/git", "https://example.org/tools/forge", "https://example.org/git"}
	for _, from := range bases {
		for _, to := range bases {
			r := route(t, from, to)
			home, want := issueSkill(t, r.From), issueSkill(t, r.To)
			digest := home.Digest()
			moved, err := travel.To(home, r.To)
			require.NoError(t, err)
			require.Equal(t, digest, home.Digest(), "the original is left as it is")

			moved = moved.Clone()
			found := regexp.MustCompile(moved.Steps[0].Bind[0].From.Pattern).FindStringSubmatch(r.To.Prefix + "/issues/12")
			require.Equal(t, []string{r.To.Prefix + "/issues/12", "12"}, found, r)
			moved.Steps[0].Bind[0].From.Pattern, moved.Graph = want.Steps[0].Bind[0].From.Pattern, nil
			require.Equal(t, want.Clone(), moved, r)
		}
	}
}

func TestTheHomesAddressIsFoundInAnySpelling(t *testing.T) {
	r := route(t, "https://bücher.example/git", "http://new.test:81/forge")
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for text, want := range map[string]string{
		"https://xn--bcher-kva.example/git/a":                   "http://new.test:81/forge/a",
		"HTTPS://bücher.EXAMPLE:443/git":                        "http://new.test:81/forge",
		"https://bücher.example":                                "http://new.test:81",
		"wss://bücher.example/git/live":                         "ws://new.test:81/forge/live",
		"//bücher.example/git/a":                                "//new.test:81/forge/a",
		`{"host":"bücher.example"}`:                             `{"host":"new.test:81"}`,
		`https:\/\/bücher.example\/git\/a`:                      `http:\/\/new.test:81\/forge\/a`,
		"next=https%3a%2f%2fxn--bcher-kva.example%2fgit%2fa":    "next=http%3A%2F%2Fnew.test%3A81%2Fforge%2Fa",
		"https%253A%252F%252Fxn--bcher-kva.example%252Fgit":     "http%253A%252F%252Fnew.test%253A81%252Fforge",
		`^https://xn--bcher-kva\.example/git/(\d+)`:             `^http://new\.test:81/forge/(\d+)`,
		encoded("https://xn--bcher-kva.example/git/issues?a=1"): encoded("http://new.test:81/forge/issues?a=1"),
		"/login?next=%2Fgit%2Fissues":                           "/login?next=%2Fforge%2Fissues",
		"/git":                                                  "/forge",
	} {
		require.Equal(t, want, r.Text(text), text)
	}
	for _, other := range []string{
		"https://bücher.example.org/x", "https://www.bücher.example/x", "https://bücher.example:8443/x", "ann@bücher.example",
		"/github", "/docs/git/a", "${input.owner}/git/a", "https://other.test/git/a",
	} {
		require.Equal(t, other, r.Text(other))
	}
}

func TestASkillWithSeveralOriginsDoesNotTravel(t *testing.T) {
	r := route(t, "https://git.example.com", "https://example.org")
	s := issueSkill(t, r.From)
	s.Steps[0].Origin = "https://id.example.com"
	_, err := travel.To(s, r.To)
	require.ErrorIs(t, err, travel.ErrTied)
}

func TestAPrefixThatBothEndsShareIsNotAddedTwice(t *testing.T) {
	r := route(t, "https://example.com/git", "https://example.org/git")
	s := issueSkill(t, r.From)
	s.Product = nil
	moved, err := travel.To(s, r.To)
	require.NoError(t, err)
	require.Equal(t, "/git/issues", moved.Steps[0].Path)
}

func TestAPrivateValueStaysPrivateWhenItsPrefixChanges(t *testing.T) {
	r := route(t, "https://example.com/git", "https://example.org/forge")
	s := issueSkill(t, r.From)
	s.Steps[0].Query[1].Value = "/git/ann"
	s.Local.Provenance = &skill.Provenance{Assessments: []skill.Assessment{
		{Constant: skill.Constant{Place: skill.InQuery, Name: "redirect_to", Value: "/git/ann"}, Standing: skill.Private},
	}}
	moved, err := travel.To(s, r.To)
	require.NoError(t, err)
	lifted, private, err := sharing.WithoutPrivate(moved, func(string) bool { return false })
	require.NoError(t, err)
	require.Equal(t, []string{"/forge/ann"}, private)
	require.Equal(t, "${input.redirect_to}", lifted.Steps[0].Query[1].Value)
	require.Equal(t, "/forge/issues", lifted.Steps[0].Path)
}

func TestOnlyTheHomesOwnAddressesLeadHome(t *testing.T) {
	for _, c := range []struct {
		from, to, address string
		want              bool
	}{
		{"https://example.com", "https://staging.example.com", "https://example.com/a", true},
		{"https://example.com", "https://staging.example.com", "http://example.com/a", true},
		{"https://example.com", "https://staging.example.com", "https://staging.example.com/a", false},
		{"https://example.com", "https://example.com/staging", "https://example.com/a", true},
		{"https://example.com", "https://example.com/staging", "https://example.com/staging/a", false},
		{"https://example.com/live", "https://example.com", "https://example.com/live/a", true},
		{"https://example.com/live", "https://example.com", "https://example.com/a", false},
	} {
		address, err := url.Parse(c.address)
		require.NoError(t, err)
		require.Equal(t, c.want, route(t, c.from, c.to).LeadsHome(address), c)
	}
}
