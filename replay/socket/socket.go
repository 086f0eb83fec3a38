// Package socket holds a conversation over a WebSocket. It connects only through the transport that it is given,
// follows no redirect, and reads a bounded number of bytes.
package socket

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/coder/websocket"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/message"
)

var (
	// ErrTooLarge means that the site sent more than the connection's limit.
	ErrTooLarge = errors.New("the messages are too large")
	// ErrRefused means that the site accepted the connection, and then refused the Socket.IO session.
	ErrRefused = errors.New("the site refused the session")
)

// A Conn is one connection. It is not safe for concurrent use.
type Conn struct {
	conn *websocket.Conn
	// protocol holds the dialect and its namespace.
	protocol  skill.Receive
	bytesLeft int64
	unread    []message.Message
	joined    bool
	sent      int
}

// Dial opens a WebSocket at a request's address, with its headers. The response is the handshake's, if one came.
func Dial(req *http.Request, transport http.RoundTripper, protocol skill.Receive, maxBytes int64) (*Conn, *http.Response, error) {
	options := &websocket.DialOptions{HTTPHeader: req.Header.Clone(), HTTPClient: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	options.HTTPHeader.Del("Content-Type")
	if protocol.Subprotocol != "" {
		options.Subprotocols = []string{protocol.Subprotocol}
	}
	conn, response, err := websocket.Dial(req.Context(), req.URL.String(), options)
	if err != nil {
		return nil, response, err
	}
	conn.SetReadLimit(maxBytes)
	return &Conn{conn: conn, protocol: protocol, bytesLeft: maxBytes}, response, nil
}

// Close ends the connection without waiting for the site to agree.
func (c *Conn) Close() { _ = c.conn.CloseNow() }

// Prepare does what the dialect requires before the first message. In Socket.IO a first message that is an object is
// no event, but what the session is opened with, and Prepare then reports that it has used it.
func (c *Conn) Prepare(ctx context.Context, first []byte) (used bool, err error) {
	if c.protocol.Dialect != skill.SocketIO || c.joined {
		return false, nil
	}
	if _, err := c.read(ctx); err != nil { // The site speaks first.
		return false, err
	}
	connect := message.Packet{Type: message.PacketConnect, Namespace: c.protocol.Namespace}
	if used = bytes.HasPrefix(first, []byte("{")); used {
		connect.Payload = first
	}
	if err := c.conn.Write(ctx, websocket.MessageText, connect.Frame()); err != nil {
		return used, err
	}
	reply, err := c.Next(ctx)
	if c.joined = reply.Event == message.Connected; err == nil && !c.joined {
		err = ErrRefused
	}
	return used, err
}

// Send sends one message. ack asks a Socket.IO site to acknowledge it.
func (c *Conn) Send(ctx context.Context, data []byte, ack bool) error {
	c.sent++
	c.unread = nil // What has already come is no answer to this message.
	frame := message.Encode(c.protocol.Dialect, data)
	if c.protocol.Dialect == skill.SocketIO {
		event := message.Packet{Type: message.PacketEvent, Namespace: c.protocol.Namespace, Payload: data}
		if ack {
			event.AckID = strconv.Itoa(c.sent)
		}
		frame = event.Frame()
	}
	return c.conn.Write(ctx, websocket.MessageText, frame)
}

// Next waits for a message.
func (c *Conn) Next(ctx context.Context) (message.Message, error) {
	const ping, pong = "2", "3"
	for len(c.unread) == 0 {
		frame, err := c.read(ctx)
		if err == nil && c.protocol.Dialect == skill.SocketIO && string(frame) == ping {
			err = c.conn.Write(ctx, websocket.MessageText, []byte(pong))
		}
		if err != nil {
			return message.Message{}, err
		}
		c.unread = message.Decode(c.protocol, strconv.Itoa(c.sent), frame)
	}
	next := c.unread[0]
	c.unread = c.unread[1:]
	return next, nil
}

func (c *Conn) read(ctx context.Context) ([]byte, error) {
	// Charging for each frame bounds a flood of empty ones too.
	const frameBytes = 64
	_, frame, err := c.conn.Read(ctx)
	if c.bytesLeft -= frameBytes + int64(len(frame)); c.bytesLeft < 0 || errors.Is(err, websocket.ErrMessageTooBig) {
		return nil, ErrTooLarge
	}
	return frame, err
}
