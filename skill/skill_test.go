package skill_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/internal/skilltest"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestParseRefusesWhatCannotBeRunSafely(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"id: shop", "id: ../shop", "id must"},
		{"id: shop", "id: shop\ncode: x", "not found"},
		{"id: shop\nname: find-stock", "id: &a shop\nname: *a", "aliases"},
		{"type: string}]\n", "type: string}]\n---\nid: b", "one YAML document"},
		{"Find stock", strings.Repeat("x", skill.MaxBytes), "larger than"},
		{"site: shop.example", "site: bank.example", "site must"},
		{"https://api.shop.example", "https://me@api.shop.example", "origin must"},
		{"path: /search", "path: '@other.example/'", "path must"},
		{"name: Accept", "name: Host", "cannot set"},
		{`"${input.word}"`, `${input.word}`, "not JSON"},
		{`${input.word}`, `${input.word|bare}`, "not JSON"},
		{"input.word", "bind.word", "not defined"},
		{"input.word", "input.word|eval", "not a filter"},
		{"data\n  from: {in: json, rows: /items/*}", "list\n  from: {in: html, rows: a a a a}", "plain CSS"},
		{"path: /search", "path: /search\n    guards: [{in: json, pattern: '('}]", "regular expression"},
		{"{in: json, rows: /items/*}", "{in: json, pattern: '(a)'}", "takes no attr"},
		{"data\n  from: {in: json, rows: /items/*}", "page\n  from: {in: html, path: p}", "only data"},
		{"data\n  from: {in: json, rows: /items/*}", "page\n  from: {in: html, rows: p}", "takes no rows"},
	} {
		_, err := skill.Parse([]byte(strings.Replace(skilltest.Search, c[0], c[1], 1)))
		require.ErrorContains(t, err, c[2])
	}
}

func TestASkillKeepsItsDigestThroughYAML(t *testing.T) {
	t.Parallel()
	s := skilltest.Parse(t, skilltest.Search+"auth: {cookies: [sid]}\n")
	text, err := s.Marshal()
	require.NoError(t, err)
	require.Equal(t, s.Digest(), skilltest.Parse(t, string(text)).Digest())
}

func TestNamesAndProseAreNotFacts(t *testing.T) {
	t.Parallel()
	s, renamed := skilltest.Parse(t, skilltest.Search), skilltest.Parse(t, strings.NewReplacer("word", "text", "stock", "goods").Replace(skilltest.Search))
	require.NotEqual(t, s.Digest(), renamed.Digest())
	require.Equal(t, s.Routes(), renamed.Routes())
	require.Equal(t, []skill.Fact{
		{Kind: "field", Line: "field /*/name string"},
		{Kind: "parameter", Line: "parameter body /q"},
		{Kind: "route", Line: "route POST https://api.shop.example/search"},
	}, s.Routes()[0].Facts)
}

func TestSiteOf(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://API.Shop.co.uk:8443/a": "shop.co.uk", "http://127.0.0.1:8001": "127.0.0.1:8001",
		"http://localhost:80/": "localhost", "https://me.github.io": "me.github.io", "file:///etc": "",
	} {
		site, err := skill.SiteOf(address)
		require.Equal(t, want, site)
		require.Equal(t, want == "", err != nil)
	}
}

func TestNamesHaveALongestLength(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		before, after string
		longest       int
	}{{"id: shop", "id: %s", 100}, {"name: find-stock", "name: %s", 64}, {"word", "%s", 64}, {"input.word", "cookie.%s", 80}} {
		for _, length := range []int{c.longest, c.longest + 1} {
			_, err := skill.Parse([]byte(strings.ReplaceAll(skilltest.Search, c.before, fmt.Sprintf(c.after, strings.Repeat("a", length)))))
			require.Equal(t, length == c.longest, err == nil, "%s at %d: %v", c.before, length, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(skilltest.Search))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := skill.Parse(data)
		if err != nil {
			return
		}
		require.True(t, skill.ValidID(identity.Derive(s)))
		require.NotEmpty(t, s.Routes())
		files, err := export.Files(sharing.ShapeOf(s))
		require.NoError(t, err)
		require.Equal(t, s.Digest(), skilltest.Parse(t, string(files["skill.yaml"])).Digest())
	})
}

func TestALearnedSkillIsNotWrittenOutWhole(t *testing.T) {
	t.Parallel()
	s := skilltest.Parse(t, skilltest.Search)
	s.Local.Provenance = &skill.Provenance{}
	_, err := s.Marshal()
	require.ErrorIs(t, err, skill.ErrLocalValues)
}

func TestRenamingSwapsNamesAndLeavesLiteralText(t *testing.T) {
	t.Parallel()
	s := skilltest.Parse(t, skilltest.Search)
	s.Inputs = append(s.Inputs, skill.Input{Name: "words", Type: skill.TypeString})
	s.Steps[0].Query = []skill.Pair{{Name: "${input.words}", Value: "${input.word|lower} ${cookie.word} ${$}{input.word}"}}
	s.Outcome.Echoes = []string{"word"}
	renamed := s.Clone()
	renamed.Rename(map[string]string{"word": "words", "words": "word"})
	require.NoError(t, renamed.Validate())
	require.Equal(t, []skill.Pair{{Name: "${input.word}", Value: "${input.words|lower} ${cookie.word} ${$}{input.word}"}}, renamed.Steps[0].Query)
	require.Equal(t, []string{"words"}, renamed.Outcome.Echoes)
	require.Equal(t, []string{"word"}, s.Outcome.Echoes, "a clone shares nothing")
}
