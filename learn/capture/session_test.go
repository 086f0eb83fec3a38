package capture

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func values(recording trace.Recording, origin, area, key string) []string {
	var found []string
	for _, change := range recording.Storage {
		if change.Origin == origin && change.Area == area && change.Key == key {
			found = append(found, change.Value)
		}
	}
	return found
}

func TestRecordsCookieAndStorageChanges(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", "sid=s1; HttpOnly") })
	s.script("/{$}", `
		localStorage.token = 't1'; localStorage.token = 't2'; localStorage.removeItem('token');
		sessionStorage.tab = 'a'; sessionStorage.clear();
		await fetch('/login');
		document.cookie = 'brief=b1'; await fetch('/api/uses'); document.cookie = 'brief=; max-age=0';
		document.cookie = 'unsent=u1';`)
	recording := visit(t, s.url).Recording
	require.Equal(t, []string{"t1", "t2", ""}, values(recording, s.url, "local", "token"))
	require.Equal(t, []string{"a", ""}, values(recording, s.url, "session", "tab"))
	require.Equal(t, []string{"s1"}, values(recording, s.url, "cookie", "sid"))
	require.Equal(t, []string{"b1", ""}, values(recording, s.url, "cookie", "brief"))
	require.Equal(t, []string{"u1"}, values(recording, s.url, "cookie", "unsent"))
}

func TestProfileKeepsALoginAndServesOneBrowserAtATime(t *testing.T) {
	s := newSite(t)
	s.script("/in", `localStorage.token = 't1'; document.cookie = 'sid=s1; max-age=3600';`)
	s.script("/later", "")
	options := Options{Profile: t.TempDir()}
	first := start(t, options)
	do(t, first, "goto "+s.url+"/in", "wait #done")
	_, err := Open(t.Context(), options)
	require.ErrorContains(t, err, "another browser is using the profile")
	first.Close()

	second := start(t, options)
	do(t, second, "goto "+s.url+"/later")
	recording := finish(t, second, "#done").Recording
	require.Equal(t, "sid=s1", exchange(t, recording, "/later").RequestHeader.Get("Cookie"))
	require.Equal(t, []string{"t1"}, values(recording, s.url, "local", "token"))
}

func TestBrowserWearsNoDisguise(t *testing.T) {
	s := newSite(t)
	s.page("/", `<script>document.write(navigator.webdriver, ' ', typeof wayfareReport)</script>`)
	session := start(t, Options{})
	do(t, session, "goto "+s.url)
	recording := finish(t, session, "").Recording
	version, err := session.browser.Version()
	require.NoError(t, err)
	require.Equal(t, version.UserAgent, exchange(t, recording, "/").RequestHeader.Get("User-Agent"))
	require.Equal(t, "true undefined", recording.Answer)
}

func TestStepsWorkAFormAndFollowItIntoANewTab(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<script>alert('hello')</script><form action=/found target=_blank>
		<input name=q hidden value=decoy><input name=q title="made with care" value=old><input name=gone value=old>
		<input name=day type=date><textarea name=note>old</textarea>
		<select name=size><option value=s>Small<option value=l>Large</select>
		<button name=go value=all>Search all</button><button name=go value=one data-for='a "b"'>Search</button></form>`)
	s.page("/found", `<p>one<p hidden>two<p>three`)
	inputs := map[string]string{"word": `a "b"`}
	session := start(t, Options{Inputs: inputs})
	do(t, session, "goto "+s.url+"/?from={word}",
		`fill form [title="made with care"] {word}`, "fill [name=gone] with", "fill [name=day] with 2031-02-03",
		"click textarea", "press Control+a", "press x", "select select with Large",
		`wait [data-for="{word}"]`, "click form button with search")
	result := finish(t, session, "p")

	s.requireLogged(t, result.Recording)
	exchange(t, result.Recording, "/?from=a%20%22b%22")
	exchange(t, result.Recording, "/found?q=decoy&q=a+%22b%22&gone=&day=2031-02-03&note=x&size=l&go=one")
	require.Equal(t, "one\nthree", result.Recording.Answer)
	require.Equal(t, inputs, result.Recording.Inputs)
	require.Positive(t, result.Launch)
	require.Positive(t, result.Task)
}

func TestStepsWaitOutASplashAndTheAnswerNarrowsToAnInput(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<aside>loading</aside><div></div><script>
		const root = document.querySelector('div').attachShadow({mode: 'open'});
		root.innerHTML = '<b>open</b>';
		setTimeout(() => {
			document.querySelector('aside').hidden = true;
			root.firstChild.ondblclick = () => root.innerHTML = '<p>red moss<p>red fern<p>grey moss';
		}, 300)</script>`)
	session := start(t, Options{Inputs: map[string]string{"word": "Moss"}})
	do(t, session, "goto "+s.url, "wait-gone aside with loading", "doubleclick b")
	require.Equal(t, "red moss\ngrey moss", finish(t, session, "p with {word}").Recording.Answer)
}

