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
)

// An escaping is undone one escape at a time, because sites differ in which characters they escape.
type escaping struct {
	starts string
	escape *regexp.Regexp
	plain  func(escape string) string
}

var escapings = []escaping{
	{"%", regexp.MustCompile(`^%[[:xdigit:]]{2}`), fromURL},
	{"%+", regexp.MustCompile(`^(%[[:xdigit:]]{2}|\+)`), fromURL},
	{"&", regexp.MustCompile(`^&#?[[:alnum:]]{1,31};`), html.UnescapeString},
	{`\`, regexp.MustCompile(`^\\(u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[[:punct:]bfnrt])`), fromScript},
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

// shifts give the end of each escape, in the plain text and in the original.
type shifts []shift

type shift struct{ plain, original int }

func (s shifts) original(at int) int {
	after, _ := slices.BinarySearchFunc(s, at+1, func(s shift, at int) int { return cmp.Compare(s.plain, at) })
	if after == 0 {
		return at
	}
	return s[after-1].original + at - s[after-1].plain
}

func (e escaping) undo(text string) (string, shifts) {
	var plain strings.Builder
	var moved shifts
	copied := 0
	for at := 0; ; {
		next := strings.IndexAny(text[at:], e.starts)
		if next < 0 {
			break
		}
		at += next
		escape := e.escape.FindString(text[at:min(len(text), at+40)])
		if escape != "" {
			plain.WriteString(text[copied:at])
			plain.WriteString(e.plain(escape))
			copied = at + len(escape)
			moved = append(moved, shift{plain.Len(), copied})
		}
		at += max(1, len(escape))
	}
	if moved == nil {
		return text, nil
	}
	return plain.String() + text[copied:], moved
}
