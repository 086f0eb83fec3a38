package har

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// A scanner cuts JSON into values for encoding/json, which would otherwise hold
// the largest image in the file several times over. Long strings are set aside
// undecoded, and the longest are passed over.
type scanner struct {
	in *bufio.Reader
	// value is the latest value, with a reference in place of each long string.
	value []byte
	// aside holds those strings, and spans says where. A nil span was too long to keep.
	aside []byte
	spans []*[2]int
}

const (
	longStringBytes = 1 << 20
	// maxStringBytes leaves room for the escapes and the base64 of a body.
	maxStringBytes = 2 * maxBodyBytes
	reference      = "\x00aside "
)

// peek returns the next byte that is not white space.
func (s *scanner) peek() (byte, error) {
	for {
		c, err := s.in.ReadByte()
		if err != nil {
			return 0, err
		}
		if !isSpace(c) {
			return c, s.in.UnreadByte()
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// consume reads the next byte if it is want.
func (s *scanner) consume(want byte) (bool, error) {
	c, err := s.peek()
	if err != nil || c != want {
		return false, err
	}
	_, err = s.in.Discard(1)
	return true, err
}

// each calls read at every item of a list, or at every key of an object.
func (s *scanner) each(opening, closing byte, read func() error) error {
	if opened, err := s.consume(opening); !opened {
		return cmp.Or(err, errNotHAR)
	}
	for first := true; ; first = false {
		if closed, err := s.consume(closing); closed || err != nil {
			return err
		}
		if comma, err := s.consume(','); comma == first {
			return cmp.Or(err, errMalformed)
		}
		if err := read(); err != nil {
			return err
		}
	}
}

// member reads an object, calling read at the named member and passing over the rest.
func (s *scanner) member(name string, read func() error) error {
	found := false
	err := s.each('{', '}', func() error {
		var key string
		if err := s.decode(&key); err != nil {
			return err
		}
		if colon, err := s.consume(':'); !colon {
			return cmp.Or(err, errMalformed)
		}
		if key != name {
			return s.decode(&struct{}{})
		}
		found = true
		return read()
	})
	if err == nil && !found {
		return errNotHAR
	}
	return err
}

// decode reads one value. Exporters disagree on types, so a field of the wrong one stays empty.
func (s *scanner) decode(into any) error {
	if err := s.next(); err != nil {
		return err
	}
	err := json.Unmarshal(s.value, into)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
		return errMalformed
	}
	return nil
}

func (s *scanner) next() error {
	s.value, s.aside, s.spans = s.value[:0], s.aside[:0], s.spans[:0]
	for depth, spaced := 0, false; len(s.value) <= maxEntryBytes; {
		c, err := s.in.ReadByte()
		if err != nil {
			return err
		}
		if depth == 0 && (c == ',' || c == ']' || c == '}') {
			return s.in.UnreadByte()
		}
		if spaced && isSpace(c) {
			continue
		}
		s.value, spaced = append(s.value, c), isSpace(c)
		switch c {
		case '{', '[':
			if depth++; depth > maxDepth {
				return fmt.Errorf("the file nests more than %d levels deep", maxDepth)
			}
		case '}', ']':
			if depth--; depth == 0 {
				return nil
			}
		case '"':
			if err := s.restOfString(); err != nil || depth == 0 {
				return err
			}
		}
	}
	return fmt.Errorf("an entry is larger than %d MiB without its long bodies", maxEntryBytes>>20)
}

func (s *scanner) restOfString() error {
	start, kept := len(s.aside), true
	s.aside = append(s.aside, '"')
	for backslashes, closed := 0, false; !closed; {
		chunk, err := s.in.ReadSlice('"')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		text := bytes.TrimSuffix(chunk, []byte(`"`))
		rest := len(bytes.TrimRight(text, `\`))
		if rest > 0 {
			backslashes = 0
		}
		if backslashes += len(text) - rest; err == nil {
			closed, backslashes = backslashes%2 == 0, 0
		}
		if kept = kept && len(s.aside)-start <= maxStringBytes && len(s.aside) <= maxEntryBytes; kept {
			s.aside = append(s.aside, chunk...)
		}
	}
	if kept && len(s.aside)-start < longStringBytes {
		s.value, s.aside = append(s.value, s.aside[start+1:]...), s.aside[:start]
		return nil
	}
	s.value = fmt.Appendf(s.value, `\u0000%s%d"`, reference[1:], len(s.spans))
	if kept {
		s.spans = append(s.spans, &[2]int{start, len(s.aside)})
	} else {
		s.spans, s.aside = append(s.spans, nil), s.aside[:start]
	}
	return nil
}

// span finds the string that a reference in the latest value stands for.
func (s *scanner) span(text string) (span *[2]int, isReference bool) {
	number, found := strings.CutPrefix(text, reference)
	if !found {
		return nil, false
	}
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n >= len(s.spans) {
		return nil, false
	}
	return s.spans[n], true
}

// whole returns a string of the latest value, however long.
func (s *scanner) whole(text string) (string, error) {
	span, isReference := s.span(text)
	switch {
	case !isReference:
		return text, nil
	case span == nil:
		return "", errTooLarge
	case json.Unmarshal(s.aside[span[0]:span[1]], &text) != nil:
		return "", errUnreadable
	default:
		return text, nil
	}
}

// start returns how a string of the latest value begins, without decoding all of a long one.
func (s *scanner) start(text string) string {
	if span, _ := s.span(text); span != nil {
		return commonEscapes.Replace(string(s.aside[span[0]+1:][:startBytes]))
	}
	return text[:min(len(text), startBytes)]
}

const startBytes = 400

var commonEscapes = strings.NewReplacer(`\"`, `"`, `\/`, `/`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// A sizeLimiter ends a file that unpacks to more than the limit.
type sizeLimiter struct {
	io.Reader
	used int64
}

func (m *sizeLimiter) Read(p []byte) (int, error) {
	if m.used > maxFileBytes {
		return 0, errFileSize
	}
	n, err := m.Reader.Read(p)
	m.used += int64(n)
	return n, err
}
