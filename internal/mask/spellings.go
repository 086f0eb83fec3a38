package mask

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

// A spelling is one way in which a secret may be written.
type spelling struct {
	text string
	// insideWords hides the text even where a letter or digit touches it.
	insideWords bool
	mark        string
}

// A spellingSet holds the spellings of some secrets.
type spellingSet struct {
	// byStart indexes spellings by their first bytes, so that a search is as quick for a thousand secrets as for one.
	byStart map[string][]spelling
	// tooShortToIndex holds what is left of a typed secret that is mostly white space.
	tooShortToIndex []spelling
	firstBytes      [256]bool
}

func (set *spellingSet) addSecret(secret, mark string, insideWords bool) {
	if len(secret) < shortest {
		return
	}
	for _, text := range withURLDecodings(secret) {
		set.add(text, mark, insideWords && text == secret)
		// A page's visible text has each run of white space squeezed to one space.
		set.add(words.Squeeze(text), mark, insideWords && text == secret)
		for _, encoded := range inBase64(text) {
			set.add(encoded, mark, false)
		}
	}
}

func (set *spellingSet) add(text, mark string, insideWords bool) {
	s := spelling{text, insideWords || len(text) >= Distinct, mark}
	switch {
	case len(text) >= shortest:
		if start := text[:shortest]; !slices.Contains(set.byStart[start], s) {
			set.byStart[start] = append(set.byStart[start], s)
		}
	case insideWords && text != "":
		set.tooShortToIndex = append(set.tooShortToIndex, s)
	default:
		return
	}
	set.firstBytes[text[0]] = true
}

// withURLDecodings adds the secret as a server shows a cookie that it has decoded, with or without + as a space.
func withURLDecodings(secret string) []string {
	all := []string{secret}
	for _, decode := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
		if decoded, err := decode(secret); err == nil && !slices.Contains(all, decoded) {
			all = append(all, decoded)
		}
	}
	return all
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
			// The characters at each end also depend on the neighbouring data, so they are left off.
			if own := encoded[(offset*8+5)/6 : (offset+len(secret))*8/6]; len(own) >= Distinct {
				spellings = append(spellings, own)
			}
		}
	}
	return spellings
}

// find returns the secrets in text, and in text with up to the given number of layers of escapes undone.
func (set *spellingSet) find(text string, layers int) (found []match) {
	for i := range len(text) {
		if !set.firstBytes[text[i]] {
			continue
		}
		found = set.appendMatches(found, text, i, set.tooShortToIndex)
		if i+shortest <= len(text) {
			found = set.appendMatches(found, text, i, set.byStart[text[i:i+shortest]])
		}
	}
	if layers == 0 {
		return found
	}
	for _, e := range escapings {
		if plain, offsets := e.undo(text); len(offsets) > 0 {
			for _, m := range set.find(plain, layers-1) {
				found = append(found, match{offsets.original(m.from), offsets.original(m.to), m.mark})
			}
		}
	}
	return found
}

func (set *spellingSet) appendMatches(found []match, text string, at int, candidates []spelling) []match {
	for _, s := range candidates {
		if !strings.HasPrefix(text[at:], s.text) {
			continue
		}
		m := match{at, at + len(s.text), s.mark}
		if (s.insideWords || m.standsAlone(text)) && !m.isInsideMark(text) {
			found = append(found, m)
		}
	}
	return found
}
