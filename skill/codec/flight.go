package codec

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// FlightType is the media type of React's flight format, in which server components and actions answer.
const FlightType = "text/x-component"

const flightInPage = "self.__next_f.push("

func isFlight(s Source) bool {
	return s.MediaType == FlightType || s.Page != nil && strings.Contains(s.Text, flightInPage)
}

// An element is a React element. Its tag is empty for a component, which only the browser can draw.
type element struct {
	tag   string
	props map[string]any
}

// A flight is the rows of a stream, each `ID:JSON` with an optional tag letter before the JSON.
// A string that begins with $ refers to another row, or holds a value that JSON lacks.
type flight struct {
	*expansion
	rows map[string]any
	// failed marks the rows that are errors, and open those being read, to which a reference would be a cycle.
	failed, open map[string]bool
}

// readFlight returns the stream's root, with its references followed. It is made of JSON values and elements.
func readFlight(s Source) (any, error) {
	stream := s.Text
	if s.Page != nil {
		var pieces strings.Builder
		eachArgument(s.Page, flightInPage, func(argument any) {
			if scalarText(item(argument, 0)) == "1" {
				pieces.WriteString(scalarText(item(argument, 1)))
			}
		})
		stream = pieces.String()
	}
	f := flight{expansion: s.expansion(len(stream)), rows: map[string]any{}, failed: map[string]bool{}, open: map[string]bool{}}
	for stream != "" && f.err == nil {
		f.spend(memberBytes)
		stream = f.readRow(stream)
	}
	return f.result(f.resolve("$0"))
}

// Rows with these tags give their length in bytes, and have no line end. T is text, and the rest are binary.
const sizedFlightTags = "TAOoUSsLlGgMmVb"

func (f flight) readRow(stream string) (rest string) {
	id, rest, _ := strings.Cut(stream, ":")
	if rest == "" || strings.Trim(id, "0123456789abcdef") != "" {
		f.fail(ErrMalformed)
		return ""
	}
	tag := rest[0]
	if strings.IndexByte(sizedFlightTags, tag) >= 0 {
		digits, rest, _ := strings.Cut(rest[1:], ",")
		size, err := strconv.ParseUint(digits, 16, 31)
		if err != nil || int(size) > len(rest) {
			f.fail(ErrMalformed)
			return ""
		}
		if f.rows[id] = nil; tag == 'T' {
			f.rows[id] = flightText(rest[:size])
		}
		return rest[size:]
	}
	line, rest, _ := strings.Cut(rest, "\n")
	switch _, known := f.rows[id]; {
	case tag == 'E':
		f.failed[id] = true
	case 'A' <= tag && tag <= 'Z' || tag == 'r' || tag == 'x':
		// Modules, hints, debugging and the marks around a stream hold no data.
		if !known {
			f.rows[id] = nil
		}
	default:
		f.rows[id] = f.parse(line)
	}
	return rest
}

// flightText is a row of text, in which $ means nothing.
type flightText string

func (f flight) resolve(encoded any) any {
	defer f.leave()
	if !f.enter(encoded) {
		return nil
	}
	switch encoded := encoded.(type) {
	case flightText:
		f.spend(len(encoded))
		return string(encoded)
	case string:
		return f.resolveString(encoded)
	case map[string]any:
		object := make(map[string]any, len(encoded))
		for key, value := range encoded {
			object[key] = f.resolve(value)
		}
		return object
	case []any:
		if item(encoded, 0) == "$" {
			tag, _ := f.resolve(item(encoded, 1)).(string)
			props, _ := f.resolve(item(encoded, 3)).(map[string]any)
			return element{tag: tag, props: props}
		}
		list := make([]any, len(encoded))
		for i, value := range encoded {
			list[i] = f.resolve(value)
		}
		return list
	default:
		return encoded
	}
}

func (f flight) resolveString(text string) any {
	if len(text) < 2 || text[0] != '$' {
		return text
	}
	switch kind := text[1]; {
	case kind == '$':
		return text[1:]
	case kind == 'D', kind == 'n':
		// A date or a BigInt.
		return text[2:]
	case kind == 'L', kind == '@', kind == 'Q', kind == 'W', kind == 'F', kind == 'h':
		// A lazy element, a promise, a Map, a Set, or a server function, which is {id, bound}.
		return f.follow(text[2:])
	case isDigit(kind) || 'a' <= kind && kind <= 'f':
		return f.follow(text[1:])
	default:
		// Undefined, NaN or a symbol.
		return nil
	}
}

// follow reads a reference to a row, or to a part of one, as in 5:props:children:0.
func (f flight) follow(reference string) any {
	if f.open[reference] {
		return nil
	}
	f.open[reference] = true
	defer delete(f.open, reference)
	steps := strings.Split(reference, ":")
	encoded, known := f.rows[steps[0]]
	if f.failed[steps[0]] {
		f.fail(ErrReported)
	} else if !known {
		// The stream was cut short.
		f.fail(ErrMalformed)
	}
	for i, step := range steps[1:] {
		if onward, ok := encoded.(string); ok && strings.HasPrefix(onward, "$") {
			return f.resolve(onward + ":" + strings.Join(steps[i+1:], ":"))
		}
		encoded = flightPart(encoded, step)
	}
	return f.resolve(encoded)
}

func flightPart(encoded any, step string) any {
	if item(encoded, 0) == "$" {
		return item(encoded, slices.Index([]string{"$", "type", "key", "props"}, step))
	}
	if index, err := strconv.Atoi(step); err == nil && !has(encoded, step) {
		return item(encoded, index)
	}
	return member(encoded, step)
}

// decodeFlightData gives the data that a stream holds beside its markup: what an action returned as "result",
// the objects and lists that components are given as "props", by name, and each component's other props as "components".
func decodeFlightData(s Source) (any, error) {
	root, err := readFlight(s)
	if err != nil {
		return nil, err
	}
	props, components := map[string]any{}, []any{}
	eachElement(root, func(e element) {
		if e.tag != "" || has(e.props, routerOutlet) {
			return
		}
		given := map[string]any{}
		for name, value := range e.props {
			if name == "children" || value == nil || holdsElement(value) {
				continue
			}
			earlier, seen := props[name].([]any)
			if !seen {
				earlier = []any{}
			}
			if list, ok := value.([]any); ok {
				props[name] = append(earlier, list...)
			} else if isContainer(value) {
				props[name] = append(earlier, value)
			} else {
				given[name] = value
			}
		}
		if len(given) > 0 && e.props["children"] == nil {
			components = append(components, given)
		}
	})
	data := map[string]any{"props": props, "components": components}
	// Next.js puts an action's result under "a", and before version 15 first in a list.
	for _, result := range []any{member(root, "a"), item(root, 0)} {
		if result != nil && !holdsElement(result) {
			data["result"] = result
		}
	}
	return data, nil
}

// inside returns the values directly in a value, in a fixed order.
func inside(value any) []any {
	if e, ok := value.(element); ok {
		value = e.props
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		list, _ := value.([]any)
		return list
	}
	values := make([]any, 0, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		values = append(values, object[key])
	}
	return values
}

func eachElement(value any, visit func(element)) {
	if e, ok := value.(element); ok {
		visit(e)
	}
	for _, inner := range inside(value) {
		eachElement(inner, visit)
	}
}

func holdsElement(value any) bool {
	_, ok := value.(element)
	return ok || slices.ContainsFunc(inside(value), holdsElement)
}
