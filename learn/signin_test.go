package learn_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// An opening is what a recording did before its task. Each POST is answered with the session, as a cookie or a token.
type opening struct {
	page   string
	posts  []string
	cookie string
	// shown is more members of each POST's answer.
	shown   string
	byToken bool
	typed   []trace.Typed
}

func (o opening) learn(t *testing.T) *skill.Skill {
	t.Helper()
	var recordings []trace.Recording
	for _, word := range []string{"march", "april"} {
		session, header := fmt.Sprintf("%x", "session of "+word), http.Header{}
		r := trace.Recording{Inputs: map[string]string{"month": word}, Answer: "Bill of " + word, Typed: o.typed}
		add := func(kind, method, path, body, answerType, answer string) http.Header {
			sent := header.Clone()
			if sent.Set("Content-Type", "application/x-www-form-urlencoded"); strings.HasPrefix(body, "{") {
				sent.Set("Content-Type", "application/json")
			}
			r.Exchanges = append(r.Exchanges, trace.Exchange{
				Kind: kind, Method: method, URL: "https://bills.example" + path, RequestHeader: sent, RequestBody: []byte(body),
				Status: http.StatusOK, ResponseHeader: http.Header{"Content-Type": {answerType}}, ResponseBody: []byte(answer),
			})
			return r.Exchanges[len(r.Exchanges)-1].ResponseHeader
		}
		add("document", "GET", "/", "", "text/html", o.page)
		for i, body := range o.posts {
			answered := add("fetch", "POST", "/x"+strings.Repeat("x", i), strings.ReplaceAll(body, "MONTH", word), "application/json", `{"t":"`+session+`"`+o.shown+`}`)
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
		sent = append(sent, strings.NewReplacer("${vault.", "<", "|json}", ">", "|bare}", ">", "|word}", "}", "name}", "name>", "word}", "word>").Replace(text))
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
			opening{posts: []string{`{"b":"heather","a":"Mara-9x","ui":"compact"}`}, typed: []trace.Typed{{Value: "Mara-9x"}, {Value: "heather", Password: true}}},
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
		"told where to return": {
			opening{posts: []string{`{"a":"marak","b":"heather","to":"/bills?m=MONTH"}`}},
			[]string{`{"a":"<username>","b":"<password>","to":"/bills?m=${input.month|percent}"}`}, 2,
		},
		"a second password on the next page": {
			opening{page: `<input name=a><input type=password name=b><input type=password name=c>`, posts: []string{"a=marak&b=heather", "c=tulips"}},
			[]string{"a=<username>&b=<password>&", "c=<c}&"}, 1,
		},
		"with a third value": {
			opening{posts: []string{"firma=nordwerk&benutzer=marak&kennwort=heather"}},
			[]string{"firma=<firma}&benutzer=<username>&kennwort=<password>&"}, 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.learn(t)
			require.Equal(t, c.want, sentBy(s.SignIn))
			require.False(t, effects.MayWrite(s), effects.Of(s))
			require.Len(t, s.Local.Recorded, c.recorded)
		})
	}
}

func TestAChoiceOrAWriteThatSetsACookieIsNoSignIn(t *testing.T) {
	for name, o := range map[string]opening{
		"the cookie repeats it":     {posts: []string{`{"c":"EUR"}`}, cookie: "c=EUR"},
		"the page offered it":       {page: `<select name=b><option>North</option></select>`, posts: []string{"b=North"}},
		"a script read it":          {page: `<button data-branch="north">Go</button>`, posts: []string{`{"b":"north"}`}},
		"the site shows the values": {posts: []string{`{"a":"oatmilk","b":"2 litres"}`}, shown: `,"list":["oatmilk, 2 litres"]`},
		"a lone word":               {posts: []string{`{"a":"oatmilk"}`}},
		"a lone address":            {posts: []string{`{"a":"mara@post.example"}`}},
		"a new password, twice":     {page: `<input type=password name=b><input type=password name=c>`, posts: []string{"a=marak&b=heather&c=heather"}},
		"nothing was typed":         {posts: []string{`{"b":"north"}`}, typed: []trace.Typed{{Value: "march"}, {Value: "april"}}},
	} {
		t.Run(name, func(t *testing.T) { require.False(t, o.learn(t).NeedsLogin()) })
	}
}

