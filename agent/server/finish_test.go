package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A nursery is a site with a search and an order form. Both send a token that only the page's load gives.
type nursery struct {
	url string

	mu      sync.Mutex
	api     string
	ordered []string
}

func newNursery(t *testing.T) *nursery {
	n := &nursery{api: "/api/plants"}
	site := httptest.NewServer(n)
	t.Cleanup(site.Close)
	n.url = site.URL
	return n
}

func (n *nursery) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const token = "k3Jx9Qm2Zp7Lw4Rt8Vb1"
	n.mu.Lock()
	defer n.mu.Unlock()
	page := func(label, call string) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `<!doctype html><meta name=csrf-token content=%s><form><input name=q aria-label=%s></form><ul></ul><script>
			document.forms[0].onsubmit = async (event) => {
				event.preventDefault();
				const q = event.target.q.value, headers = {'X-CSRF-Token': document.querySelector('meta').content};
				document.querySelector('ul').innerHTML = (await (await %s).json()).plants.map((p) => '<li>' + p.nm + ' ' + p.code).join('');
			}</script>`, token, label, call)
	}
	word, isOpen := r.FormValue("q"), r.URL.Path == "/api/open"
	switch {
	case r.URL.Path == "/":
		page("Plant", `fetch('`+n.api+`?region=north&q=' + q, {headers})`)
	case r.URL.Path == "/order":
		page("Plant", `fetch('/api/orders', {method: 'POST', headers, body: new URLSearchParams({q})})`)
	case !isOpen && (r.Header.Get("X-CSRF-Token") != token || r.URL.Path != n.api && r.URL.Path != "/api/orders"):
		http.NotFound(w, r)
	default:
		if r.Method == http.MethodPost {
			n.ordered = append(n.ordered, word)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"plants":[{"nm":"early %[1]s","code":"E%[2]d07"},{"nm":"late %[1]s","code":"L%[2]d31"}],`+
			`"growers":[{"grower":"Hollyhock Farm","grows":"%[1]s of the %[3]s"},{"grower":"Teasel Yard","grows":"wild %[1]s"}]}`,
			word, len(word), r.FormValue("region"))
	}
}

func (n *nursery) orders() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.ordered
}

// submit types a word into a nursery's page, and returns the arguments that finish the task.
func submit(h *host, session, word string) object {
	ref := func(text string) string {
		page := use[teach.Page](h, "browse_snapshot", object{"session": session})
		return regexp.MustCompile(`(e\d+) ` + text).FindStringSubmatch(page.Snapshot)[1]
	}
	use[teach.Page](h, "browse_act", object{"session": session, "kind": "fill", "ref": ref(`text "Plant"`), "value": word})
	use[teach.Page](h, "browse_act", object{"session": session, "kind": "press", "value": "Enter"})
	use[teach.Page](h, "browse_act", object{"session": session, "kind": "wait", "value": "early " + word})
	return object{"session": session, "answer": ref("<ul>"), "inputs": object{"word": word}}
}

func TestFinishingSaysWhatWasLearnedTriesItAndTakesASecondExample(t *testing.T) {
	t.Parallel()
	s, n := newShop(t), newNursery(t)
	h := s.connect("/mcp", "", nil)
	session := use[teach.Page](h, "browse_open", object{"url": n.url}).Session
	finish := submit(h, session, "bean")
	finish["description"], finish["try"], finish["keep_open"] = "Search the plants", object{"word": "leek"}, true
	first := use[finishOutput](h, "browse_finish", finish)
	text, _ := json.Marshal(first)
	t.Logf("%d bytes: %s", len(text), text)
	require.Equal(t, "GET /api/plants", first.Learned.Request)
	require.Equal(t, map[string]string{"region": "north"}, first.Learned.Fixed)
	require.Equal(t, skill.Values{"word": "WORD"}, first.Learned.Arguments.Inputs)
	require.ElementsMatch(t, []string{"nm", "code"}, first.Learned.ResultFields)
	require.Equal(t, effects.Reads, first.Learned.Effect)
	require.JSONEq(t, `[{"nm":"early leek","code":"E407"},{"nm":"late leek","code":"L431"}]`, string(first.Trial.Result))
	require.Equal(t, session, first.Session)

	require.Contains(t, h.refusal("browse_finish", object{"session": session}), "with another value")
	second := use[finishOutput](h, "browse_finish", submit(h, session, "radish"))
	require.Empty(t, second.Notes, "the examples agree")
	require.Equal(t, first.Learned.ID, second.Learned.ID)
	require.Empty(t, second.Session)
	require.Zero(t, s.agent.Sessions.Count())
	require.Len(t, s.agent.Library.Task(second.Learned.ID).Steps, 4, "the kept steps do the task once")
	ran := use[outcome](h, "run", object{"skill": second.Learned.ID, "inputs": object{"word": "kale"}})
	require.Contains(t, string(ran.Answer), "early kale")
}

func TestATrialSendsNoWriteAndASecondExampleDoesNotDoubleIt(t *testing.T) {
	t.Parallel()
	s, n := newShop(t), newNursery(t)
	h := s.connect("/mcp", "", nil)
	session := use[teach.Page](h, "browse_open", object{"url": n.url + "/order"}).Session
	finish := submit(h, session, "bean")
	finish["description"], finish["keep_open"] = "Order a plant", true
	require.Equal(t, effects.Writes, use[finishOutput](h, "browse_finish", finish).Learned.Effect)

	finish = submit(h, session, "radish")
	finish["try"] = object{"word": "leek"}
	second := use[finishOutput](h, "browse_finish", finish)
	require.Empty(t, second.Notes)
	require.Equal(t, "POST /api/orders", second.Learned.Request)
	require.NotEmpty(t, second.Learned.Because)
	require.Equal(t, []string{"GET " + n.url + "/order", "POST " + n.url + "/api/orders q=leek"}, second.Trial.WouldSend)
	require.Equal(t, []string{"bean", "radish"}, n.orders())
}

func TestAPageThatStaysOpenUnaskedGivesWayToNewOnes(t *testing.T) {
	t.Parallel()
	s, n := newShop(t), newNursery(t)
	h := s.connect("/mcp", "", nil)
	finish := submit(h, use[teach.Page](h, "browse_open", object{"url": n.url}).Session, "bean")
	finish["description"] = "Search the plants"
	learned := use[finishOutput](h, "browse_finish", finish)
	require.Equal(t, skill.Open, learned.Learned.Proof)
	require.NotEmpty(t, learned.Session)
	for range browser.MaxTabs {
		use[teach.Page](h, "browse_open", object{"url": n.url})
	}
	require.Contains(t, h.refusal("browse_snapshot", object{"session": learned.Session}), "no such page")
}
