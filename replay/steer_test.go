package replay_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

func TestAReadThatAnInputTurnsIntoAWriteIsConfirmedAndSentOnce(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, answer(http.StatusBadGateway, ""))
	s.Inputs, s.Steps[0].Path = []skill.Input{{Name: "tab", Type: skill.TypeString, Required: true}}, "/items/7/${input.tab}"
	run := func(tab string, confirm bool) replay.Result {
		requests.Store(0)
		return new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"tab": tab}, Confirm: confirm})
	}
	require.Equal(t, replay.CodeConfirmRequired, run("delete", false).Code)
	require.Zero(t, requests.Load())
	require.Equal(t, replay.OutcomeUnknown, run("delete", true).Status)
	require.EqualValues(t, 1, requests.Load())
	require.Equal(t, replay.CodeServerError, run("Delete_key", false).Code)
	require.EqualValues(t, 3, requests.Load())
}

func TestALinkFromAResponseCannotTurnAReadIntoAWrite(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"link":"items/7/erase"}`) })
	s.Steps[0].Bind = []skill.Binding{{Name: "link", From: skill.Selector{In: skill.JSON, Path: "/link"}}}
	s.Steps = append(s.Steps, skill.Step{Method: http.MethodGet, Origin: s.Steps[0].Origin, Path: "/${bind.link|segments}"})
	result := new(replay.Runner).Run(t.Context(), s, replay.Call{})
	require.Equal(t, replay.CodeConfirmRequired, result.Code, result.Reason)
	require.EqualValues(t, 1, requests.Load())
}

func TestOneConfirmationSendsOnePageOfASearchThatIsHeldForAWrite(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"items":[{"name":"rope %s"}]}`, r.FormValue("page"))
	})
	s.Inputs, s.Paging = []skill.Input{{Name: "page", Type: skill.TypeInteger, Default: "1"}}, &skill.Paging{By: skill.ByPage, Input: "page"}
	s.Steps[0].Method, s.Steps[0].Query = http.MethodPost, []skill.Pair{{Name: "page", Value: "${input.page}"}}
	result := new(replay.Runner).Run(t.Context(), s, replay.Call{Pages: 3, Confirm: true})
	require.Equal(t, replay.Succeeded, result.Status, result.Reason)
	require.True(t, result.More)
	require.EqualValues(t, 1, requests.Load())

	result = new(replay.Runner).Run(t.Context(), effects.WithStatement(s, skill.Statement{Says: skill.SaysRead}), replay.Call{Pages: 3})
	require.Equal(t, 3, result.Pages, result.Reason)
}
