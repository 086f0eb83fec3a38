package replay_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

const newRepoForm = `<html><body><nav><a href="/">Home</a><a href="/help">Help</a></nav><h1>New repository</h1>%s
<form method=post><input type=hidden name=_csrf value="k8Jd72hfLq09zXw4Tb61"><div class="field %s"><label>Name</label>
<input name=name></div><button>Create</button></form><footer>Page: %d ms</footer></body></html>`

// creating returns a skill that opens a form and submits it, to a site that answers the POST with refuse.
func creating(t *testing.T, refuse http.HandlerFunc) *skill.Skill {
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			refuse(w, r)
			return
		}
		fmt.Fprintf(w, newRepoForm, "", "", 3)
	})
	origin, token := s.Steps[0].Origin, skill.Selector{In: skill.HTML, Path: "input[name=_csrf]", Attr: "value"}
	s.Inputs = []skill.Input{{Name: "name", Type: skill.TypeString, Required: true}}
	s.Steps = []skill.Step{
		{Method: http.MethodGet, Origin: origin, Path: "/new", Bind: []skill.Binding{{Name: "csrf", From: token}}},
		{
			Method: http.MethodPost, Origin: origin, Path: "/repo/create",
			Body: &skill.Body{Kind: skill.Form, Fields: []skill.Pair{
				{Name: "_csrf", Value: "${bind.csrf}"}, {Name: "branch", Value: "main"}, {Name: "name", Value: "${input.name}"},
			}},
			Guards: []skill.Guard{{Selector: skill.Selector{In: skill.HTML, Path: ".quickstart"}}},
		},
	}
	s.Outcome = skill.Outcome{As: skill.AsPage, From: skill.Selector{In: skill.HTML}}
	return s
}

func TestAFailureShowsItsStepItsValuesAndTheSitesWords(t *testing.T) {
	t.Parallel()
	page := func(notice, class string) string { return fmt.Sprintf(newRepoForm, notice, class, 7) }
	for _, c := range []struct {
		status     int
		body, says string
	}{
		{200, page(`<div class="ui negative message"><p>That name is taken.</p></div>`, "error"), "That name is taken."},
		{200, page(`<p class="x9">Nimi <b>kelp</b> on jo varattu.</p>`, ""), "Nimi kelp on jo varattu."},
		{422, `{"message":"That name is taken","url":"https://docs.example"}`, "That name is taken"},
		{400, `{"name":["That name is taken."]}`, "name: That name is taken."},
		{200, `{"errors":[{"message":"That name is taken","extensions":{"code":"E7"}}]}`, "That name is taken"},
		{409, `{"error":{"code":409,"message":"That name is taken"}}`, "That name is taken"},
		{409, `<?xml version="1.0"?><Error><Code>Taken</Code><Message>That name is taken</Message></Error>`, "That name is taken"},
		{409, "That name\nis taken", "That name is taken"},
		{403, `<html><body><nav>Home</nav><main><h1>Forbidden</h1>You may not.</main>`, "Forbidden You may not."},
	} {
		s := creating(t, answer(c.status, c.body))
		call := replay.Call{Confirm: true, Inputs: map[string]string{"name": "kelp"}}
		result := (&replay.Runner{ShowsFailedStep: true}).Run(t.Context(), s, call)
		require.Equal(t, &replay.FailedStep{
			Step: "2 of 2", Request: "POST " + s.Steps[1].Origin + "/repo/create", SiteSays: c.says,
			Values: []skill.Pair{{Name: "name", Value: "kelp"}, {Name: "branch", Value: "main"}},
		}, result.FailedStep, c.body)
		require.Contains(t, result.Reason, c.says)
		require.NotContains(t, result.Reason, "quickstart")

		// A market's results are read by a skill's author, who must not learn what an address answers.
		text, err := json.Marshal(new(replay.Runner).Run(t.Context(), s, call))
		require.NoError(t, err)
		require.NotRegexp(t, "kelp|is taken|varattu|may not", string(text))
	}
}

type savedLogin map[string]string

func (l savedLogin) Secret(_, name string) (string, bool, error) { return l[name], l[name] != "", nil }

func TestAFailedSignInShowsNeitherTheNameNorThePassword(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error":"no user %s has the password %s"}`, r.FormValue("user"), r.FormValue("pass"))
	})
	s.SignIn = []skill.Step{{Method: http.MethodPost, Origin: s.Steps[0].Origin, Path: "/login", Body: &skill.Body{
		Kind: skill.Form, Fields: []skill.Pair{{Name: "user", Value: "${vault.username}"}, {Name: "pass", Value: "${vault.password}"}},
	}}}
	runner := replay.Runner{ShowsFailedStep: true, Credentials: savedLogin{"username": "mara", "password": "tern-and-gull-7"}}
	result := runner.Run(t.Context(), s, replay.Call{})
	require.Equal(t, "sign-in 1 of 1", result.FailedStep.Step)
	require.Contains(t, result.FailedStep.SiteSays, "has the password")
	text, err := json.Marshal(result)
	require.NoError(t, err)
	require.NotRegexp(t, "mara|tern-and", string(text))
}

func TestAFailureShowsNoTokenThatTheSiteHasJustMade(t *testing.T) {
	t.Parallel()
	const token = "tk7Qm2Zx9LpR4vBn8sWd3Yc6"
	for body, status := range map[string]int{
		token: http.StatusOK,
		`{"step":"code needed","mfa_token":"` + token + `"}`:  http.StatusUnauthorized,
		`{"error":"expired, go on with ` + token + ` today"}`: http.StatusForbidden,
	} {
		s, _ := serve(t, answer(status, body))
		s.SignIn = []skill.Step{{
			Method: http.MethodPost, Origin: s.Steps[0].Origin, Path: "/login",
			Body: &skill.Body{Kind: skill.Form, Fields: []skill.Pair{{Name: "pass", Value: "${vault.password}"}}},
			Bind: []skill.Binding{{Name: "token", From: skill.Selector{In: skill.JSON, Path: "/token"}}},
		}}
		s.Steps[0].Headers = []skill.Pair{{Name: "Authorization", Value: "Bearer ${bind.token}"}}
		runner := replay.Runner{ShowsFailedStep: true, Credentials: savedLogin{"password": "tern-and-gull-7"}}
		result := runner.Run(t.Context(), s, replay.Call{})
		require.NotEmpty(t, result.FailedStep.SiteSays, body)
		text, err := json.Marshal(result)
		require.NoError(t, err)
		require.NotContains(t, string(text), token)
	}

	call := replay.Call{Confirm: true, Inputs: map[string]string{"name": "kelp"}}
	s := creating(t, answer(http.StatusConflict, `{"name":["is taken"],"refresh_token":"`+token+`"}`))
	require.Equal(t, "name: is taken", (&replay.Runner{ShowsFailedStep: true}).Run(t.Context(), s, call).FailedStep.SiteSays)
}

func TestARefusedBasicLoginDoesNotShowItsName(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, answer(http.StatusForbidden, `{"error":"the user mara is locked out"}`))
	s.Steps[0].Headers = []skill.Pair{{Name: "Authorization", Value: "Basic ${vault.basic}"}}
	login := savedLogin{"username": "mara", "password": "tern-and-gull-7", "basic": "bWFyYTp0ZXJuLWFuZC1ndWxsLTc="}
	result := (&replay.Runner{ShowsFailedStep: true, Credentials: login}).Run(t.Context(), s, replay.Call{})
	require.Contains(t, result.Reason, "locked out")
	require.NotContains(t, result.Reason+result.FailedStep.SiteSays, "mara")
}
