package testmarket

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// ShopSkill starts a small site that searches its stock, and returns a skill for it.
func (m *Market) ShopSkill(description string) *skill.Skill {
	m.t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RequestURI() == "/" {
			ServeSearchForm(w, "/stock", "q")
			return
		}
		type item struct {
			Name string `json:"name"`
		}
		found := []item{}
		for _, name := range []string{"rope", "rope ladder", "lamp"} {
			if strings.Contains(name, r.URL.Query().Get("q")) {
				found = append(found, item{name})
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(found)
	}))
	m.t.Cleanup(site.Close)
	return m.stockSkill(description, site.URL, "")
}

func (m *Market) stockSkill(description, origin, prefix string) *skill.Skill {
	m.t.Helper()
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: shop
name: find-stock
description: %q
site: %q
inputs: [{name: word, type: string, required: true}]
steps:
  - {method: GET, origin: %q, path: %s/stock, query: [{name: q, value: "${input.word}"}]}
outcome: {as: data, from: {in: json, rows: /*}, fields: [{path: /*/name, type: string}]}
`, description, strings.TrimPrefix(origin, "http://"), origin, prefix))
	require.NoError(m.t, err)
	s.ID = identity.Derive(s)
	return s
}

// ServeSearchForm answers with a page that offers guests a search at action, with a box for each name.
func ServeSearchForm(w http.ResponseWriter, action string, names ...string) {
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprintf(w, `<form role="search" action="%s">`, action)
	for _, name := range names {
		fmt.Fprintf(w, `<input name="%s">`, name)
	}
	fmt.Fprint(w, `</form>`)
}

// Publish submits s as publisher, runs its review, and returns the verdict.
func (m *Market) Publish(publisher *Buyer, s *skill.Skill, probe map[string]string) api.Submission {
	m.t.Helper()
	return m.Review(publisher, m.Submit(publisher, s, api.PublishRequest{Probe: probe}))
}

// Submit offers s on terms, and leaves it pending.
func (m *Market) Submit(publisher *Buyer, s *skill.Skill, terms api.PublishRequest) api.Submission {
	m.t.Helper()
	source, err := s.Marshal()
	require.NoError(m.t, err)
	terms.YAML = string(source)
	submission, err := publisher.Publish(m.t.Context(), terms)
	require.NoError(m.t, err)
	return submission
}

// Review runs a submission's review, and returns the verdict.
func (m *Market) Review(publisher *Buyer, submission api.Submission) api.Submission {
	m.t.Helper()
	ctx := m.t.Context()
	require.NoError(m.t, m.Reviewer.Review(ctx, ReviewJob(submission.ID)))
	submission, err := publisher.Submission(ctx, submission.ID)
	require.NoError(m.t, err)
	return submission
}

// KeepReviewing reviews each submission as it comes, until the test ends, for a command that waits for its verdict.
func (m *Market) KeepReviewing() {
	ctx, done := m.t.Context(), make(chan struct{})
	m.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for pause.For(ctx, 20*time.Millisecond) == nil {
			var id string
			if m.Reviewer.DB.QueryRow(ctx, `SELECT id FROM submissions WHERE state = 'pending'`).Scan(&id) != nil {
				continue
			}
			if err := m.Reviewer.Review(ctx, ReviewJob(id)); err != nil && ctx.Err() == nil {
				m.t.Errorf("review %s: %v", id, err)
			}
		}
	}()
}

// ReviewJob is the first attempt at a submission's review.
func ReviewJob(id string) *river.Job[review.Args] {
	return &river.Job[review.Args]{JobRow: &rivertype.JobRow{Attempt: 1}, Args: review.Args{Submission: id}}
}

// List puts a shop's skill on sale.
func (m *Market) List(publisher *Buyer, description string) api.Listing {
	m.t.Helper()
	submission := m.Publish(publisher, m.ShopSkill(description), map[string]string{"word": "rope"})
	require.Equal(m.t, api.SubmissionListed, submission.State, submission.Reason)
	return *submission.Listing
}
