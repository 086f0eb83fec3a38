package transport_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
)

// teachTideSocket teaches a site that must be greeted, and that answers other people's questions on the same socket.
func teachTideSocket(t *testing.T, intent string, asked *atomic.Int32) *skill.Skill {
	return teach(t, intent, func(w http.ResponseWriter, r *http.Request) {
		greeted := false
		serveSocket(w, r, nil, func(frame string) []string {
			var m struct{ Type, ID, Port string }
			_ = json.Unmarshal([]byte(frame), &m)
			if greeted = greeted || m.Type == "hello"; m.Type != "tide" || !greeted {
				return []string{`{"type":"welcome"}`}
			}
			if asked.Add(1); m.Port == "Nowhere" {
				return []string{"close"}
			}
			part := `{"type":"part","id":%q,"v":%q}`
			code, word, _ := strings.Cut(tides[m.Port], " ")
			other := uuid.NewString()
			return []string{
				fmt.Sprintf(part, m.ID, code), fmt.Sprintf(part, other, "another's"), `{"type":"complete","id":"` + other + `"}`,
				fmt.Sprintf(part, m.ID, word), `{"type":"complete","id":"` + m.ID + `"}`,
			}
		})
	}, func(b *tab, port string) {
		b.talk("/live", `{"type":"hello"}`, "", fmt.Sprintf(`{"type":"tide","id":%q,"port":%q}`, uuid.NewString(), port), "", "", "", "", "")
	})
}

func TestASocketsAnswerIsTheMessagesThatBelongToItsQuestion(t *testing.T) {
	s := teachTideSocket(t, "Show the tide at a port", new(atomic.Int32))
	require.Equal(t, effects.Reads, effects.Of(s).Effect)
	got := run(t, s, "Crail")
	require.Equal(t, replay.Succeeded, got.Status, got.Reason)
	var rows []struct{ V string }
	require.NoError(t, json.Unmarshal(got.Result, &rows))
	require.Equal(t, []struct{ V string }{{"HW7731"}, {"ebbing"}}, rows)

	tooSmall := replay.Runner{MaxResponseBytes: 300}
	requireFailure(t, replay.Failed, replay.CodeTooLarge, runWith(t, tooSmall, s, "Crail"))
}

func TestAMessageIsAWriteUnlessItsTeacherSaysThatItReads(t *testing.T) {
	var asked atomic.Int32
	s := teachTideSocket(t, "Show the tide at a port", &asked).Clone()
	asked.Store(0)
	unconfirmed := new(replay.Runner).Run(t.Context(), s, replay.Call{Inputs: map[string]string{"port": "Crail"}})
	require.Equal(t, replay.CodeConfirmRequired, unconfirmed.Code)
	require.NotEqual(t, verify.Passed, new(verify.Prober).Gate(t.Context(), s, map[string]string{"port": "Crail"}).Status)
	require.Zero(t, asked.Load())

	requireFailure(t, replay.OutcomeUnknown, replay.CodeUnreachable, run(t, s, "Nowhere"))
	require.EqualValues(t, 1, asked.Load())
}

type refusingTransport struct{ calls int }

func (r *refusingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	r.calls++
	return nil, replay.ErrNotSent
}

func TestASocketOpensOnlyThroughTheRunnersTransport(t *testing.T) {
	s, guard := teachTideSocket(t, "Show the tide at a port", new(atomic.Int32)).Clone(), &refusingTransport{}
	requireFailure(t, replay.Failed, replay.CodeUnreachable, runWith(t, replay.Runner{Transport: guard}, s, "Crail"))
	require.Equal(t, 1, guard.calls)
}

func TestTheMarketVerifiesASocketThatOnlyListens(t *testing.T) {
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/live" {
			http.NotFound(w, r)
			return
		}
		serveSocket(w, r, []string{`{"type":"hello"}`, `{"type":"tide","v":"` + tides[r.URL.Query().Get("port")] + `"}`}, nil)
	}, func(b *tab, port string) { b.talk("/live?port="+port, "", "") })
	verdict := new(verify.Prober).Gate(t.Context(), s.Clone(), map[string]string{"port": "Crail"})
	require.Equal(t, verify.Passed, verdict.Status, verdict.Reason)
	require.JSONEq(t, `{"type":"tide","v":"HW7731 ebbing"}`, string(verdict.Answer))
}

