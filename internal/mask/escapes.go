package mask

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// An escaping is undone one escape at a time, because sites differ in which characters they escape.
type escaping struct {
	starts string
	escape func() *regexp.Regexp
	plain  func(escape string) string
}

const surrogatePair = `u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}`

var escapings = []escaping{
	{"%", lazyregexp.New(`^%[[:xdigit:]]{2}`), fromURL},
	{"%+", lazyregexp.New(`^(%[[:xdigit:]]{2}|\+)`), fromURL},
	{"&", lazyregexp.New(`^&#?[[:alnum:]]{1,31};`), html.UnescapeString},
	{`\`, lazyregexp.New(`^\\(` + surrogatePair + `|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[[:punct:]bfnrt])`), fromScript},
}

func fromURL(escape string) string {
	plain, _ := url.QueryUnescape(escape) // The pattern lets only valid ones through.
	return plain
}

func fromScript(escape string) (plain string) {
	if code, err := strconv.ParseUint(escape[2:], 16, 8); escape[1] == 'x' && err == nil {
		return string(rune(code))
	}
	if json.Unmarshal([]byte(`"`+escape+`"`), &plain) != nil {
		return escape[1:]
	}
	return plain
}

// escapeEnds holds where each escape ends, in the plain text and in the original, so that a place in one can be
// turned into a place in the other.
type escapeEnds []escapeEnd

type escapeEnd struct{ plain, original int }

func (s escapeEnds) original(at int) int {
	after, _ := slices.BinarySearchFunc(s, at+1, func(s escapeEnd, at int) int { return cmp.Compare(s.plain, at) })
	if after == 0 {
		return at
	}
	return s[after-1].original + at - s[after-1].plain
}

func (e escaping) undo(text string) (string, escapeEnds) {
	var plain strings.Builder
	var ends escapeEnds
	copied := 0
	for at := 0; ; {
		next := strings.IndexAny(text[at:], e.starts)
		if next < 0 {
			break
		}
		at += next
		escape := e.escape().FindString(text[at:min(len(text), at+40)])
		if escape != "" {
			plain.WriteString(text[copied:at])
			plain.WriteString(e.plain(escape))
			copied = at + len(escape)
			ends = append(ends, escapeEnd{plain.Len(), copied})
		}
		at += max(1, len(escape))
	}
	if ends == nil {
		return text, nil
	}
	return plain.String() + text[copied:], ends
}
