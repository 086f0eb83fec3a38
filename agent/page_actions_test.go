package agent

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/mask"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// logging gives a page say, which adds a line to it.
const logging = `<div id=log></div><script>
	const say = (text) => log.append(Object.assign(document.createElement('p'), {textContent: text}))</script>`

// otherSite reaches the same server as another site, which the browser isolates.
func otherSite(s *pageSite) string { return strings.Replace(s.url, "127.0.0.1", "localhost", 1) }

func TestActionsWorkInFramesAndShadowRoots(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	controls := func(name string) string {
		return fmt.Sprintf(`<div style="height:600px"></div><button onclick="this.innerText = '%[1]s pressed'">%[1]s</button>
			<input aria-label="%[1]s text"><input type=checkbox aria-label="%[1]s box">`, name)
	}
	site.page("/same", controls("same"))
	site.page("/nested", controls("nested"))
	site.page("/other", controls("other")+`<iframe style="border:20px solid;padding:9px" src="`+site.url+`/nested"></iframe>`)
	site.page("/{$}", `<iframe src=/same></iframe><div style="height:2000px"></div>
		<iframe style="transform:scale(.8)" width=600 height=300 src="`+otherSite(site)+`/other"></iframe><div id=host></div>
		<template>`+controls("shadow")+`</template>
		<script>host.attachShadow({mode: 'open'}).append(document.querySelector('template').content)</script>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	for _, name := range []string{"same", "other", "nested", "shadow"} {
		require.Contains(t, page.click(`button "`+name+`"`).Changes, name+" pressed")
		page.do(teach.Action{Kind: "form", Fields: []teach.FieldValue{
			{Ref: page.ref(`text "` + name + ` text"`), Value: "ab"}, {Ref: page.ref(`checkbox "` + name + ` box"`), Value: "true"},
		}})
		page.act("type", page.ref(`text "`+name+` text"`), "Cø")
		page.act("wait", "", name+" pressed")
		require.Contains(t, page.Snapshot, name+` text" = "abCø"`)
		require.Contains(t, page.Snapshot, name+` box" checked`)
	}
}

func TestTheMouseAndTheKeyboardDoWhatAPersonsWould(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/shop/", logging+`<style>#menu a {display: none} #menu:hover a {display: inline}</style>
		<p id=menu>Menu <a href="beds/1?x=2">Beds</a></p><a href="/top#a">Top</a><a href="?token=4fa91c0de77b">Out</a>
		<p draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
		<p ondragover="event.preventDefault()" ondrop="say('dropped ' + event.dataTransfer.getData('text'))">Column</p>
		<p onmousedown="window.held = true">Knob</p><p onmouseup="if (window.held && window.moved) say('slid')">Track</p>
		<script>onmousemove = (e) => window.moved = e.buttons === 1</script>
		<select multiple aria-label=Days><option>Mon<option selected>Tue<option>Wed</select>
		<select aria-label=Bed><option>North<option>South</select>
		<label><input type=radio name=size value=s>Small</label><label><input type=radio name=size value=l>Large</label>
		<input type=checkbox id=shade hidden checked><label for=shade>Shade</label>
		<p><span onclick="say('spanned')">Span</span></p><svg height=30><a href=/map><text y=20>Map</text></a></svg>
		<textarea aria-label=Note>one&#10;  two</textarea>
		<input aria-label=Seed value=k onkeyup="say('key ' + event.key)">
		<button onclick="setTimeout(() => this.remove(), 1200)">Loading</button>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url + "/shop/"})
	require.Contains(t, page.Snapshot, `link "Top" /top#a]`)
	require.Contains(t, page.Snapshot, `link "Out" ?token=`+mask.TypedMark+`]`)
	require.Contains(t, page.Snapshot, `link "Map" /map]`)
	require.Contains(t, page.Snapshot, "\"Note\" = \"one\n  two\"]")

	require.Contains(t, page.click("clickable] Span").Changes, "spanned")
	require.Contains(t, page.do(teach.Action{Kind: "hover", Ref: page.ref("Menu")}).Changes, `link "Beds" beds/1?x=2]`)
	dropped := page.do(teach.Action{Kind: "drag", Ref: page.ref("draggable] Card"), To: page.ref("Column")})
	require.Contains(t, dropped.Changes, "dropped card")
	require.NotContains(t, dropped.Changes, "Track")
	require.Contains(t, page.do(teach.Action{Kind: "drag", Ref: page.ref("Knob"), To: page.ref("Track")}).Changes, "slid")
	page.do(teach.Action{Kind: "select", Ref: page.ref(`select "Days"`), Values: []string{"Mon", "Wed"}})
	page.do(teach.Action{Kind: "form", Fields: []teach.FieldValue{
		{Ref: page.ref(`select "Bed"`), Value: "South"}, {Ref: page.ref(`radio "Small"`), Value: "Large"},
		{Ref: page.ref(`checkbox "Shade"`), Value: "false"},
	}})
	page.act("type", page.ref(`text "Seed"`), "al")
	for _, shown := range []string{`= "Mon", "Wed"`, `"Bed" = "South"`, `"Large" checked`, `"Shade"]`, `= "kal"`, "key a", "key l"} {
		require.Contains(t, page.Snapshot, shown)
	}
	require.Contains(t, page.click(`button "Loading"`).Changes, "Nothing changed")
	page.act("wait_gone", "", "Loading")
	require.NotContains(t, page.Snapshot, "Loading")

	_, err := page.perform(teach.Action{Kind: "form", Fields: []teach.FieldValue{
		{Ref: page.ref(`text "Seed"`), Value: "leek"}, {Ref: "e999", Value: "x"},
	}})
	require.ErrorIs(t, err, capture.ErrNoRef)
	page.act("wait", "", "")
	require.NotContains(t, page.Snapshot, "leek")
	require.ErrorContains(t, page.try("goto", "", "?token="+mask.TypedMark), "click its link")
	page.act("goto", "", "beds/1?x=2")
	require.Equal(t, site.url+"/shop/beds/1?x=2", page.URL)
	page.act("back", "", "")
	require.Equal(t, site.url+"/shop/", page.URL)
	require.ErrorContains(t, page.try("back", "", ""), "no earlier page")
}

