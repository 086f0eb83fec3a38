package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A screen is the writer through which everything is printed. It writes a character that could steer a terminal, or
// reorder its text, as \uXXXX. JSON can hold such a character only in a string, where that escape means the same, so
// JSON keeps its value. A pipe is treated alike, since its other end is often a terminal.
type screen struct {
	out io.Writer
	mu  sync.Mutex
	// unfinished is the start of a character that the last write cut short.
	unfinished []byte
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := p
	if len(s.unfinished) > 0 {
		text = slices.Concat(s.unfinished, p)
	}
	safe, rest := escapeControls(text)
	s.unfinished = bytes.Clone(rest)
	if _, err := s.out.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}

// escapeControls copies nothing if nothing needs escaping, which matters for a large answer.
func escapeControls(text []byte) (safe, unfinished []byte) {
	copied, at := 0, 0
	for at < len(text) {
		if c := text[at]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			at++
			continue
		}
		if !utf8.FullRune(text[at:]) {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if notUTF8 := r == utf8.RuneError && size == 1; notUTF8 || steersTerminal(r) {
			safe, copied = append(safe, text[copied:at]...), at+size
			if endsLine := bytes.HasPrefix(text[at:], []byte("\r\n")); !endsLine {
				safe = fmt.Appendf(safe, `\u%04x`, r)
			}
		}
		at += size
	}
	if copied == 0 {
		return text[:at], text[at:]
	}
	return append(safe, text[copied:at]...), text[at:]
}

func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
