package transport

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

func isSocket(x trace.Exchange) bool {
	return x.Status == http.StatusSwitchingProtocols || len(x.Frames) > 0
}

const (
	// jupyterProtocol packs each message into a binary frame. A client that does not ask for it gets the same messages as JSON.
	jupyterProtocol = "v1.kernel.websocket.jupyter.org"
	// separator ends each of SignalR's messages, and lies between Socket.IO's when they go over plain HTTP.
	separator = "\x1e"
	maxTurns  = 500
)

// readSocket cuts a WebSocket's frames into turns.
func (t *conversation) readSocket() {
	frames := t.recogniseProtocol()
	var received []*parsedMessage
	starts, ackID := []int{0}, ""
	for _, frame := range frames {
		if !utf8.Valid(frame.Data) || len(received) > maxMessages {
			continue
		}
		if !frame.Sent {
			for _, m := range message.Decode(t.protocol, ackID, frame.Data) {
				received = append(received, parseMessage(m, t.distinctive))
			}
		} else if data, id := t.sentMessage(frame.Data); len(data) > 0 && len(t.turns) <= maxTurns {
			t.turns = append(t.turns, &turn{sent: parseMessage(message.Message{Data: data}, nil), at: frame.At, ack: id != ""})
			starts, ackID = append(starts, len(received)), cmp.Or(id, ackID)
		}
	}
	starts = append(starts, len(received))
	for i, turn := range t.turns {
		turn.replies, turn.prompt = received[starts[i]:], starts[i+1]-starts[i]
	}
}

// recogniseProtocol sets the conversation's protocol and request, and returns its frames as replay would have sent and received them.
func (t *conversation) recogniseProtocol() []trace.Frame {
	frames := slices.Clone(t.request.Frames)
	t.protocol = skill.Receive{Over: skill.OverSocket, Subprotocol: t.request.ResponseHeader.Get("Sec-WebSocket-Protocol")}
	u, err := url.Parse(t.request.URL)
	if err != nil || sensitive.HoldsToken(t.protocol.Subprotocol) {
		return nil
	}
	u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	switch query := u.Query(); {
	case t.protocol.Subprotocol == jupyterProtocol:
		t.protocol.Subprotocol = ""
		for i := range frames {
			frames[i].Data = jupyterAsJSON(frames[i].Data)
		}
	case query.Get("EIO") == "4":
		// The page began over plain HTTP and then moved to the socket. Replay begins on the socket.
		t.protocol.Dialect, t.session = skill.SocketIO, query.Get("sid")
		query.Del("sid")
		query.Del("t")
		u.RawQuery, frames = query.Encode(), append(t.sentOverFallback(), frames...)
	case !slices.ContainsFunc(frames, func(f trace.Frame) bool { return !bytes.HasSuffix(f.Data, []byte(separator)) }):
		t.protocol.Dialect = skill.SignalR
	}
	t.request.URL = u.String()
	return frames
}

// isFallback reports whether an exchange is a part of the conversation's Socket.IO session that went over plain HTTP.
func (t *conversation) isFallback(x trace.Exchange) bool {
	u, err := url.Parse(x.URL)
	return err == nil && t.session != "" && u.Query().Has("EIO") && u.Query().Get("transport") == "polling"
}

func (t *conversation) sentOverFallback() (frames []trace.Frame) {
	for _, x := range t.recording.Exchanges {
		if t.isFallback(x) && x.Method == http.MethodPost && strings.Contains(x.URL, t.session) {
			for packet := range bytes.SplitSeq(x.RequestBody, []byte(separator)) {
				frames = append(frames, trace.Frame{Sent: true, Data: packet, At: x.Started})
			}
		}
	}
	return frames
}

// sentMessage returns a frame without its dialect's framing. It is empty for a frame that replay sends by itself.
func (t *conversation) sentMessage(frame []byte) (data []byte, ackID string) {
	if t.protocol.Dialect != skill.SocketIO {
		return bytes.TrimSuffix(frame, []byte(separator)), ""
	}
	p, ok := message.ParsePacket(frame)
	if !ok || p.Type != message.PacketConnect && p.Type != message.PacketEvent {
		return nil, ""
	}
	t.protocol.Namespace = p.Namespace
	return p.Payload, p.AckID
}

