package message

import (
	"bufio"
	"bytes"
	"io"
	"mime"

	"github.com/wayfare-market/wayfare/skill"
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
	in   *bufio.Reader
	over string
}

// NewStream reads server-sent events or lines of JSON.
func NewStream(r io.Reader, over string) *Stream { return &Stream{in: bufio.NewReader(r), over: over} }

// Next returns io.EOF once the stream has ended.
func (s *Stream) Next() (Message, error) {
	if s.over == skill.OverEvents {
		return s.nextEvent()
	}
	for {
		line, err := s.in.ReadBytes('\n')
		line = bytes.Trim(line, " \t\r\n\ufeff"+recordSeparator)
		if len(line) > 0 && (err == nil || err == io.EOF) {
			return Message{Data: line}, nil
		}
		if err != nil {
			return Message{}, err
		}
	}
}

// nextEvent drops an event that no blank line ends, as a browser does, since it may have been cut short.
func (s *Stream) nextEvent() (Message, error) {
	var name string
	var data [][]byte
	for {
		line, err := s.in.ReadBytes('\n')
		if err != nil {
			return Message{}, err
		}
		line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case len(line) == 0 && (data != nil || name != ""):
			return Message{Event: name, Data: bytes.Join(data, []byte("\n"))}, nil
		case string(field) == "data":
			data = append(data, value)
		case string(field) == "event" && string(value) != "message":
			name = string(value)
		}
	}
}