func TestADialogWaitsForItsCaller(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/frame", `<button onclick="this.innerText = 'framed ' + confirm('In a frame?')">Framed</button>`)
	site.page("/next", "The next page")
	site.page("/{$}", logging+`<script>alert('Welcome')</script><iframe src="`+otherSite(site)+`/frame"></iframe>
		<button onclick="say('twice ' + confirm('First?') + ' ' + prompt('Name?', 'kale'))">Ask</button>
		<button onclick="onbeforeunload = (e) => e.preventDefault()">Guard</button><a href=/next>Leave</a>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Equal(t, "alert Welcome", page.Dialog.Type+" "+page.Dialog.Message)
	page.act("accept", "", "")
	require.ErrorContains(t, page.try("accept", "", ""), "no dialog is open")

	ask := page.ref(`button "Ask"`)
	require.Equal(t, "First?", page.click(`button "Ask"`).Dialog.Message)
	require.ErrorIs(t, page.try("click", ask, ""), capture.ErrDialogOpen)
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{})
	require.ErrorIs(t, err, capture.ErrDialogOpen)
	pictured, err := a.Sessions.Screenshot(t.Context(), page.Session)
	require.NoError(t, err)
	require.Equal(t, "First?", pictured.Dialog.Message)
	require.Equal(t, "kale", page.do(teach.Action{Kind: "dismiss"}).Dialog.Default)
	require.Contains(t, page.do(teach.Action{Kind: "accept", Value: "leek"}).Changes, "twice false leek")
	page.click(`button "Framed"`)
	page.act("accept", "", "")
	require.Contains(t, page.Snapshot, "framed true")

	page.click(`button "Guard"`)
	require.Equal(t, "beforeunload", page.click(`link "Leave"`).Dialog.Type)
	page.act("dismiss", "", "")
	require.Equal(t, site.url+"/", page.URL)
	require.Equal(t, "beforeunload", page.do(teach.Action{Kind: "goto", Value: "/next"}).Dialog.Type)
	page.act("accept", "", "")
	require.Contains(t, page.Snapshot, "The next page")
}

func TestARepeatAnswersDialogsAsItsTeacherDid(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/list", `<script>alert('Hello')</script><select multiple aria-label=Kinds><option>early<option>late</select>
		<button onclick="if (confirm('Show them all?')) out.innerText = kinds() + ' ' + prompt('Which seed?').toUpperCase()">Look</button>
		<p id=out>none</p><script>const kinds = () => [...document.querySelector('select').selectedOptions].map((o) => o.label)</script>`)
	site.page("/{$}", `<a href=/list target=_blank>List</a>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"word": "kale"}})
	page.click(`link "List"`)
	page.act("accept", "", "")
	page.do(teach.Action{Kind: "select", Ref: page.ref(`select "Kinds"`), Values: []string{"early", "late"}})
	page.click(`button "Look"`)
	page.act("accept", "", "")
	page.act("accept", "", "kale")
	browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: packetSearch, Answer: page.ref("early,late KALE")})
	require.NoError(t, err)
	requirePackets(t, resolved(t, a, wanting(packetSearch, "leek")), replay.ViaRendered, "leek")
	require.Equal(t, replay.ViaRendered, browsed.Via)
}

