package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/internal/chromium"
)

// personsChrome starts a browser that allows remote debugging, in Chrome's usual folder of a new account.
// The test acts as the person through the connection that it returns.
func personsChrome(t *testing.T) *rod.Browser {
	t.Helper()
	bin, err := chromium.Find()
	require.NoError(t, err)
	home := t.TempDir()
	script := filepath.Join(home, "chrome")
	require.NoError(t, os.WriteFile(script,
		[]byte("#!/bin/sh\nexec "+bin+` --remote-debugging-port=0 --password-store=basic "$@"`), 0o700))
	t.Setenv("HOME", home)
	t.Setenv("WAYFARE_CHROMIUM", script)
	process, err := chromium.Launch(chromium.Options{Profile: filepath.Join(home, ".config/google-chrome")})
	require.NoError(t, err)
	t.Cleanup(process.Stop)
	// Wayfare must get by without a browser of its own.
	t.Setenv("WAYFARE_CHROMIUM", "false")
	return rod.New().Context(t.Context()).Client(cdp.New().Start(process)).NoDefaultDevice().MustConnect()
}

func TestAnAgentWorksInOneTabOfThePersonsChromeOnlyWithTheirConsent(t *testing.T) {
	const session = "k7Qm2Zx9LpR4vBn8sWd3Yc6t"
	home := t.TempDir()
	t.Setenv("WAYFARE_HOME", home)
	t.Setenv("WAYFARE_MARKET", "")
	var bankVisits atomic.Int64
	bank := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/statement" {
			bankVisits.Add(1)
		}
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Set-Cookie", "bank=b4nkS3cr3tV4lu3Q9z; Max-Age=3600")
		fmt.Fprint(w, `<title>Bank</title><script>setInterval(() => fetch('/balance'), 100)</script>`)
	}))
	defer bank.Close()
	bankURL := strings.Replace(bank.URL, "127.0.0.1", "localhost", 1)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch cookie, err := r.Cookie("sid"); {
		case r.URL.Path == "/enter":
			w.Header().Set("Set-Cookie", "sid="+session+"; HttpOnly")
		case err != nil || cookie.Value != session:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/away":
			http.Redirect(w, r, bankURL+"/statement", http.StatusFound)
		case r.URL.Path == "/partner":
			// It looks like a sign-in at the bank, for which the person gave no consent.
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprintf(w, `<button onclick="fetch('%s/login', {method: 'POST'}).finally(() => this.after('sent'))">Sign in</button>`, bankURL)
		case r.URL.Path == "/invoice":
			w.Header().Set("Content-Disposition", "attachment; filename=invoice.txt")
			fmt.Fprint(w, "paid")
		default:
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprintf(w, `<h1>Orders</h1><p>%s</p><a href=/away>Away</a><a href=/help target=_blank>Help</a><a href=/invoice>Invoice</a><ul>`, session)
			if item := r.FormValue("item"); item == "kale" || item == "leek" {
				fmt.Fprintf(w, `<li>two packets of %s, sent on Monday</li>`, item)
			}
			fmt.Fprint(w, `</ul>`)
		}
	}))
	defer shop.Close()
	person := personsChrome(t)
	person.MustPage(shop.URL + "/enter").MustWaitLoad()
	bankTab := person.MustPage(bankURL).MustWaitLoad()

	host := startMCP(t)
	type object = map[string]any
	call := func(wantError bool, tool string, arguments object) string {
		t.Helper()
		result, err := host.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		require.Equal(t, wantError, result.IsError, text)
		require.NotContains(t, text, session)
		return text
	}
	find := func(pattern, text string) string {
		t.Helper()
		found := regexp.MustCompile(pattern).FindStringSubmatch(text)
		require.NotNil(t, found, text)
		return found[1]
	}
	orders := object{"url": shop.URL + "/?item={item}", "inputs": object{"item": "kale"}, "own_chrome": true}

	require.Contains(t, call(true, "browse_open", orders), "`wayfare chrome "+shop.Listener.Addr().String()+"`")
	require.Equal(t, exitFailed, callJSON(t, new(failure), "yes\n", "chrome", shop.URL))
	atTerminal(t, exitFailed, "no", "chrome", shop.URL)
	call(true, "browse_open", orders)
	atTerminal(t, 0, "yes", "chrome", shop.URL)

	page := call(false, "browse_open", orders)
	id := find(`"session":"(.+?)"`, page)
	require.Contains(t, page, "two packets of kale")
	require.NotContains(t, page+call(false, "browse_snapshot", object{"session": id, "show": "requests"}), bankURL)
	finished := call(false, "browse_finish",
		object{"session": id, "description": "Find my orders of an item", "answer": find(`(e\d+) <ul>`, page)})
	learned := find(`"skill":"(.+?)"`, finished)
	require.Contains(t, call(false, "run", object{"skill": learned, "inputs": object{"item": "leek"}}), "two packets of leek")

	page = call(false, "browse_open", orders)
	id = find(`"session":"(.+?)"`, page)
	click := func(wantError bool, label string) string {
		return call(wantError, "browse_act", object{"session": id, "kind": "click", "ref": find(`(e\d+) link \\"`+label, page)})
	}
	require.Contains(t, click(false, "Invoice"), "/Downloads/invoice.txt")
	require.Contains(t, click(false, "Help"), "use goto /help")
	require.Contains(t, call(true, "browse_act", object{"session": id, "kind": "new_tab", "value": shop.URL}), "one tab")
	require.Contains(t, call(true, "browse_act", object{"session": id, "kind": "goto", "value": bankURL + "/statement"}), "has not let")
	require.Contains(t, click(true, "Away"), "has not let")
	require.Zero(t, bankVisits.Load())
	page = call(false, "browse_act", object{"session": id, "kind": "goto", "value": shop.URL + "/partner"})
	call(false, "browse_act", object{"session": id, "kind": "click", "ref": find(`(e\d+) button`, page)})
	call(false, "browse_act", object{"session": id, "kind": "wait", "value": "sent"})
	call(false, "browse_act", object{"session": id, "kind": "goto", "value": shop.URL})
	call(false, "browse_snapshot", object{"session": id})

	require.Zero(t, callJSON(t, new(any), "", "chrome", "--stop"))
	require.Eventually(t, func() bool {
		result, err := host.CallTool(t.Context(), &mcp.CallToolParams{Name: "browse_snapshot", Arguments: object{"session": id}})
		return err == nil && result.IsError
	}, time.Minute, 50*time.Millisecond)
	require.Contains(t, call(true, "browse_snapshot", object{"session": id}), "open the page again")
	call(false, "browse_close", object{"session": id})
	call(true, "browse_open", orders)

	require.Equal(t, "Bank", bankTab.MustInfo().Title, "the browser and its tabs are as they were")
	a := agent.New(home)
	require.True(t, a.Vault.Masker().Finds(session))
	require.False(t, a.Vault.Masker().Finds("b4nkS3cr3tV4lu3Q9z"))
}
