package replay_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestWholeRecordsAreNotShownAsOptions(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, answer(http.StatusOK, `{"items":[{"name":"Elm","key":"hush-one"},{"name":"Elm","key":"hush-two"}]}`))
	named := []skill.Match{{Path: "/name", Is: skill.Equals, Value: "Elm"}}
	s.Steps[0].Bind = []skill.Binding{{Name: "record", From: skill.Selector{In: skill.JSON, Rows: "/items/*", Where: named, Whole: true}}}
	s.Steps = append(s.Steps, skill.Step{
		Method: http.MethodPut, Origin: s.Steps[0].Origin, Path: "/items",
		Body: &skill.Body{Kind: skill.JSON, Text: `{"name":"Oak"}`, Amends: "${bind.record}"},
	})
	result := new(replay.Runner).Run(t.Context(), s, replay.Call{Confirm: true})
	shown, err := json.Marshal(result)
	require.NoError(t, err)
	require.NotContains(t, string(shown), "hush")
	require.Equal(t, replay.CodeChanged, result.Code)
	require.EqualValues(t, 1, requests.Load())
}