func TestOnlyARequestWithNoPossibleSessionShowsWhatIsPublic(t *testing.T) {
	const session, link = "k=8f3a61c07be94d2511aa", `<a href="/login">Sign in</a><a href="/p/payroll/notes">payroll</a>`
	for name, c := range map[string]struct {
		first, held string
		shareable   bool
	}{
		"a cookie that a plain page gave": {"/", "", true},
		"a cookie that was there":         {"/", session, false},
		"a cookie for a link with a code": {"/m/5c1e7f90ab34d2e8", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			page := exchange("GET", "https://notes.example"+c.first, "", link)
			page.Kind, page.ResponseHeader = "document", http.Header{"Content-Type": {"text/html"}, "Set-Cookie": {session}}
			page.RequestHeader.Set("Cookie", c.held)
			search := exchange("GET", "https://notes.example/p/payroll/notes?q=bonus", "", `{"text":"Bonus rules"}`)
			neighbour := exchange("GET", "https://notes.example/p/payroll/unread", "", `{"count":2}`)
			search.RequestHeader.Set("Cookie", session)
			skills, err := learn.Learn([]trace.Recording{{
				Inputs: map[string]string{"word": "bonus"}, Answer: "Bonus rules", Exchanges: []trace.Exchange{page, neighbour, search},
			}}, "Search")
			require.NoError(t, err)
			source, err := sharing.ShapeOf(skills[0]).Marshal()
			require.NoError(t, err)
			require.Equal(t, c.shareable, strings.Contains(string(source), "payroll"))
			require.NotContains(t, string(source), "unread", "a route that is no step has not been assessed")
		})
	}
}

func TestATokenAgainstForgeryIsAGuestsOnlyIfItRepeatsACookie(t *testing.T) {
	const token = "8f3a61c07be94d2511aa"
	for _, c := range []struct {
		header, cookie string
		shareable      bool
	}{{"X-Csrf-Token", "csrftoken=" + token, true}, {"X-Csrf-Token", "", false}, {"Sesskey", "", false}} {
		search := exchange("GET", "https://notes.example/api?q=bonus", "", `{"text":"Bonus rules","balances":{"ada_lovelace":12}}`)
		search.RequestHeader.Set(c.header, token)
		search.RequestHeader.Set("Cookie", c.cookie)
		skills, err := learn.Learn([]trace.Recording{{
			Inputs: map[string]string{"word": "bonus"}, Answer: "Bonus rules", Exchanges: []trace.Exchange{search},
		}}, "Search")
		require.NoError(t, err)
		source, err := sharing.ShapeOf(skills[0]).Marshal()
		require.NoError(t, err)
		require.Equal(t, c.shareable, strings.Contains(string(source), "ada_lovelace"), c)
	}
}

func TestAPasswordThatSignsNothingInStillBelongsInTheVault(t *testing.T) {
	page := exchange("GET", "https://bills.example/", "", `<form method=post><input type=password name=geheim><input name=m></form>`)
	page.Kind, page.ResponseHeader = "document", http.Header{"Content-Type": {"text/html"}}
	sent := exchange("POST", "https://bills.example/", "geheim=heather&m=march", `{"text":"Bill of march"}`)
	sent.RequestHeader.Set("Content-Type", "application/x-www-form-urlencoded")
	skills, err := learn.Learn([]trace.Recording{{
		Inputs: map[string]string{"month": "march"}, Answer: "Bill of march", Exchanges: []trace.Exchange{page, sent},
	}}, "Show my bill")
	require.NoError(t, err)
	require.Equal(t, []string{"geheim"}, skills[0].Secrets())
}
