package skill_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/internal/formatv1"
	"github.com/wayfare-market/wayfare/skill/internal/skilltest"
)

func TestWhateverTheFirstFormatLacksMakesASkillV2(t *testing.T) {
	pair := func(value string) func(*skill.Skill) {
		return func(s *skill.Skill) { s.Steps[0].Query = []skill.Pair{{Name: "a", Value: value}} }
	}
	bind := func(from skill.Selector) func(*skill.Skill) {
		return func(s *skill.Skill) { s.Steps[0].Bind = append(s.Steps[0].Bind, skill.Binding{Name: "zz", From: from}) }
	}
	for name, edit := range map[string]func(*skill.Skill){
		"input type":      func(s *skill.Skill) { s.Inputs[0].Type = "colour" },
		"input name":      func(s *skill.Skill) { s.Inputs[0].Name = "größe" },
		"body kind":       func(s *skill.Skill) { s.Steps[0].Body = &skill.Body{Kind: "cbor"} },
		"outcome":         func(s *skill.Skill) { s.Outcome.As = "picture" },
		"origin":          func(s *skill.Skill) { s.Steps[0].Origin = "wss://shop.example" },
		"filter":          pair("${cookie.a|reverse}"),
		"generated value": pair("${new.ulid}"),
		"scope":           pair("${env.a}"),
		"place":           bind(skill.Selector{In: "pdf"}),
		"pointer step":    bind(skill.Selector{In: skill.JSON, Path: "/a/~unzip/b"}),
		"pseudo-header":   bind(skill.Selector{In: skill.Header, Path: "/:status"}),
		"CSS":             bind(skill.Selector{In: skill.HTML, Path: "a:not(.b)"}),
	} {
		t.Run(name, func(t *testing.T) {
			s, err := skill.Parse([]byte(skilltest.Search))
			require.NoError(t, err)
			bind(skill.Selector{In: skill.JSON, Path: "/~scripts/a/~0b/~entries/*"})(s)
			s.Steps[0].Bind[len(s.Steps[0].Bind)-1].Name = "old"
			require.Equal(t, "wayfare/v1", s.NeededFormat())
			edit(s)
			written, err := s.Marshal()
			require.NoError(t, err)
			require.True(t, strings.HasPrefix(string(written), "format: wayfare/v2\n"), string(written))
		})
	}
	require.EqualError(t, formatv1.Check([]byte(`{"steps":[{"retries":3}]}`)), "the field /steps/0/retries")
}

func TestAFileIsHeldToItsLabel(t *testing.T) {
	plain, err := skill.Parse([]byte(skilltest.Search))
	require.NoError(t, err)

	overstated, err := skill.Parse([]byte(strings.Replace(skilltest.Search, "wayfare/v1", "wayfare/v2", 1)))
	require.NoError(t, err)
	require.Equal(t, "wayfare/v1", overstated.Format)
	require.Equal(t, plain.Digest(), overstated.Digest())

	plain.Steps[0].Guards = []skill.Guard{{Selector: skill.Selector{In: skill.Header, Path: "/:status"}}}
	written, err := plain.Marshal()
	require.NoError(t, err)
	read, err := skill.Parse(written)
	require.NoError(t, err)
	require.Equal(t, "wayfare/v2", read.Format)
	require.Equal(t, plain.Digest(), read.Digest(), "the digest does not depend on a stale label")
	_, err = skill.Parse([]byte(strings.Replace(string(written), "wayfare/v2", "wayfare/v1", 1)))
	require.ErrorContains(t, err, `it says wayfare/v1, which does not have the pseudo-header ":status"`)

	_, err = skill.Parse([]byte("format: wayfare/v3\nlater: true\n"))
	require.ErrorIs(t, err, skill.ErrNewerFormat)
}
