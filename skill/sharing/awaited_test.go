package sharing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestWhatAStepWaitsForIsAssessedAndWithheld(t *testing.T) {
	s := &skill.Skill{Site: "ferries.example", Steps: []skill.Step{
		{Method: "GET", Origin: "https://ferries.example", Path: "/", Poll: &skill.Poll{
			Until: []skill.Condition{{Path: "/marigold", Equals: "quillon"}}, Element: ".tamsin",
		}, Guards: []skill.Guard{{Selector: skill.Selector{Where: []skill.Match{{Value: "${now.s}peregrine"}}}}}},
		{Method: "GET", Origin: "https://ferries.example", Path: "/", Receive: &skill.Receive{
			Keep: []skill.Condition{{Path: "/data/oriel", Equals: "lisbet${new.uuid}"}}, Until: []skill.Condition{{Path: "/event", Equals: "fennick"}},
			Join: "/data/corwin", Namespace: "/ysolde", Subprotocol: "brannoch",
		}},
	}}
	s.Local.Provenance = &skill.Provenance{}
	var recorded []string
	for _, c := range sharing.Constants(s) {
		recorded = append(recorded, c.Value)
		s.Local.Provenance.Assessments = append(s.Local.Provenance.Assessments, skill.Assessment{Constant: c, Standing: skill.Unknown})
	}
	require.ElementsMatch(t, []string{
		"marigold", "quillon", "tamsin", "peregrine", "oriel", "lisbet", "fennick", "corwin", "ysolde", "brannoch",
	}, recorded)
	shared, err := sharing.ShapeOf(s).Marshal()
	require.NoError(t, err)
	for _, word := range recorded {
		require.NotContains(t, string(shared), word)
	}
}