// jupyterAsJSON unpacks a frame that lists the offsets of its parts. It returns nil for any other.
func jupyterAsJSON(frame []byte) []byte {
	const offsetBytes, partCount = 8, 5
	if len(frame) < offsetBytes*(partCount+2) {
		return nil
	}
	var parts [partCount]json.RawMessage
	for i := range parts {
		from, to := binary.LittleEndian.Uint64(frame[offsetBytes*(i+1):]), binary.LittleEndian.Uint64(frame[offsetBytes*(i+2):])
		if from > to || to > uint64(len(frame)) {
			return nil
		}
		parts[i] = frame[from:to]
	}
	text, _ := json.Marshal(struct { // A part that is not JSON gives nil.
		Channel  string          `json:"channel"`
		Header   json.RawMessage `json:"header"`
		Parent   json.RawMessage `json:"parent_header"`
		Metadata json.RawMessage `json:"metadata"`
		Content  json.RawMessage `json:"content"`
	}{string(parts[0]), parts[1], parts[2], parts[3], parts[4]})
	return text
}

var (
	heartbeatWords = words.NewSet("ping pong heartbeat keepalive ka")
	openingWords   = words.NewSet("init hello connect auth authenticate login identify join subscribe handshake")
)

func (n *parsedMessage) isHeartbeat() bool { return heartbeatWords.In(n.name()) }

// name labels a message by its kinds, or the short words of a message that is a list or plain text.
func (n *parsedMessage) name() string {
	var said []string
	for _, path := range slices.Sorted(maps.Keys(n.values)) {
		key := decode.LastKey(path)
		if isKind(path) || isWord(n.values[path]) && (path == "/data" || decode.IsID(key)) {
			said = append(said, n.values[path])
		}
	}
	if first, isAlone := n.texts["/data/*"]; isAlone {
		said = append(said, first)
	}
	return strings.Join(said, " ")
}

// shape is equal for messages of one kind, whatever data they carry.
func (n *parsedMessage) shape() string {
	shape := strings.Join(slices.Sorted(maps.Keys(n.present)), " ")
	for _, path := range slices.Sorted(maps.Keys(n.values)) {
		if isKind(path) || path == "/data/0" && !decode.IsID(n.values[path]) {
			shape += " " + n.values[path]
		}
	}
	return shape
}

// openers returns the messages before the question that it may depend on: a greeting, a subscription, an input.
// A page's other messages supply nothing, and are left out.
func (t *conversation) openers() (found []*turn) {
	if t.ask.sent == nil {
		return nil
	}
	seen := map[string]bool{t.ask.sent.shape(): true}
	for i, turn := range t.turns[1:slices.Index(t.turns, t.ask)] {
		opens := i == 0 || openingWords.In(turn.sent.name())
		if (opens || t.carried(turn) > 0) && !turn.sent.isHeartbeat() && !seen[turn.sent.shape()] {
			found, seen[turn.sent.shape()] = append(found, turn), true
		}
	}
	return found
}

// learnOpeners returns, for each conversation, the openers that every conversation has. Each waits for its first reply, if it had one.
func learnOpeners(conversations []*conversation) [][]turnWait {
	all := make([][]turnWait, len(conversations))
	for _, model := range conversations[0].openers() {
		var turns []*turn
		var replies []facts
		for _, t := range conversations {
			openers := t.openers()
			at := slices.IndexFunc(openers, func(other *turn) bool { return other.sent.shape() == model.sent.shape() })
			if at < 0 {
				continue
			}
			if turns = append(turns, openers[at]); openers[at].prompt > 0 {
				replies = append(replies, openers[at].replies[0].facts)
			}
		}
		if len(turns) < len(conversations) {
			continue
		}
		receive := conversations[0].protocol
		receive.Take, receive.Ack = skill.TakeNone, model.ack
		opensSession := receive.Dialect == skill.SocketIO && bytes.HasPrefix(model.sent.Data, []byte("{"))
		if len(replies) == len(conversations) && !opensSession {
			receive.Take, receive.Keep = skill.TakeFirst, kindsOf(replies)
		}
		for i, turn := range turns {
			all[i] = append(all[i], turnWait{turn, decode.Wait{Receive: &receive}})
		}
	}
	return all
}
