package verify_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

const searchBox = `<input type="search" id="box">`

func TestOwnValuesGoOnlyWhereAPageOffersThem(t *testing.T) {
	t.Parallel()
	for home, offered := range map[string]bool{
		`<form action="/stock"><input type="search" name="q"></form>`:                                  true,
		`<form action="stock"><input name="q"><button>Suchen</button></form>`:                          true,
		`<form action="/stock"><input name="q" placeholder="Search the stock"><button>Go</button>`:     true,
		`<search><form action="/stock"><input name="q"><select name="shelf"></select></form></search>`: true,
		`<a href="/stock?q=rope">Hemp rope</a> <a href="/stock?q=lamp">Storm lamp</a>`:                 true,
		`<a href="/find">Search</a>`: true,
		searchBox + `<script>box.oninput = () => fetch("/stock?q=" + box.value); fetch("/x7")</script>`: true,
		searchBox + "<script>const q = $('#box').val(); fetch(`/stock?q=${q}`)</script>":                true,
		searchBox + `<script src="/app.js"></script>`:                                                   true,

		``: false,
		`<form action="/stock"><input name="q"></form>`:                                                        false,
		`<form action="/stock"><input name="q"><button>Zap</button></form>`:                                    false,
		`<form action="/stock"><input name="q" placeholder="Search"><button>Zap</button></form>`:               false,
		`<form action="/stock"><input type="search" name="q"><button>Delete</button></form>`:                   false,
		`<form action="/stock"><label>How did you find us?<input name="q"></label></form>`:                     false,
		`<form action="/other"><input type="search" name="q"></form>`:                                          false,
		`<form action="/stock"><input type="search" name="term"></form>`:                                       false,
		`<form action="/stock" method="post"><input type="search" name="q"></form>`:                            false,
		`<form action="/stock"><input type="hidden" name="op" value="s"><input type="search" name="q">`:        false,
		`<form action="http://127.0.0.1:1/stock"><input type="search" name="q"></form>`:                        false,
		`<a href="/stock?q=rope">Rope</a>`:                                                                     false,
		`<a href="/stock?q=rope">✕</a> <a href="/stock?q=lamp">✕</a>`:                                          false,
		`<a href="/stock?q=rope">Zap rope</a> <a href="/stock?q=lamp">Zap lamp</a>`:                            false,
		`<a href="/stock?q=rope" data-confirm>Rope</a> <a href="/stock?q=lamp" data-confirm>Lamp</a>`:          false,
		searchBox + `<script>fetch("/list?q=" + box.value); function z(q) { fetch("/stock?q=" + q) }</script>`: false,
		searchBox + `<script>fetch("/list?q=" + box.value); fetch("/stock?q=" + box.value)</script>`:           false,
		`<input id="box"><script>fetch("/stock?q=" + box.value)</script>`:                                      false,
	} {
		site := siteWithHome(t, home, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/find":
				w.Header().Set("Content-Type", "text/html")
				fmt.Fprint(w, `<html><form action="/stock" role="search"><input name="q"></form>`)
			case "/app.js":
				fmt.Fprint(w, `fetch("/stock?q=" + document.getElementById("box").value)`)
			default:
				answering(stock)(w, r)
			}
		})
		s, prober := site.skill("string", asRows), new(verify.Prober)
		v := prober.Gate(t.Context(), s, q("rope"))
		require.Equal(t, verify.Passed, v.Status, "%s: %s", home, v.Reason)
		require.Equal(t, verify.Passed, prober.Check(t.Context(), s, []map[string]string{q("rope")}).Status)
		if offered {
			require.Empty(t, v.Caveats, home)
			require.Contains(t, site.requests(), "/stock?q=rope+ladder", home)
			require.Equal(t, verify.Passed, prober.NewSession().Run(t.Context(), s, q("lamp")).Status, home)
			continue
		}
		require.Equal(t, verify.CodeNotOffered, prober.NewSession().Run(t.Context(), s, q("lamp")).Code, home)
		require.Equal(t, []string{"/stock?q=rope"}, slices.Compact(site.requests()), home)
		require.Len(t, v.Caveats, 1)
		require.Contains(t, v.Caveats[0], "one example only")
	}
}

