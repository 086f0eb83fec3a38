package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A chandlery gives its stock in each of the ways that only wayfare/v2 can read. It answers under /api too.
type chandlery struct {
	// site has the pages, and service is the search that it rents from somebody else.
	site, service *httptest.Server
	mu            sync.Mutex
	jobs          []chandleryJob
}

type chandleryJob struct {
	word  string
	polls int
}

const chandleryKey = "k3y4all9"

var chandleryStock = map[string]string{
	"rope": "hemp rope from Tarwick Cordage, laid by hand in coils of forty fathoms",
	"lamp": "brass lamp from Glimmer Works, with a spare wick and a glass chimney",
}

func newChandlery(t *testing.T) *chandlery {
	c := &chandlery{}
	c.site, c.service = httptest.NewServer(c), httptest.NewServer(c)
	t.Cleanup(c.site.Close)
	t.Cleanup(c.service.Close)
	return c
}

func (c *chandlery) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	word := r.FormValue("q")
	row := func() string { return fmt.Sprintf(`{"name":%q}`, chandleryStock[word]) }
	send := func(contentType, format string, args ...any) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprintf(w, format, args...)
	}
	path := strings.TrimPrefix(r.URL.Path, "/api")
	switch {
	case path == "/":
		for _, action := range []string{"/jobs", "/stream", "/page", "/sheet"} {
			testmarket.ServeSearchForm(w, action, "q")
		}
		fmt.Fprintf(w, `<script>connect({host: %q, key: %q})</script>`, c.service.URL, chandleryKey)
	case path == "/forum":
		send("text/html", `<p class="post">key: "s3ll3rsk3y"</p>`)
	case strings.HasPrefix(path, "/job/"):
		c.mu.Lock()
		defer c.mu.Unlock()
		id, _ := strconv.Atoi(strings.TrimPrefix(path, "/job/"))
		job := &c.jobs[id]
		if job.polls++; job.polls == 1 {
			send("application/json", `{"state":"running"}`)
			return
		}
		word = job.word
		send("application/json", `{"state":"done","found":%s}`, row())
	case chandleryStock[word] == "":
		http.NotFound(w, r)
	case path == "/jobs":
		c.mu.Lock()
		defer c.mu.Unlock()
		send("application/json", `{"id":%d}`, len(c.jobs))
		c.jobs = append(c.jobs, chandleryJob{word: word})
	case path == "/stream":
		send("text/event-stream", "event: wait\ndata: {}\n\nevent: found\ndata: %s\n\n", row())
	case path == "/live":
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte(row()))
			_ = conn.CloseNow()
		}
	case path == "/page":
		send("application/json", `{"packed":%q}`, row())
	case path == "/sheet", path == "/prices":
		send("text/csv", "%s\n%s\n", path, chandleryStock[word])
	case path == "/find":
		send("application/json", "%s", row())
	}
}

// skill parses the steps and outcome of a skill that takes a word. SITE and SERVICE stand for the two origins.
func (c *chandlery) skill(t *testing.T, steps string) *skill.Skill {
	t.Helper()
	source := `
format: wayfare/v2
id: stock
name: find-stock
description: Find stock by name
site: "` + c.site.Listener.Addr().String() + `"
inputs: [{name: word, type: string, required: true}]` + strings.ReplaceAll(steps, "\t", "")
	s, err := skill.Parse([]byte(strings.NewReplacer(
		"SITE", c.site.URL, "SERVICE", c.service.URL, "KEY", chandleryKey,
		"BY_WORD", `query: [{name: q, value: "${input.word}"}]`, "NAMED", "fields: [{path: /name, type: string}]",
	).Replace(source)))
	require.NoError(t, err)
	return s
}

func creditedLines(t *testing.T, m *testmarket.Market, wallet *testmarket.Buyer) []string {
	rows, _ := m.DB.Query(t.Context(), `SELECT line FROM credits WHERE wallet = $1`, wallet.Address.String())
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return lines
}

const hostedSteps = `
	steps:
	- {method: GET, origin: "SITE", path: /, bind: [{name: key, from: {in: text, pattern: 'key: "(\w+)"'}}]}
	- {method: GET, origin: "SERVICE", path: /find, BY_WORD, hosted: true,
	   headers: [{name: Referer, value: "SITE/"}, {name: X-Key, value: "${bind.key}"}]}
	outcome: {as: data, from: {in: json}, NAMED}`

const sheetSteps = `
	steps: [{method: GET, origin: "SITE", path: /sheet, BY_WORD}]
	outcome: {as: file, from: {in: header}}`

