// Package mask hides known secrets in text, in each spelling that a site may repeat them in.
//
// It guards against a site that repeats a secret, not one that sets out to
// disguise it: a secret that is split, reversed or hashed is not found.
package mask

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Mark replaces a secret that was given to [New].
	Mark = "[from vault]"
	// TypedMark replaces a secret that was given to [Typed].
	TypedMark = "[secret]"
)

const (
	// Distinct is the length in bytes from which a secret is unlikely to be part of a word by chance.
	// [New] hides a shorter secret only where it stands alone.
	Distinct = 8
	// shortest is the length in bytes below which a secret is not hidden. It would be
	// found all over any page, and the places of the marks would then give it away.
	shortest = 4
	// maxEscapeLayers allows for a URL inside JSON, for example.
	maxEscapeLayers = 2
)

// A Masker is safe for concurrent use. The nil Masker hides nothing.
type Masker struct{ sets []*spellingSet }

// New returns a Masker for saved secrets and session tokens, or nil if there is nothing to hide.
func New(secrets ...string) *Masker { return newMasker(Mark, false, secrets) }

// Typed returns a Masker for what was typed into password, card and one-time-code fields.
// Unlike [New], it hides a short secret even inside a longer word, such as 4821 in "PIN4821".
func Typed(secrets ...string) *Masker { return newMasker(TypedMark, true, secrets) }

// Replacing returns a Masker that writes each secret's own stand-in, and no mark. Of two that start together, the longer
// is taken.
func Replacing(standIns map[string]string) *Masker {
	set := &spellingSet{byStart: map[string][]spelling{}}
	for _, secret := range slices.SortedFunc(maps.Keys(standIns), func(a, b string) int { return len(b) - len(a) }) {
		set.addSecret(secret, standIns[secret], false)
	}
	return &Masker{sets: []*spellingSet{set}}
}

func newMasker(mark string, insideWords bool, secrets []string) *Masker {
	if len(secrets) == 0 {
		return nil
	}
	set := &spellingSet{byStart: map[string][]spelling{}}
	for _, secret := range secrets {
		set.addSecret(secret, mark, insideWords)
	}
	return &Masker{sets: []*spellingSet{set}}
}

// Join returns a Masker that hides what any of maskers hides. It searches the text once, so that replacing
// one secret cannot break up another that overlaps it. Where two start together, the first masker's mark is used.
func Join(maskers ...*Masker) *Masker {
	var sets []*spellingSet
	for _, m := range maskers {
		if m != nil {
			sets = append(sets, m.sets...)
		}
	}
	if sets == nil {
		return nil
	}
	return &Masker{sets: sets}
}

// A match is the place of a secret in a text.
type match struct {
	from, to int
	mark     string
}

// Text returns text with a mark in place of each secret: plain, URL-decoded, in base64, or under up to two
// layers of URL, JSON or HTML escapes. Mask a text before cutting it short, since half a secret is not recognised.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	var found []match
	for _, set := range m.sets {
		found = append(found, set.find(text, maxEscapeLayers)...)
	}
	if len(found) == 0 {
		return text
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Compare(a.from, b.from) })
	var masked strings.Builder
	done := 0
	for _, secret := range found {
		if secret.from >= done {
			masked.WriteString(text[done:secret.from] + secret.mark)
		}
		done = max(done, secret.to)
	}
	return masked.String() + text[done:]
}

// Finds reports whether text holds a secret.
func (m *Masker) Finds(text string) bool { return m.Text(text) != text }

// Error returns an error whose message is masked. [errors.Is] and [errors.As] still find err in it.
func (m *Masker) Error(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{m.Text(err.Error()), err}
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }

func (m match) standsAlone(text string) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:m.from])
	after, _ := utf8.DecodeRuneInString(text[m.to:])
	inWord := func(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Digit) }
	return !inWord(before) && !inWord(after)
}

// isInsideMark keeps a secret such as "vault" from being found in the marks of a text that is masked twice.
func (m match) isInsideMark(text string) bool {
	return slices.ContainsFunc([]string{Mark, TypedMark}, func(mark string) bool {
		from, to := max(0, m.to-len(mark)), min(len(text), m.from+len(mark))
		return from < to && strings.Contains(text[from:to], mark)
	})
}
