package sharing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAContestedValueIsPrivateUntilItIsKeptByName(t *testing.T) {
	s := &skill.Skill{
		Format: skill.Format, ID: "seats", Name: "seats", Site: "ferries.example",
		Steps: []skill.Step{{
			Method: "GET", Origin: "https://ferries.example", Path: "/", Query: []skill.Pair{{Name: "plan", Value: "enterprise"}},
		}},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}
	s.Local.Provenance = &skill.Provenance{}
	for _, c := range sharing.Constants(s) {
		if c.Value == "enterprise" {
			s = sharing.Assessed(s, skill.Assessment{Constant: c, Standing: skill.Doubtful, Evidence: skill.Contested})
		}
	}
	for keep, want := range map[string][]string{sharing.AllUnsettled: {"enterprise"}, "plan": nil} {
		answered, err := sharing.Answered(s, sharing.Answers{Keep: []string{keep}})
		require.NoError(t, err)
		require.Len(t, sharing.Unsettled(answered), len(want), keep)
		_, private, err := sharing.WithoutPrivate(answered, func(string) bool { return false })
		require.NoError(t, err)
		require.Equal(t, want, private, keep)
	}
	withheld, err := sharing.Answered(s, sharing.Answers{Withhold: []string{sharing.AllUnsettled}})
	require.NoError(t, err)
	require.Empty(t, sharing.Unsettled(withheld))
}