func TestARepeatUsesTheMouseFramesAndTabsAsItsTeacherDid(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/other", "Another tab")
	site.page("/frame", `<style>#menu button {display: none} #menu:hover button {display: inline}</style>
		<input aria-label=Seed><input type=checkbox aria-label=Late><p id=menu>Menu <button onclick="look()">Look</button></p>
		<p draggable=true>Card<p ondragover="event.preventDefault()" ondrop="window.dropped = true">Tray<p id=out>none</p>
		<script>const [seed, late] = document.querySelectorAll('input');
		const look = () => out.innerText = window.dropped && late.checked ? 'late ' + seed.value.toUpperCase() : 'nothing'</script>`)
	site.page("/{$}", `<iframe height=300 src="`+otherSite(site)+`/frame"></iframe>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"word": "kale"}})
	page.act("new_tab", "", "/other")
	page.act("close_tab", "", "")
	page.do(teach.Action{Kind: "form", Fields: []teach.FieldValue{{Ref: page.ref(`checkbox "Late"`), Value: "true"}}})
	page.act("type", page.ref(`text "Seed"`), "kale")
	page.do(teach.Action{Kind: "drag", Ref: page.ref("draggable] Card"), To: page.ref("Tray")})
	page.act("hover", page.ref("Menu"), "")
	page.click(`button "Look"`)
	_, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: packetSearch, Answer: page.ref("late KALE")})
	require.NoError(t, err)
	requirePackets(t, resolved(t, a, wanting(packetSearch, "leek")), replay.ViaRendered, "leek")
}

func TestTextThatSharesALineCanBeHoveredOrClicked(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<style>nav > * { display: inline-block } ul { display: none; position: absolute } :hover > ul { display: block }
		body:hover > ul, nav:hover > ul { display: none }</style>
		<nav><a href=/>Home</a> <div><span>Seeds</span><ul><li><a href=/kale>Kale</a></ul></div>
		<div>Tools<ul><li><a href=/hoe>Hoe</a></ul></div> <span onclick="this.after(' opened')">Help</span> <span>Plain</span></nav>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.NotContains(t, page.Snapshot, "] Plain")
	page.do(teach.Action{Kind: "hover", Ref: page.ref("menu] Seeds")})
	require.Contains(t, page.Snapshot, `link "Kale"`)
	page.do(teach.Action{Kind: "hover", Ref: page.ref("menu] Tools")})
	require.Contains(t, page.Snapshot, `link "Hoe"`)
	page.click("clickable] Help")
	require.Contains(t, page.Snapshot, "opened")
}

func TestADialogsWordsMakeAWrite(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<input aria-label=Seed><ul></ul><button onclick="go()">Go</button><script>const go = async () => {
		if (!confirm('Are you sure you want to delete these?')) return;
		const word = document.querySelector('input').value, packets = `+fetching("/api/packets", "")+`;
		document.querySelector('ul').innerHTML = packets.map((p) => '<li>' + p.name + ' ' + p.code).join('');
	}</script>`)
	site.HandleFunc("/api/packets", writePackets)
	page := readPage(t, a, teach.PageRequest{URL: site.url, Inputs: map[string]string{"word": "kale"}})
	page.act("fill", page.ref(`text "Seed"`), "kale")
	page.click(`button "Go"`)
	page.act("accept", "", "")
	browsed, err := a.Sessions.Finish(t.Context(), page.Session, teach.Finish{Description: "Seed packets", Answer: page.ref("<ul>")})
	require.NoError(t, err)
	entry, err := a.Library.Get(browsed.Skill)
	require.NoError(t, err)
	require.True(t, effects.MayWrite(entry.Skill))
	require.Empty(t, a.Library.Task(browsed.Skill).Steps)
	require.Equal(t, 1, site.count("/api/packets"))
}

