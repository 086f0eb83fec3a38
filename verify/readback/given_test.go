package readback_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/verify/readback"
)

type inputs = map[string]string

func TestAPlanFollowsTheValuesThatReplaceItsProbes(t *testing.T) {
	t.Parallel()
	probe := inputs{"project": "demo", "title": "{fresh}"}
	a, ok := readback.Plan{Page: "/demo/demos?in=demo&q={fresh}"}.Adapt(probe, inputs{"project": "my app", "title": "Loose rope"})
	require.True(t, ok)
	require.Equal(t, "/my%20app/demos?in=my+app&q=%7Bfresh%3Agiven_0%7D", a.Page)
	require.Equal(t, inputs{"{fresh:given_0}": "Loose rope"}, a.Texts)

	a, ok = readback.Plan{Skill: "list", Inputs: inputs{"in": "demo"}}.Adapt(probe, inputs{"project": "mine"})
	require.True(t, ok)
	require.Equal(t, inputs{"project": "mine", "title": "{fresh}"}, a.WriteInputs)
	require.Equal(t, inputs{"in": "mine"}, a.Inputs)

	removal := readback.Plan{Page: "/notes", Setup: "add", SetupInputs: inputs{"title": "{fresh}"}, Gone: true}
	_, ok = removal.Adapt(inputs{"id": "{made:/id}"}, inputs{"id": "7"})
	require.False(t, ok, "the setup's record says nothing of note 7")
}
