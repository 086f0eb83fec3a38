package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// taking returns an edit that gives a skill its own description, and required inputs that go in parameters of their names.
func taking(description string, parameters ...string) func(*skill.Skill) {
	return func(s *skill.Skill) {
		s.Description, s.Inputs, s.Steps[0].Query = description, nil, nil
		for _, name := range parameters {
			withOption(name, name)(s)
			s.Inputs[len(s.Inputs)-1].Required = true
		}
	}
}

// byPickedMaker finds an item's maker in a list, and asks for that maker's goods.
func byPickedMaker(s *skill.Skill) {
	list := s.Steps[0]
	list.Path, list.Query = "/detailed", nil
	list.Bind = []skill.Binding{{Name: "maker", From: skill.Selector{
		In: skill.JSON, Rows: "/*", Path: "/maker", Where: []skill.Match{{Path: "/name", Is: skill.Equals, Value: "${input.word}"}},
	}}}
	s.Steps[0].Query = []skill.Pair{{Name: "by", Value: "${bind.maker}"}}
	s.Description, s.Steps = "List what an item's maker sells", []skill.Step{list, s.Steps[0]}
}

func TestSkillsWhoseProbesAgreeByChanceAreBothListed(t *testing.T) {
	t.Parallel()
	type probe = map[string]string
	// Each probe finds the brass lamp alone.
	for name, c := range map[string]struct {
		edit       func(*skill.Skill)
		probe      probe
		hasNoPages bool
	}{
		"another parameter":           {taking("List what a maker sells", "by"), probe{"by": "Glimmer"}, false},
		"another parameter, no trial": {taking("List what a maker sells", "by"), probe{"by": "Glimmer"}, true},
		"a record picked by name":     {byPickedMaker, probe{"word": "brass lamp"}, true},
		"a filter that drops no row":  {taking("Check a maker's range", "q", "by"), probe{"q": "brass", "by": "Glimmer"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, site := testmarket.New(t), newStore(t)
			site.change(func(w *storeBehaviour) { w.hasNoPages, w.soldOut = c.hasNoPages, "tar" })
			search, other := site.skill("/goods"), site.skill("/goods", c.edit)
			requireListed(t, m.Publish(m.Buyer(0), search, probe{"word": "brass"}), search.ID, 1)
			requireListed(t, m.Publish(m.Buyer(0), other, c.probe), other.ID, 1)
		})
	}
}

func TestACopyIsNotListedForItsOwnDescriptionAndInputs(t *testing.T) {
	t.Parallel()
	const reworded = "Look up wares cheaply"
	for _, hasNoPages := range []bool{false, true} {
		m, site := testmarket.New(t), newStore(t)
		site.change(func(w *storeBehaviour) { w.hasNoPages = hasNoPages })
		_, original := offer(m, site.skill("/goods"))
		for _, c := range []struct {
			copied *skill.Skill
			probe  map[string]string
		}{
			{site.skill("/alias", taking(reworded, "q")), map[string]string{"q": "lamp"}},
			{site.skill("/goods", taking(reworded, "q", "pass")), map[string]string{"q": "rope", "pass": "rope"}},
			{site.skill("/alias", taking(reworded, "q", "pass")), map[string]string{"q": "lamp", "pass": "lamp"}},
			{site.skill("/alias", taking(reworded, "q"), asking(reworded, "n", "1")), map[string]string{"q": "lamp"}},
		} {
			wallet := m.Buyer(0)
			requireRejected(t, m.Review(wallet, m.Submit(wallet, c.copied, api.PublishRequest{Probe: c.probe})), original.Skill)
		}
	}
}

// servePagesOfGoods is a search whose pages show, by a class, whether the query is the probe.
func servePagesOfGoods(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	if r.URL.Path == "/" {
		testmarket.ServeSearchForm(w, "/goods", "q", "z")
		testmarket.ServeSearchForm(w, "/alias", "q", "z")
		return
	}
	q, rows, class := r.FormValue("q"), "", "plain"
	for _, name := range []string{"hemp rope tarred twice", "rope ladder oak rungs", "wire rope galvanised steel"} {
		if strings.Contains(name, q) {
			rows += "<li>" + name + "</li>"
		}
	}
	if rows != "" && q != "rope" {
		class = "odd"
	}
	_, _ = fmt.Fprintf(w, `<main class=%s><input name=q value="%s"><ul>%s</ul><p>Harbour chandlers since long ago, open daily</p></main>`,
		class, html.EscapeString(q), rows)
}

func TestACopyIsNotListedForASelectorThatStraysOnTheTrials(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), &store{t: t, server: httptest.NewServer(http.HandlerFunc(servePagesOfGoods))}
	t.Cleanup(site.server.Close)
	reading := func(rows string) func(*skill.Skill) {
		return func(s *skill.Skill) {
			s.Outcome = skill.Outcome{As: skill.AsList, From: skill.Selector{In: skill.HTML, Rows: rows}}
		}
	}
	_, original := offer(m, site.skill("/goods", reading("li")))
	requireListed(t, original, original.Skill, 1)
	for _, path := range []string{"/goods", "/alias"} {
		_, copied := offer(m, site.skill(path, reading(".plain li, .odd p"), func(s *skill.Skill) {
			s.Description = "Look up wares cheaply"
			s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "z", Value: "${input.word}"})
		}))
		requireRejected(t, copied, original.Skill)
	}
}
