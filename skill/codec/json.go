package codec

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// padding is a JSONP call, or a prefix that stops the body from running as a script.
var padding = lazyregexp.New(`^\s*(\)\]\}',?|while\s*\((1|true)\);|for\s*\(;;\);|\{\}\s*&&|throw [^;]{1,60};( <[^>]*>)?|` +
	`(/\*\*/\s*)?(typeof [\w$.]+ === 'function' && )?[\w$.]+\(|/\*(-secure-)?)`)

const maxPaddingBytes = 300

// WithoutPadding returns what follows a guard prefix, or the start of a JSONP call or a comment.
func WithoutPadding(text string) string {
	if text = strings.TrimPrefix(text, "\ufeff"); opensContainer(text) && !strings.HasPrefix(text, "{}") {
		return text
	}
	return text[len(padding().FindString(text[:min(len(text), maxPaddingBytes)])):]
}

// ParseJSON reads an object or a list, which may follow a guard prefix or lie in a JSONP call or a comment.
// Its strings share the memory of text. A large one may be, or hold, Unopened values.
func ParseJSON(text string) (any, error) { return new(Reader).ParseJSON(text) }

// A Reader parses the JSON texts of one response, such as a page's scripts, within one allowance of memory.
type Reader struct{ treeBytes int }

// ParseJSON is as the function of that name. Once the allowance is used up, each value is Unopened.
func (r *Reader) ParseJSON(text string) (any, error) {
	text, err := unpadded(text)
	if err != nil {
		return nil, err
	}
	return r.read(text, isPadding)
}

// parse reads any one JSON value, with nothing around it.
func (r *Reader) parse(text string) (any, error) { return r.read(text, isSpace) }

func (r *Reader) read(text string, mayFollow func(rest string) bool) (any, error) {
	p := parser{text: text, treeBytes: r.treeBytes}
	if len(text) > largeDocumentBytes || r.treeBytes > maxTreeBytes {
		p.lazy, p.maxTreeBytes = true, maxTreeBytes
	}
	value := p.value()
	if p.err == nil && !mayFollow(p.text[p.at:]) {
		return nil, ErrMalformed
	}
	if r.treeBytes == 0 {
		// An envelope's own members, such as "error", are always at hand, however large the data beside them.
		value = Shallow(value)
	}
	r.treeBytes = p.treeBytes
	return value, p.err
}

// checkJSON returns the text of what ParseJSON would read.
func checkJSON(text string) (Unopened, error) {
	text, err := unpadded(text)
	if err != nil {
		return "", err
	}
	p := parser{text: text}
	if p.unopened(); !isPadding(text[p.at:]) {
		p.fail(ErrMalformed)
	}
	return Unopened(text[:p.at]), p.err
}

// parseValue reads any one JSON value, with nothing around it.
func parseValue(text string) (any, error) { return new(Reader).parse(text) }

func unpadded(text string) (string, error) {
	if text = strings.TrimSpace(WithoutPadding(text)); !opensContainer(text) {
		return "", ErrMalformed
	}
	return text, nil
}

func isPadding(rest string) bool {
	return strings.Trim(strings.TrimSuffix(rest, "*/"), "); \r\n") == ""
}

func isSpace(rest string) bool { return strings.Trim(rest, " \t\r\n") == "" }

func opensContainer(text string) bool { return text != "" && (text[0] == '{' || text[0] == '[') }

// unquoted returns what a body that is one JSON string holds, as when a server encodes its answer twice.
func unquoted(text string) string {
	if strings.HasPrefix(text, `"`) {
		if inner, err := parseValue(text); err == nil {
			return scalarText(inner)
		}
	}
	return text
}

func isJSONText(s Source) bool {
	return s.JSON == nil && s.Page == nil && opensContainer(strings.TrimLeft(s.Text, "\" \r\n"))
}

func decodeJSONText(s Source) (any, error) { return ParseJSON(unquoted(s.Text)) }
