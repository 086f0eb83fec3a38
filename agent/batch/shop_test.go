package batch_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/batch"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

type values = map[string]string

// A shop is a site that notes its requests. A q that is a number is the status that it answers with.
type shop struct {
	t     *testing.T
	agent *agent.Agent
	url   string
	// before, if set, is called with each request's q before it is answered.
	before func(q string)

	mu   sync.Mutex
	seen []string
}

// newShop installs the reads NAME-find and NAME-echo, and the write NAME-order. Echo answers with its q.
func newShop(t *testing.T, a *agent.Agent, name string) *shop {
	t.Helper()
	s := &shop{t: t, agent: a}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.install(name+"-find", http.MethodGet, "/find")
	s.install(name+"-echo", http.MethodGet, "/echo")
	s.install(name+"-order", http.MethodPost, "/order")
	return s
}

func newAgent(t *testing.T) *agent.Agent {
	t.Helper()
	a, err := agent.Open(t.TempDir())
	require.NoError(t, err)
	return a
}

func (s *shop) install(id, method, path string, more ...skill.Input) {
	site, err := skill.SiteOf(s.url)
	require.NoError(s.t, err)
	step := skill.Step{Method: method, Origin: s.url, Path: path}
	inputs := append([]skill.Input{{Name: "q", Type: skill.TypeString, Required: true}}, more...)
	for _, input := range inputs {
		step.Query = append(step.Query, skill.Pair{Name: input.Name, Value: "${input." + input.Name + "}"})
	}
	require.NoError(s.t, s.agent.Library.Install(&skill.Skill{
		Format: skill.Format, ID: id, Name: id, Site: site, Inputs: inputs, Steps: []skill.Step{step},
		Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
	}, library.Source{}))
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q := r.FormValue("q")
	s.mu.Lock()
	s.seen = append(s.seen, r.URL.Path[1:]+" "+q+r.FormValue("note"))
	s.mu.Unlock()
	if s.before != nil {
		s.before(q)
	}
	w.Header().Set("Content-Type", "application/json")
	switch status, _ := strconv.Atoi(q); {
	case status > 0:
		w.WriteHeader(status)
	case r.URL.Path == "/echo":
		fmt.Fprint(w, q)
	case r.URL.Path == "/find":
		fmt.Fprintf(w, `[{"name":"long-%[1]s","price":"$12.00"},{"name":"short-%[1]s","price":"$9.50"}]`, q)
	default:
		fmt.Fprintf(w, `{"receipt":"for-%s"}`, q)
	}
}

// requests returns what the site has been sent at one path, in order.
func (s *shop) requests(path string) (got []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.seen {
		if q, ok := strings.CutPrefix(request, path+" "); ok {
			got = append(got, q)
		}
	}
	return got
}

func over(id string, qs ...string) batch.Plan {
	p := batch.Plan{Steps: []batch.Step{{Skill: id}}}
	for _, q := range qs {
		p.Each = append(p.Each, values{"q": q})
	}
	return p
}

func (s *shop) start(p batch.Plan) batch.Report {
	s.t.Helper()
	report, err := s.agent.Batches.Start(s.t.Context(), batch.NewID(), p, batch.Caller{})
	require.NoError(s.t, err)
	return report
}

func (s *shop) resume(call string) batch.Report {
	s.t.Helper()
	report, err := s.agent.Batches.Resume(s.t.Context(), call, batch.Caller{})
	require.NoError(s.t, err)
	return report
}

func (s *shop) approve(r batch.Report) batch.Report {
	s.t.Helper()
	require.Equal(s.t, replay.InputRequired, r.Status, r.Reason)
	require.NoError(s.t, s.agent.Approvals.Grant(r.Call))
	return s.resume(r.Call)
}

func statuses(r batch.Report) string {
	var all []string
	for _, result := range r.Results {
		all = append(all, string(result.Status))
	}
	return strings.Join(all, " ")
}
