package codec

import (
	"cmp"
	"strings"
)

// An Event is one server-sent event.
type Event struct {
	// Type is "message" unless the stream names another.
	Type, Data string
}

// Value returns the event's data as JSON, or as text if it is not JSON.
func (e Event) Value() any {
	if value, err := ParseJSON(e.Data); err == nil {
		return value
	}
	return e.Data
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Events reads an event stream as the HTML standard does. An event that no blank line ends is left out.
func Events(stream string) []Event {
	var events []Event
	var name string
	var data []string
	for line := range strings.Lines(lineEnds.Replace(strings.TrimPrefix(stream, "\ufeff"))) {
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "\n":
			if len(data) > 0 {
				events = append(events, Event{Type: cmp.Or(name, "message"), Data: strings.Join(data, "\n")})
			}
			name, data = "", data[:0]
		case field == "event":
			name = value
		case field == "data":
			data = append(data, value)
		}
	}
	return events
}

func isEventStream(s Source) bool { return s.MediaType == "text/event-stream" }

// decodeEventStream gives, for each type of event, the list of its events' values.
func decodeEventStream(s Source) (any, error) {
	byType := map[string]any{}
	for _, event := range Events(s.Text) {
		if event.Type == "error" {
			return nil, ErrReported
		}
		earlier, _ := byType[event.Type].([]any)
		byType[event.Type] = append(earlier, event.Value())
	}
	if len(byType) == 0 {
		return nil, ErrMalformed
	}
	return byType, nil
}
