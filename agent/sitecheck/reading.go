package sitecheck

import (
	"bytes"
	"encoding/json"
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify/readback"
)

const (
	// maxSought is how many letters of the owner's text are looked for, since a list may cut a long one short.
	maxSought = 20
	// minTelling is how many letters a text needs before one more of it on a page is unlikely to be chance.
	minTelling = 4
)

// A reading is what a read-back showed at one moment.
type reading struct {
	// source is the whole result, since a page may hold a value only in its markup. prose leaves the markup out.
	source, prose string
	values        *readback.Values
	given         map[string]string
}

var (
	tag = lazyregexp.New(`</?[a-zA-Z][^<>]*>`)
	// A page is read as text, so its JSON and its scripts still have their escapes.
	escape = lazyregexp.New(`\\(u[0-9a-fA-F]{4}|[nrt\\])`)
)

func newReading(result json.RawMessage, values *readback.Values, given map[string]string) reading {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // A record that is absent has no result, and shows nothing.
	text := escape().ReplaceAllStringFunc(extract.Flatten(value), func(escaped string) string {
		plain, _ := strconv.Unquote(`"` + escaped + `"`) // Half of a surrogate pair is dropped.
		return plain
	})
	return reading{
		source: strings.ToLower(string(result)) + " " + lettersOf(html.UnescapeString(text)),
		prose:  lettersOf(html.UnescapeString(tag().ReplaceAllString(text, ""))),
		values: values, given: given,
	}
}

// lettersOf keeps letters and digits, in lower case, since a site may escape, format or respace the rest.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func (r reading) sought(placeholder string) string {
	letters := []rune(lettersOf(r.values.Fresh(placeholder)))
	return string(letters[:min(len(letters), maxSought)])
}

func (r reading) count(placeholder string) int {
	sought := r.sought(placeholder)
	return strings.Count(r.source, sought) + strings.Count(r.prose, sought)
}

func (r reading) has(placeholder string) bool { return r.count(placeholder) > 0 }

func (r reading) isGiven(placeholder string) bool { return r.given[placeholder] != "" }

func (r reading) isTelling(placeholder string) bool {
	return utf8.RuneCountInString(r.sought(placeholder)) >= minTelling
}
