package codec

import "strings"

func isNDJSON(s Source) bool {
	for _, name := range []string{"ndjson", "jsonl", "json-seq", "stream+json"} {
		if strings.Contains(s.MediaType, name) {
			return true
		}
	}
	if s.JSON != nil || s.Page != nil {
		return false
	}
	first, rest, _ := strings.Cut(s.Text, "\n")
	return opensContainer(first) && opensContainer(rest) && firstLine(s) != nil
}

// firstLine returns the JSON on the source's first line, or nil.
func firstLine(s Source) any {
	if s.JSON != nil {
		return s.JSON
	}
	line, _, _ := strings.Cut(s.Text, "\n")
	value, _ := parseValue(line)
	return value
}

// jsonLines reads one value from each line. A line that is cut short fails the whole, so that a part of an answer
// never passes for all of it.
func jsonLines(s Source) ([]any, error) { return readLines(s, false) }

func readLines(s Source, lazy bool) ([]any, error) {
	if s.Text == "" && s.JSON != nil {
		return []any{s.JSON}, nil
	}
	values := []any{}
	for line := range strings.Lines(s.Text) {
		// RFC 7464 puts a record separator before each value.
		if line = strings.Trim(line, "\x1e \t\r\n"); line == "" {
			continue
		}
		p := parser{text: line, lazy: lazy}
		if values = append(values, p.item(len(values))); p.at < len(line) {
			p.fail(ErrMalformed)
		}
		if p.err != nil {
			return nil, p.err
		}
	}
	return values, nil
}

// decodeNDJSON gives a list of the lines' values.
func decodeNDJSON(s Source) (any, error) {
	values, err := readLines(s, len(s.Text) > largeDocumentBytes)
	if err != nil {
		return nil, err
	}
	// A stream that fails has already sent its 200, so it ends with an error of another shape than its records.
	last := item(values, len(values)-1)
	if problem := member(last, "error"); problem != nil && problem != false && problem != "" && !has(item(values, 0), "error") {
		return nil, ErrReported
	}
	return values, nil
}
