package replay_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAPollDoesNotRepeatWhatMayBeALabelledSkillsWrite(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, answer(http.StatusOK, `{"state":"working"}`))
	form := s.Steps[0]
	form.Path = "/form"
	s.Steps[0].Poll = &skill.Poll{EveryMS: 500, Until: []skill.Condition{{Path: "/state", Equals: "done"}}}
	s.Write, s.Steps = true, []skill.Step{form, s.Steps[0]}

	result := new(replay.Runner).Run(t.Context(), s, replay.Call{Confirm: true})
	require.Equal(t, replay.OutcomeUnknown, result.Status, result.Reason)
	require.EqualValues(t, 2, requests.Load())
}

func TestATokenIsMaskedInsideAnEncodedValue(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"token":"5c1e7f90ab34d2e8aa41","items":[{"name":%q}]}`, r.FormValue("state"))
	})
	issue := s.Steps[0]
	issue.Bind = []skill.Binding{{Name: "token", From: skill.Selector{In: skill.JSON, Path: "/token"}}}
	s.Steps[0].Query = []skill.Pair{{Name: "state", Value: `{"t":"${bind.token}"}`, Encode: skill.Base64URL}}
	s.Login, s.Steps = true, []skill.Step{issue, s.Steps[0]}

	result := new(replay.Runner).Run(t.Context(), s, replay.Call{})
	require.JSONEq(t, `[{"name":"[from vault]"}]`, string(result.Result), result.Reason)
}
