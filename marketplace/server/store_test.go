package server_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// A store is a site with several routes. A test can change how it behaves.
type store struct {
	t         *testing.T
	server    *httptest.Server
	mu        sync.Mutex
	behaviour storeBehaviour
}

type storeBehaviour struct {
	// search is the path of the search, which also answers at /alias.
	search, robots string
	needsToken     bool
	soldOut        string
	status         int
	// hasNoPages leaves out the home page, whose forms offer guests the searches.
	hasNoPages bool
	// echoes makes the site repeat the query in its answer.
	echoes bool
	// failNext is how many more searches get a 404.
	failNext int
	// ahead is added to the time that the site puts in each row.
	ahead time.Duration
}

type good struct {
	Name  string `json:"name"`
	Maker string `json:"maker"`
	Price int    `json:"price"`
	Aisle string `json:"aisle,omitempty"`
	Asked string `json:"asked"`
}

func newStore(t *testing.T) *store {
	t.Helper()
	s := &store{t: t, behaviour: storeBehaviour{search: "/goods"}}
	s.server = httptest.NewServer(s)
	t.Cleanup(s.server.Close)
	return s
}

func (s *store) change(change func(*storeBehaviour)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.behaviour)
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	behaviour := s.behaviour
	if r.URL.Path == behaviour.search {
		s.behaviour.failNext--
	}
	s.mu.Unlock()
	if r.URL.Path == "/" && !behaviour.hasNoPages {
		for _, path := range []string{behaviour.search, "/alias", "/detailed", "/stories"} {
			testmarket.ServeSearchForm(w, path, "q", "by", "n", "pass")
		}
		return
	}
	query := r.URL.Query()
	found := slices.DeleteFunc([]good{
		{Name: "hemp rope", Maker: "Tarwick Cordage", Price: 12}, {Name: "rope ladder", Maker: "Upmast Rigging", Price: 40},
		{Name: "brass lamp", Maker: "Glimmer Works", Price: 25}, {Name: "storm lamp", Maker: "Upmast Rigging", Price: 31},
	}, func(g good) bool {
		return !strings.Contains(g.Name, query.Get("q")) || !strings.Contains(g.Maker,
			query.Get("by")) || query.Get("q") == behaviour.soldOut
	})
	if most, err := strconv.Atoi(query.Get("n")); err == nil {
		found = found[:min(max(most, 0), len(found))]
	}
	for i := range found {
		found[i].Asked = time.Now().Add(behaviour.ahead).Format(time.RFC3339Nano)
		if r.URL.Path == "/detailed" {
			found[i].Aisle = "deck"
		}
	}
	w.Header().Set("Content-Type", "application/json")
	switch path := r.URL.Path; {
	case path == "/robots.txt":
		_, _ = fmt.Fprint(w, behaviour.robots)
	case path == "/guest":
		_, _ = fmt.Fprint(w, `{"pass":"guest"}`)
	case path == "/stories" && len(found) > 0:
		_, _ = fmt.Fprintf(w, `[{"name":"A tale of %d sailors lost at sea"}]`, len(found)+found[0].Price)
	case path != behaviour.search && path != "/alias" && path != "/detailed", path == behaviour.search && behaviour.failNext > 0:
		w.WriteHeader(http.StatusNotFound)
	case behaviour.status != 0 && path == behaviour.search:
		w.WriteHeader(behaviour.status)
	case behaviour.needsToken && query.Get("pass") != "guest":
		w.WriteHeader(http.StatusUnauthorized)
	case behaviour.echoes:
		_ = json.NewEncoder(w).Encode(struct {
			Found []good     `json:"found"`
			Query url.Values `json:"query"`
		}{found, query})
	default:
		_ = json.NewEncoder(w).Encode(found)
	}
}

// skill returns a skill that searches at path, with the edits applied.
func (s *store) skill(path string, edits ...func(*skill.Skill)) *skill.Skill {
	made := &skill.Skill{
		Format: skill.Format, Name: "find-goods", Description: "Find goods", Site: s.server.Listener.Addr().String(),
		Inputs: []skill.Input{{Name: "word", Type: skill.TypeString, Required: true}},
		Steps: []skill.Step{{Method: http.MethodGet, Origin: s.server.URL, Path: path,
			Query: []skill.Pair{{Name: "q", Value: "${input.word}"}}}},
		Outcome: skill.Outcome{
			As: skill.AsData, From: skill.Selector{In: skill.JSON, Rows: "/*"},
			Fields: []skill.Field{{Path: "/*/name", Type: skill.TypeString}},
		},
	}
	for _, edit := range edits {
		edit(made)
	}
	made.ID = identity.Derive(made)
	require.NoError(s.t, made.Validate())
	return made
}

func withOption(input, parameter string) func(*skill.Skill) {
	return func(s *skill.Skill) {
		s.Inputs = append(s.Inputs, skill.Input{Name: input, Type: skill.TypeString})
		last := &s.Steps[len(s.Steps)-1]
		last.Query = append(last.Query, skill.Pair{Name: parameter, Value: "${input." + input + "}"})
	}
}

func withField(path, kind string) func(*skill.Skill) {
	return func(s *skill.Skill) { s.Outcome.Fields = append(s.Outcome.Fields, skill.Field{Path: path, Type: kind}) }
}

func withGuestPass(s *skill.Skill) {
	s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "pass", Value: "${bind.pass}"})
	s.Steps = slices.Insert(s.Steps, 0, skill.Step{
		Method: http.MethodGet, Origin: s.Steps[0].Origin, Path: "/guest",
		Bind: []skill.Binding{{Name: "pass", From: skill.Selector{In: skill.JSON, Path: "/pass"}}},
	})
}

func renamed(s *skill.Skill) {
	s.Name, s.Description, s.Inputs[0].Name, s.Steps[0].Query[0].Value = "mine", "Mine now", "term", "${input.term}"
}

// offer publishes s from a new wallet. Unless terms has a probe, the probe gives "rope" to the skill's first input.
func offer(m *testmarket.Market, s *skill.Skill, terms ...api.PublishRequest) (*testmarket.Buyer, api.Submission) {
	wallet := m.Buyer(0)
	request := append(terms, api.PublishRequest{})[0]
	request.Probe = map[string]string{s.Inputs[0].Name: cmp.Or(request.Probe["word"], "rope")}
	return wallet, m.Review(wallet, m.Submit(wallet, s, request))
}

func requireListed(t *testing.T, s api.Submission, id string, version int) {
	t.Helper()
	require.Equal(t, api.SubmissionListed, s.State, s.Reason)
	require.Equal(t, id, s.Skill)
	require.Equal(t, version, s.Version)
}

func requireRejected(t *testing.T, s api.Submission, reason string) {
	t.Helper()
	require.Equal(t, api.SubmissionRejected, s.State)
	require.Contains(t, s.Reason, reason)
}

func sourceOf(t *testing.T, owner *testmarket.Buyer, id string) *skill.Skill {
	t.Helper()
	source, err := owner.Source(t.Context(), id)
	require.NoError(t, err)
	s, err := skill.Parse([]byte(source.YAML))
	require.NoError(t, err)
	return s
}
