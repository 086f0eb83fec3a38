package message

import (
	"bufio"
	"bytes"
	"io"
	"mime"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// StreamOf returns the transport that a Content-Type announces, or "" if it is no stream of messages.
func StreamOf(contentType string) string {
	switch media, _, _ := mime.ParseMediaType(contentType); media {
	case "text/event-stream":
		return skill.OverEvents
	case "application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines",
		"application/jsonlines", "application/stream+json", "application/json-seq":
		return skill.OverLines
	default:
		return ""
	}
}

// A Stream gives each message as soon as it has arrived whole. Its caller bounds what is read.
type Stream struct {
	// One of these is set.
	events *codec.EventReader
	lines  *bufio.Reader
}

// NewStream reads server-sent events or lines of JSON.
func NewStream(r io.Reader, over string) *Stream {
	if over == skill.OverEvents {
		return &Stream{events: codec.NewEventReader(r)}
	}
	return &Stream{lines: bufio.NewReader(r)}
}

// Next returns io.EOF once the stream has ended.
func (s *Stream) Next() (Message, error) {
	if s.events != nil {
		event, err := s.events.Next()
		return Message{Event: event.Type, Data: event.Data}, err
	}
	for {
		line, err := s.lines.ReadBytes('\n')
		line = bytes.Trim(line, " \t\r\n\ufeff"+recordSeparator)
		if len(line) > 0 && (err == nil || err == io.EOF) {
			return Message{Data: line}, nil
		}
		if err != nil {
			return Message{}, err
		}
	}
}
