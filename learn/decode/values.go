package decode

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var (
	// AuthScheme matches the word before a header's token, such as "Bearer ".
	AuthScheme = lazyregexp.New(`^[A-Za-z]+ `)
	// KnownSchemes are the words that AuthScheme is known to match.
	KnownSchemes = words.NewSet("basic bearer token jwt oauth apikey key bot")
)

// CommonAccounts are usernames that are also ordinary words of a site's paths.
var CommonAccounts = words.NewSet("admin root user api test demo guest")

// OptionName matches a parameter that sets the order, the page or the page's size.
var OptionName = lazyregexp.New(
	`(?i)^_?(sort([_-]?(by|order))?|order([_-]?by)?|limit|offset|page|size|per[_-]?page|page[_-]?size|max[_-]?results)$`,
)

// ArgumentName finds the name that comes before a value in code, such as word in search(word: "rope").
var ArgumentName = lazyregexp.New(`([A-Za-z_]\w*)\W*$`)

// DateText matches text that holds a date.
var DateText = lazyregexp.New(`\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d{4}|^20\d{6}$`)

// Identifier makes a site's name for a value into a name for an input, a binding or a secret.
func Identifier(name, fallback string) string {
	return fmt.Sprintf("%.*s", skill.MaxDerivedInputName, cmp.Or(skill.InputNameFor(name), fallback))
}

// IsTelling reports whether a secret is long and unusual enough that finding it in a skill proves a leak. A password
// such as "search" could be there by coincidence.
func IsTelling(secret string) bool {
	return len(secret) >= 8 && strings.ContainsFunc(secret, func(r rune) bool { return r < 'a' || r > 'z' })
}

// LastKey returns the last step of a pointer.
func LastKey(path string) string { return path[strings.LastIndex(path, "/")+1:] }

var (
	// UUIDPattern matches a UUID.
	UUIDPattern  = lazyregexp.New(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	idPattern    = lazyregexp.New(`^(\d+|\d{4}-\d\d-\d\d|[A-Za-z]{0,4}[-_]?\d{4,}|[0-9a-f]{7,}\d[0-9a-f]*)(\.[a-z]+)?$`)
	personalText = lazyregexp.New(`[\w.+-]+(@|%40)[\w-]+\.[A-Za-z]{2,}|\d{6,}|\d{4}-\d\d-\d\d|\+\d[\d ()-]{7,}|(?i:[0-9a-f]{8}-[0-9a-f]{4}-)`)

	// IDNames are words in the name of a value that identifies a record.
	IDNames = words.NewSet("id ids uid uuid guid")
	// CursorNames are words in the name of a value that marks the next page.
	CursorNames = words.NewSet("cursor next after continuation")
)

// IsID reports whether a path segment names one thing rather than a route.
func IsID(segment string) bool {
	return idPattern().MatchString(segment) || UUIDPattern().MatchString(segment) || sensitive.HoldsToken(segment) ||
		personalText().MatchString(segment)
}

var (
	shortWord  = lazyregexp.New(`(?i)^(\S{1,64}|[\w.]+ (asc|desc)(, ?[\w.]+( asc| desc)?)*)$`)
	languageOf = words.NewSet("query filter where sql fields select expr")
	buttonName = words.NewSet("submit commit button btn action op do")
	// PlainMedia are the words in the names of headers that only describe the message.
	PlainMedia = words.NewSet("accept content type origin")
)

// IsHarmless reports whether a constant may stay in a skill.
func (s Sample) IsHarmless() bool {
	// A value inside the JSON of a segment is a parameter, and not a part of the route.
	if s.Place == InPath && len(s.Escapes) == 0 {
		return !IsID(s.Value) && !s.Series[0].Example.IsSensitive(s.Value) || (len(s.Value) <= 2 && (len(s.Values) > 1 || s.Name == "api"))
	}
	switch {
	case IsFlagOrEmpty(s.Value), s.isProtocol():
		return true
	case sensitive.IsSecretName(s.Name),
		sensitive.IsPersonalName(s.Name),
		sensitive.IsFullName(s.Name),
		s.Series[0].Example.IsSensitive(s.Value):
		return false
	default:
		return shortWord().MatchString(s.Value) || languageOf.In(s.Name) || (buttonName.In(s.Name) && len(s.Value) <= 40)
	}
}

var epochPattern = lazyregexp.New(`^\d{10}(\d{3}|\.\d+)?$`)

// ReadTime reads a timestamp, and names its unit as the placeholder ${now.UNIT} does. The time is zero for other text.
func ReadTime(value string) (unit string, at time.Time) {
	if at, err := time.Parse(time.RFC3339Nano, value); err == nil {
		return "iso", at
	}
	if !epochPattern().MatchString(value) {
		return "", time.Time{}
	}
	number, _ := strconv.ParseFloat(value, 64) // The pattern admits only numbers.
	switch {
	case strings.Contains(value, "."):
		return "float", time.Unix(int64(math.Round(number)), 0)
	case len(value) == 13:
		return "ms", time.UnixMilli(int64(number))
	default:
		return "s", time.Unix(int64(number), 0)
	}
}

// IsFlagOrEmpty reports whether a value is too plain to be anybody's data, as true and 1 are.
func IsFlagOrEmpty(value string) bool { return value == "" || sensitive.IsFlag(value) }