func TestSocketIOIsJoinedWithTheSessionsCookie(t *testing.T) {
	var needsCookie atomic.Bool
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.SetCookie(w, &http.Cookie{Name: "visit", Value: "1"})
			return
		}
		if _, err := r.Cookie("visit"); err != nil && needsCookie.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		port := ""
		serveSocket(w, r, []string{`0{"sid":"x"}`}, func(frame string) []string {
			switch {
			case frame == "40/sea,":
				return []string{`40/sea,{"sid":"y"}`}
			case strings.HasPrefix(frame, `42/sea,["tide:watch"`):
				port = strings.Split(frame, `"`)[5]
				return []string{"2"}
			case frame == "3":
				tide := `42/sea,["tide:now",{"port":%q,"tide":%q}]`
				return []string{fmt.Sprintf(tide, "Elsewhere", "another's"), fmt.Sprintf(tide, port, tides[port])}
			}
			return []string{"close"}
		})
	}, func(b *tab, port string) {
		b.talk("/socket.io/?EIO=4&transport=websocket", "", "40/sea,", "", fmt.Sprintf(`42/sea,["tide:watch",{"name":%q}]`, port), "", "3", "", "")
	})
	needsCookie.Store(true)
	requireFailure(t, replay.Failed, replay.CodeForbidden, run(t, s, "Crail"))
	s.Visit = []skill.Step{{Method: http.MethodGet, Origin: s.Steps[0].Origin, Path: "/"}}
	requireResult(t, `{"port":"Crail","tide":"HW7731 ebbing"}`, run(t, s, "Crail"))
}

// packed writes a Jupyter message as its binary subprotocol does.
func packed(parts ...string) []byte {
	frame, at := binary.LittleEndian.AppendUint64(nil, uint64(len(parts)+1)), 8*(len(parts)+2)
	for _, part := range append(parts, "") {
		frame, at = binary.LittleEndian.AppendUint64(frame, uint64(at)), at+len(part)
	}
	return append(frame, strings.Join(parts, "")...)
}

func TestAKernelsBinaryMessagesAreReplayedAsJSON(t *testing.T) {
	s := teach(t, "Show the tide at a port", func(w http.ResponseWriter, r *http.Request) {
		serveSocket(w, r, nil, func(frame string) []string {
			var m struct {
				Header  json.RawMessage
				Content struct{ Code string }
			}
			_ = json.Unmarshal([]byte(frame), &m)
			reply := `{"header":{"msg_type":%q},"parent_header":%s,"content":%s}`
			return []string{
				fmt.Sprintf(reply, "status", "{}", `{"execution_state":"idle"}`),
				fmt.Sprintf(reply, "execute_result", m.Header, `{"text":"`+tides[m.Content.Code]+`"}`),
				fmt.Sprintf(reply, "status", m.Header, `{"execution_state":"idle"}`),
			}
		})
	}, func(b *tab, port string) {
		header := fmt.Sprintf(`{"msg_id":%q,"msg_type":"execute_request"}`, uuid.NewString())
		b.Exchanges = []trace.Exchange{{
			Started: time.Now(), Method: http.MethodGet, URL: "ws" + b.site[len("http"):] + "/channels", Status: http.StatusSwitchingProtocols,
			ResponseHeader: http.Header{"Sec-Websocket-Protocol": {"v1.kernel.websocket.jupyter.org"}},
			Frames: []trace.Frame{
				{Sent: true, Data: packed("shell", header, "{}", "{}", `{"code":"`+port+`"}`)},
				{Data: packed("iopub", `{"msg_type":"status"}`, header, "{}", `{"execution_state":"busy"}`)},
				{Data: packed("iopub", `{"msg_type":"execute_result"}`, header, "{}", `{"text":"`+tides[port]+`"}`)},
				{Data: packed("iopub", `{"msg_type":"status"}`, header, "{}", `{"execution_state":"idle"}`)},
			},
		}}
	})
	got := run(t, s, "Crail")
	require.Equal(t, replay.Succeeded, got.Status, got.Reason)
	require.Contains(t, string(got.Result), "HW7731 ebbing")
}