func TestATextAreaCanBeTheAnswer(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<textarea>red moss</textarea>`)
	session := start(t, Options{})
	do(t, session, "goto "+s.url)
	require.Equal(t, "red moss", finish(t, session, "textarea").Recording.Answer)
}

func TestAStepWaitsForThePagesDeferredScripts(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<script defer src=/late.js></script><button>unpressed</button>`)
	s.HandleFunc("/late.js", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(quietPeriod)
		_, _ = io.WriteString(w, `onclick = (e) => e.target.innerText = 'pressed'`)
	})
	session := start(t, Options{})
	do(t, session, "goto "+s.url, "click button")
	require.Equal(t, "pressed", finish(t, session, "button").Recording.Answer)
}

func TestAnswerIsNotTheTextFromBeforeASlowSearch(t *testing.T) {
	s := newSite(t)
	const delay = 2 * quietPeriod
	s.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(delay)
		_, _ = io.WriteString(w, "<p>fresh")
	})
	s.page("/{$}", `<form action=/slow><input></form><p>stale</p>
		<button onclick="setTimeout(async () => document.querySelector('p').outerHTML = await (await fetch('/slow')).text(), 100)">Go</button>`)
	session := start(t, Options{})
	for _, steps := range [][]string{{"click button"}, {"fill input with x", "press Enter"}} {
		do(t, session, "goto "+s.url)
		do(t, session, steps...)
		result := finish(t, session, "p")
		require.Equal(t, "fresh", result.Recording.Answer)
		require.GreaterOrEqual(t, result.Task, delay)
	}
}

func TestAFailedStepSaysWhy(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<p>text</p><select><option>a</select><button onclick="for (;;);">hang</button>`)
	s.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	session := start(t, Options{})
	do(t, session, "goto "+s.url)
	failure := func(text string) error {
		step, err := ParseStep(text)
		require.NoError(t, err)
		return session.Do(t.Context(), step)
	}
	require.ErrorContains(t, failure("click p:nonsense("), "not a valid selector")
	require.ErrorContains(t, failure("fill p with x"), "not a field that takes text")
	require.ErrorContains(t, failure("goto "+s.url+"/drop"), "closed the connection without an answer")

	do(t, session, "goto "+s.url)
	session.options.StepTimeout = time.Second
	require.ErrorContains(t, failure("click #absent"), `step "click #absent": gave up after 1s waiting for a visible element`)
	require.ErrorContains(t, failure("select select with b"), `has no option "b"`)
	_, err := session.Finish(t.Context(), "#absent")
	require.ErrorContains(t, err, `nothing visible matches "#absent"`)
	require.ErrorContains(t, failure("click button"), "waiting for the page to respond, but the step was done")
}

func TestClosingTheWindowKeepsWhatWasTypedAndShown(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<form><input name=user><input type=password name=pass></form><form action=/found><input name="Search[q]"></form>`)
	s.page("/found", `<nav>menu</nav><main>three rows</main>`)
	// A person's session, without the window: tests have no display.
	session, err := open(t.Context(), Options{Visible: true}, chromium.Options{})
	require.NoError(t, err)
	t.Cleanup(session.Close)
	do(t, session, "goto "+s.url, "fill [name=user] with u1", "fill [name=pass] with p1", "fill [name^=Search] with moss", "press Enter", "wait main")
	page, err := session.page(t.Context())
	require.NoError(t, err)
	require.NoError(t, page.Close())
	<-session.Closed()

	recording := finish(t, session, "").Recording
	require.Equal(t, map[string]string{"search_q": "moss"}, recording.Inputs)
	require.Equal(t, []trace.Typed{{Value: "u1"}, {Value: "p1", Password: true}, {Value: "moss"}}, recording.Typed)
	require.Equal(t, "three rows", recording.Answer)
	s.requireLogged(t, recording)
}

func TestAnInputTypedAsAPasswordIsNotOneOfTheTasks(t *testing.T) {
	s := newSite(t)
	s.page("/{$}", `<form action=/in method=post><input type=password name=p><input name=q></form>`)
	session := start(t, Options{Inputs: map[string]string{"key": "tern-and-gull", "word": "moss"}})
	do(t, session, "goto "+s.url, "fill [name=p] {key}", "fill [name=q] {word}")
	require.Equal(t, map[string]string{"word": "moss"}, finish(t, session, "").Recording.Inputs)
}

func TestRecordsWhatAFrameTypesAndStores(t *testing.T) {
	s := newSite(t)
	s.page("/frame", `<input name=Colour><script>
		sessionStorage.seen = 'yes';
		document.querySelector('input').focus();
		document.execCommand('insertText', false, 'ochre');
		parent.postMessage('', '*')</script>`)
	s.script("/{$}", `
		document.body.append(Object.assign(document.createElement('iframe'), {src: '`+s.otherURL+`/frame'}));
		await new Promise((resolve) => onmessage = resolve);`)
	recording := visit(t, s.url).Recording
	require.Equal(t, map[string]string{"colour": "ochre"}, recording.Inputs)
	require.Equal(t, []string{"yes"}, values(recording, s.otherURL, "session", "seen"))
}
