package transport_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// tides is what each mock site knows. The first two ports are recorded, and the third is not.
var tides = map[string]string{"Aberlour": "HW4417 flood", "Brodick": "HW9052 slack", "Crail": "HW7731 ebbing"}

// A tab records what it sends to a site.
type tab struct {
	t    *testing.T
	site string
	trace.Recording
}

// teach serves a site, performs a task on it for two ports, and returns the skill as it reads back from its file.
func teach(t *testing.T, intent string, site http.HandlerFunc, perform func(b *tab, port string)) *skill.Skill {
	t.Helper()
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	var recordings []trace.Recording
	for _, port := range []string{"Aberlour", "Brodick"} {
		b := &tab{t: t, site: server.URL, Recording: trace.Recording{Inputs: map[string]string{"port": port}, Answer: tides[port]}}
		perform(b, port)
		recordings = append(recordings, b.Recording)
	}
	skills, err := learn.Learn(recordings, intent)
	require.NoError(t, err)
	require.Empty(t, skills[0].Unexplained)
	require.Equal(t, skill.NewestFormat, skills[0].Format)
	require.NoError(t, sharing.ShapeOf(skills[0]).Skill().Validate())
	return skills[0]
}

func run(t *testing.T, s *skill.Skill, port string) replay.Result {
	t.Helper()
	return runWith(t, replay.Runner{}, s, port)
}

func runWith(t *testing.T, runner replay.Runner, s *skill.Skill, port string) replay.Result {
	t.Helper()
	return runner.Run(t.Context(), s, replay.Call{Inputs: map[string]string{"port": port}, Confirm: true})
}

func requireResult(t *testing.T, want string, got replay.Result) {
	t.Helper()
	require.Equal(t, replay.Succeeded, got.Status, got.Reason)
	require.Equal(t, replay.ViaHTTP, got.Via)
	require.JSONEq(t, want, string(got.Result))
}

func requireFailure(t *testing.T, status replay.Status, code replay.Code, got replay.Result) {
	t.Helper()
	require.Equal(t, []string{string(status), string(code)}, []string{string(got.Status), string(got.Code)}, got.Reason)
	require.Empty(t, got.Result)
}

func newID() string { return "7" + strings.ToLower(rand.Text()[:15]) }

// fetch posts if there is a body. It reads a stream up to the text last, or else to its end.
func (b *tab) fetch(path, body, last string) string {
	x := trace.Exchange{Started: time.Now(), Kind: "fetch", Method: http.MethodGet, URL: b.site + path, RequestHeader: http.Header{}}
	if body != "" {
		x.Method, x.RequestBody = http.MethodPost, []byte(body)
		x.RequestHeader.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(b.t.Context(), x.Method, x.URL, strings.NewReader(body))
	require.NoError(b.t, err)
	response, err := http.DefaultClient.Do(req)
	require.NoError(b.t, err)
	defer func() { _ = response.Body.Close() }()
	for chunk := make([]byte, 4096); err == nil && (last == "" || !strings.Contains(string(x.ResponseBody), last)); {
		var n int
		n, err = response.Body.Read(chunk)
		x.ResponseBody = append(x.ResponseBody, chunk[:n]...)
	}
	x.Status, x.ResponseHeader = response.StatusCode, response.Header
	b.Exchanges = append(b.Exchanges, x)
	return string(x.ResponseBody)
}

// talk opens a WebSocket and follows a script, in which an empty line receives one frame and any other is sent.
func (b *tab) talk(path string, script ...string) {
	address := "ws" + strings.TrimPrefix(b.site, "http") + path
	conn, response, err := websocket.Dial(b.t.Context(), address, nil) //nolint:bodyclose // Dial owns it.
	require.NoError(b.t, err)
	defer func() { _ = conn.CloseNow() }()
	x := trace.Exchange{
		Started: time.Now(), Kind: "websocket", Method: http.MethodGet, URL: address,
		Status: response.StatusCode, ResponseHeader: response.Header,
	}
	for _, line := range script {
		frame := trace.Frame{Sent: line != "", Data: []byte(line), At: time.Now()}
		if frame.Sent {
			err = conn.Write(b.t.Context(), websocket.MessageText, frame.Data)
		} else {
			_, frame.Data, err = conn.Read(b.t.Context())
		}
		require.NoError(b.t, err)
		x.Frames = append(x.Frames, frame)
	}
	b.Exchanges = append(b.Exchanges, x)
}

// serveSocket sends greeting, and then what reply returns for each frame. A reply of "close" ends the connection.
func serveSocket(w http.ResponseWriter, r *http.Request, greeting []string, reply func(frame string) []string) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	for out := greeting; ; {
		for _, frame := range out {
			if frame == "close" || conn.Write(r.Context(), websocket.MessageText, []byte(frame)) != nil {
				return
			}
		}
		_, frame, err := conn.Read(r.Context())
		if err != nil {
			return
		}
		out = reply(string(frame))
	}
}

// serveStream sends messages and never closes, unless one of them is "close".
func serveStream(w http.ResponseWriter, r *http.Request, contentType string, messages ...string) {
	w.Header().Set("Content-Type", contentType)
	for _, text := range messages {
		if text == "close" {
			return
		}
		if message.StreamOf(contentType) == skill.OverEvents {
			text = "data: " + text + "\n"
		}
		_, _ = io.WriteString(w, text+"\n")
	}
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func writeJSON(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}
