package agent

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/websocket"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
)

func TestAReadThatOnlyThePageCanDoIsRenderedAndSaysSo(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var challenges atomic.Bool
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		if challenges.Load() {
			writePage(w, `<form action=/answered>Are you a robot? <input name=q></form>`)
			return
		}
		writePage(w, "%s", searchPage(`['early ', 'late '].map((when) => ({name: when + word, code: btoa(word)}))`))
	})
	browsed := readPage(t, a, teach.PageRequest{URL: site.url}).search("kale")
	require.Equal(t, replay.ViaRendered, browsed.Via)
	require.Contains(t, browsed.Notes[0].String(), "needs the browser")

	r := resolved(t, a, wanting(packetSearch, "leek"))
	requirePackets(t, r, replay.ViaRendered, "leek")
	require.JSONEq(t, `{"title": "", "url": "`+site.url+`/", "text": "early leek bGVlaw==\nlate leek bGVlaw=="}`,
		string(r.Result.Result))
	missing := resolved(t, a, resolve.Intent{Skill: browsed.Skill})
	require.Equal(t, replay.CodeMissingInput, missing.Code)
	require.Equal(t, library.Rendered, missing.Candidates[0].Warmth)

	challenges.Store(true)
	require.Equal(t, replay.CodeChallenge, resolved(t, a, wanting(packetSearch, "leek")).Code)
	require.Zero(t, site.count("/answered"))
}

func TestARenderedReadRefusesAnotherRecordsAnswer(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", searchPage(`[{name: 'early ' + (word === 'KX4099' ? 'KX4012' : word), code: btoa(word.length)}]`))
	browsed := readPage(t, a, teach.PageRequest{URL: site.url}).search("KX4010")
	require.Equal(t, replay.ViaRendered, browsed.Via)
	require.Contains(t, string(resolved(t, a, wanting(packetSearch, "KX4011")).Result.Result), "KX4011")
	missing := resolved(t, a, wanting(packetSearch, "KX4099"))
	require.Equal(t, replay.CodeNotFound, missing.Code)
	require.Empty(t, missing.Result.Result)
}

func TestATaskThatWritesIsNeverDoneAgainInTheBrowser(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}",
		searchPage(`(await fetch('/basket/add', {method: 'POST', body: btoa(word)}), [{name: 'early ' + word, code: 'added'}])`))
	site.HandleFunc("/basket/add", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	demo := searchDemo(site.url, "kale")
	browsed, _ := a.Teacher.Browse(t.Context(), demo)
	require.Equal(t, "early kale added", browsed.Answer)
	require.NotEqual(t, replay.ViaRendered, browsed.Via)
	require.Empty(t, a.Library.Task(browsed.Skill).Steps)
	require.Equal(t, 1, site.count("/basket/add"))
}

// signingShop wants a header that its page works out, from a key that can change and from the text that signed gives.
func signingShop(t *testing.T, signed string, text func(*http.Request) string) (*pageSite, *atomic.Int64) {
	site, key := newPageSite(t), new(atomic.Int64)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, `<script>const sign = async (text) => [...new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(%d + text)))]
			.map((b) => b.toString(16).padStart(2, '0')).join('')</script>%s`,
			key.Load(), searchPage(fetching("/api/packets", `headers: {'X-Proof': await sign(`+signed+`)}`)))
	})
	site.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Proof") != fmt.Sprintf("%x", sha256.Sum256([]byte(strconv.FormatInt(key.Load(), 10)+text(r)))) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		writePackets(w, r)
	})
	return site, key
}

func TestAHeaderThatOnlyThePageCanComputeIsBorrowedUntilItIsRefused(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	site, key := signingShop(t, "'shop'", func(*http.Request) string { return "shop" })
	_, err := a.Teacher.Browse(t.Context(), searchDemo(site.url, "kale"))
	require.NoError(t, err)
	for _, want := range []struct {
		word       string
		key, loads int
	}{{"leek", 0, 2}, {"chard", 0, 2}, {"radish", 1, 3}} {
		key.Store(int64(want.key))
		r := resolved(t, a, wanting(packetSearch, want.word))
		requirePackets(t, r, replay.ViaHTTP, want.word)
		require.Contains(t, r.Reason, "borrowed")
		require.Equal(t, want.loads, site.count("/"), want.word)
	}
}

