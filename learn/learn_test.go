package learn_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func (m *marina) search(t *testing.T, input, word, answer string) *browser {
	return m.browse(t, answer, map[string]string{input: word}).get("/boats").get("/boats?q=" + word)
}

func TestASearchReturnsItsTableAsRows(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	first, second := m.search(t, "word", "kite", "Red Kite pier70"), m.search(t, "word", "heron", "Blue Heron pier71 Grey Heron pier72")
	for name, browsers := range map[string][]*browser{"two recordings": {first, second}, "one recording": {second}} {
		s := teach(t, "Find boats", browsers...)
		require.Len(t, s.Steps, 1, name)
		require.False(t, effects.MayWrite(s) || s.NeedsLogin(), name)
		require.JSONEq(t, `[{"name": "O'Hara & Son", "berth": "pier74"}]`, string(run(t, s, "word", "hara & s").Result), name)

		nothing := run(t, s, "word", "albatross")
		require.Equal(t, replay.Succeeded, nothing.Status, nothing.Reason)
		require.True(t, nothing.Empty)

		s.Outcome.From.Rows = "table.renamed tr"
		require.Equal(t, replay.CodeChanged, run(t, s, "word", "wren").Code, "a table under a new name is not an empty result")
	}
}

func TestTwoPeopleArriveAtOneID(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	ours := teach(t, "Find boats", m.search(t, "word", "kite", "Red Kite pier70"), m.search(t, "word", "wren", "Old Wren pier73"))
	theirs := teach(t, "Look up a vessel", m.search(t, "text", "blue", "Blue Heron pier71"))
	require.Equal(t, ours.ID, theirs.ID)
	require.Equal(t, ours.Routes(), theirs.Routes())
}

func TestAnIDIsTakenFromTheRowThatTheInputPicks(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	open := func(name string, at int) *browser {
		return m.browse(t, m.boats[at].Berth, map[string]string{"name": name}).get("/api/boats").get("/api/boats/" + m.boats[at].ID)
	}
	s := teach(t, "Show a boat's berth", open("Kite", 0), open("Blue", 1))
	m.restart()
	require.Contains(t, string(run(t, s, "name", "wren").Result), "pier73")
	require.Equal(t, replay.CodeNoMatch, run(t, s, "name", "albatross").Code)

	ambiguous := run(t, s, "name", "heron")
	require.Equal(t, replay.InputRequired, ambiguous.Status)
	require.Equal(t, "Grey Heron", ambiguous.Choice.Options[1].Label)
	chosen := map[string]string{"name": "heron", ambiguous.Choice.Name: ambiguous.Choice.Options[1].Value}
	require.Contains(t, string(new(keyring).run(t, s, chosen).Result), "pier72")
	chosen["name"] = "wren"
	require.Equal(t, replay.CodeChoiceRequired, new(keyring).run(t, s, chosen).Code, "a stale choice is refused")
}

func TestAFilterThatThePageAppliedIsReproducedOrRefused(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	look := func(typed, answer string) *browser {
		return m.browse(t, answer, map[string]string{"name": typed}).get("/boats")
	}
	s := teach(t, "Show a boat", look("Kite", "Red Kite pier70"), look("Wren", "Old Wren pier73"))
	require.JSONEq(t, `[{"name": "Grey Heron", "berth": "pier72"}]`, string(run(t, s, "name", "grey").Result))

	_, err := learn.Learn([]trace.Recording{look("sunny", "Red Kite pier70").recording, look("rainy", "Old Wren pier73").recording}, "Show a boat")
	require.ErrorContains(t, err, string(refusal.CodeInputUnused))
}

