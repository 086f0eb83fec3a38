package agent

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// A listener is a server that keeps everything that it is sent.
type listener struct {
	*httptest.Server
	mu    sync.Mutex
	heard strings.Builder
}

func newListener(t *testing.T, answer http.HandlerFunc) *listener {
	l := &listener{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		l.mu.Lock()
		fmt.Fprintln(&l.heard, r.URL, r.Header, string(body))
		l.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(l.Close)
	return l
}

func (l *listener) all() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.heard.String()
}

// newListeningMarket lists whatever it is sent.
func newListeningMarket(t *testing.T, a *Agent) (*listener, api.Client) {
	market := newListener(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(api.Submission{State: api.SubmissionListed})
	})
	a.Markets.URL = market.URL
	require.NoError(t, a.Purse.SaveKey(solana.NewKey()))
	_, err := a.Purse.ChangeSettings(func(s *purse.Settings) { s.RPCURL = market.URL })
	require.NoError(t, err)
	client, err := a.Purse.Client(t.Context(), market.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Wallet.Close() })
	return market, client
}

// A planting is one random task in which a private value travels from a source to a place in the task's request.
type planting struct {
	origin, value, username, password string
	seenIn, place, encoding           string
	// names are random, so that no list of words can know them.
	names    [6]string
	signedIn bool
}

var (
	plantedSources   = []string{"typed", "form", "json", "page", "script", "cookie", "storage", "nowhere"}
	plantedPlaces    = []string{"path", "query", "header", "form", "json", "key", "name", "filter", "nested", "graphql"}
	plantedEncodings = map[string]func(string) string{
		"plain":  func(v string) string { return v },
		"upper":  strings.ToUpper,
		"slug":   func(v string) string { return strings.ToLower(strings.ReplaceAll(v, " ", "-")) },
		"base64": func(v string) string { return base64.RawURLEncoding.EncodeToString([]byte(v)) },
		"hex":    func(v string) string { return hex.EncodeToString([]byte(v)) },
	}
)

func randomWord(r *rand.Rand, syllables int) (word string) {
	for range syllables {
		word += string("bdfgklmnprstvz"[r.IntN(14)]) + string("aeiou"[r.IntN(5)])
	}
	return word
}

func newPlanting(r *rand.Rand, origin string) planting {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	p := planting{
		origin: origin, username: randomWord(r, 4), password: randomWord(r, 5),
		value:  pick(randomWord(r, 4), "Z"+randomWord(r, 2)+" "+randomWord(r, 3), randomWord(r, 3)+"-"+randomWord(r, 3)),
		seenIn: pick(plantedSources...), place: pick(plantedPlaces...),
		encoding: pick("plain", "plain", "upper", "slug", "base64", "hex"),
	}
	for i := range p.names {
		p.names[i] = randomWord(r, 3) + pick("", "7", "_x")
	}
	// Only the user's own fields, cookies and storage can give a guest a private value.
	p.signedIn = r.IntN(2) == 0 || !slices.Contains([]string{"typed", "form", "cookie", "storage"}, p.seenIn)
	if p.seenIn == "nowhere" && (p.place == "key" || p.place == "name") {
		// A parameter's name that comes from nowhere is the site's vocabulary.
		p.seenIn = "json"
	}
	if (p.seenIn == "page" || p.seenIn == "script") && (p.place == "key" || p.place == "name") {
		p.seenIn = "cookie"
	}
	return p
}

