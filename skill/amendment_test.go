package skill_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func amending(body skill.Body) *skill.Skill {
	const origin = "https://shop.example"
	whole := skill.Binding{Name: "document", From: skill.Selector{In: skill.JSON, Whole: true}}
	return &skill.Skill{
		Format: skill.NewestFormat, ID: "amend", Name: "amend", Site: "shop.example",
		Steps: []skill.Step{
			{Method: "GET", Origin: origin, Path: "/saved", Bind: []skill.Binding{whole}},
			{Method: "POST", Origin: origin, Path: "/graphql", Body: &body},
		},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}
}

func TestAnAmendmentIsAWriteInTheNewFormatWhateverItsTextSays(t *testing.T) {
	t.Parallel()
	s := amending(skill.Body{Kind: skill.JSON, Text: `{"query":"{ me }"}`, Amends: "${bind.document}"})
	require.NoError(t, s.Validate())
	require.Equal(t, skill.NewestFormat, s.NeededFormat())
	require.True(t, effects.MayWrite(s))
}

func TestOnlyABoundJSONDocumentCanBeAmended(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]skill.Body{
		"a constant":      {Kind: skill.JSON, Text: "{}", Amends: `{"hidden":"value"}`},
		"a secret":        {Kind: skill.JSON, Text: "{}", Amends: "${vault.password}"},
		"an unknown name": {Kind: skill.JSON, Text: "{}", Amends: "${bind.other}"},
		"only a record":   {Kind: skill.JSON, Text: "{}", At: "${bind.document}"},
		"a text body":     {Kind: skill.Text, Text: "{}", Amends: "${bind.document}"},
	} {
		require.Error(t, amending(body).Validate(), name)
	}
}

func TestAnAmendmentCannotHideAmongTheStepsThatSignIn(t *testing.T) {
	t.Parallel()
	s := amending(skill.Body{Kind: skill.JSON, Text: `{"password":"${vault.password}"}`, Amends: "${bind.document}"})
	s.SignIn, s.Steps = s.Steps, []skill.Step{{Method: "GET", Origin: s.Steps[0].Origin, Path: "/items"}}
	require.ErrorContains(t, s.Validate(), "cannot amend", "it counts as a write: %v", effects.MayWrite(s))
}
