// Package mask hides known secrets in text, in the spellings that sites give them back in.
//
// It guards against a site that repeats a secret, not one that sets out to
// disguise it: a secret that is split, reversed or hashed is not found.
package mask

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark stands where a secret was.
const Mark = "[from vault]"

// A secret of under Distinct bytes may be part of a word by chance, so it is
// hidden only where it stands alone. One of under shortest bytes is not hidden.
const (
	Distinct = 8
	shortest = 4
)

// A Masker is safe for concurrent use. The nil Masker hides nothing.
type Masker struct {
	// byStart keeps a search as quick for a thousand secrets as for one.
	byStart    map[string][]string
	firstBytes [256]bool
}

// New returns nil if there is nothing to hide.
func New(secrets ...string) *Masker {
	if len(secrets) == 0 {
		return nil
	}
	m := &Masker{byStart: map[string][]string{}}
	for _, secret := range secrets {
		// A page's text has its spaces squeezed.
		for _, spelling := range append(inBase64(secret), secret, strings.Join(strings.Fields(secret), " ")) {
			if len(spelling) >= shortest && !slices.Contains(m.byStart[spelling[:shortest]], spelling) {
				m.byStart[spelling[:shortest]] = append(m.byStart[spelling[:shortest]], spelling)
				m.firstBytes[spelling[0]] = true
			}
		}
	}
	return m
}

// inBase64 spells a secret alone, and at each of the three offsets that it can have in longer data.
func inBase64(secret string) (spellings []string) {
	if len(secret) < shortest {
		return nil
	}
	for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := alphabet.EncodeToString([]byte(secret))
		spellings = append(spellings, whole, strings.TrimRight(whole, "="))
		for offset := range 3 {
			encoded := alphabet.EncodeToString(append(make([]byte, offset), secret...))
			if own := encoded[(offset*8+5)/6 : (offset+len(secret))*8/6]; len(own) >= Distinct {
				spellings = append(spellings, own)
			}
		}
	}
	return spellings
}

type span struct{ from, to int }

// Text returns text with Mark in place of each secret: plain, in base64, or
// under up to two layers of URL, JSON or HTML escapes.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	found := m.find(text, 2)
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var masked strings.Builder
	done := 0
	for _, s := range found {
		if s.from >= done {
			masked.WriteString(text[done:s.from] + Mark)
		}
		done = max(done, s.to)
	}
	return masked.String() + text[done:]
}

func (m *Masker) find(text string, layers int) (found []span) {
	for i := 0; i+shortest <= len(text); i++ {
		if !m.firstBytes[text[i]] {
			continue
		}
		for _, secret := range m.byStart[text[i:i+shortest]] {
			// A secret that is a word of the mark must not be found in text that is masked twice.
			if s := (span{i, i + len(secret)}); strings.HasPrefix(text[i:], secret) && (len(secret) >= Distinct || standsAlone(text, s)) && !inMark(text, s) {
				found = append(found, s)
			}
		}
	}
	if layers == 0 {
		return found
	}
	for _, e := range escapings {
		if plain, shifts := e.undo(text); len(shifts) > 0 {
			for _, s := range m.find(plain, layers-1) {
				found = append(found, span{shifts.original(s.from), shifts.original(s.to)})
			}
		}
	}
	return found
}

func standsAlone(text string, s span) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:s.from])
	after, _ := utf8.DecodeRuneInString(text[s.to:])
	inWord := func(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }
	return !inWord(before) && !inWord(after)
}

func inMark(text string, s span) bool {
	from, to := max(0, s.to-len(Mark)), min(len(text), s.from+len(Mark))
	return from < to && strings.Contains(text[from:to], Mark)
}
