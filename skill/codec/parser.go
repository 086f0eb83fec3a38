package codec

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A parser reads JSON. Unlike encoding/json it stops at MaxDepth, copies no string that has no escape, and can
// read a script's literals. After an error its values are nil.
type parser struct {
	text      string
	at, depth int
	err       error
	// script also admits bare keys, single quotes, trailing commas, undefined, !0 and new Date(...).
	script bool
	// treeBytes is about the memory of the values built so far. If maxTreeBytes is set, they may not take more.
	treeBytes, maxTreeBytes int
	// lazy leaves Unopened what does not fit, instead of failing, and also the later items of long lists.
	// While skipping such a value, the parser checks it and builds nothing.
	lazy, skipping bool
	// items holds the items of the lists that are open, so that each list is allocated once, at its size.
	items []any
}

// These are about what a list's item, an object's member and an object itself take in memory.
const (
	itemBytes   = 32
	memberBytes = 64
	objectBytes = 320
)

func (p *parser) fail(err error) any {
	if p.err == nil {
		p.err = err
	}
	return nil
}

func (p *parser) peek() byte {
	if p.at < len(p.text) {
		return p.text[p.at]
	}
	return 0
}

func (p *parser) skipSpace() {
	for c := p.peek(); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = p.peek() {
		p.at++
	}
}

func (p *parser) take(word string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.text[p.at:], word)
	if found {
		p.at += len(word)
	}
	return found
}

func (p *parser) opensString() bool { return p.peek() == '"' || p.script && p.peek() == '\'' }

func (p *parser) value() any {
	if p.depth++; p.depth > MaxDepth {
		return p.fail(ErrTooDeep)
	}
	p.skipSpace()
	var value any
	switch c := p.peek(); {
	case c == '{', c == '[':
		value = p.container()
	case p.opensString():
		if text := p.string(); !p.skipping {
			value = text
		}
	case c == '-' || isDigit(c):
		value = p.number()
	default:
		value = p.word()
	}
	if p.depth--; p.err != nil {
		return nil
	}
	return value
}

// container reads an object or a list. One that runs out of room is dropped, and returned as text.
func (p *parser) container() (value any) {
	start, bytesBefore, wasSkipping := p.at, p.treeBytes, p.skipping
	if p.peek() == '{' {
		value = p.object()
	} else {
		value = p.list()
	}
	if p.skipping && !wasSkipping {
		p.skipping, p.treeBytes = false, bytesBefore
		return Unopened(p.text[start:p.at])
	}
	return value
}

// fits charges for one more item or member, and reports whether to keep it. If there is no room, the rest of its
// container is skipped.
func (p *parser) fits(bytes int) bool {
	if p.skipping {
		return false
	}
	if p.treeBytes += bytes; p.maxTreeBytes > 0 && p.treeBytes > p.maxTreeBytes {
		if p.skipping = true; !p.lazy {
			p.fail(ErrTooLarge)
		}
	}
	return !p.skipping
}

// unopened reads a value, and leaves it as text if it is an object or a list.
func (p *parser) unopened() any {
	if p.skipSpace(); p.skipping || !opensContainer(p.text[p.at:]) {
		return p.value()
	}
	start := p.at
	p.skipping = true
	p.value()
	p.skipping = false
	return Unopened(p.text[start:p.at])
}

func (p *parser) word() any {
	switch {
	case p.take("true"), p.script && p.take("!0"):
		return true
	case p.take("false"), p.script && p.take("!1"):
		return false
	case p.take("null"), p.script && (p.take("undefined") || p.take("void 0")):
		return nil
	case p.script && p.take("new Date("):
		if moment := p.value(); p.take(")") {
			return dateText(moment)
		}
	}
	return p.fail(ErrMalformed)
}

// more reports whether another item follows, and reads the comma before it or the closing bracket.
func (p *parser) more(first bool, closing string) bool {
	if p.err != nil || p.take(closing) {
		return false
	}
	if !first && !p.take(",") {
		p.fail(ErrMalformed)
		return false
	}
	return !p.script || !p.take(closing)
}

