package agent

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

func TestResolveAnswersFromAPageThatIsEnoughAndThenNeedsNoBrowser(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/find", `<ul></ul><script>(async () => {
		const word = new URLSearchParams(location.search).get('seed'), packets = `+fetching("/api/packets", "")+`;
		document.querySelector('ul').innerHTML = packets.map((p) => '<li>' + p.name + ' ' + p.code).join('');
		document.title = 'Seed packets';
	})()</script>`)
	site.HandleFunc("/api/packets", writePackets)
	for _, want := range []struct{ word, path, via string }{
		{"kale", resolve.PathBrowser, replay.ViaRendered}, {"radish", resolve.PathInstalled, replay.ViaHTTP},
	} {
		intent := wanting("find seed packets", want.word)
		intent.URL = site.url + "/find?seed={word}"
		r := resolved(t, a, intent)
		requirePackets(t, r, want.via, want.word)
		require.Equal(t, want.path, r.Path)
		require.Nil(t, r.Page)
	}
	require.Equal(t, 1, site.count("/find"))
	require.Zero(t, a.Sessions.Count())
}

func TestResolveHandsOverAPageAndFinishingItLearnsTheSkill(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), seedShop(t)
	intent := wanting("what can I sow from "+site.url, "kale")
	r := resolved(t, a, intent)
	require.Equal(t, replay.InputRequired, r.Status)
	require.Equal(t, resolve.CodePageOpen, r.Code)
	require.Contains(t, r.Page.Notice, "untrusted")

	page := &reader{t, a, *r.Page}
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Answer: "e999"})
	require.ErrorIs(t, err, capture.ErrNoRef)
	browsed := page.search("kale")
	require.Equal(t, "early kale E407\nlate kale L431", browsed.Answer)
	require.Equal(t, replay.ViaHTTP, browsed.Via)
	require.ErrorIs(t, a.Sessions.Close(page.Session), teach.ErrNoPage)
	entry, err := a.Library.Get(browsed.Skill)
	require.NoError(t, err)
	require.Equal(t, packetSearch, entry.Skill.Description)

	// Both the description and the first words now find it.
	requirePackets(t, resolved(t, a, wanting(packetSearch, "leek")), replay.ViaHTTP, "leek")
	requirePackets(t, resolved(t, a, wanting(intent.Text, "chard")), replay.ViaHTTP, "chard")
	require.Equal(t, 1, site.count("/"))
}

func TestALongSnapshotComesInPartsAndARefEndsWithItsPage(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	var rows strings.Builder
	for i := range 900 {
		fmt.Fprintf(&rows, "<p>Ærø row %d of the catalogue", i)
	}
	site.page("/{$}", `<p hidden>unseen</p><a href=/next>Next</a>`+rows.String())
	site.page("/next", `<button onclick="fetch('/pressed')">Another</button>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	whole, parts := page.Snapshot, 1
	for part := page.Page; part.NextOffset > 0; parts++ {
		var err error
		part, err = a.Sessions.Snapshot(t.Context(), page.Session, part.NextOffset)
		require.NoError(t, err)
		require.LessOrEqual(t, len(part.Snapshot), teach.SnapshotBytes)
		require.True(t, utf8.ValidString(part.Snapshot))
		whole += part.Snapshot
	}
	require.Equal(t, 5, parts)
	require.Equal(t, 900, strings.Count(whole, "of the catalogue"))
	require.NotContains(t, whole, "unseen")
	_, err := a.Sessions.Snapshot(t.Context(), page.Session, len(whole)+1)
	require.ErrorIs(t, err, home.ErrInvalid)

	next := page.ref(`link "Next"`)
	again, err := a.Sessions.Snapshot(t.Context(), page.Session, 0)
	require.NoError(t, err)
	require.Equal(t, page.Snapshot, again.Snapshot)
	page.act("click", next, "")
	require.Equal(t, site.url+"/next", page.URL)
	require.ErrorIs(t, page.try("click", next, ""), capture.ErrNoRef)
	require.Zero(t, site.count("/pressed"))
}