func TestAnIDThatOwnValuesFoundGoesOnlyIntoALinkToARecord(t *testing.T) {
	t.Parallel()
	const search = `<form action="/stock"><input type="search" name="q"></form>`
	for home, offered := range map[string]bool{search: false, search + `<a href="/x7/1">Rope</a><a href="/x7/3">Lamp</a>`: true} {
		site := siteWithHome(t, home, answering(stock))
		s := site.skill("string", asRows)
		s.Steps[0].Bind = []skill.Binding{{Name: "id", From: skill.Selector{In: skill.JSON, Path: "/0/price"}}}
		s.Steps = append(s.Steps, skill.Step{Method: http.MethodGet, Origin: site.URL, Path: "/x7/${bind.id}"})
		session := new(verify.Prober).NewSession()
		session.Vouch(s, q("rope"))
		require.Equal(t, verify.Passed, session.Run(t.Context(), s, q("rope")).Status)
		require.Equal(t, offered, session.Run(t.Context(), s, q("lamp")).Status == verify.Passed)
		require.Equal(t, offered, slices.Contains(site.requests(), "/x7/3"))
	}
}

func TestAPostIsRunOnlyIfAPageShowsItToBeASearch(t *testing.T) {
	t.Parallel()
	const form = `<form method="post" action="/stock"><input name="q"><button>%s</button></form>`
	for _, c := range []struct {
		home, description string
		runs              bool
	}{
		{fmt.Sprintf(form, "Search"), "Find stock", true},
		{fmt.Sprintf(form, "Search"), "Remove an item from the stock", false},
		{fmt.Sprintf(form, "Zap"), "Find stock", false},
		{`<form action="/stock"><input type="search" name="q"></form>`, "Find stock", false},
		{"", "Search the stock, which only reads", false},
	} {
		site := siteWithHome(t, c.home, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, stock(r.PostFormValue("q"))) })
		s := site.skill("string", asRows)
		step := &s.Steps[0]
		s.Description, step.Method, step.Body, step.Query = c.description, http.MethodPost, &skill.Body{Kind: skill.Form, Fields: step.Query}, nil
		v := new(verify.Prober).Gate(t.Context(), s, q("rope"))
		require.Equal(t, c.runs, v.Status == verify.Passed, "%v: %s", c, v.Reason)
		require.Equal(t, !c.runs, v.NoRead())
		require.Equal(t, !c.runs, len(site.requests()) == 0)
	}
}

type writeLog map[string]bool

func (l writeLog) Has(_ context.Context, probe string) (bool, error) { return l[probe], nil }
func (l writeLog) Add(_ context.Context, probe string) error         { l[probe] = true; return nil }

func TestAProbeThatChangedSomethingIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status       int
		first, again string
		sent         int
	}{
		"created":       {201, `{"name":"rope"}`, ``, 1},
		"a receipt":     {200, `{"gelöscht":"rope","rest":["lamp"]}`, ``, 1},
		"a message":     {200, `{"message":"The item was removed.","rest":["lamp"]}`, ``, 1},
		"then nothing":  {200, `{"rest":["lamp"]}`, `[]`, 2},
		"a longer list": {200, `["lamp","rope"]`, `["lamp","rope","rope"]`, 2},
	} {
		var calls atomic.Int64
		site := siteWithHome(t, "", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, map[bool]string{true: c.first, false: c.again}[calls.Add(1) == 1])
		})
		s, prober := site.skill("string", asWhole), verify.Prober{Writes: writeLog{}}
		for range 2 {
			require.Equal(t, verify.CodeWrote, prober.Gate(t.Context(), s, q("rope")).Code, name)
			require.Equal(t, verify.CodeWrote, prober.Check(t.Context(), s, []map[string]string{q("rope")}).Code, name)
		}
		require.Len(t, site.requests(), c.sent, name)
	}
}

func TestDataThatSpeaksOfAChangeIsNoReceipt(t *testing.T) {
	t.Parallel()
	for _, body := range []string{
		`{"id":7,"name":"deleted","status":"cancelled","deleted":true}`,
		`{"message":"Results for deleted","rows":[{"message":"The item was removed."}]}`,
	} {
		site := siteWithHome(t, "", answering(func(string) string { return body }))
		require.Equal(t, verify.Passed, new(verify.Prober).Gate(t.Context(), site.skill("string", asWhole), q("deleted")).Status, body)
	}
}
