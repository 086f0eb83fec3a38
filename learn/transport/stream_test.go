package transport_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/replay"
)

const events, lines = "text/event-stream", "application/x-ndjson"

func TestAStreamIsReadUntilItsAnswerEnds(t *testing.T) {
	for name, c := range map[string]struct {
		contentType string
		// messages have CODE and WORD for the two words of the tide, and HEAD and TAIL for the halves of the first.
		messages []string
		want     string
	}{
		"progress, then a result": {
			events, []string{`{"type":"progress","n":50}`, `{"type":"result","tide":"CODE WORD"}`},
			`{"type":"result","tide":"HW7731 ebbing"}`,
		},
		"a text in pieces": {
			events, []string{`{"choices":[{"delta":{"content":"HEAD"}}]}`, `{"choices":[{"delta":{"content":"TAIL "}}]}`,
				`{"choices":[{"delta":{"content":"WORD"}}]}`, `[DONE]`},
			`{"text":"HW7731 ebbing"}`,
		},
		"a text that grows": {
			events, []string{`{"tide":"HEAD"}`, `{"tide":"CODE"}`, `{"tide":"CODE WORD"}`, `{"type":"end"}`},
			`{"tide":"HW7731 ebbing"}`,
		},
		"rows and a last line": {
			lines, []string{`{"type":"meta"}`, `{"type":"row","v":"CODE"}`, `{"type":"row","v":"WORD"}`, `{"type":"done"}`},
			`[{"type":"row","v":"HW7731"},{"type":"row","v":"ebbing"}]`,
		},
		"rows until it closes": {
			lines, []string{`{"v":"CODE","done":false}`, `{"v":"WORD","done":true}`, "close"},
			`[{"v":"HW7731","done":false},{"v":"ebbing","done":true}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			messagesFor := func(port string) (all []string) {
				code, word, _ := strings.Cut(tides[port], " ")
				for _, m := range c.messages {
					all = append(all, strings.NewReplacer("CODE", code, "WORD", word, "HEAD", code[:3], "TAIL", code[3:]).Replace(m))
				}
				return all
			}
			s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
				serveStream(w, r, c.contentType, messagesFor(r.URL.Query().Get("port"))...)
			}, func(b *tab, port string) { b.fetch("/tide?port="+port, "", messagesFor(port)[len(c.messages)-1]) })
			requireResult(t, c.want, run(t, s, "Crail"))
		})
	}
}

func TestAStreamThatGoesWrongIsNoSuccess(t *testing.T) {
	row := func(value string) string { return fmt.Sprintf(`{"type":"row","v":%q}`, value) }
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		port := r.URL.Query().Get("port")
		code, word, _ := strings.Cut(tides[port], " ")
		messages, isOdd := map[string][]string{
			"cut":     {row("HW1"), "close"},
			"error":   {row("HW1"), `{"type":"error"}`, `{"type":"done"}`},
			"endless": {row("HW1")},
			"huge":    {row(strings.Repeat("x", 5000)), `{"type":"done"}`},
			"renamed": {`{"type":"item","v":"HW1"}`, `{"type":"done"}`},
			"none":    {`{"type":"done"}`},
		}[port]
		if !isOdd {
			messages = []string{row(code), row(word), `{"type":"done"}`}
		}
		serveStream(w, r, events, messages...)
	}, func(b *tab, port string) { b.fetch("/tide?port="+port, "", "done") })

	for port, code := range map[string]replay.Code{"cut": replay.CodeChanged, "error": replay.CodeRejected, "renamed": replay.CodeChanged} {
		requireFailure(t, replay.Failed, code, run(t, s, port))
	}
	requireFailure(t, replay.Failed, replay.CodeTimeout, runWith(t, replay.Runner{Timeout: 200 * time.Millisecond}, s, "endless"))
	requireFailure(t, replay.Failed, replay.CodeTooLarge, runWith(t, replay.Runner{MaxResponseBytes: 1000}, s, "huge"))
	requireResult(t, `[]`, run(t, s, "none"))
}

func TestAnIDThatThePageMadeUpJoinsAQueueToItsStream(t *testing.T) {
	var queue sync.Map
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			var asked struct {
				Port    string
				Session string `json:"session_hash"`
			}
			_ = json.NewDecoder(r.Body).Decode(&asked)
			id := newID()
			if _, reused := queue.LoadOrStore(asked.Session, []string{id, asked.Port}); !reused {
				writeJSON(w, http.StatusOK, `{"event_id":"`+id+`"}`)
			}
			return
		}
		queued, _ := queue.Load(r.URL.Query().Get("session_hash"))
		job, _ := queued.([]string)
		completed := `{"msg":"completed","event_id":%q,"tide":%q}`
		serveStream(w, r, events, fmt.Sprintf(completed, newID(), "another's"), fmt.Sprintf(completed, job[0], tides[job[1]]), `{"msg":"close_stream"}`)
	}, func(b *tab, port string) {
		session := newID()[:11]
		b.fetch("/queue/join", fmt.Sprintf(`{"port":%q,"session_hash":%q}`, port, session), "")
		b.fetch("/queue/data?session_hash="+session, "", "close_stream")
	})
	require.Empty(t, s.Secrets())
	for range 2 {
		got := run(t, s, "Crail")
		require.Equal(t, replay.Succeeded, got.Status, got.Reason)
		require.Contains(t, string(got.Result), "HW7731 ebbing")
	}
}

func TestAStreamIsOpenedBeforeTheRequestThatItAnswers(t *testing.T) {
	var mu sync.Mutex
	var listener chan string
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		if r.Method == http.MethodPost {
			defer mu.Unlock()
			var asked struct{ Port string }
			_ = json.NewDecoder(r.Body).Decode(&asked)
			id, result := newID(), "data: {\"type\":\"result\",\"job\":%q,\"tide\":%q}\n\n"
			listener <- fmt.Sprintf(result, newID(), "another's") + fmt.Sprintf(result, id, tides[asked.Port])
			writeJSON(w, http.StatusOK, `{"job":"`+id+`"}`)
			return
		}
		own := make(chan string, 1)
		listener = own
		mu.Unlock()
		w.Header().Set("Content-Type", events)
		_ = http.NewResponseController(w).Flush()
		select {
		case text := <-own:
			_, _ = io.WriteString(w, text)
		case <-r.Context().Done():
		}
	}, func(b *tab, port string) {
		listening, done := &tab{t: b.t, site: b.site}, make(chan struct{})
		go func() { listening.fetch("/events", "", ""); close(done) }()
		require.Eventually(t, func() bool { mu.Lock(); defer mu.Unlock(); return listener != nil }, time.Minute, time.Millisecond)
		b.fetch("/ask", fmt.Sprintf(`{"port":%q}`, port), "")
		<-done
		b.Exchanges, listener = append(listening.Exchanges, b.Exchanges...), nil
	})
	got := run(t, s, "Crail")
	require.Equal(t, replay.Succeeded, got.Status, got.Reason)
	require.Contains(t, string(got.Result), "HW7731 ebbing")
}