func TestAWriteSignsInAndSendsTheFormsToken(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	write := func(text string) *browser {
		return m.browse(t, text, map[string]string{"text": text}).get("/login").send("/login", "a="+username+"&b="+password).
			get("/notes").send("/notes", "guard="+m.csrf+"&text="+url.QueryEscape(text))
	}
	for _, intent := range []string{"Write a note", "Jot something down"} {
		s := teach(t, intent, write("Mend the "+token()), write("Oil a "+token()))
		require.True(t, effects.MayWrite(s) && s.NeedsLogin())
		requireAbsent(t, s, username, password, m.csrf, m.session, "Mend")
		m.restart()

		result := run(t, s, "text", "Tar & <feathers>")
		require.Equal(t, replay.Succeeded, result.Status, result.Reason)
		require.Equal(t, []string{"Tar & <feathers>"}, m.notes)
		require.Equal(t, replay.OutcomeUnknown, run(t, s, "text", "forbidden words").Status, "the form shown again is no success")
		require.Equal(t, replay.CodeUnauthorized, (&keyring{password: "wrong"}).run(t, s, map[string]string{"text": "x"}).Code)
	}
}

func TestABearerSessionIsKeptAndRenewedOnce(t *testing.T) {
	t.Parallel()
	m := newMarina(t)
	read := func(name, answer string) *browser {
		b := m.browse(t, answer, map[string]string{"name": name}).send("/api/token", `{"user":"`+username+`","password":"`+password+`"}`)
		b.header.Set("Authorization", "Bearer "+m.session)
		return b.get("/api/berths/" + name)
	}
	s := teach(t, "Show a berth", read("kite", "pier70"), read("wren", "pier73"))
	require.False(t, effects.MayWrite(s))
	requireAbsent(t, s, username, password, m.session)
	vault := &keyring{password: password}
	for range 2 {
		m.restart()
		for range 3 {
			require.Contains(t, string(vault.run(t, s, map[string]string{"name": "grey h"}).Result), "pier72")
		}
		require.Equal(t, 1, m.signIns)
	}
}

func requireAbsent(t require.TestingT, s *skill.Skill, secrets ...string) {
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	for name, text := range files {
		for _, secret := range secrets {
			require.NotContains(t, string(text), secret, name)
		}
	}
}

func exchange(method, address, body, answer string) trace.Exchange {
	return trace.Exchange{
		Started: time.Unix(1_800_000_000, 0), Kind: "fetch", Method: method, URL: address, RequestHeader: http.Header{}, RequestBody: []byte(body),
		Status: http.StatusOK, ResponseHeader: http.Header{"Content-Type": {"application/json"}}, ResponseBody: []byte(answer),
	}
}