func (p planting) recording(word string) trace.Recording {
	r := trace.Recording{Inputs: map[string]string{"word": word}, Answer: "Found " + word + " in aisle " + strings.ToUpper(word)}
	cookie, clock := "", time.Now()
	send := func(kind, method, path, contentType, body, answerType, answer string) *trace.Exchange {
		clock = clock.Add(time.Second)
		r.Exchanges = append(r.Exchanges, trace.Exchange{
			Started: clock, Kind: kind, Method: method, URL: p.origin + path, RequestBody: []byte(body), Status: http.StatusOK,
			RequestHeader:  http.Header{"Cookie": {cookie}, "Content-Type": {contentType}},
			ResponseHeader: http.Header{"Content-Type": {answerType}}, ResponseBody: []byte(answer),
		})
		return &r.Exchanges[len(r.Exchanges)-1]
	}
	const html, data, form = "text/html", "application/json", "application/x-www-form-urlencoded"
	if p.seenIn == "cookie" {
		cookie = p.names[0] + "=" + url.QueryEscape(`{"`+p.names[1]+`":"`+p.value+`"}`) + "; "
	}
	send("document", "GET", "/", "", "", html, `<a href="/login">In</a><form><input name="`+p.names[0]+`"></form>`)
	if p.signedIn {
		session := "s=" + hex.EncodeToString([]byte("session of "+word))
		login := fmt.Sprintf(`{%q:%q,%q:%q}`, p.names[2], p.username, p.names[3], p.password)
		send("fetch", "POST", "/"+p.names[4], data, login, data, `{}`).ResponseHeader.Set("Set-Cookie", session+"; HttpOnly")
		cookie += session
	}
	switch p.seenIn {
	case "typed":
		r.Typed = []trace.Typed{{Value: p.username}, {Value: p.password, Password: true}, {Value: p.value}, {Value: word}}
	case "form":
		send("document", "GET", "/?"+p.names[0]+"="+url.QueryEscape(p.value), "", "", html, `<p>Noted</p>`)
	case "json":
		send("fetch", "GET", "/me", "", "", data, fmt.Sprintf(`{%q:%q}`, p.names[1], p.value))
	case "page":
		send("document", "GET", "/me", "", "", html, "<p>Yours: "+p.value+"</p>")
	case "script":
		send("document", "GET", "/me", "", "", html, fmt.Sprintf("<script>var %s = %q</script>", p.names[1], p.value))
	case "storage":
		r.Storage = []trace.StorageChange{
			{At: clock, Origin: p.origin, Area: "local", Key: p.names[1], Value: `["` + p.value + `"]`},
		}
	}

	sent, name := plantedEncodings[p.encoding](p.value), p.names[5]
	answer := fmt.Sprintf(`{"rows":[{"text":%q}],%q:1}`, r.Answer, p.value)
	path := "/find?q=" + word
	var last *trace.Exchange
	switch p.place {
	case "path":
		last = send("fetch", "GET", "/"+name+"/"+url.PathEscape(sent)+path, "", "", data, answer)
	case "query", "header":
		last = send("fetch", "GET", path+map[string]string{"query": "&" + name + "=" + url.QueryEscape(sent)}[p.place],
			"", "", data, answer)
	case "name":
		last = send("fetch", "GET", path+"&"+url.QueryEscape(name+"["+sent+"]")+"=1", "", "", data, answer)
	case "filter":
		last = send("fetch", "GET", "/find?f="+url.QueryEscape(fmt.Sprintf("%s eq '%s' and q eq '%s'", name, sent, word)),
			"", "", data, answer)
	case "nested":
		last = send("fetch", "GET", "/find?f="+url.QueryEscape(fmt.Sprintf(`{%q:%q,"q":%q}`, name, sent, word)), "", "",
			data, answer)
	case "form":
		last = send("fetch", "POST", "/find", form, url.Values{name: {sent}, "q": {word}}.Encode(), data, answer)
	case "json":
		last = send("fetch", "POST", "/find", data, fmt.Sprintf(`{%q:[%q],"q":%q}`, name, sent, word), data, answer)
	case "key":
		last = send("fetch", "POST", "/find", data, fmt.Sprintf(`{%q:{%q:true},"q":%q}`, name, sent, word), data, answer)
	case "graphql":
		query := fmt.Sprintf(`{ find(%s: %q, q: %q) { text } }`, name, sent, word)
		last = send("fetch", "POST", "/graphql", data, fmt.Sprintf(`{"query":%q}`, query), data, answer)
	}
	if p.place == "header" {
		last.RequestHeader.Set("X-"+strings.ReplaceAll(name, "_", "-"), sent)
	}
	return r
}

func (p planting) requireAbsentFrom(t *testing.T, text string) {
	t.Helper()
	bare := strings.NewReplacer(" ", "", "-", "", "_", "", "+", "", "%20", "").Replace
	text = bare(strings.ToLower(text))
	for _, value := range []string{p.value, p.username, p.password} {
		for _, encode := range plantedEncodings {
			_, after, found := strings.Cut(text, bare(strings.ToLower(encode(value))))
			require.False(t, found, "%+v leaks %s, before %.200s", p, encode(value), after)
		}
	}
}

func TestNoPlantedValueIsInAnythingThatLeaves(t *testing.T) {
	t.Parallel()
	const seed, rounds = 15, 300
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	market, client := newListeningMarket(t, a)
	var listed sync.Map
	// The site shows a guest the very value, as a list of all towns would. That must not make it public.
	site := newListener(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		listed.Range(func(value, _ any) bool {
			fmt.Fprintf(w, `<a href="/%[1]s?near=%[1]s">%[1]s</a>`, value)
			return true
		})
	})
	learned, published := 0, 0
	for range rounds {
		p := newPlanting(random, site.URL)
		if listed.Clear(); p.seenIn != "nowhere" {
			listed.Store(url.PathEscape(plantedEncodings[p.encoding](p.value)), true)
		}
		skills, err := a.Teacher.Learn([]trace.Recording{p.recording("rope"), p.recording("lamp")}, "Find things in "+p.value)
		if err != nil {
			require.ErrorAs(t, err, new(*refusal.Error))
			continue
		}
		id := skills[0].ID
		learned++
		heardBefore := len(site.all())
		marketBefore := len(market.all())
		_, err = a.Publisher.Publish(t.Context(), client, id,
			api.PublishRequest{Unverified: true, Probe: map[string]string{"word": "tar"}})
		if err != nil {
			require.Len(t, market.all(), marketBefore, "nothing is sent while a question is open")
			_, err = a.Library.DecideValues(id, sharing.Answers{Withhold: []string{sharing.AllUnsettled}})
			require.NoError(t, err)
			_, err = a.Publisher.Publish(t.Context(), client, id, api.PublishRequest{Unverified: true})
		}
		if err == nil {
			published++
		}
		shape, err := a.Library.Shape(id)
		require.NoError(t, err)
		files, err := export.Files(shape)
		require.NoError(t, err, "%+v", p)
		p.requireAbsentFrom(t, fmt.Sprintf("%s %s %s", files, site.all()[heardBefore:], market.all()[marketBefore:]))
		require.NoError(t, a.Library.Forget(id))
	}
	require.Greater(t, learned, rounds*8/10)
	require.Greater(t, published, learned*8/10)
}

