package agent

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
)

// A pageSite is a site to which a test adds pages, and which counts its requests by path.
type pageSite struct {
	*http.ServeMux
	url  string
	mu   sync.Mutex
	hits map[string]int
}

func newPageSite(t *testing.T) *pageSite {
	s := &pageSite{ServeMux: http.NewServeMux(), hits: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *pageSite) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

func (s *pageSite) page(pattern, body string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { writePage(w, "%s", body) })
}

func writePage(w http.ResponseWriter, format string, args ...any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = fmt.Fprintf(w, "<!doctype html>"+format, args...)
}

// searchPage lists the packets that a JavaScript expression gets for `word`.
func searchPage(packets string) string {
	return `<form><input name=q aria-label=Seed></form><ul></ul><script>
		document.forms[0].onsubmit = async (event) => {
			event.preventDefault();
			const word = event.target.q.value, packets = ` + packets + `;
			document.querySelector('ul').innerHTML = packets.map((p) => '<li>' + p.name + ' ' + p.code).join('');
		}</script>`
}

func fetching(path, options string) string {
	return fmt.Sprintf(`(await (await fetch('%s?q=' + encodeURIComponent(word), {%s})).json()).packets`, path, options)
}

func writePackets(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	word := html.EscapeString(r.FormValue("q"))
	_, _ = fmt.Fprintf(w,
		`{"packets":[{"name":"early %[1]s","code":"E%[2]d07"},{"name":"late %[1]s","code":"L%[2]d31"}]}`, word, len(word))
}

// seedShop serves a page whose search box calls a JSON route.
func seedShop(t *testing.T) *pageSite {
	s := newPageSite(t)
	s.page("/{$}", searchPage(fetching("/api/packets", "")))
	s.HandleFunc("/api/packets", writePackets)
	return s
}

func browsingAgent(t *testing.T) *Agent {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(a.Sessions.CloseAll)
	return a
}

// A reader works in a page by its snapshots alone, as a model would.
type reader struct {
	t     *testing.T
	agent *Agent
	teach.Page
}

func readPage(t *testing.T, a *Agent, request teach.PageRequest) *reader {
	t.Helper()
	page, err := a.Teacher.OpenPage(t.Context(), request)
	require.NoError(t, err)
	return &reader{t, a, page}
}

// ref finds the element whose ref the text follows.
func (r *reader) ref(text string) string {
	r.t.Helper()
	match := regexp.MustCompile(`(e\d+) ` + regexp.QuoteMeta(text)).FindStringSubmatch(r.Snapshot)
	require.NotNil(r.t, match, "no %s in:\n%s", text, r.Snapshot)
	return match[1]
}

func (r *reader) try(kind, ref, value string) error {
	_, err := r.perform(teach.Action{Kind: kind, Ref: ref, Value: value})
	return err
}

// perform returns the action's own reply, and keeps the reader's snapshot whole.
func (r *reader) perform(action teach.Action) (teach.Page, error) {
	reply, err := r.agent.Sessions.Act(r.t.Context(), r.Session, action)
	if err != nil {
		return reply, err
	}
	if r.Page = reply; reply.Snapshot == "" && (reply.Dialog == nil || reply.Changes != "") {
		r.Page, err = r.agent.Sessions.Snapshot(r.t.Context(), r.Session, 0)
	}
	return reply, err
}

func (r *reader) do(action teach.Action) teach.Page {
	r.t.Helper()
	reply, err := r.perform(action)
	require.NoError(r.t, err, action)
	return reply
}

func (r *reader) click(text string) teach.Page {
	r.t.Helper()
	return r.do(teach.Action{Kind: "click", Ref: r.ref(text)})
}

func (r *reader) act(kind, ref, value string) {
	r.t.Helper()
	require.NoError(r.t, r.try(kind, ref, value))
}

const packetSearch = "Search the seed packets"

// search does the task in a searchPage, and finishes it.
func (r *reader) search(word string) teach.Browsed {
	r.t.Helper()
	r.act("fill", r.ref(`text "Seed"`), word)
	r.act("press", "", "Enter")
	browsed, err := r.agent.Sessions.Finish(r.t.Context(), r.Session, teach.Finish{
		Description: packetSearch, Answer: r.ref("<ul>"), Inputs: map[string]string{"word": word},
	})
	require.NoError(r.t, err)
	require.Contains(r.t, browsed.Answer, "early "+word)
	return browsed
}

// requirePackets wants the answer for the word, got in that way.
func requirePackets(t *testing.T, r resolve.Resolution, via, word string) {
	t.Helper()
	all, _ := json.Marshal(r)
	require.Equal(t, "succeeded "+via, string(r.Status)+" "+r.Via, string(all))
	require.Contains(t, strings.ToLower(string(r.Result.Result)), "late "+word)
}
