package codec

import "time"

// A table is a flat list of values that refer to each other by index, as in devalue and turbo-stream.
type table struct {
	*expansion
	values []any
	// open marks the values that are being read. A reference back to one would be a cycle, and gives null.
	open map[int]bool
	// sparse begins a list of [sparse, length, position, value, ...], if the format has those.
	sparse any
	// key reads an object's key, and tagged a list that begins with the name of a type.
	key    func(t *table, encoded string) string
	tagged func(t *table, tag string, arguments []any) any
}

// at returns the value that an index refers to. Negative ones stand for undefined, NaN and the like, and give null.
func (t *table) at(reference any) any {
	index, ok := integer(reference)
	if !ok || index >= len(t.values) {
		t.fail(ErrMalformed)
		return nil
	}
	if index < 0 || t.open[index] {
		return nil
	}
	encoded := t.whole(t.values[index])
	defer t.leave()
	if !t.enter(encoded) {
		return nil
	}
	if !isContainer(encoded) {
		return encoded
	}
	t.open[index] = true
	defer delete(t.open, index)
	list, isList := encoded.([]any)
	if !isList {
		return t.object(encoded)
	}
	if tag, ok := item(list, 0).(string); ok {
		return t.tagged(t, tag, list[1:])
	}
	if item(list, 0) == t.sparse && t.sparse != nil {
		return t.sparseList(list)
	}
	return t.list(list)
}

func (t *table) object(encoded any) map[string]any {
	members, _ := encoded.(map[string]any)
	object := make(map[string]any, len(members))
	for key, reference := range members {
		object[t.key(t, key)] = t.at(reference)
	}
	return object
}

func (t *table) list(references []any) []any {
	list := make([]any, len(references))
	for i, reference := range references {
		list[i] = t.at(reference)
	}
	return list
}

// sparseList gives the values that a sparse list has, without its holes.
func (t *table) sparseList(encoded []any) []any {
	list := []any{}
	for i := 3; i < len(encoded); i += 2 {
		list = append(list, t.at(encoded[i]))
	}
	return list
}

// entries reads a Map, whose keys and values alternate, as a list of {key, value}.
func (t *table) entries(references []any) []any {
	entries := []any{}
	for i := 0; i+1 < len(references); i += 2 {
		t.spend(objectBytes)
		entries = append(entries, map[string]any{"key": t.at(references[i]), "value": t.at(references[i+1])})
	}
	return entries
}

// literal returns a type's argument that is written in place, such as the digits of a BigInt.
func (t *table) literal(arguments []any) any {
	value := item(arguments, 0)
	if isContainer(value) {
		t.fail(ErrMalformed)
	}
	t.spend(ownBytes(value))
	return value
}

// dateText writes a JavaScript date that is given in milliseconds as JSON.stringify would.
func dateText(moment any) any {
	if milliseconds, ok := integer(moment); ok {
		return time.UnixMilli(int64(milliseconds)).UTC().Format("2006-01-02T15:04:05.000Z")
	}
	return moment
}
