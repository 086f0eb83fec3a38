package learn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
)

// An opening is what a recording did before its task. Each POST is answered with the session, as a cookie or a token.
type opening struct {
	page    string
	posts   []string
	cookie  string
	byToken bool
	typed   []learn.Typed
}

func (o opening) learn(t *testing.T) *skill.Skill {
	t.Helper()
	var recordings []learn.Recording
	for _, word := range []string{"march", "april"} {
		session, header := fmt.Sprintf("%x", "session of "+word), http.Header{}
		r := learn.Recording{Inputs: map[string]string{"month": word}, Answer: "Bill of " + word, Typed: o.typed}
		add := func(kind, method, path, body, answerType, answer string) http.Header {
			sent := header.Clone()
			if sent.Set("Content-Type", "application/x-www-form-urlencoded"); strings.HasPrefix(body, "{") {
				sent.Set("Content-Type", "application/json")
			}
			r.Exchanges = append(r.Exchanges, learn.Exchange{
				Kind: kind, Method: method, URL: "https://bills.example" + path, RequestHeader: sent, RequestBody: []byte(body),
				Status: http.StatusOK, ResponseHeader: http.Header{"Content-Type": {answerType}}, ResponseBody: []byte(answer),
			})
			return r.Exchanges[len(r.Exchanges)-1].ResponseHeader
		}
		add("document", "GET", "/", "", "text/html", o.page)
		for i, body := range o.posts {
			answered := add("fetch", "POST", "/x"+strings.Repeat("x", i), body, "application/json", `{"t":"`+session+`"}`)
			if cookie := "k=" + session; o.byToken {
				header.Set("X-Q", session)
			} else if i == 0 {
				if o.cookie != "" {
					cookie = o.cookie
				}
				answered.Set("Set-Cookie", cookie)
				header.Set("Cookie", cookie)
			}
		}
		add("fetch", "GET", "/bills?m="+word, "", "application/json", `{"text":"`+r.Answer+`"}`)
		recordings = append(recordings, r)
	}
	skills, err := learn.Learn(recordings, "Show my bill")
	require.NoError(t, err)
	return skills[0]
}

func sentBy(steps []skill.Step) (sent []string) {
	for _, step := range steps {
		if step.Body == nil {
			continue
		}
		text := step.Body.Text
		for _, field := range step.Body.Fields {
			text += field.Name + "=" + field.Value + "&"
		}
		sent = append(sent, strings.NewReplacer("${vault.", "<", "|json}", ">", "|bare}", ">", "name}", "name>", "word}", "word>").Replace(text))
	}
	return sent
}

func TestASignInIsKnownByWhatItDoes(t *testing.T) {
	for name, c := range map[string]struct {
		opening
		want     []string
		recorded int
	}{
		"a password field": {
			opening{page: `<form><input name=a><input type=password name=b></form>`, posts: []string{"b=heather&a=Mara-9x"}},
			[]string{"b=<password>&a=<username>&"}, 0,
		},
		"typed as a password": {
			opening{posts: []string{`{"b":"heather","a":"Mara-9x","ui":"compact"}`}, typed: []learn.Typed{{Value: "Mara-9x"}, {Value: "heather", Password: true}}},
			[]string{`{"b":"<password>","a":"<username>","ui":"compact"}`}, 0,
		},
		"for a cookie": {opening{posts: []string{`{"a":"marak","b":"heather"}`}}, []string{`{"a":"<username>","b":"<password>"}`}, 2},
		"for a token, with an address for a name": {
			opening{posts: []string{`{"b":"heather","a":"mara@post.example"}`}, byToken: true}, []string{`{"b":"<password>","a":"<username>"}`}, 2,
		},
		"a number alone": {opening{posts: []string{`{"n":4711}`}}, []string{`{"n":<password>}`}, 1},
		"on two pages":   {opening{posts: []string{"a=marak", "b=heather"}}, []string{"a=<username>&", "b=<password>&"}, 2},
		"inside GraphQL": {
			opening{posts: []string{`{"query":"mutation { go(a: \"marak\", b: \"moss\") { t } }"}`}, byToken: true},
			[]string{`{"query":"mutation { go(a: \"<username>\", b: \"<password>\") { t } }"}`}, 2,
		},
		"with a third value": {
			opening{posts: []string{"firma=nordwerk&benutzer=marak&kennwort=heather"}},
			[]string{"firma=<firma}&benutzer=<username>&kennwort=<password>&"}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.learn(t)
			require.Equal(t, c.want, sentBy(s.SignIn))
			require.False(t, s.Writes(), s.Verdict())
			require.Len(t, s.Local.Recorded, c.recorded)
		})
	}
}

func TestAChoiceThatSetsACookieIsNoSignIn(t *testing.T) {
	for name, o := range map[string]opening{
		"the cookie repeats it": {posts: []string{`{"c":"EUR"}`}, cookie: "c=EUR"},
		"the page offered it":   {page: `<select name=b><option>North</option></select>`, posts: []string{"b=North"}},
		"a script read it":      {page: `<button data-branch="north">Go</button>`, posts: []string{`{"b":"north"}`}},
		"nothing was typed":     {posts: []string{`{"b":"north"}`}, typed: []learn.Typed{{Value: "march"}, {Value: "april"}}},
	} {
		t.Run(name, func(t *testing.T) { require.False(t, o.learn(t).NeedsLogin()) })
	}
}
