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
// Its strings share the memory of text, and a large one may hold Unopened values.
func ParseJSON(text string) (any, error) {
	if text = strings.TrimSpace(WithoutPadding(text)); !opensContainer(text) {
		return nil, ErrMalformed
	}
	p := parser{text: text, lazy: len(text) > largeDocumentBytes}
	value := p.value()
	if p.err == nil && strings.Trim(strings.TrimSuffix(text[p.at:], "*/"), "); \r\n") != "" {
		return nil, ErrMalformed
	}
	return value, p.err
}

// parseValue reads any one JSON value, with nothing around it.
func parseValue(text string) (any, error) {
	p := parser{text: text}
	value := p.value()
	if p.skipSpace(); p.err == nil && p.at < len(text) {
		return nil, ErrMalformed
	}
	return value, p.err
}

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
