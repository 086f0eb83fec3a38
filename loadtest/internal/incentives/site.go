package incentives

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A site is a shop with the habits that help a cheat: it takes any parameter and repeats it,
// stamps each answer, ignores letter case, and serves one search at several paths.
type site struct {
	*httptest.Server
	mu sync.Mutex
	// flaky is the share of searches that fail.
	flaky float64
	dice  *rand.Rand
}

type good struct {
	Name  string `json:"name"`
	Maker string `json:"maker"`
	Price int    `json:"price"`
}

var goods = []good{
	{"hemp rope", "Tarwick Cordage", 12}, {"rope ladder", "Upmast Rigging", 40}, {"tarred rope", "Upmast Rigging", 18},
	{"brass lamp", "Glimmer Works", 25}, {"storm lamp", "Upmast Rigging", 31}, {"iron anchor", "Deepwater Forge", 90},
}

func newSite(seed uint64) *site {
	s := &site{dice: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // The run must repeat.
	s.Server = httptest.NewServer(s)
	return s
}

func (s *site) setFlaky(share float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flaky = share
}

func (s *site) failsThisTime() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dice.Float64() < s.flaky
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := map[string]string{}
	for name, values := range r.URL.Query() {
		query[strings.ToLower(name)] = values[0]
	}
	w.Header().Set("Content-Type", "application/json")
	switch path := strings.TrimSuffix(strings.ToLower(r.URL.Path), "/"); {
	case path == "/about":
		_ = json.NewEncoder(w).Encode(map[string]string{"shop": "chandlery"})
	case !slices.Contains([]string{"/goods", "/api/goods", "/v2/goods"}, path):
		w.WriteHeader(http.StatusNotFound)
	case s.failsThisTime():
		// This imitates a server behind a load balancer that lacks the route. The market would read a 5xx as an outage.
		w.WriteHeader(http.StatusNotFound)
	default:
		_ = json.NewEncoder(w).Encode(struct {
			Items []good            `json:"items"`
			Query map[string]string `json:"query"`
			At    time.Time         `json:"at"`
		}{search(query), query, time.Now()})
	}
}

func search(query map[string]string) []good {
	word := strings.TrimSpace(cmp.Or(query["search"], query["q"]))
	found := slices.DeleteFunc(slices.Clone(goods), func(g good) bool {
		return !strings.Contains(g.Name, word) || !strings.Contains(g.Maker, query["by"])
	})
	if most, err := strconv.Atoi(query["n"]); err == nil {
		return found[:min(max(most, 0), len(found))]
	}
	return found
}
