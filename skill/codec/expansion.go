package codec

// Formats with references can describe a cycle, or a tree that is exponentially larger than its source.
const (
	expansionFactor = 40
	minExpansion    = 4 << 20
	maxExpansion    = 48 << 20
	// maxWholeTreeBytes bounds the memory of a source that must be parsed whole, because it has references or is no JSON.
	maxWholeTreeBytes = 32 << 20
	// valueBytes is what a copy of a value takes, beside its text.
	valueBytes = 16
)

// An expansion bounds the work of following references, and keeps the first error.
type expansion struct {
	bytesLeft, depth int
	// treeBytes is the memory of the parts of the source that have been parsed.
	treeBytes int
	err       error
}

// expansion gives a source its allowance. Only a whole body gets the minimum, since one body may hold
// thousands of small encoded values.
func (s Source) expansion(sourceBytes int) *expansion {
	allowed := expansionFactor * sourceBytes
	if !s.nested {
		allowed += minExpansion
	}
	return &expansion{bytesLeft: min(maxExpansion, allowed)}
}

func (e *expansion) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// parse reads one JSON value of the source, whole.
func (e *expansion) parse(text string) any {
	p := parser{text: text, treeBytes: e.treeBytes + memberBytes, maxTreeBytes: maxWholeTreeBytes}
	value := p.value()
	if !isSpace(text[p.at:]) {
		p.fail(ErrMalformed)
	}
	if e.treeBytes = p.treeBytes; e.treeBytes > maxWholeTreeBytes {
		e.fail(ErrTooLarge)
	}
	e.fail(p.err)
	return value
}

// lines parses a value from each line of the source.
func (e *expansion) lines(s Source) (values []any) {
	for line := range nonEmptyLines(s.Text) {
		if values = append(values, e.parse(line)); e.err != nil {
			return nil
		}
	}
	return values
}

// whole parses a value that was left as text, for one use.
func (e *expansion) whole(value any) any {
	text, ok := value.(Unopened)
	if !ok {
		return value
	}
	defer func(before int) { e.treeBytes = before }(e.treeBytes)
	return e.parse(string(text))
}

func (e *expansion) spend(bytes int) {
	if e.bytesLeft -= bytes; e.bytesLeft < 0 {
		e.fail(ErrTooLarge)
	}
}

// enter charges for one copy of an encoded value, and reports whether to go on. Each call needs one of leave.
func (e *expansion) enter(encoded any) bool {
	if e.depth++; e.depth > MaxDepth {
		e.fail(ErrTooDeep)
	}
	e.spend(ownBytes(encoded))
	return e.err == nil
}

func (e *expansion) leave() { e.depth-- }

// ownBytes is the size of a value without the values inside it.
func ownBytes(value any) int {
	switch value := value.(type) {
	case map[string]any:
		size := objectBytes
		for key := range value {
			size += valueBytes + len(key)
		}
		return size
	case Unopened:
		return valueBytes + len(value)
	case []any:
		return valueBytes * (1 + len(value))
	default:
		return valueBytes + len(scalarText(value))
	}
}

// result returns a decoded value, unless decoding failed.
func (e *expansion) result(value any) (any, error) {
	if e.err != nil {
		return nil, e.err
	}
	return value, nil
}
