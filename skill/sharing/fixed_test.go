package sharing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAGuardDoesNotListAKeyThatIsWithheld(t *testing.T) {
	s := &skill.Skill{Site: "rota.example", Steps: []skill.Step{
		{Method: "GET", Origin: "https://rota.example", Path: "/", Guards: []skill.Guard{{Among: []string{"week", "marigold"}}}},
		{Method: "PUT", Origin: "https://rota.example", Path: "/", Body: &skill.Body{Kind: skill.JSON, Text: `{"week":1,"marigold":true}`}},
	}}
	s.Local.Provenance = &skill.Provenance{Assessments: []skill.Assessment{
		{Constant: skill.Constant{Place: skill.InName, Value: "marigold"}, Standing: skill.Private},
	}}
	shared, err := sharing.ShapeOf(s).Marshal()
	require.NoError(t, err)
	require.Contains(t, string(shared), "- week")
	require.NotContains(t, string(shared), "marigold")
}