func TestTabsAreListedTurnedToAndClosed(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	site.page("/{$}", `<title>Front</title><button onclick="open('/popup', '', 'width=300,height=300')">Pop</button>`)
	site.page("/popup", `<button onclick="opener.document.body.append('picked'); window.close()">Pick</button>`)
	site.page("/second", "The second tab")
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.Empty(t, page.Tabs)
	require.Len(t, page.click(`button "Pop"`).Tabs, 2)
	require.Len(t, page.click(`button "Pick"`).Tabs, 1)
	require.Contains(t, page.Snapshot, "picked")

	page.act("new_tab", "", "/second")
	require.Equal(t, teach.OpenTab{Number: 1, URL: site.url + "/", Title: "Front"}, page.Tabs[0])
	require.Contains(t, page.Snapshot, "The second tab")
	page.act("tab", "", "1")
	require.True(t, page.Tabs[0].Active)
	require.ErrorContains(t, page.try("tab", "", "3"), "no tab 3")
	page.act("close_tab", "", "")
	require.Equal(t, site.url+"/second", page.URL)
	require.ErrorContains(t, page.try("close_tab", "", ""), "last tab")
}

func TestAFailureSaysWhatHappened(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	untrusted, stopped := httptest.NewTLSServer(http.NotFoundHandler()), httptest.NewServer(nil)
	t.Cleanup(untrusted.Close)
	stopped.Close()
	site.page("/{$}", `<button disabled>Send</button><a href="`+stopped.URL+`">Dead</a>
		<button onclick="console.error('bad', {key, long: 'x'.repeat(190) + key}); fetch('/missing?k=' + encodeURIComponent(key)); null.x">Break</button>
		<p style="position:relative"><button>Under</button><b id=banner style="position:absolute;inset:-9px">We use cookies</b></p>
		<script>const key = `+fmt.Sprintf("%q", clubPassword)+`</script>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	require.ErrorContains(t, page.try("click", page.ref(`button "Send"`), ""), "is disabled")
	require.ErrorContains(t, page.try("click", page.ref(`button "Under"`), ""), `covered by <b#banner> "We use cookies"`)

	missing := "GET /missing?k=" + mask.Mark + " -> 404 Not Found"
	want := []string{
		"console: bad {key: " + mask.Mark + ", long: …}", "exception: TypeError: Cannot read properties of null (reading 'x')", missing,
	}
	require.Equal(t, want, page.click(`button "Break"`).Errors)
	require.Empty(t, page.Errors, "an error is told once")
	listed, err := a.Sessions.Errors(t.Context(), page.Session, 0)
	require.NoError(t, err)
	require.Equal(t, want, listed.Errors)
	listed, err = a.Sessions.Requests(t.Context(), page.Session, 0)
	require.NoError(t, err)
	require.Equal(t, []string{"GET / -> 200 OK", missing}, listed.Requests)

	require.ErrorContains(t, page.try("click", page.ref(`link "Dead"`), ""), "refused the connection")
	page.act("back", "", "")
	require.ErrorContains(t, page.try("goto", "", untrusted.URL), "certificate is not trusted")
	page.act("back", "", "")
	require.Equal(t, site.url+"/", page.URL)
}

func TestAScreenshotPaintsOverWhatASnapshotMasks(t *testing.T) {
	t.Parallel()
	a, site := browsingAgent(t), newPageSite(t)
	require.NoError(t, a.Vault.SetLogin(site.url, "mara", clubPassword))
	const style = `<style>body {margin: 0} body > * {display: block; margin: 0; border: 0; height: 100px; font: 40px/100px monospace; color: red}</style>`
	site.page("/frame", style+`<p>`+clubPassword)
	site.page("/{$}", style+`<p>plain words</p><p><b>`+clubPassword[:4]+`</b>`+clubPassword[4:]+`</p>
		<input value="`+clubPassword+`"><input autocomplete=one-time-code value=492>
		<iframe width=900 src="`+otherSite(site)+`/frame"></iframe>`)
	page := readPage(t, a, teach.PageRequest{URL: site.url})
	pictured, err := a.Sessions.Screenshot(t.Context(), page.Session)
	require.NoError(t, err)
	picture, err := jpeg.Decode(bytes.NewReader(pictured.Screenshot))
	require.NoError(t, err)
	showsText := func(row int) bool {
		area := image.Rect(0, row*100, 900, row*100+100)
		for at := range area.Dx() * area.Dy() {
			if red, green, _, _ := picture.At(at%area.Dx(), area.Min.Y+at/area.Dx()).RGBA(); red > green+0x6000 {
				return true
			}
		}
		return false
	}
	require.Equal(t, []bool{true, false, false, false, false}, []bool{showsText(0), showsText(1), showsText(2), showsText(3), showsText(4)})
}
