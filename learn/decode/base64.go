package decode

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// minEncodedInput is the length below which an input could be in decoded text by chance, unless that text is JSON.
const minEncodedInput = 3

// openBase64 decodes the values that the page made by putting an input into base64, alone or inside JSON or other text.
// A value that the site supplied, such as a cursor, is left whole.
func (t *Example) openBase64(r *request, body []byte) {
	for i, s := range r.Slots {
		plain, encoding, ok := fromBase64(s)
		supplied := func(c *Call) bool { return strings.Contains(c.Doc.Text(), strings.TrimRight(s.Value, "=")) }
		isPagesOwn := ok && (t.holdsInput(plain) || s.Place != InHeader && t.isListOfGiven(plain))
		if !isPagesOwn || slices.ContainsFunc(t.Calls, supplied) {
			continue
		}
		switch {
		case s.IsPair():
			r.Slots[i].encoding = encoding
		case s.Place == InPath:
			r.encoded = append(r.encoded, skill.EncodedPart{Segment: s.Nth + 1, As: encoding})
		case s.Place == InJSON && !t.hasDataKeys(string(body)):
			for text := range span.Strings(string(body)) {
				if part := (skill.EncodedPart{Path: text.Pointer, As: encoding}); text.Value == s.Value && !slices.Contains(r.encoded, part) {
					r.encoded = append(r.encoded, part)
				}
			}
		default:
			continue
		}
		r.Slots[i].Value = plain
	}
}

// fromBase64 returns the readable text that a value holds, and its encoding. Many values fit both encodings. In a path
// those are taken for the one that is made for URLs, since the other has slashes.
func fromBase64(s Slot) (plain, encoding string, ok bool) {
	encodings := []string{skill.Base64, skill.Base64URL}
	if s.Place == InPath {
		slices.Reverse(encodings)
	}
	data, _ := base64.RawURLEncoding.DecodeString(toURLAlphabet.Replace(s.Value)) // Encoding it again is the check.
	plain = string(data)
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	if plain == "" || s.Bare || !utf8.ValidString(plain) || strings.ContainsFunc(plain, isControl) {
		return "", "", false
	}
	for _, encoding := range encodings {
		if skill.Encoded(plain, encoding) == s.Value {
			return plain, encoding, true
		}
	}
	return "", "", false
}

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_", "=", "")

func (t *Example) holdsInput(plain string) bool {
	isJSON := strings.ContainsAny(plain, "{[") && json.Valid([]byte(plain))
	return slices.ContainsFunc(t.InputNames(), func(name string) bool {
		if isJSON {
			return strings.Contains(plain, template.JSONText(t.Inputs[name]))
		}
		return len(t.Inputs[name]) >= minEncodedInput && strings.Contains(plain, t.Inputs[name])
	})
}

// isListOfGiven reports whether text is a JSON list of arguments, of which an earlier response gave one, such as an id.
func (t *Example) isListOfGiven(plain string) bool {
	slots, _, _ := JSONSlots(plain)
	return plain[0] == '[' && slices.ContainsFunc(slots, func(s Slot) bool {
		gave := func(c *Call) bool { return strings.Contains("\n"+c.Doc.EncodedText(), "\n"+s.Value+"\n") }
		return len(s.Value) >= minEncodedInput && slices.ContainsFunc(t.Calls, gave)
	})
}

// hasDataKeys reports whether any key of a JSON body is data. A pointer through such a key would fit only this recording.
func (t *Example) hasDataKeys(body string) bool {
	values, _, _ := JSONSlots(body)
	withKeys, _, _ := keyedSlots(body, t.IsDataKey)
	return len(withKeys) > len(values)
}
