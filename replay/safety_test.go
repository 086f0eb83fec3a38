package replay_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

type keptSession struct{ data []byte }

func (k *keptSession) LoadSession(_, _ string) ([]byte, error) { return k.data, nil }

func (k *keptSession) SaveSession(_, _ string, data []byte) error {
	k.data = data
	return nil
}

func TestAnEmptyAnswerToAKeptSessionIsNotBelieved(t *testing.T) {
	t.Parallel()
	var current atomic.Int32
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		session := fmt.Sprint("s=", current.Load())
		switch {
		case r.URL.Path == "/login":
			w.Header().Set("Set-Cookie", session)
		case r.Header.Get("Cookie") == session:
			fmt.Fprint(w, `{"items":[{"name":"rope for open-sesame"}]}`)
		default:
			fmt.Fprint(w, `{"items":[]}`)
		}
	})
	origin := s.Steps[0].Origin
	s.SignIn = []skill.Step{
		{Method: http.MethodPost, Origin: origin, Path: "/login", Body: &skill.Body{Kind: skill.Text, Text: "${vault.password}"}},
	}
	runner := replay.Runner{Credentials: secrets{origin: "open-sesame"}, Sessions: new(keptSession)}
	for range 2 {
		current.Add(1)
		require.JSONEq(t, `[{"name":"rope for [from vault]"}]`, string(runner.Run(t.Context(), s, replay.Call{}).Result))
	}
}

func TestASecretIsMaskedAsALinkSpellsIt(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"items":[{"name":"/a?key=plum%2Botter+7%3D /b?key=plum%2Botter%207%3D /plum+otter%207="}]}`)
	})
	s.Steps[0].Headers = []skill.Pair{{Name: "X-Key", Value: "${vault.password}"}}
	runner := replay.Runner{Credentials: secrets{s.Steps[0].Origin: "plum+otter 7="}}
	require.JSONEq(t, `[{"name":"/a?key=[from vault] /b?key=[from vault] /[from vault]"}]`,
		string(runner.Run(t.Context(), s, replay.Call{}).Result))
}

func TestARefusalInsideA200IsNoEmptyAnswer(t *testing.T) {
	t.Parallel()
	for body, code := range map[string]replay.Code{
		`{"items":[],"authenticated":false}`:     replay.CodeLoginRequired,
		`{"items":[],"message":"Please log in"}`: replay.CodeLoginRequired,
		`{"items":[],"code":500}`:                replay.CodeRejected,
		`{"items":[],"code":200}`:                "",
	} {
		s, _ := serve(t, answer(http.StatusOK, body))
		result := new(replay.Runner).Run(t.Context(), s, replay.Call{})
		require.Equal(t, code, result.Code, body)
		require.NotEmpty(t, result.Reason)
		require.NotEmpty(t, result.Next)
	}
}

func TestResumingDropsTheChoicesThatAChangeUndermines(t *testing.T) {
	t.Parallel()
	s, _ := serve(t, answer(http.StatusOK, `{"items":[{"name":"red rope","id":1},{"name":"red rope, long","id":2}]}`))
	s.Inputs = []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}, {Name: "note", Type: skill.TypeString}}
	detail := s.Steps[0]
	detail.Path = "/items/${bind.id}"
	s.Steps[0].Bind = []skill.Binding{{Name: "id", From: skill.Selector{
		In: skill.JSON, Rows: "/items/*", Path: "/id", Where: []skill.Match{{Path: "/name", Is: skill.Contains, Value: "${input.word}"}},
	}}}
	s.Steps = append(s.Steps, detail)
	resume := func(token string, inputs map[string]string) replay.Result {
		return new(replay.Runner).Run(t.Context(), s, replay.Call{Resume: token, Inputs: inputs})
	}
	asked := resume(resume("", nil).Resume, map[string]string{"word": "red"})
	require.Equal(t, replay.CodeChoiceRequired, asked.Code)
	require.Equal(t, replay.Succeeded, resume(asked.Resume, map[string]string{"id": "2", "note": "unrelated"}).Status)
	require.Equal(t, replay.CodeChoiceRequired,
		resume(asked.Resume, map[string]string{"id": "2", "word": "rope"}).Code, "the choice was made for another word")
	require.Contains(t, resume(asked.Resume, map[string]string{"id": "3"}).Reason, "not among")
	s.Description = "Another version"
	require.Equal(t, replay.CodeInvalidInput, resume(asked.Resume, map[string]string{"id": "2"}).Code)
}

func TestANextLinkCannotLeaveTheOriginOrWrite(t *testing.T) {
	t.Parallel()
	other, reached := serve(t, answer(http.StatusOK, items))
	for _, link := range []string{other.Steps[0].Origin + "/items", "/items?action=delete"} {
		s, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+link+">; rel=next")
			fmt.Fprint(w, items)
		})
		require.Equal(t, replay.CodeRedirect, new(replay.Runner).Run(t.Context(), s, replay.Call{Pages: 2}).Code)
		require.EqualValues(t, 1, requests.Load()+reached.Load())
	}
}

func TestAHostileSkillAndPageCannotOutlastTheRun(t *testing.T) {
	t.Parallel()
	page := "<html>" + strings.Repeat("<div>", 500) + strings.Repeat("<p>aaaaaaaaaa</p>", 20_000)
	for _, from := range []skill.Selector{
		{In: skill.HTML, Path: "table div p"}, {In: skill.HTML, Rows: "div", Path: "div"},
		{In: skill.Text, Pattern: strings.Repeat("a{1000}", 50) + "(b)"},
	} {
		s, _ := serve(t, answer(http.StatusOK, page))
		s.Steps[0].Guards = []skill.Guard{{Selector: from}}
		require.Equal(t, replay.CodeTimeout,
			(&replay.Runner{Timeout: 700 * time.Millisecond}).Run(t.Context(), s, replay.Call{}).Code, from)
	}
}

func TestWhatASiteShowsWhenSignedInGoesToNoOtherSite(t *testing.T) {
	t.Parallel()
	bank, _ := serve(t, answer(http.StatusOK, `{"key": "private"}`))
	s, reached := serve(t, answer(http.StatusOK, items))
	origin := bank.Steps[0].Origin
	password := &skill.Body{Kind: skill.Form, Fields: []skill.Pair{{Name: "password", Value: "${vault.password}"}}}
	s.SignIn = []skill.Step{{Method: http.MethodPost, Origin: origin, Path: "/login", Body: password}}
	s.Steps[0].Query = []skill.Pair{{Name: "k", Value: "${bind.k}"}}
	s.Steps = append([]skill.Step{{Method: http.MethodGet, Origin: origin, Path: "/me", Bind: []skill.Binding{{Name: "k", From: skill.Selector{In: skill.JSON, Path: "/key"}}}}}, s.Steps...)
	result := (&replay.Runner{Credentials: secrets{origin: "hunter2hunter2"}}).Run(t.Context(), s, replay.Call{})
	require.Contains(t, result.Reason, "the vault has nothing for")
	require.Zero(t, reached.Load())
}

func TestTenRedirectsAreFollowedAndNoMore(t *testing.T) {
	t.Parallel()
	for hops, want := range map[int]replay.Code{10: "", 11: replay.CodeRedirect} {
		s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if len(r.URL.RawQuery) < hops {
				http.Redirect(w, r, "/items?x"+r.URL.RawQuery, http.StatusFound)
				return
			}
			answer(http.StatusOK, items)(w, r)
		})
		require.Equal(t, want, confirmed(t, s).Code)
	}
}
