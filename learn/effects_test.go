package learn_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

var taskBegan = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// performance makes a recording from lines of "METHOD /path [BODY] => RESPONSE", in which NAME is the input.
// A response is a page, JSON, "201 JSON" or "302 /path". The exchanges are ten seconds apart.
func performance(name, answer string, lines ...string) trace.Recording {
	const origin = "https://depot.example"
	recording := trace.Recording{Inputs: map[string]string{"name": name}, Answer: strings.ReplaceAll(answer, "NAME", name)}
	shown := ""
	for i, line := range lines {
		request, response, _ := strings.Cut(strings.ReplaceAll(line, "NAME", name), " => ")
		parts := append(strings.SplitN(request, " ", 3), "")
		x := trace.Exchange{
			Started: taskBegan.Add(time.Duration(i) * 10 * time.Second), Kind: "document", Method: parts[0], URL: origin + parts[1],
			RequestHeader: http.Header{"Referer": {shown}}, RequestBody: []byte(parts[2]),
			Status: http.StatusOK, ResponseHeader: http.Header{"Content-Type": {"text/html"}},
		}
		if parts[2] != "" {
			x.RequestHeader.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		if created, ok := strings.CutPrefix(response, "201 "); ok {
			x.Status, response = http.StatusCreated, created
		}
		switch location, redirects := strings.CutPrefix(response, "302 "); {
		case redirects:
			x.Status, x.ResponseHeader = http.StatusFound, http.Header{"Location": {location}, "Set-Cookie": {"last=" + parts[0]}}
		case response[0] == '{':
			x.Kind, x.ResponseBody = "fetch", []byte(response)
			x.ResponseHeader.Set("Content-Type", "application/json")
		default:
			x.ResponseBody, shown = []byte("<html><body><main>"+response+"</main></body></html>"), x.URL
		}
		recording.Exchanges = append(recording.Exchanges, x)
	}
	return recording
}

func learnTwice(t *testing.T, intent string, change func(*trace.Recording), lines ...string) *skill.Skill {
	t.Helper()
	const answer = "NAME bay"
	recordings := []trace.Recording{performance("anchor", answer, lines...), performance("bucket", answer, lines...)}
	for i := range recordings {
		if change != nil {
			change(&recordings[i])
		}
	}
	skills, err := learn.Learn(recordings, intent)
	require.NoError(t, err)
	return skills[0]
}

func TestEachKindOfEvidenceCountsAndPlainReadsStayReads(t *testing.T) {
	t.Parallel()
	const page, data = `<p class="at">NAME bay</p>`, `{"at":"NAME bay"}`
	for name, c := range map[string]struct {
		intent string
		want   effects.Effect
		lines  []string
	}{
		"a GET":                   {"Zork", effects.Reads, []string{"GET /posts?q=NAME => " + page}},
		"a POST":                  {"Zork", effects.Unproven, []string{"POST /search q=NAME => " + data}},
		"an intent that reads":    {"Chercher un objet", effects.Reads, []string{"POST /z q=NAME => " + data}},
		"an intent that writes":   {"Einen Artikel vormerken", effects.Writes, []string{"GET / => <p>", "GET /z?q=NAME => " + page}},
		"201":                     {"Get a bay", effects.Writes, []string{"POST /z q=NAME => 201 " + data}},
		"a message":               {"Get a bay", effects.Writes, []string{`GET /z?q=NAME => {"at":"NAME bay","message":"Saved"}`}},
		"a status":                {"Show an order", effects.Reads, []string{`GET /z?q=NAME => {"at":"NAME bay","status":"cancelled"}`}},
		"rows that say deleted":   {"Zork", effects.Reads, []string{`GET /z?q=NAME => <ul><li>NAME bay</li><li class="success">a was deleted</li><li class="success">b</li><li class="success">c</li></ul>`}},
		"a link":                  {"Show a bay", effects.Writes, []string{`GET / => <a href="/z?q=NAME"><img alt="Verwijderen"></a>`, "GET /z?q=NAME => " + page}},
		"a link that asks":        {"Zork", effects.Unproven, []string{`GET / => <a href="/z?q=NAME" onclick="return confirm('?')">Z</a>`, "GET /z?q=NAME => " + page}},
		"a link beside it":        {"Zork", effects.Reads, []string{`GET / => <a href="/z/NAME">NAME</a><a href="/z/NAME" data-method="delete">Delete</a>`, "GET /z/NAME => " + page}},
		"a link to a form":        {"Open the form", effects.Reads, []string{`GET / => <a href="/z?q=NAME">Add a note</a>`, `GET /z?q=NAME => <form method="post"><input name="n"></form>` + page}},
		"a form's button":         {"Show a bay", effects.Writes, []string{`GET / => <form method="post" action="/z"><input name="q"><button>Réserver</button></form>`, "POST /z q=NAME => " + page}},
		"the button that is sent": {"Show a bay", effects.Reads, []string{`GET / => <form method="post" action="/z"><input name="q"><button name="b" value="1">Save</button><button name="b" value="2">Go</button></form>`, "POST /z q=NAME&b=2 => " + page}},
		"any form's button":       {"Show a bay", effects.Reads, []string{`GET / => <form method="post" action="/z"><input name="q"><input type="submit" value="Submit"></form>`, "POST /z q=NAME => " + page}},
		"a script's own write":    {"Show a bay", effects.Reads, []string{"GET /z?q=NAME => " + page, `POST /seen/save q=NAME => {"ok":true}`}},
	} {
		verdict := effects.Of(learnTwice(t, c.intent, nil, c.lines...))
		assert.Equal(t, c.want, verdict.Effect, "%s: %v", name, verdict.Evidence)
	}
}

func TestAClickInTheBrowserLabelsTheRequestThatItSent(t *testing.T) {
	t.Parallel()
	for after, want := range map[time.Duration]effects.Effect{10 * time.Second: effects.Writes, time.Second: effects.Reads} {
		s := learnTwice(t, "Show a bay", func(r *trace.Recording) { r.Clicks = []trace.Click{{At: taskBegan.Add(after), Label: "Kaydet"}} },
			"GET / => <p>", `POST /z q=NAME => {"at":"NAME bay"}`)
		require.Equal(t, want, effects.Of(s).Effect)
	}
}

func TestATeachersStatementSettlesButDoesNotOverrule(t *testing.T) {
	t.Parallel()
	stating := func(says string) func(*trace.Recording) {
		return func(r *trace.Recording) { r.Statement.Says = says }
	}
	const data = ` => {"at":"NAME bay"}`
	read := learnTwice(t, "Zork", stating(skill.SaysRead), "POST /z q=NAME"+data)
	require.False(t, effects.MayWrite(read) || read.Write)
	require.True(t, effects.MayWrite(learnTwice(t, "Zork", stating(skill.SaysRead), "GET /erase?q=NAME"+data)))
	write := learnTwice(t, "Show a bay", stating(skill.SaysWrite), "GET /z?q=NAME"+data)
	require.True(t, effects.MayWrite(write) && write.Write)
}

func TestAWriteByGetIsKeptAmongTheRequestsAroundIt(t *testing.T) {
	t.Parallel()
	paths := func(s *skill.Skill) (all []string) {
		for _, step := range s.Steps {
			all = append(all, step.Method+" "+step.Path)
		}
		return all
	}
	const shown = `<p class="at">NAME bay</p>`
	for _, c := range []struct {
		intent      string
		lines, want []string
	}{
		{"Reserve a bay", []string{"GET /z?q=NAME => <p>", "GET /look?q=NAME => " + shown}, []string{"GET /z", "GET /look"}},
		{"Reserve a bay", []string{`POST /count p=home => {"n":1}`, "GET /z?q=NAME => " + shown}, []string{"GET /z"}},
		{"Reserve a bay", []string{"GET /z?q=NAME => " + shown, `POST /count q=NAME => {"n":1}`}, []string{"GET /z"}},
		{"Zork", []string{"GET /erase?q=NAME => <p>", "GET /look?q=NAME => " + shown}, []string{"GET /erase", "GET /look"}},
	} {
		s := learnTwice(t, c.intent, nil, c.lines...)
		assert.Equal(t, c.want, paths(s), c.lines)
		assert.NotEqual(t, effects.Reads, effects.OfEachStep(s)[len(s.Visit)].Effect, c.lines)
	}
}

func TestChoosingHowTheSiteLooksIsNoWrite(t *testing.T) {
	t.Parallel()
	recording := func(path string) trace.Recording {
		return performance("anchor", "NAME 7 euros", `GET / => <form method="post" action="`+path+`"><select name="currency"></select><button>Save</button></form>`,
			"POST "+path+" currency=EUR => 302 /", "GET / => <p>", "GET /price?q=NAME => <p>NAME 7 euros</p>")
	}
	require.False(t, learn.MayWrite(recording("/set-currency"), "Show a price in euros", taskBegan))
	require.True(t, learn.MayWrite(recording("/account/set-currency"), "Show a price in euros", taskBegan))
}

func TestASearchByPostThatNobodyVouchesForKeepsItsPages(t *testing.T) {
	t.Parallel()
	recording := performance("", "", `POST /z q=rope&page=1 => {"rows":[{"n":"a"},{"n":"b"}],"total":9}`)
	recording.Inputs = nil
	skills, err := learn.Learn([]trace.Recording{recording}, "")
	require.NoError(t, err)
	require.Equal(t, effects.Unproven, effects.Of(skills[0]).Effect)
	require.NotNil(t, skills[0].Paging)
	require.True(t, learn.MayWrite(recording, "", taskBegan))
}