func TestEachKindOfActionReachesThePage(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", "Front")
	site.page("/note", `<input aria-label=Note>`)
	site.page("/form", `<h1>Beds</h1><input aria-label=Seed onkeydown="say(event.key + ' on ' + value)">
		<select aria-label=Bed onchange="say('bed ' + value)"><option value=n>North<option value=s>South</select>
		<label><input type=checkbox>Shade</label>
		<button ondblclick="setTimeout(say, 1200, 'sprouted')">Water</button>
		<a href="javascript:say(document.cookie)">Script</a> <a href="javascript:say('Page$2')">Next</a>
		<iframe src=/note></iframe><p id=log></p>
		<script>const say = (text) => log.append(text + '; ')</script>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"word": "kale"}})
	page.act("goto", "", site.url+"/form")
	page.ref("# Beds")
	page.act("fill", page.ref(`text "Seed"`), "{word} {other}")
	page.act("press", "", "Enter")
	page.act("select", page.ref(`select "Bed"`), "South")
	page.act("click", page.ref(`checkbox "Shade"`), "")
	page.act("fill", page.ref(`text "Note"`), "in a frame")
	page.act("doubleclick", page.ref(`button "Water"`), "")
	page.act("wait", "", "sprouted")
	page.act("click", page.ref(`link "Next"`), "")
	for _, shown := range []string{
		"Enter on kale {other}; bed s; sprouted; Page$2;", `"Bed" = "South"`, `"Shade" checked`, `"Note" = "in a frame"`,
	} {
		require.Contains(t, page.Snapshot, shown)
	}

	for _, refused := range []teach.Action{
		{Kind: "evaluate", Value: "say('ran')"}, {Kind: "click"}, {Kind: "click", Ref: page.ref(`link "Script"`)},
		{Kind: "goto", Value: "javascript:say('ran')"}, {Kind: "goto", Value: "file://" + t.TempDir()},
		{Kind: "press", Value: "Control+v"}, {Kind: "press", Value: "Nokey"},
	} {
		require.ErrorIs(t, page.try(refused.Kind, refused.Ref, refused.Value), home.ErrInvalid, refused)
	}
	require.ErrorContains(t, page.try("fill", page.ref(`button "Water"`), "x"), "not a field")
}

func TestAChallengeIsReportedAndNotActedOn(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		writePage(w, `<p>Verify you are human</p><button autofocus onclick="fetch('/answered')">Go on</button>`)
	})
	site.page("/open", "An open page")
	r := resolved(t, a, resolve.Intent{Text: "read the page", URL: site.url})
	require.Equal(t, replay.CodeChallenge, r.Page.Wall)
	require.True(t, r.Next.Holds(advice.LeaveToPerson))

	page := &reader{t, a, *r.Page}
	require.ErrorIs(t, page.try("click", page.ref(`button "Go on"`), ""), browser.ErrChallenge)
	require.ErrorIs(t, page.try("press", "", "Enter"), browser.ErrChallenge)
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{})
	require.ErrorContains(t, err, "challenge")
	page.act("goto", "", site.url+"/open")
	require.Empty(t, page.Wall)

	_, err = a.Teacher.Browse(t.Context(), teach.Demonstration{URL: site.url, Intent: "read the page", Answer: "body"})
	require.ErrorIs(t, err, browser.ErrChallenge)
	require.Zero(t, site.count("/answered"))
	require.NoDirExists(t, a.Home.Dir+"/skills")
}

func TestASignInBoxBesideThePagesContentIsNoWall(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	const box = `<nav><form method=post><input name=user><input type=password name=pass><button>Log in</button></form></nav>`
	site.page("/open", box+"<main>Three cranes are in service.</main>")
	site.page("/closed", box+"<main>You are not allowed to view this page.</main>")
	page := readPage(t, a, teach.PageRequest{URL: site.url + "/open"})
	require.Empty(t, page.Wall)
	page.act("goto", "", site.url+"/closed")
	require.Equal(t, replay.CodeLoginRequired, page.Wall)
}