func (p *parser) object() any {
	p.at++
	var object map[string]any
	if !p.skipping {
		object, p.treeBytes = map[string]any{}, p.treeBytes+objectBytes
	}
	for first := true; p.more(first, "}"); first = false {
		key := p.key()
		if !p.take(":") {
			return p.fail(ErrMalformed)
		}
		if value := p.value(); p.fits(memberBytes) {
			object[key] = value
		}
	}
	return object
}

func (p *parser) key() string {
	if p.skipSpace(); p.opensString() {
		return p.string()
	}
	start := p.at
	for p.script && isNameByte(p.peek()) {
		p.at++
	}
	if p.at == start {
		p.fail(ErrMalformed)
	}
	return p.text[start:p.at]
}

func (p *parser) list() any {
	p.at++
	start := len(p.items)
	for first := true; p.more(first, "]"); first = false {
		read := p.value
		if p.lazy && len(p.items)-start >= OpenItems {
			read = p.unopened
		}
		if value := read(); p.fits(itemBytes) {
			p.items = append(p.items, value)
		}
	}
	switch length := len(p.items) - start; {
	case p.skipping && length > 0:
		p.items = slices.Clone(p.items[:start])
		return nil
	case p.skipping:
		return nil
	case length == 0:
		return []any{}
	case length > OpenItems && length > start:
		// Copying the few items before a long list is cheaper than copying the list.
		list := p.items[start:len(p.items):len(p.items)]
		p.items = slices.Clone(p.items[:start])
		return list
	}
	list := slices.Clone(p.items[start:])
	p.items = p.items[:start]
	return list
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (p *parser) digits() {
	if !isDigit(p.peek()) {
		p.fail(ErrMalformed)
	}
	for isDigit(p.peek()) {
		p.at++
	}
}

func (p *parser) number() any {
	start := p.at
	if p.peek() == '-' {
		p.at++
	}
	if p.peek() == '0' {
		p.at++
	} else {
		p.digits()
	}
	if p.peek() == '.' {
		p.at++
		p.digits()
	}
	if p.peek()|0x20 == 'e' {
		if p.at++; p.peek() == '+' || p.peek() == '-' {
			p.at++
		}
		p.digits()
	}
	if p.skipping {
		return nil
	}
	return json.Number(p.text[start:p.at])
}

func (p *parser) string() string {
	quote := p.text[p.at]
	p.at++
	var unescaped []byte
	for start := p.at; p.err == nil; {
		switch c := p.peek(); {
		case c == quote:
			p.at++
			if unescaped == nil {
				return p.text[start : p.at-1]
			}
			return string(append(unescaped, p.text[start:p.at-1]...))
		case c == '\\' && p.skipping:
			p.escape()
		case c == '\\':
			unescaped = append(unescaped, p.text[start:p.at]...)
			unescaped = utf8.AppendRune(unescaped, p.escape())
			start = p.at
		case c < ' ':
			p.fail(ErrMalformed)
		default:
			p.at++
		}
	}
	return ""
}

// escape reads what a backslash begins.
func (p *parser) escape() rune {
	r, size := utf8.DecodeRuneInString(p.text[p.at+1:])
	p.at += 1 + size
	if at := strings.IndexRune(`"\/bfnrt`, r); at >= 0 {
		return rune("\"\\/\b\f\n\r\t"[at])
	}
	switch {
	case r == 'u':
		return p.codePoint()
	case !p.script:
		p.fail(ErrMalformed)
	case r == 'x':
		return p.hex(2)
	}
	return r
}

// codePoint reads the digits of \uXXXX, and the second half of a surrogate pair.
func (p *parser) codePoint() rune {
	r := p.hex(4)
	if !utf16.IsSurrogate(r) || !strings.HasPrefix(p.text[p.at:], `\u`) {
		return r
	}
	second := p.at
	p.at += len(`\u`)
	if r = utf16.DecodeRune(r, p.hex(4)); r == utf8.RuneError {
		p.at = second
	}
	return r
}

func (p *parser) hex(digits int) rune {
	end := min(p.at+digits, len(p.text))
	code, err := strconv.ParseUint(p.text[p.at:end], 16, 16)
	if err != nil {
		p.fail(ErrMalformed)
	}
	p.at = end
	return rune(code)
}
