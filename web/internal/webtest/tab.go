package webtest

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/internal/provision"
)

//go:embed axe/*.json
var axePackage embed.FS

const (
	patience     = time.Minute
	wide, narrow = 1280, 375
	// screenshotsIn names a folder for pictures of every page that is audited.
	screenshotsIn = "WAYFARE_SCREENSHOTS"
)

// A Tab is a page in Chromium, worked by keyboard. An error in its console fails the test.
type Tab struct {
	*Console
	Page *rod.Page
	axe  string

	mu     sync.Mutex
	errors []string
}

// Browser signs in as wallet by its link. For nil, it stays a guest.
func (c *Console) Browser(wallet *testmarket.Buyer) *Tab {
	c.t.Helper()
	process, err := chromium.Launch(chromium.Options{})
	require.NoError(c.t, err)
	c.t.Cleanup(process.Stop)
	browser := rod.New().ControlURL("").Client(cdp.New().Start(process)).NoDefaultDevice().Context(c.t.Context())
	require.NoError(c.t, browser.Connect())
	tab := &Tab{Console: c, axe: c.axeSource()}
	tab.Page, err = browser.Page(proto.TargetCreateTarget{})
	require.NoError(c.t, err)
	tab.watch()
	tab.resize(wide, "light")
	if wallet != nil {
		tab.Go(strings.TrimPrefix(c.link(wallet), c.URL))
		tab.Press("Sign in")
		tab.until("to be signed in", `() => location.pathname === '/account' && document.readyState === 'complete'`)
	}
	return tab
}

func (c *Console) axeSource() string {
	source, err := fs.Sub(axePackage, "axe")
	require.NoError(c.t, err)
	dir := c.t.TempDir()
	_, err = provision.NodePackage(c.t.Context(), c.t.Output(), "axe", source, dir)
	require.NoError(c.t, err)
	script, err := os.ReadFile(filepath.Join(dir, "node_modules", "axe-core", "axe.min.js"))
	require.NoError(c.t, err)
	return string(script)
}

func (t *Tab) watch() {
	note := func(text string) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.errors = append(t.errors, text)
	}
	go t.Page.EachEvent(
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError {
				note(e.Entry.Text + " " + e.Entry.URL)
			}
		},
		func(e *proto.RuntimeConsoleAPICalled) {
			if e.Type == proto.RuntimeConsoleAPICalledTypeError {
				note(fmt.Sprint(e.Args[0].Value))
			}
		},
		func(e *proto.RuntimeExceptionThrown) { note(e.ExceptionDetails.Exception.Description) },
	)()
	t.t.Cleanup(func() { assert.Empty(t.t, t.takeErrors(), "errors in the browser's console") })
}

func (t *Tab) takeErrors() (errors []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	errors, t.errors = t.errors, nil
	return errors
}

// SeeRefusal waits for text, and for the one error that the browser logs for a refused request.
func (t *Tab) SeeRefusal(text string) {
	t.t.Helper()
	t.See(text)
	var logged []string
	require.Eventually(t.t, func() bool { logged = append(logged, t.takeErrors()...); return len(logged) > 0 }, patience,
		10*time.Millisecond)
	require.Len(t.t, logged, 1)
	require.Contains(t.t, logged[0], "status of 4")
}

func (t *Tab) until(what, script string, args ...any) {
	t.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// The script fails while the browser is navigating, and is then tried again.
		if done, err := t.Page.Timeout(patience).Eval(script, args...); err == nil && done.Value.Bool() {
			return
		}
	}
	require.Fail(t.t, "gave up waiting "+what, t.Page.MustEval(`() => location.href + '\n' + document.body.innerText`).Str())
}

// Go opens a path.
func (t *Tab) Go(path string) {
	t.t.Helper()
	require.NoError(t.t, t.Page.Timeout(patience).Navigate(t.URL+path))
	t.See("")
}

// See waits until the page's <main> shows text.
func (t *Tab) See(text string) {
	t.t.Helper()
	t.until("for "+text, `(text) => document.readyState === 'complete' &&
		document.querySelector('main').innerText.replace(/\s+/g, ' ').includes(text)`, text)
}

// focus prefers an element in <main> to one in the header or the navigation.
func (t *Tab) focus(selector, text string) {
	t.t.Helper()
	t.until("for "+text, `(selector, text) => {
		const found = [...document.querySelectorAll('main :is(' + selector + ')'), ...document.querySelectorAll(selector)]
			.find((e) => e.checkVisibility() && (e.querySelector(':scope:is(label) > span') ?? e).innerText.trim() === text);
		const target = found?.control ?? found;
		target?.focus();
		target?.select?.();
		return document.readyState === 'complete' && document.activeElement === target;
	}`, selector, text)
}

// Press presses Enter on the first visible link, button or summary with that text.
func (t *Tab) Press(text string) {
	t.t.Helper()
	t.focus("a, button, summary", text)
	require.NoError(t.t, t.Page.Keyboard.Type(input.Enter))
}

// Fill replaces the text of the first visible field with that label, or picks an option's value.
func (t *Tab) Fill(label, value string) {
	t.t.Helper()
	t.focus("label", label)
	if !t.Page.MustEval(`(value) => document.activeElement.matches('select') && (document.activeElement.value = value, true)`, value).Bool() {
		require.NoError(t.t, t.Page.InsertText(value))
	}
}

func (t *Tab) resize(width int, scheme string) {
	require.NoError(t.t, t.Page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 800,
		DeviceScaleFactor: 1}))
	features := []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	require.NoError(t.t, proto.EmulationSetEmulatedMedia{Features: features}.Call(t.Page))
}

// Audit checks the page narrow and dark, and wide and light: axe-core finds nothing serious, and it does not scroll sideways.
func (t *Tab) Audit(name string) {
	t.t.Helper()
	t.See("")
	_, err := proto.RuntimeEvaluate{Expression: t.axe}.Call(t.Page)
	require.NoError(t.t, err)
	for _, view := range []struct {
		name, scheme string
		width        int
	}{{"narrow", "dark", narrow}, {"wide", "light", wide}} {
		t.resize(view.width, view.scheme)
		findings, err := t.Page.Timeout(patience).Eval(`async () => [
			...(await axe.run({resultTypes: ['violations'], preload: false})).violations.filter((v) => ['serious', 'critical'].includes(v.impact))
				.map((v) => v.id + ': ' + v.nodes[0].html + ' ' + v.nodes[0].failureSummary),
			...document.documentElement.scrollWidth > innerWidth ? ['the page scrolls sideways'] : [],
		].join('\n')`)
		require.NoError(t.t, err)
		assert.Empty(t.t, findings.Value.Str(), "%s, %s", name, view.name)
		if dir := os.Getenv(screenshotsIn); dir != "" {
			picture, err := t.Page.Screenshot(true, nil)
			require.NoError(t.t, err)
			require.NoError(t.t, os.WriteFile(filepath.Join(dir, name+"-"+view.name+".png"), picture, 0o600))
		}
	}
}

// SeeElement waits for a match of selector, also across a navigation.
func (t *Tab) SeeElement(selector string) {
	t.until(selector, `selector => document.querySelector(selector) !== null`, selector)
}
