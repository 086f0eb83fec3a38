package transport_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// recordedStream is a recording in which the tide at a port came as server-sent events.
func recordedStream(port, events string) trace.Recording {
	return trace.Recording{Inputs: map[string]string{"port": port}, Answer: tides[port], Exchanges: []trace.Exchange{{
		Started: time.Now(), Kind: "fetch", Method: http.MethodGet, URL: "https://tides.example/api/live?port=" + port,
		RequestHeader: http.Header{}, Status: http.StatusOK,
		ResponseHeader: http.Header{"Content-Type": {"text/event-stream"}}, ResponseBody: []byte(events),
	}}}
}

// recordedSocket is a recording in which the page asked for the tide at a port, and got replies.
func recordedSocket(port string, replies ...string) trace.Recording {
	r := recordedStream(port, "")
	x := &r.Exchanges[0]
	x.Kind, x.URL, x.Status, x.ResponseHeader = "websocket", "wss://tides.example/api/live", http.StatusSwitchingProtocols, http.Header{}
	x.Frames = []trace.Frame{{Sent: true, Data: fmt.Appendf(nil, `{"type":"tide","port":%q}`, port), At: x.Started}}
	for _, reply := range replies {
		x.Frames = append(x.Frames, trace.Frame{Data: []byte(reply), At: x.Started.Add(time.Second)})
	}
	return r
}

func TestAnAccountsDataInAMessageThatIsNotTheAnswerStaysHere(t *testing.T) {
	for name, record := range map[string]func(port string) trace.Recording{
		"socket": func(port string) trace.Recording {
			return recordedSocket(port, `{"type":"tide","v":"`+tides[port]+`"}`, `{"type":"complete","target":"marigold"}`)
		},
		"stream": func(port string) trace.Recording {
			return recordedStream(port, "event: tide\ndata: {\"v\":\""+tides[port]+"\"}\n\nevent: done:marigold\ndata: {}\n\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			recordings := []trace.Recording{record("Aberlour"), record("Brodick")}
			for _, r := range recordings {
				r.Exchanges[0].RequestHeader.Set("Cookie", "sessionid=k7Qx2mVt9RbL4sNw8ZcH3fJd")
			}
			skills, err := learn.Learn(recordings, "Show the tide at a port")
			require.NoError(t, err)
			require.Contains(t, fmt.Sprint(skills[0].Steps[0].Receive.Until), "marigold")
			shared, err := sharing.ShapeOf(skills[0]).Marshal()
			require.NoError(t, err)
			require.NotContains(t, string(shared), "marigold")
		})
	}
}

func TestAStepDoesNotWaitForTheOneRecordingsInput(t *testing.T) {
	for name, recording := range map[string]trace.Recording{
		"event":       recordedStream("Aberlour", "event: tide:Aberlour\ndata: {\"v\":\"HW4417 flood\"}\n\n"),
		"short input": recordedStream("Crail", "event: Crail\ndata: {\"v\":\"HW7731 ebbing\"}\n\n"),
		"end":         recordedSocket("Aberlour", `{"type":"tide","v":"HW4417 flood"}`, `{"type":"complete","target":"Aberlour"}`),
		"key":         recordedSocket("Aberlour", `{"wait":1}`, `{"Aberlour":"HW4417 flood"}`),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := learn.Learn([]trace.Recording{recording}, "Show the tide at a port")
			require.ErrorContains(t, err, "record the task again")
			require.NotContains(t, err.Error(), recording.Inputs["port"])
		})
	}
}

func TestATokenInAGuestsNamespaceStaysHere(t *testing.T) {
	const room = "/k7Qx2mVt9RbL4sNw8ZcH3fJd"
	record := func(port string) trace.Recording {
		r := recordedSocket(port, "42"+room+`,["tide",{"v":"`+tides[port]+`"}]`)
		r.Exchanges[0].URL += "?EIO=4&transport=websocket"
		r.Exchanges[0].Frames[0].Data = fmt.Appendf(nil, `42%s,["watch",{"port":%q}]`, room, port)
		return r
	}
	skills, err := learn.Learn([]trace.Recording{record("Aberlour"), record("Brodick")}, "Show the tide at a port")
	require.NoError(t, err)
	require.Equal(t, room, skills[0].Steps[0].Receive.Namespace)
	shared, err := sharing.ShapeOf(skills[0]).Marshal()
	require.NoError(t, err)
	require.NotContains(t, string(shared), room)
}