func TestTheMarketVerifiesComparesAndCreditsEachNewKindOfStep(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	for name, c := range map[string]struct{ steps, credit, answer string }{
		"poll": {`
			steps:
			- {method: GET, origin: "SITE", path: /jobs, BY_WORD, bind: [{name: job, from: {in: json, path: /id}}]}
			- {method: GET, origin: "SITE", path: "/job/${bind.job}",
			   poll: {every_ms: 250, until: [{path: /state, equals: done}]}}
			outcome: {as: data, from: {in: json, path: /found}, NAMED}`, "binding polled until done", "brass lamp"},
		"stream": {`
			steps:
			- {method: GET, origin: "SITE", path: /stream, BY_WORD,
			   receive: {over: sse, keep: [{path: /event, equals: found}], take: first}}
			outcome: {as: data, from: {in: json}, NAMED}`, "binding received over sse", "brass lamp"},
		"socket": {`
			steps: [{method: GET, origin: "SITE", path: /live, BY_WORD, receive: {over: websocket, take: first}}]
			outcome: {as: data, from: {in: json}, NAMED}`, "binding received over websocket", "brass lamp"},
		"codec": {`
			steps: [{method: GET, origin: "SITE", path: /page, BY_WORD}]
			outcome: {as: data, from: {in: json, path: /packed/~json}, NAMED}`, "field /name string", "brass lamp"},
		"download": {sheetSteps, "route GET SITE/sheet", "text/csv"},
		"hosted":   {hostedSteps, "route GET SERVICE/find", "brass lamp"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, ctx := newChandlery(t), t.Context()
			publisher, first := offer(m, site.skill(t, c.steps))
			require.Equal(t, api.SubmissionListed, first.State, first.Reason)
			require.Equal(t, api.SkillActive, first.Listing.Health.State)
			require.Equal(t, "wayfare/v2", first.Listing.Format)
			credit := strings.NewReplacer("SITE", site.site.URL, "SERVICE", site.service.URL).Replace(c.credit)
			require.Contains(t, creditedLines(t, m, publisher), credit)

			copied := site.skill(t, c.steps)
			last := &copied.Steps[len(copied.Steps)-1]
			last.Path = "/api" + last.Path
			copier, second := offer(m, copied)
			requireRejected(t, second, first.Skill)
			require.Empty(t, creditedLines(t, m, copier))

			buyer := m.Buyer(usdc.Dollar)
			_, _, err := buyer.Install(ctx, first.Skill, api.AnyPrice)
			require.NoError(t, err)
			result := new(replay.Runner).Run(ctx, sourceOf(t, buyer, first.Skill), replay.Call{Inputs: map[string]string{"word": "lamp"}})
			require.Contains(t, string(result.Result), c.answer, result.Reason)
			earned, err := publisher.Earnings(ctx, "")
			require.NoError(t, err)
			require.Greater(t, earned.Held, first.Listing.Price/2)
		})
	}
}

func TestTheMarketGivesNoCreditOrListingForWhatANewStepOnlyClaims(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	t.Run("a poll of what is ready at once", func(t *testing.T) {
		publisher, listed := offer(m, newChandlery(t).skill(t, `
			steps: [{method: GET, origin: "SITE", path: /find, BY_WORD, poll: {every_ms: 250, until: [{path: /name}]}}]
			outcome: {as: data, from: {in: json}, NAMED}`))
		require.Equal(t, api.SubmissionListed, listed.State, listed.Reason)
		require.NotContains(t, creditedLines(t, m, publisher), "binding polled until done")
	})
	t.Run("a hosted key from where anybody can write", func(t *testing.T) {
		site := newChandlery(t)
		for _, elsewhere := range []string{`"SITE", path: /forum,`, `"` + newChandlery(t).site.URL + `", path: /,`} {
			_, refused := offer(m, site.skill(t, strings.Replace(hostedSteps, `"SITE", path: /,`, elsewhere, 1)))
			requireRejected(t, refused, "top page")
		}
	})
	t.Run("another file is no copy", func(t *testing.T) {
		site := newChandlery(t)
		_, sheet := offer(m, site.skill(t, sheetSteps))
		prices := site.skill(t, strings.Replace(sheetSteps, "/sheet", "/prices", 1))
		_, other := offer(m, prices)
		require.Equal(t, api.SubmissionListed, other.State, other.Reason)
		require.NotEqual(t, sheet.Skill, other.Skill)
	})
	t.Run("a version that reads a file where its buyers gave text", func(t *testing.T) {
		site, publisher := newChandlery(t), m.Buyer(0)
		const steps = `
			steps: [{method: POST, origin: "SITE", path: /notes, body: {kind: text, text: "${input.word|content}"}}]
			outcome: {as: status, from: {in: header}}`
		text := m.Review(publisher, m.Submit(publisher, site.skill(t, steps), api.PublishRequest{Unverified: true}))
		require.Equal(t, api.SubmissionListed, text.State, text.Reason)
		upload := site.skill(t, steps)
		upload.Inputs[0].Type = skill.TypeFile
		terms := api.PublishRequest{Unverified: true, Replaces: text.Skill}
		requireRejected(t, m.Review(publisher, m.Submit(publisher, upload, terms)), "an id keeps its meaning")
	})
}
