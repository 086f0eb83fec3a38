package codec

// Formats with references can describe a cycle, or a tree that is exponentially larger than its source.
const (
	expansionFactor = 40
	minExpansion    = 4 << 20
	maxExpansion    = 128 << 20
	// These are about what a value and an object take in memory.
	valueBytes  = 16
	objectBytes = 320
)

// An expansion bounds the work of following references, and keeps the first error.
type expansion struct {
	bytesLeft, depth int
	err              error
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