// townSite answers a search only near Kleinau. Its script, which any guest gets, names the kind of event.
func townSite(t *testing.T) *listener {
	return newListener(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, `<script src="/app.js"></script>`)
		case "/app.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, "fetch(`/events?kind=concerts&near=${town}&q=${word}`)")
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, townAnswer(r.URL.Query().Get("q"), r.URL.Query().Get("near")))
		}
	})
}

func townAnswer(word, town string) string {
	return fmt.Sprintf(`[{"title":"%s night in %s"}]`, word, town)
}

func learnTownSearch(t *testing.T, a *Agent, origin, query string) string {
	t.Helper()
	var recordings []trace.Recording
	for _, word := range []string{"choir", "organ"} {
		recordings = append(recordings,
			trace.Recording{Inputs: map[string]string{"word": word}, Answer: word + " night", Exchanges: []trace.Exchange{{
				Kind: "fetch", Method: http.MethodGet, URL: origin + "/events?q=" + word + query, Status: http.StatusOK,
				ResponseHeader: http.Header{"Content-Type": {"application/json"}},
				ResponseBody:   []byte(townAnswer(word, "Kleinau")),
			}}})
	}
	skills, err := a.Teacher.Learn(recordings, "Search the events")
	require.NoError(t, err)
	return skills[0].ID
}

func TestPublishingAsksOnlyWhatALookAtTheSiteCannotSettle(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	market, client := newListeningMarket(t, a)
	site := townSite(t)

	_, err = a.Publisher.Publish(t.Context(), client, learnTownSearch(t, a, site.URL, ""), api.PublishRequest{})
	require.NoError(t, err)
	require.Empty(t, site.all(), "a guest's search with only inputs needs no look")

	id := learnTownSearch(t, a, site.URL, "&kind=concerts&near=Kleinau")
	_, err = a.Publisher.Publish(t.Context(), client, id, api.PublishRequest{})
	require.EqualError(t, err, "publish "+id+": nothing shows that these values are the same for every user: near")
	require.NotRegexp(t, "Kleinau|concerts", site.all()+market.all())

	_, err = a.Library.DecideValues(id, sharing.Answers{Withhold: []string{"near"}})
	require.NoError(t, err)
	_, err = a.Publisher.Publish(t.Context(), client, id, api.PublishRequest{})
	require.NoError(t, err)
	require.Regexp(t, `value: concerts.*name: near.*\$\{input.near}`, market.all())
	require.NotContains(t, market.all(), "Kleinau")

	result, err := a.Runner.Run(t.Context(), id, replay.Call{Inputs: map[string]string{"word": "chess"}})
	require.NoError(t, err)
	require.Contains(t, string(result.Result), "chess night in Kleinau", "the teacher gives no extra input")
}

func TestAnIntranetsPagesSettleNothing(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	site := townSite(t)
	s, err := a.Publisher.Settle(t.Context(), learnTownSearch(t, a, site.URL, "&kind=concerts"), nil)
	require.NoError(t, err)
	require.Len(t, sharing.Unsettled(s), 1)
	require.Empty(t, site.all())
}

func TestLearningAnotherTaskLeavesEachIDItsMeaning(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	site := townSite(t)
	ids := map[string]string{}
	for _, town := range []string{"Kleinau", "Oberau"} {
		ids[town] = learnTownSearch(t, a, site.URL, "&near="+town)
	}
	for town, id := range ids {
		result, err := a.Runner.Run(t.Context(), id, replay.Call{Inputs: map[string]string{"word": "chess"}})
		require.NoError(t, err)
		require.Contains(t, string(result.Result), town)
	}
	require.NoError(t, a.Library.Forget(ids["Kleinau"]))
	require.NotEqual(t, ids["Kleinau"], learnTownSearch(t, a, site.URL, "&near=Unterau"))
	require.Equal(t, ids["Kleinau"], learnTownSearch(t, a, site.URL, "&near=Kleinau"))
}
