package transport_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

// A jobSite works out a tide as a job, which takes one more poll for the port that was not recorded.
type jobSite struct {
	pendingStatus   int
	pending, done   string
	failed          string
	hasResultRoute  bool
	mu              sync.Mutex
	ports           map[string]string
	polls, starts   map[string]int
	recordedAtOnce  bool
	respondsWithTag bool
}

func (s *jobSite) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method == http.MethodPost {
		var asked struct{ Hafen string }
		_ = json.NewDecoder(r.Body).Decode(&asked)
		id := newID()
		s.ports[id] = asked.Hafen
		s.starts[asked.Hafen]++
		writeJSON(w, http.StatusAccepted, `{"auftrag":"`+id+`"}`)
		return
	}
	port := s.ports[path.Base(r.URL.Path)]
	needed := map[string]int{"Aberlour": 2, "Brodick": 2, "Crail": 3, "Nowhere": 2, "Forever": 1000}[port]
	if s.recordedAtOnce && port != "Crail" {
		needed = 1
	}
	s.polls[port]++
	switch {
	case strings.HasPrefix(r.URL.Path, "/ergebnis/") && s.polls[port] <= needed:
		writeJSON(w, http.StatusOK, `{"tide":"provisional"}`)
	case strings.HasPrefix(r.URL.Path, "/ergebnis/"):
		writeJSON(w, http.StatusOK, `{"tide":"`+tides[port]+`"}`)
	case s.polls[port] < needed:
		s.write(w, s.pendingStatus, s.pending)
	case port == "Nowhere":
		s.write(w, http.StatusOK, s.failed)
	default:
		s.write(w, http.StatusOK, strings.ReplaceAll(s.done, "TIDE", tides[port]))
	}
}

func (s *jobSite) write(w http.ResponseWriter, status int, text string) {
	if !s.respondsWithTag {
		writeJSON(w, status, text)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	_, _ = io.WriteString(w, text)
}

func (s *jobSite) teach(t *testing.T) *skill.Skill {
	s.ports, s.polls, s.starts = map[string]string{}, map[string]int{}, map[string]int{}
	return teach(t, "Show the tide at a port", s.serve, func(b *tab, port string) {
		started := b.fetch("/gezeiten", fmt.Sprintf(`{"hafen":%q}`, port), "")
		id := strings.Split(started, `"`)[3]
		for text := s.pending; text == s.pending; {
			text = b.fetch("/stand/"+id, "", "")
		}
		if s.hasResultRoute {
			b.fetch("/ergebnis/"+id, "", "")
		}
	})
}

func TestAJobIsStartedOnceAndPolledUntilDone(t *testing.T) {
	for name, site := range map[string]*jobSite{
		"a state in any words":  {pendingStatus: 200, pending: `{"lage":"rechnet","tide":"provisional"}`, done: `{"lage":"erledigt","tide":"TIDE"}`},
		"a numbered state":      {pendingStatus: 200, pending: `{"s":1,"tide":"provisional"}`, done: `{"s":4,"tide":"TIDE"}`},
		"status 202":            {pendingStatus: 202, pending: `{"tide":"provisional"}`, done: `{"tide":"TIDE"}`},
		"status 404":            {pendingStatus: 404, pending: `{}`, done: `{"tide":"TIDE"}`},
		"the answer appears":    {pendingStatus: 200, pending: `{"tide":null}`, done: `{"tide":"TIDE"}`},
		"a result of its own":   {pendingStatus: 200, pending: `{"fertig":false}`, done: `{"fertig":true}`, hasResultRoute: true},
		"quick when recorded":   {pendingStatus: 200, pending: `{"status":"busy","tide":"provisional"}`, done: `{"status":"done","tide":"TIDE"}`, recordedAtOnce: true},
		"a fragment of a page ": {pending: `<p class="wait">provisional</p>`, done: `<p class="tide">TIDE</p>`, respondsWithTag: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := run(t, site.teach(t), "Crail")
			require.Equal(t, replay.Succeeded, got.Status, got.Reason)
			require.Contains(t, string(got.Result), "HW7731")
			require.Equal(t, 1, site.starts["Crail"])
		})
	}
}

func TestAJobThatFailsOrNeverEndsIsNoSuccess(t *testing.T) {
	for name, failed := range map[string]string{
		"it says so":       `{"lage":"fehlgeschlagen","tide":null}`,
		"it has no result": `{"lage":"erledigt","tide":null}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := &jobSite{pendingStatus: 200, pending: `{"lage":"rechnet","tide":null}`, done: `{"lage":"erledigt","tide":"TIDE"}`, failed: failed}
			s := site.teach(t)
			requireFailure(t, replay.Failed, replay.CodeRejected, run(t, s, "Nowhere"))
			requireFailure(t, replay.Failed, replay.CodeTimeout, runWith(t, replay.Runner{Timeout: time.Second}, s, "Forever"))
			site.mu.Lock()
			defer site.mu.Unlock()
			require.Equal(t, 1, site.starts["Nowhere"])
			require.LessOrEqual(t, site.polls["Forever"], 3)
		})
	}
}

func TestAPollNeverRepeatsAWriteNorHurries(t *testing.T) {
	site := &jobSite{pendingStatus: 202, pending: `{}`, done: `{"tide":"TIDE"}`}
	s := site.teach(t).Clone()
	s.Steps[0].Poll = &skill.Poll{EveryMS: skill.MinPollMS}
	requireFailure(t, replay.OutcomeUnknown, replay.CodeTimeout, run(t, s, "Crail"))
	require.Equal(t, 1, site.starts["Crail"])

	s.Steps[0].Poll.EveryMS = 1
	require.ErrorContains(t, s.Validate(), "every_ms")
}
