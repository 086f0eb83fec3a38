package codec

// A tree of maps takes many times the memory of its text, and most of a long list is only passed on to the caller.
// So in a large document, a list's records after the first few stay text.
const (
	largeDocumentBytes = 1 << 20
	// OpenItems is how many items at the start of a list are never Unopened.
	OpenItems = 1000
)

// Unopened is an object or a list that is still JSON text, which is known to be valid. It is only ever a list's item.
type Unopened string

// MarshalJSON returns the text.
func (u Unopened) MarshalJSON() ([]byte, error) { return []byte(u), nil }

// Open returns value, parsed if it is Unopened.
func Open(value any) any {
	text, ok := value.(Unopened)
	if !ok {
		return value
	}
	p := parser{text: string(text)}
	return p.value()
}

// item reads a list's item at a position.
func (p *parser) item(position int) any {
	p.skipSpace()
	if !p.lazy || p.skipping || position < OpenItems || !opensContainer(p.text[p.at:]) {
		return p.value()
	}
	start := p.at
	p.skipping = true
	p.value()
	p.skipping = false
	return Unopened(p.text[start:p.at])
}
