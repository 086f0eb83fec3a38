package learn_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// lookUp learns a search for two names, whose requests have one header.
func lookUp(t *testing.T, intent, header, value string) *skill.Skill {
	t.Helper()
	var recordings []trace.Recording
	for _, r := range [][2]string{{"jane roe", "Manila coil"}, {"john doe", "Pine barrel"}} {
		x := exchange(http.MethodGet, "https://shop.example/api/search?q="+url.QueryEscape(r[0]), "", `{"items":[{"name":"`+r[1]+`"}]}`)
		x.RequestHeader.Set(header, value)
		recordings = append(recordings, trace.Recording{Inputs: map[string]string{"word": r[0]}, Answer: r[1], Exchanges: []trace.Exchange{x}})
	}
	skills, err := learn.Learn(recordings, intent)
	require.NoError(t, err)
	return skills[0]
}

func TestASkillThatNeedsASessionHasAnotherIDThanThePublicOne(t *testing.T) {
	t.Parallel()
	public, private := lookUp(t, "Search", "Accept", "*/*"), lookUp(t, "Search", "Cookie", "session=Zx81kQp0Lm3Nb7Vc2Xa9")
	require.True(t, private.NeedsLogin())
	require.NotEqual(t, public.ID, private.ID)
	require.Equal(t, identity.Derive(sharing.ShapeOf(private).Skill()), private.ID)
}

func TestATypedValueLeavesTheIntentInAnyLetterCase(t *testing.T) {
	t.Parallel()
	s := lookUp(t, "Look up Jane Roe", "Accept", "*/*")
	require.Equal(t, "Look up {word}", s.Description)
	requireAbsent(t, s, "jane", "Jane")
}

func TestOnlyASchemeStaysOfASecretHeader(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"X-Password", "correct horse battery", "${vault.x_password}"},
		{"Authorization", "correct horse battery", "${vault.authorization}"},
		{"Authorization", "Bearer correct horse", "Bearer ${vault.authorization}"},
		{"Authorization", "Shopkey Zx81kQp0Lm3Nb7Vc2Xa9", "Shopkey ${vault.authorization}"},
		{"X-Auth-Token", "Bearer Zx81kQp0Lm3Nb7Vc2Xa9", "Bearer ${vault.x_auth_token}"},
	} {
		require.Equal(t, []skill.Pair{{Name: c[0], Value: c[2]}}, lookUp(t, "Search", c[0], c[1]).Steps[0].Headers)
	}
}