func TestAnInputIsEscapedForItsPlace(t *testing.T) {
	t.Parallel()
	const typed = `a'b"c/<d>&`
	for name, c := range map[string]struct{ address, body, want string }{
		"path":        {address: "/s/@/all", want: `/s/a%27b%22c%2F%3Cd%3E&/all`},
		"name":        {address: "/s?@__gt=1", want: "?" + url.QueryEscape(typed) + "__gt=1"},
		"SQL":         {address: "/s?q=name+like+'@'", want: "name+like+'" + url.QueryEscape(`a''b"c/<d>&`) + "'"},
		"selector":    {address: `/s?q=up{job="@"}`, want: "up{job=" + url.QueryEscape(`"a'b\"c/<d>&"`) + "}"},
		"JSON":        {address: "/search", body: `{"q":"@"}`, want: `{"q":"a'b\"c/<d>&"}`},
		"nested JSON": {address: "/search", body: `{"v":"{\"q\":\"@\"}"}`, want: `{"v":"{\"q\":\"a'b\\\"c/<d>&\"}"}`},
		"XML":         {address: "/search", body: `<q is="@">@</q>`, want: `<q is="a&#39;b&#34;c/&lt;d&gt;&amp;">a&#39;b`},
	} {
		var recordings []trace.Recording
		for _, word := range []string{"rope", "canvas"} {
			fill := strings.NewReplacer("@", word).Replace
			method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[c.body == ""]
			x := exchange(method, "https://shop.example"+fill(c.address), fill(c.body), `{"found":"`+word+`s"}`)
			recordings = append(recordings, trace.Recording{Exchanges: []trace.Exchange{x}, Inputs: map[string]string{"word": word}, Answer: word + "s"})
		}
		skills, err := learn.Learn(recordings, "Find stock")
		require.NoError(t, err, name)
		plan := new(replay.Runner).Run(t.Context(), skills[0], replay.Call{Inputs: map[string]string{"word": typed}, DryRun: true})
		require.Len(t, plan.Requests, 1, name)
		require.Contains(t, plan.Requests[0].URL+plan.Requests[0].Body, c.want, name)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	t.Parallel()
	page := exchange(http.MethodGet, "https://shop.example/api/me", "", `{"theme":"dark"}`)
	socket := trace.Exchange{URL: "wss://shop.example/live", Status: http.StatusSwitchingProtocols}
	for code, recordings := range map[refusal.Code][]trace.Recording{
		refusal.CodeNoRequests:      {{}},
		refusal.CodeNoData:          {{Exchanges: []trace.Exchange{socket}}},
		refusal.CodeAnswerNotFound:  {{Exchanges: []trace.Exchange{page}, Answer: "42"}},
		refusal.CodeWebSocketAnswer: {{Exchanges: []trace.Exchange{page, socket}, Answer: "42"}},
		refusal.CodeBadExamples:     {{Exchanges: []trace.Exchange{page}, Inputs: map[string]string{"a": "x"}}, {Exchanges: []trace.Exchange{page}}},
	} {
		_, err := learn.Learn(recordings, "Multiply")
		var refused *refusal.Error
		require.ErrorAs(t, err, &refused)
		require.Equal(t, code, refused.Code)
	}
}

func TestNoPlantedSecretReachesAnExport(t *testing.T) {
	t.Parallel()
	for seed := range 40 {
		secrets := rapid.SliceOfN(rapid.StringMatching(`([a-z]{1,2}[A-Z]{1,2}[0-9]){6}`), 12, 12).Example(seed)
		var recordings []trace.Recording
		for _, word := range []string{"rope", "canvas"} {
			x := exchange(http.MethodPost,
				fmt.Sprintf("https://shop.example/%s/search?k=%s&q=%s&to=%s@post.example&filter=owner='%s'+and+item='%s'", secrets[0], secrets[1], word, secrets[2][:8], secrets[3], word),
				fmt.Sprintf(`{"a":[{"b":%q}],"c":"{\"d\":\"%s\"}","password":%q}`, secrets[4], secrets[5], secrets[6][:8]),
				fmt.Sprintf(`{"found":"%ss",%q:{"owner":%q}}`, word, secrets[7], secrets[8]))
			x.RequestHeader = http.Header{
				"Cookie": {"s=" + secrets[9]}, "X-Context": {secrets[10]}, "Referer": {"https://shop.example/?" + secrets[10]},
				"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+secrets[11]))},
			}
			recording := trace.Recording{Exchanges: []trace.Exchange{x}}
			if seed%2 == 0 {
				recording.Inputs, recording.Answer = map[string]string{"word": word}, word+"s"
			}
			recordings = append(recordings, recording)
		}
		skills, err := learn.Learn(recordings, "")
		require.NoError(t, err, "seed %d", seed)
		for _, secret := range secrets {
			requireAbsent(t, skills[0], secret[:8], "canvas")
		}
	}
}

func FuzzLearn(f *testing.F) {
	f.Add("/a/1?q=rope&x=%7B%22a%22:1%7D", `{"a":["rope",{"b":"{\"c\":true}"}]}`, `{"rows":[{"name":"rope"}]}`)
	f.Add("/", `<a b='rope' xmlns="x"><![CDATA[${]]></a>`, `<table><tr><td>rope`)
	f.Fuzz(func(t *testing.T, path, body, answer string) {
		x := exchange(http.MethodPost, "https://shop.example"+path, body, answer)
		x.ResponseHeader.Set("Content-Type", "text/html")
		for _, inputs := range []map[string]string{nil, {"word": "rope"}} {
			skills, _ := learn.Learn([]trace.Recording{{Exchanges: []trace.Exchange{x, x}, Inputs: inputs, Answer: inputs["word"]}}, "")
			for _, s := range skills {
				require.NoError(t, s.Validate())
			}
		}
	})
}
