package codec

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
)

// An Event is one server-sent event.
type Event struct {
	// Type is empty for the default type, "message".
	Type string
	// Data is nil for an event that has only a type. A browser ignores those, but sites end streams with them.
	Data []byte
}

// An EventReader gives each server-sent event as soon as it has arrived whole. Its caller bounds what is read.
type EventReader struct {
	in   *bufio.Reader
	line []byte
	// afterReturn is set if the last line ended with CR, so that an LF which follows is part of the same line end.
	afterReturn bool
}

// NewEventReader reads an event stream.
func NewEventReader(stream io.Reader) *EventReader { return &EventReader{in: bufio.NewReader(stream)} }

// Next returns io.EOF once the stream has ended. As a browser does, it drops an event that no blank line ends, since
// that may have been cut short.
func (r *EventReader) Next() (Event, error) {
	var event Event
	for {
		if err := r.readLine(); err != nil {
			return Event{}, err
		}
		line := bytes.TrimPrefix(r.line, []byte("\ufeff"))
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); {
		case len(line) == 0 && (event.Data != nil || event.Type != ""):
			event.Data = bytes.TrimSuffix(event.Data, []byte("\n"))
			return event, nil
		case string(field) == "data":
			event.Data = append(append(event.Data, value...), '\n')
		case string(field) == "event" && string(value) == defaultEventType:
			event.Type = ""
		case string(field) == "event":
			event.Type = string(value)
		}
	}
}

// readLine reads up to CR, LF or both. It does not wait to see what follows a CR, since the stream may stay silent.
func (r *EventReader) readLine() error {
	r.line = r.line[:0]
	for {
		c, err := r.in.ReadByte()
		if err != nil {
			return err
		}
		endsLastLine := c == '\n' && r.afterReturn
		switch r.afterReturn = c == '\r'; {
		case endsLastLine:
		case c == '\n', c == '\r':
			return nil
		default:
			r.line = append(r.line, c)
		}
	}
}

const (
	defaultEventType = "message"
	maxEventTypes    = 10_000
)

func isEventStream(s Source) bool { return s.MediaType == "text/event-stream" }

// decodeEventStream gives, for each type of event, the list of its events' data: as JSON, or else as text.
func decodeEventStream(s Source) (any, error) {
	lists, events := map[string]*listText{}, NewEventReader(strings.NewReader(s.Text))
	for event, err := events.Next(); err == nil; event, err = events.Next() {
		name := cmp.Or(event.Type, defaultEventType)
		switch {
		case name == "error":
			return nil, ErrReported
		case event.Data == nil:
			continue
		case lists[name] == nil && len(lists) == maxEventTypes:
			return nil, ErrTooLarge
		case lists[name] == nil:
			lists[name] = new(listText)
		}
		data := string(event.Data)
		if value, err := checkJSON(data); err == nil {
			lists[name].add(string(value))
		} else {
			lists[name].add(jsonText(data))
		}
	}
	if len(lists) == 0 {
		return nil, ErrMalformed
	}
	byType, reader := map[string]any{}, new(Reader)
	for name, list := range lists {
		var err error
		if byType[name], err = reader.parse(list.end()); err != nil {
			return nil, err
		}
	}
	return byType, nil
}
