package capture

import (
	"compress/gzip"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/websocket"

	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestRecordsEveryCallThatTheServerSaw(t *testing.T) {
	s := newSite(t)
	const js = "text/javascript"
	s.page("/frame", `<script>fetch('/api/frame'+location.search).then(r => r.text()).then(() => parent.postMessage('', '*'))</script>`)
	s.serve("/nested.js", js, `fetch('/api/nested').then(r => r.text()).then(() => postMessage(''))`)
	s.serve("/worker.js", js, `fetch('/api/worker').then(r => r.text()).then(() => new Worker('/nested.js').onmessage = () => postMessage(''))`)
	// The browser does not report the cookies of a shared worker's calls, so this one sends none.
	s.serve("/shared.js", js, `const got = fetch('/api/shared', {credentials: 'omit'}).then(r => r.text()); onconnect = (e) => got.then(() => e.ports[0].postMessage(''))`)
	s.serve("/service.js", js, `
		oninstall = (e) => e.waitUntil(fetch('/api/service').then(r => r.text()));
		onactivate = (e) => e.waitUntil(clients.claim());
		onfetch = (e) => e.respondWith(fetch(e.request));`)
	s.script("/{$}", `
		const event = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, {once: true}));
		const send = (uri, body) => fetch(uri, {method: 'POST', body}).then(r => r.text());
		document.cookie = 'visitor=v1';
		await Promise.all([...Array(200).keys()].map((n) => send('/api/many?n=' + n, '{"n":' + n + '}')));
		await fetch('/api/unread');
		await send('/api/blob', new Blob(['from a blob']));
		await send('/api/bytes', new Uint8Array([0, 255, 254, 1]));
		await send('/api/long', 'é'.repeat(200000));
		const form = new FormData(); form.set('a', 'b'); form.set('file', new File(['its contents'], 'f.txt'));
		await send('/api/multipart', form);
		const xhr = new XMLHttpRequest(); xhr.open('PUT', '/api/xhr'); xhr.send('x=1'); await event(xhr, 'load');
		for (const src of ['/frame?same', '`+s.otherURL+`/frame?other']) {
			document.body.append(Object.assign(document.createElement('iframe'), {src}));
			await event(window, 'message');
		}
		await event(new Worker('/worker.js'), 'message');
		const {port} = new SharedWorker('/shared.js'); port.start(); await event(port, 'message');
		navigator.serviceWorker.register('/service.js');
		await event(navigator.serviceWorker, 'controllerchange');
		await send('/api/through-service', 'once');`)

	result := visit(t, s.url)
	s.requireLogged(t, result.Recording)
	require.Greater(t, len(result.Recording.Exchanges), 215)
	require.Equal(t, "visitor=v1", exchange(t, result.Recording, "/api/worker").RequestHeader.Get("Cookie"))
	require.Equal(t, "xhr", exchange(t, result.Recording, "/api/xhr").Kind)
	require.True(t, slices.IsSortedFunc(result.Recording.Exchanges, func(a, b trace.Exchange) int { return a.Started.Compare(b.Started) }))
	require.Zero(t, result.Omitted)
}

func TestEachRedirectKeepsItsOwnCookies(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<form method=post action=/first><input name=q></form>`)
	for from, to := range map[string]string{"first": "second", "second": "last"} {
		s.HandleFunc("/"+from, func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Set-Cookie"] = []string{from + "=1; HttpOnly", from + "b=2"}
			http.Redirect(w, r, "/"+to, http.StatusSeeOther)
		})
	}
	s.page("/last", "<p id=done>arrived")
	session := start(t, Options{})
	do(t, session, "goto "+s.url, "fill input with a b", "press Enter")
	recording := finish(t, session, "#done").Recording

	s.requireLogged(t, recording)
	for _, name := range []string{"first", "second"} {
		hop := exchange(t, recording, "/"+name)
		require.Equal(t, http.StatusSeeOther, hop.Status)
		require.Equal(t, []string{name + "=1; HttpOnly", name + "b=2"}, hop.ResponseHeader.Values("Set-Cookie"))
	}
	require.Equal(t, "q=a+b", string(exchange(t, recording, "/first").RequestBody))
	require.Contains(t, string(exchange(t, recording, "/last").ResponseBody), "arrived")
}

func TestBodiesSurviveLeavingThePageAtOnce(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<script>
		const n = Number(location.search.slice(1));
		fetch('/api/before?' + n).then(r => r.text()).then(() =>
			location = n == 9 ? '/last' : (n % 2 ? '`+s.url+`' : '`+s.otherURL+`') + '/?' + (n + 1))</script>`)
	s.page("/last", "<p id=done>done")
	recording := visit(t, s.url+"/?0").Recording
	s.requireLogged(t, recording)
	for _, e := range recording.Exchanges {
		if e.Kind == "document" {
			require.Contains(t, string(e.ResponseBody), "<!doctype html>", e.URL)
		}
	}
}

