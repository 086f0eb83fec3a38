package scan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/skill"
)

func TestOnlyAGuestsReadMaySendInputsToAHostedService(t *testing.T) {
	hosted := func(change func(*skill.Step)) *skill.Skill {
		s := shop()
		step := &s.Steps[0]
		step.Headers = []skill.Pair{{Name: "Referer", Value: step.Origin + "/"}}
		step.Query = []skill.Pair{{Name: "q", Value: "${input.word}"}}
		step.Origin, step.Hosted = "https://find.example", true
		change(step)
		return s
	}
	s := hosted(func(*skill.Step) {})
	errs, warnings := scan.Skill(s, nil)
	require.Empty(t, errs)
	require.Len(t, warnings, 1)
	require.True(t, scan.InvolvesOtherSite(s))

	for name, change := range map[string]func(*skill.Step){
		"unmarked":     func(step *skill.Step) { step.Hosted = false },
		"a secret":     func(step *skill.Step) { step.Query[0].Value = "${vault.key}" },
		"a write":      func(step *skill.Step) { step.Method = "DELETE" },
		"another page": func(step *skill.Step) { step.Headers[0].Value = "https://other.example/" },
	} {
		errs, _ := scan.Skill(hosted(change), nil)
		require.NotEmpty(t, errs, name)
	}
}
