package message

import (
	"bytes"
	"encoding/json"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

// recordSeparator ends each of SignalR's messages, and starts each of a JSON sequence.
const recordSeparator = "\x1e"

// The events that stand for Socket.IO's own packets.
const (
	Connected    = "connect"
	Acknowledged = "ack"
)

// The types of Socket.IO's packets.
const (
	PacketConnect = '0'
	PacketEvent   = '2'
	packetAck     = '3'
	packetRefused = '4'
)

// A Packet is one of Socket.IO's, such as 42/chat,7["say","hello"].
type Packet struct {
	Type             byte
	Namespace, AckID string
	Payload          []byte
}

var packetStart = lazyregexp.New(`^4([0-4])(?:(/[^,]*),?)?(\d*)`)

// ParsePacket reports false for a frame of the layer below, such as a ping.
func ParsePacket(frame []byte) (Packet, bool) {
	m := packetStart().FindSubmatch(frame)
	if m == nil {
		return Packet{}, false
	}
	return Packet{Type: m[1][0], Namespace: string(m[2]), AckID: string(m[3]), Payload: frame[len(m[0]):]}, true
}

// Frame writes the packet.
func (p Packet) Frame() []byte {
	start := "4" + string(p.Type)
	if p.Namespace != "" {
		start += p.Namespace + ","
	}
	return append([]byte(start+p.AckID), p.Payload...)
}

// Encode frames a message of a dialect that is not Socket.IO.
func Encode(dialect string, data []byte) []byte {
	if dialect == skill.SignalR {
		return append(bytes.Clone(data), recordSeparator...)
	}
	return data
}

// Decode returns the messages in a WebSocket's frame. ackID is that of the message which awaits its acknowledgement.
func Decode(r skill.Receive, ackID string, frame []byte) []Message {
	switch r.Dialect {
	case skill.SocketIO:
		if p, ok := ParsePacket(frame); ok && p.Namespace == r.Namespace {
			return p.messages(ackID)
		}
		return nil
	case skill.SignalR:
		var all []Message
		for record := range bytes.SplitSeq(bytes.TrimSuffix(frame, []byte(recordSeparator)), []byte(recordSeparator)) {
			all = append(all, Message{Data: record})
		}
		return all
	default:
		return []Message{{Data: frame}}
	}
}

func (p Packet) messages(ackID string) []Message {
	var m Message
	var arguments []json.RawMessage
	isList := json.Unmarshal(p.Payload, &arguments) == nil
	switch {
	case p.Type == PacketConnect:
		return []Message{{Event: Connected, Data: p.Payload}}
	case p.Type == packetRefused:
		return []Message{{Event: "connect_error", Data: p.Payload}}
	case p.Type == packetAck && isList && p.AckID == ackID:
		m.Event = Acknowledged
	case p.Type == PacketEvent && len(arguments) > 0 && json.Unmarshal(arguments[0], &m.Event) == nil:
		arguments = arguments[1:]
	default:
		return nil
	}
	if len(arguments) == 1 {
		m.Data = arguments[0]
	} else {
		m.Data, _ = json.Marshal(arguments) // They were just read as JSON.
	}
	return []Message{m}
}
