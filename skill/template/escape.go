package template

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

type filter func(string) (string, error)

func always(f func(string) string) filter {
	return func(value string) (string, error) { return f(value), nil }
}

func unchanged(value string) (string, error) { return value, nil }

func only(pattern, complaint string) filter {
	allowed := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(value string) (string, error) {
		if !allowed().MatchString(value) {
			return "", errors.New(complaint)
		}
		return value, nil
	}
}

// Unescape decodes a segment of a link. A browser sends a stray % as it is, so such a segment stays the same.
func Unescape(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		return plain
	}
	return segment
}

var filters = withListFilters(map[string]filter{
	"lower":    always(strings.ToLower),
	"upper":    always(strings.ToUpper),
	"url":      always(url.QueryEscape),
	"percent":  always(percentEncode),
	"flight":   always(flightText),
	"json":     always(JSONText),
	"sql":      always(strings.NewReplacer(`'`, `''`).Replace),
	"sqlname":  always(strings.NewReplacer(`"`, `""`).Replace),
	"single":   always(strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace),
	"dashes":   always(func(v string) string { return strings.Join(strings.Fields(v), "-") }),
	"segments": unchanged,
	"nullable": unchanged,
	"word":     only(`^-?[\pL\pN_]+([.:-][\pL\pN_]+)*$`, "must be one word or number"),
	"bare":     only(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$`, "must be a number, true or false"),

	// These ask for something about a file, which only the lookup can answer.
	"content": unchanged, "text": unchanged, "base64": unchanged, "base64url": unchanged, "dataurl": unchanged,
	"size": unchanged, "mediatype": unchanged, "stem": unchanged, "extension": unchanged,

	"unescape":    always(Unescape),
	"underscores": always(func(v string) string { return strings.Join(strings.Fields(v), "_") }),

	DayFirst:   readDate(DayFirst),
	MonthFirst: readDate(MonthFirst),
	PlainDate:  readDate(PlainDate),
	"yyyy":     datePart("2006"),
	"yy":       datePart("06"),
	"mmmm":     datePart("January"),
	"mmm":      datePart("Jan"),
	"mm":       datePart("01"),
	"m":        datePart("1"),
	"dd":       datePart("02"),
	"d":        datePart("2"),
	"yyyymmdd": datePart("20060102"),
	"unix":     unixTime(1),
	"unixms":   unixTime(1000),

	DecimalComma: readAmount(DecimalComma),
	DecimalPoint: readAmount(DecimalPoint),
	PlainAmount:  readAmount(PlainAmount),
	"cents":      writeAmount(inCents),
	"fixed":      withDecimals("."),
	"fixedcomma": withDecimals(","),
})

// Rewords reports whether a filter may change how a value reads, and does not only escape it for its place.
func Rewords(filter string) bool {
	return !slices.Contains([]string{"url", "percent", "flight", "json", "sql", "sqlname", "single"}, filter)
}

var asURIComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// percentEncode spells a value as JavaScript's encodeURIComponent does.
func percentEncode(value string) string { return asURIComponent.Replace(url.QueryEscape(value)) }

// flightText doubles a leading $, which React's server would read as a reference to another argument.
func flightText(value string) string {
	if strings.HasPrefix(value, "$") {
		return "$" + value
	}
	return value
}

// Has reports whether the placeholder names a filter.
func (r Ref) Has(name string) bool { return slices.Contains(r.Filters, name) }

// Apply passes value through the placeholder's filters.
func (r Ref) Apply(value string) (string, error) {
	for _, name := range r.Filters {
		var err error
		if value, err = filters[name](value); err != nil {
			return "", err
		}
	}
	return value, nil
}

// A Place escapes a value for one part of a request.
type Place func(value string, ref Ref) (string, error)

// Plain is for text that its container encodes whole, such as a form field.
func Plain(value string, _ Ref) (string, error) { return value, nil }

// Path keeps a value within its segment, or below it with the segments filter.
func Path(value string, ref Ref) (string, error) {
	segments := strings.Split(value, "/")
	for i, segment := range segments {
		// Escaping the slashes is not enough: many servers decode %2F first, and would then follow "..".
		if value == "" || segment == "." || segment == ".." {
			return "", errors.New(`cannot be empty, "." or ".." in a path`)
		}
		segments[i] = url.PathEscape(segment)
	}
	if ref.Has("segments") {
		return strings.Join(segments, "/"), nil
	}
	return strings.Join(segments, "%2F"), nil
}

// Header refuses what would end a header line.
func Header(value string, _ Ref) (string, error) {
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", errors.New("cannot hold control characters in a header")
	}
	return value, nil
}

// JSON is for the inside of a JSON string. With the nullable filter it writes a whole string, or null for no value.
func JSON(value string, ref Ref) (string, error) {
	switch {
	case !ref.Has("nullable"):
		return JSONText(value), nil
	case value == "":
		return "null", nil
	default:
		return `"` + JSONText(value) + `"`, nil
	}
}

// XML is for XML text and attribute values.
func XML(value string, _ Ref) (string, error) { return XMLText(value), nil }

// JSONText escapes text for the inside of a JSON string.
func JSONText(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return out.String()[1 : out.Len()-2]
}

// XMLText escapes text for XML.
func XMLText(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // A Builder never fails.
	return out.String()
}
