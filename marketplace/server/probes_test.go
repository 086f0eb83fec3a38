package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A pantry is a site with a search, and with a GET route that deletes an item although nothing in the request says so.
type pantry struct {
	*store
	mu    sync.Mutex
	items []string
	// erased has the query of each call of the deleting route. receipt is put at the start of that route's answer.
	erased  []string
	receipt string
	form    string
}

func newPantry(t *testing.T) *pantry {
	p := &pantry{store: &store{t: t}, items: []string{"rope", "rope ladder", "lamp", "storm lamp"}}
	p.form = `<form action="/goods"><input type="search" name="q"></form>`
	p.server = httptest.NewServer(p)
	t.Cleanup(p.server.Close)
	return p
}

func (p *pantry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	word, receipt := r.FormValue("q"), ""
	switch r.URL.Path {
	case "/":
		fmt.Fprint(w, "<html>", p.form)
		return
	case "/x7":
		p.erased = append(p.erased, r.URL.RawQuery)
		p.items = slices.DeleteFunc(p.items, func(item string) bool { return item == word })
		word, receipt = "", p.receipt
	case "/goods":
	default:
		http.NotFound(w, r)
		return
	}
	var rows []string
	for _, item := range p.items {
		if strings.Contains(item, word) {
			rows = append(rows, fmt.Sprintf(`{"name":%q}`, item))
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{%s"rows":[%s]}`, receipt, strings.Join(rows, ","))
}

func (p *pantry) set(field *string, value string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*field = value
}

func (p *pantry) erasures() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.erased)
}

func inRows(s *skill.Skill) { s.Outcome.From.Rows = "/rows/*" }

func probing(word string) api.PublishRequest {
	return api.PublishRequest{Probe: map[string]string{"word": word}}
}

func TestARouteThatNoPageOffersGetsOnlyItsPublishersExample(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newPantry(t)
	_, search := offer(m, site.skill("/goods", inRows))
	require.Empty(t, search.Caveats)
	withError := func(s *skill.Skill) { s.Steps[0].Errors = []skill.ErrorShape{{Status: http.StatusNotFound}} }
	_, erase := offer(m, site.skill("/x7", inRows, withOption("most", "n"), withError), probing("lamp"))
	require.Equal(t, api.SubmissionListed, erase.State, erase.Reason)
	require.Contains(t, erase.Caveats[0], "one example only")
	// A later search is compared with it, and the sweep checks it.
	offer(m, site.skill("/goods", inRows, func(s *skill.Skill) {
		s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "all", Value: "1"})
	}), probing("storm lamp"))
	m.Wait(7 * time.Hour)
	m.Sweep()
	require.Equal(t, []string{"q=lamp"}, slices.Compact(site.erasures()))
}

func TestAProbeThatReportsAChangeIsNotSentAgain(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newPantry(t)
	site.set(&site.receipt, `"removed":true,`)
	for range 2 {
		_, refused := offer(m, site.skill("/x7", inRows))
		requireRejected(t, refused, "something")
	}
	publisher, listed := offer(m, site.skill("/x7", inRows), api.PublishRequest{Unverified: true})
	require.True(t, listed.Listing.Writes)
	require.True(t, effects.MayWrite(sourceOf(t, publisher, listed.Skill)))
	require.Len(t, site.erasures(), 1)
}

func TestAListedSkillThatReportsAChangeLeavesTheSweep(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newPantry(t)
	publisher, listed := offer(m, site.skill("/x7", inRows))
	before := len(site.erasures())
	site.set(&site.receipt, `"message":"The item was deleted",`)
	for range 2 {
		m.Wait(7 * time.Hour)
		m.Sweep()
	}
	require.Len(t, site.erasures(), before+1)
	listing, err := publisher.Listing(t.Context(), listed.Skill)
	require.NoError(t, err)
	require.True(t, listing.Writes)
	require.Equal(t, api.SkillUnverified, listing.Health.State)
}

func TestASearchByPostIsVerifiedWhileItsPageShowsIt(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newPantry(t)
	byPost := site.skill("/goods", inRows, func(s *skill.Skill) {
		step := &s.Steps[0]
		step.Method, step.Body, step.Query = http.MethodPost, &skill.Body{Kind: skill.Form, Fields: step.Query}, nil
	})
	_, refused := offer(m, byPost)
	requireRejected(t, refused, "unverified listing")

	site.set(&site.form, `<form method="post" action="/goods"><input name="q"><button>Search</button></form>`)
	publisher, listed := offer(m, byPost)
	requireListed(t, listed, byPost.ID, 1)
	for _, shown := range []bool{true, false} {
		m.Wait(7 * time.Hour)
		m.Sweep()
		listing, err := publisher.Listing(t.Context(), listed.Skill)
		require.NoError(t, err)
		require.Equal(t, !shown, listing.Writes)
		require.Equal(t, shown, listing.Health.State == api.SkillActive)
		site.set(&site.form, "")
	}
}

func TestASiteWithNoPagesStillHasVersionsAndNoDuplicates(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	site.change(func(behaviour *storeBehaviour) { behaviour.hasNoPages = true })
	_, first := offer(m, site.skill("/goods"))
	require.Equal(t, api.SkillActive, first.Listing.Health.State)

	_, duplicate := offer(m, site.skill("/alias", renamed), probing("lamp"))
	requireRejected(t, duplicate, "adds nothing")
	_, guessed := offer(m, site.skill("/goods", withOption("maker", "by")))
	requireRejected(t, guessed, "give a new input an example")
	improved := m.Publish(m.Buyer(0), site.skill("/goods", withOption("maker", "by")),
		map[string]string{"word": "rope", "maker": "Upmast"})
	requireListed(t, improved, first.Skill, 2)

	site.change(func(behaviour *storeBehaviour) { behaviour.search = "/wares" })
	_, repair := offer(m, site.skill("/wares"),
		api.PublishRequest{Probe: map[string]string{"word": "lamp"}, Replaces: first.Skill})
	requireListed(t, repair, first.Skill, 3)
}