func TestAHeaderThatHoldsForOneInputIsNotUsedForAnother(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	site, _ := signingShop(t, "word", func(r *http.Request) string { return r.FormValue("q") })
	_, err := a.Teacher.Browse(t.Context(), searchDemo(site.url, "kale"))
	require.NoError(t, err)
	for _, word := range []string{"leek", "chard"} {
		requirePackets(t, resolved(t, a, wanting(packetSearch, word)), replay.ViaHTTP, word)
	}
}

func TestABrokenSkillIsLearnedAgainByItsStepsOrElseByTheCaller(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var version atomic.Int64
	route := func() string { return "/" + []string{"packets", "seeds", "stock"}[version.Load()] }
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, "%s", searchPage(fetching(route(), "")))
	})
	site.HandleFunc("/{route}", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != route() {
			http.NotFound(w, r)
			return
		}
		writePackets(w, r)
	})
	learned, err := a.Teacher.Browse(t.Context(), searchDemo(site.url, "kale"))
	require.NoError(t, err)
	requireMended := func() {
		t.Helper()
		loads := site.count("/")
		r := resolved(t, a, wanting(packetSearch, "chard"))
		requirePackets(t, r, replay.ViaHTTP, "chard")
		require.Equal(t, learned.Skill, r.Skill)
		require.Equal(t, loads, site.count("/"))
	}

	version.Store(1)
	r := resolved(t, a, wanting(packetSearch, "leek"))
	requirePackets(t, r, replay.ViaRendered, "leek")
	require.Equal(t, resolve.PathBrowser, r.Healed)
	requireMended()

	// A skill from a HAR or a market has no steps.
	require.NoError(t, a.Library.SaveTask(learned.Skill, library.Task{}))
	version.Store(2)
	r = resolved(t, a, wanting(packetSearch, "leek"))
	require.Equal(t, resolve.CodePageOpen, r.Code)
	(&reader{t, a, *r.Page}).search("leek")
	requireMended()
}

func TestAnInputCannotTurnARenderedReadIntoAWrite(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<button onclick="out.textContent = btoa('sown in March')">Details</button>
		<button onclick="fetch('/delete', {method: 'POST'})">Delete</button><p id=out></p>`)
	site.page("/delete", "gone")
	browsed, err := a.Teacher.Browse(t.Context(), teach.Demonstration{
		URL: site.url, Intent: "Show a tab", Inputs: map[string]string{"word": "Details"}, Answer: "#out",
		Steps: []capture.Step{{Action: capture.Click, Selector: "button", Value: "{word}"}},
	})
	require.NoError(t, err)
	require.Equal(t, replay.ViaRendered, browsed.Via)
	result, err := a.Runner.Run(t.Context(), browsed.Skill, callOf("", "Delete").Call)
	require.NoError(t, err)
	require.Contains(t, result.Reason, "this task only reads")
	require.Zero(t, site.count("/delete"))
}

func TestATaskThatSendsAWebSocketMessageIsRenderedOnlyAsALookup(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.Handle("/socket", websocket.Handler(func(conn *websocket.Conn) { _, _ = io.Copy(conn, conn) }))
	site.page("/{$}", searchPage(`await new Promise((done) => {
		const socket = new WebSocket('ws://' + location.host + '/socket');
		socket.onopen = () => socket.send(word);
		socket.onmessage = ({data}) => done([{name: data, code: 'heard'}]);
	})`))
	demo := searchDemo(site.url, "kale")
	browsed, err := a.Teacher.Browse(t.Context(), demo)
	require.NoError(t, err)
	require.Equal(t, replay.ViaRendered, browsed.Via)

	demo.Intent = "Tell the gardeners"
	browsed, err = a.Teacher.Browse(t.Context(), demo)
	require.ErrorIs(t, err, teach.ErrNotLearned)
	require.Equal(t, "kale heard", browsed.Answer)
}

func TestAPagesCookieIsMaskedInTheResult(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	const proof = "9f86d081884c7d659a2feaa0c55ad015"
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "visitor="+rand.Text()+"7")
		writePage(w, "%s",
			searchPage(fetching("/api/packets", `headers: {'X-Proof': [...'`+reversed(proof)+`'].reverse().join('')}`)))
	})
	site.HandleFunc("/api/packets", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") == "cookie" {
			r.Form.Set("q", "cookie "+r.Header.Get("Cookie"))
		}
		writePackets(w, r)
	})
	_, err := a.Teacher.Browse(t.Context(), searchDemo(site.url, "kale"))
	require.NoError(t, err)
	r := resolved(t, a, wanting(packetSearch, "cookie"))
	require.Contains(t, r.Reason, "borrowed")
	require.Contains(t, string(r.Result.Result), "early cookie visitor="+mask.Mark)
}

func reversed(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}