func TestEndlessStreamsReachThePageAndTheRecording(t *testing.T) {
	s := newSite(t)
	for path, contentType := range map[string]string{"/events": "text/event-stream", "/lines": "application/x-ndjson"} {
		seen := make(chan struct{})
		s.HandleFunc(path+"/seen", func(http.ResponseWriter, *http.Request) { close(seen) })
		s.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			write := func(text string) {
				_, _ = io.WriteString(w, text)
				_ = http.NewResponseController(w).Flush()
			}
			write("data: one\n\n")
			select {
			case <-seen:
				write("data: two\n\n")
			case <-r.Context().Done():
			}
			<-r.Context().Done()
		})
	}
	s.script("/{$}", `
		await new Promise((resolve) => new EventSource('/events').onmessage = (e) => e.data == 'one' ? fetch('/events/seen') : resolve());
		const lines = (await fetch('/lines')).body.getReader();
		await lines.read(); await fetch('/lines/seen'); await lines.read();`)
	recording := visit(t, s.url).Recording
	for _, path := range []string{"/events", "/lines"} {
		require.Equal(t, "data: one\n\ndata: two\n\n", string(exchange(t, recording, path).ResponseBody), path)
	}
}

func TestRecordsWebSocketMessages(t *testing.T) {
	s := newSite(t)
	s.Handle("/socket", websocket.Handler(func(conn *websocket.Conn) {
		var text string
		for websocket.Message.Receive(conn, &text) == nil {
			_ = websocket.Message.Send(conn, []byte{0, 255})
		}
	}))
	s.script("/{$}", `
		document.cookie = 'visitor=v1';
		const socket = new WebSocket('ws://' + location.host + '/socket');
		socket.onopen = () => socket.send('héllo');
		await new Promise((resolve) => socket.onmessage = resolve);`)
	recording := visit(t, s.url).Recording
	s.requireLogged(t, recording)
	socket := exchange(t, recording, "/socket")
	require.Equal(t, "websocket", socket.Kind)
	require.Equal(t, http.StatusSwitchingProtocols, socket.Status)
	for i, frame := range socket.Frames {
		require.False(t, frame.At.Before(socket.Started))
		socket.Frames[i].At = time.Time{}
	}
	require.Equal(t, []trace.Frame{{Sent: true, Data: []byte("héllo")}, {Data: []byte{0, 255}}}, socket.Frames)
}

func TestKeepsWholeDataBodiesAndNoOthers(t *testing.T) {
	s := newSite(t)
	s.serve("/picture", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	s.serve("/font", "font/woff2", "glyphs")
	s.serve("/film", "video/mp4", "frames")
	s.serve("/huge", "text/plain", strings.Repeat("x", maxBodyBytes+1))
	s.serve("/binary", "application/octet-stream", "\x00\xff\xfe")
	s.serve("/latin", "text/html; charset=iso-8859-1", "<p>caf\xe9")
	s.serve("/code.js", "text/javascript", "export const key = 'k'")
	s.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "only the start")
	})
	s.HandleFunc("/zipped", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = io.WriteString(zipped, "plain again")
		_ = zipped.Close()
	})
	s.script("/{$}", `import '/code.js';
		await Object.assign(new Image(), {src: '/picture'}).decode();
		for (const uri of ['/font', '/film', '/huge', '/binary', '/latin', '/cut', '/zipped']) await fetch(uri).then(r => r.text()).catch(() => {});`)
	result := visit(t, s.url)
	for _, uri := range []string{"/picture", "/font", "/film", "/huge", "/cut"} {
		e := exchange(t, result.Recording, uri)
		require.Equal(t, http.StatusOK, e.Status, uri)
		require.Empty(t, brief(e.ResponseBody), uri)
	}
	require.Equal(t, 1, result.Omitted)
	for uri, body := range map[string]string{
		"/binary": "\x00\xff\xfe", "/zipped": "plain again", "/code.js": "export const key = 'k'", "/latin": "<p>caf\xe9",
	} {
		require.Equal(t, body, string(exchange(t, result.Recording, uri).ResponseBody), uri)
	}
}

func TestRevalidatedAnswerIsRecordedAsThePageGotIt(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/tagged", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Cache-Control", "no-cache")
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = io.WriteString(w, "the same")
	})
	s.script("/{$}", `for (const _ of [1, 2]) await fetch('/tagged').then(r => r.text());`)
	recording := visit(t, s.url).Recording
	s.requireLogged(t, recording)
	for _, e := range recording.Exchanges {
		if requestURI(e) == "/tagged" {
			require.Equal(t, http.StatusOK, e.Status)
			require.Equal(t, "the same", string(e.ResponseBody))
			require.Contains(t, e.ResponseHeader.Get("Content-Type"), "text/plain")
			require.Empty(t, e.RequestHeader.Get("If-None-Match"))
		}
	}
}

func TestRecordingStopsGrowingAtItsLimit(t *testing.T) {
	var room budget
	kept := 0
	for range 100 {
		if room.reserve(maxBodyBytes) {
			kept++
		}
	}
	require.LessOrEqual(t, kept*maxBodyBytes, maxRecordingBytes)
	require.Equal(t, 15, kept)
	require.Equal(t, 85, room.omitted)
}
