package codec

import (
	"iter"
	"strings"
)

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

// nonEmptyLines yields each line without the space around it, or the record separator that RFC 7464 puts before it.
func nonEmptyLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if line = strings.Trim(line, "\x1e \t\r\n"); line != "" && !yield(line) {
				return
			}
		}
	}
}

// decodeNDJSON gives a list of the lines' values. A line that is cut short fails the whole, so that a part of an answer
// never passes for all of it.
func decodeNDJSON(s Source) (any, error) {
	if s.Text == "" && s.JSON != nil {
		return []any{s.JSON}, nil
	}
	var list listText
	list.Grow(len(s.Text) + len("[]"))
	var first, last any
	for line := range nonEmptyLines(s.Text) {
		p := parser{text: line}
		if last = p.unopened(); p.at < len(line) {
			p.fail(ErrMalformed)
		}
		if p.err != nil {
			return nil, p.err
		}
		if list.add(line); list.count == 1 {
			first = last
		}
	}
	// A stream that fails has already sent its 200, so it ends with an error of another shape than its records.
	if problem := member(last, "error"); problem != nil && problem != false && problem != "" && !has(first, "error") {
		return nil, ErrReported
	}
	return parseValue(list.end())
}
