package replay_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// redirecting returns a write whose address redirects to location, where then answers.
func redirecting(t *testing.T, method string, status int, location string, then http.HandlerFunc) *skill.Skill {
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/items" && r.Method == method {
			w.Header().Set("Location", location)
			w.WriteHeader(status)
			return
		}
		then(w, r)
	})
	s.Steps[0].Method, s.Steps[0].Body = method, &skill.Body{Kind: skill.JSON, Text: `{"n":1}`}
	return s
}

func TestARedirectChangesTheMethodOnlyWhereABrowserDoes(t *testing.T) {
	t.Parallel()
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		for _, status := range []int{301, 302, 303, 307, 308} {
			var arrived string
			result := confirmed(t, redirecting(t, method, status, "/elsewhere", func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				arrived = fmt.Sprintf("%s %s %s", r.Method, r.Header.Get("Content-Type"), body)
				fmt.Fprint(w, items)
			}))
			want := method + ` application/json {"n":1}`
			if status == 303 || method == http.MethodPost && status < 303 {
				want = "GET  "
			}
			require.Equal(t, want, arrived, "%s and %d", method, status)
			require.Len(t, result.Effects, 1)
		}
	}
}

func TestAWriteThatARedirectDroppedIsNoSuccess(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status   int
		location string
		// shows says that the outcome must hold what was written.
		shows bool
		want  replay.Status
	}{
		{301, "/items/", false, replay.OutcomeUnknown},
		{301, "/items/", true, replay.OutcomeUnknown},
		{301, "/things", false, replay.OutcomeUnknown},
		{301, "/things", true, replay.Succeeded},
		{302, "/items/", false, replay.OutcomeUnknown},
		{302, "/de/items", false, replay.OutcomeUnknown},
		{302, "/items/", true, replay.Succeeded},
		{302, "/items", false, replay.Succeeded},
		{302, "/items/7", false, replay.Succeeded},
		{303, "/items/", false, replay.Succeeded},
		{300, "/items/", false, replay.OutcomeUnknown},
	} {
		s := redirecting(t, http.MethodPost, c.status, c.location, answer(http.StatusOK, items))
		s.Inputs = []skill.Input{{Name: "name", Type: skill.TypeString, Default: "rope"}}
		s.Steps[0].Body.Text = `{"name":"${input.name}"}`
		if c.shows {
			s.Outcome.Shows = []string{"name"}
		}
		result := confirmed(t, s)
		require.Equal(t, c.want, result.Status, "%v: %s", c, result.Reason)
	}
}

func TestARefusalAfterARedirectProvesNothingUnlessOnlyTheAddressWasCorrected(t *testing.T) {
	t.Parallel()
	for location, want := range map[string]replay.Status{"/items/": replay.Failed, "/list": replay.OutcomeUnknown} {
		for _, status := range []int{301, 302, 307, 308} {
			result := confirmed(t, redirecting(t, http.MethodDelete, status, location, answer(http.StatusMethodNotAllowed, "")))
			require.Equal(t, want, result.Status, "%d to %s", status, location)
		}
	}
}
