package cookies

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// maxPairBytes is the longest name and value that a browser keeps.
const maxPairBytes = 4096

// standIn takes the place of a name and value while net/http reads or writes the attributes after them.
const standIn = "n=v"

// ParseSet reads a Set-Cookie line as a browser does. net/http drops a cookie whose name has brackets, or whose value
// has quotes or accents, and it ignores most spellings of a date.
func ParseSet(line string) (*http.Cookie, bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	named, ok := parsePair(pair)
	if !ok || len(named.Name)+len(named.Value) > maxPairBytes {
		return nil, false
	}
	cookie, err := http.ParseSetCookie(standIn + ";" + spacedEquals().ReplaceAllString(attributes, "="))
	if err != nil {
		return nil, false
	}
	cookie.Name, cookie.Value, cookie.Quoted, cookie.Raw = named.Name, named.Value, named.Quoted, line
	cookie.Expires = parseDate(cookie.RawExpires)
	return cookie, true
}

var spacedEquals = lazyregexp.New(`[ \t]*=[ \t]*`)

// parsePair reads name=value. Without an equals sign, the text is the value of a cookie that has no name.
func parsePair(pair string) (*http.Cookie, bool) {
	name, value, hasName := strings.Cut(pair, "=")
	if !hasName {
		name, value = "", name
	}
	name, value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
	hasControl := strings.ContainsFunc(name+value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
	// A nameless cookie with an equals sign would be sent back as if it had a name.
	posesAsNamed := name == "" && strings.Contains(value, "=")
	return Cookie{Name: name, Value: value}.HTTP(), name+value != "" && !hasControl && !posesAsNamed
}

// SetBy returns the cookies that a response's header sets.
func SetBy(header http.Header) (set []*http.Cookie) {
	for _, line := range header.Values("Set-Cookie") {
		if cookie, ok := ParseSet(line); ok {
			set = append(set, cookie)
		}
	}
	return set
}

// SentIn returns the cookies of a request's header.
func SentIn(header http.Header) (sent []*http.Cookie) {
	for _, line := range header.Values("Cookie") {
		for pair := range strings.SplitSeq(line, ";") {
			if cookie, ok := parsePair(pair); ok {
				sent = append(sent, cookie)
			}
		}
	}
	return sent
}

// Pair returns the cookie as a Cookie header holds it.
func Pair(cookie *http.Cookie) string {
	value := cookie.Value
	if cookie.Quoted {
		value = `"` + value + `"`
	}
	if cookie.Name == "" {
		return value
	}
	return cookie.Name + "=" + value
}

// SetLine returns the line that ParseSet reads as this cookie.
func SetLine(cookie *http.Cookie) string {
	attributes := *cookie
	attributes.Name, attributes.Value, _ = strings.Cut(standIn, "=")
	attributes.Quoted = false
	return Pair(cookie) + strings.TrimPrefix(attributes.String(), standIn)
}

var (
	dateToken = lazyregexp.New(`[0-9A-Za-z:]+`)
	clockTime = lazyregexp.New(`^(\d\d?):(\d\d?):(\d\d?)(\D|$)`)
	number    = lazyregexp.New(`^\d+`)
	months    = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// parseDate follows RFC 6265, section 5.1.1, which takes a date's parts in any order. It returns zero for no date.
func parseDate(text string) time.Time {
	var clock []string
	day, month, year := -1, -1, -1
	for _, token := range dateToken().FindAllString(strings.ToLower(text), -1) {
		digits := number().FindString(token)
		value, _ := strconv.Atoi(digits) // It is used only if it has one to four digits.
		switch asClock := clockTime().FindStringSubmatch(token); {
		case clock == nil && asClock != nil:
			clock = asClock
		case day < 0 && digits != "" && len(digits) <= 2:
			day = value
		case month < 0 && digits == "":
			month = slices.Index(months, token[:min(len(token), 3)])
		case year < 0 && len(digits) >= 2 && len(digits) <= 4:
			year = value
		}
	}
	if clock == nil || day < 0 || month < 0 || year < 0 {
		return time.Time{}
	}
	if year < 70 {
		year += 2000
	} else if year < 100 {
		year += 1900
	}
	spelt := strconv.Itoa(year) + " " + strconv.Itoa(month+1) + " " + strconv.Itoa(day) + " " + strings.Join(clock[1:4], " ")
	at, _ := time.Parse("2006 1 2 15 4 5", spelt) // A date that does not exist gives zero.
	return at
}
