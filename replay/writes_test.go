package replay_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func confirmed(t *testing.T, s *skill.Skill) replay.Result {
	return new(replay.Runner).Run(t.Context(), s, replay.Call{Confirm: true})
}

func TestAGetThatWritesIsSentOnceToTheAddressThatItIsRedirectedTo(t *testing.T) {
	t.Parallel()
	s, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/") {
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		http.Redirect(w, r, r.URL.Path+"/", http.StatusMovedPermanently)
	})
	s.Steps[0].Path = "/items/delete-oldest"
	require.Equal(t, replay.OutcomeUnknown, confirmed(t, s).Status)
	require.EqualValues(t, 2, requests.Load())
}

func TestAWriteBeforeTheStepsIsSentOnceAndReported(t *testing.T) {
	t.Parallel()
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		for _, place := range []string{"visit", "sign_in"} {
			s, requests := serve(t, answer(http.StatusGatewayTimeout, ""))
			write := []skill.Step{{Method: method, Origin: s.Steps[0].Origin, Path: "/items/delete"}}
			if place == "visit" {
				s.Visit = write
			} else {
				s.SignIn = write
			}
			result := confirmed(t, s)
			require.Equal(t, replay.OutcomeUnknown, result.Status, "%s in %s: %s", method, place, result.Reason)
			require.Len(t, result.Effects, 1)
			require.EqualValues(t, 1, requests.Load())
		}
	}
}

func TestABlankAnswerProvesNoWriteThatUsedToHaveOne(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]replay.Status{
		`{}`: replay.OutcomeUnknown, `[]`: replay.OutcomeUnknown, `{"issue": null}`: replay.OutcomeUnknown,
		`{"issue": {"note": ""}}`: replay.Succeeded, `{"issue": {"note": "closed"}}`: replay.Succeeded,
	} {
		s, _ := serve(t, answer(http.StatusOK, body))
		s.Steps[0].Method, s.Steps[0].Path = http.MethodPost, "/close"
		s.Outcome.From.Rows, s.Outcome.Fields = "", []skill.Field{{Path: "/issue/note", Type: skill.TypeString}}
		require.Equal(t, want, confirmed(t, s).Status, body)
	}
}
