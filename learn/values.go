package learn

import (
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var (
	uuidPattern  = lazyregexp.New(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	idPattern    = lazyregexp.New(`^(\d+|\d{4}-\d\d-\d\d|[A-Za-z]{0,4}[-_]?\d{4,}|[0-9a-f]{7,}\d[0-9a-f]*)(\.[a-z]+)?$`)
	personalText = lazyregexp.New(`[\w.+-]+(@|%40)[\w-]+\.[A-Za-z]{2,}|\d{6,}|\d{4}-\d\d-\d\d|\+\d[\d ()-]{7,}|(?i:[0-9a-f]{8}-[0-9a-f]{4}-)`)

	idNames     = words.NewSet("id ids uid uuid guid")
	cursorNames = words.NewSet("cursor next after continuation")
)

// isID reports whether a path segment names one thing rather than a route.
func isID(segment string) bool {
	return idPattern().MatchString(segment) || uuidPattern().MatchString(segment) || sensitive.HoldsToken(segment) || personalText().MatchString(segment)
}

var (
	shortWord  = lazyregexp.New(`(?i)^(\S{1,64}|[\w.]+ (asc|desc)(, ?[\w.]+( asc| desc)?)*)$`)
	languageOf = words.NewSet("query filter where sql fields select expr")
	buttonName = words.NewSet("submit commit button btn action op do")
	plainMedia = words.NewSet("accept content type origin")
)

// isHarmless reports whether a constant may stay in a skill.
func (s sample) isHarmless() bool {
	if s.place == inPath {
		return !isID(s.value) && !s.track[0].take.isSensitive(s.value) || (len(s.value) <= 2 && (len(s.values) > 1 || s.name == "api"))
	}
	switch {
	case isFlagOrEmpty(s.value), s.isProtocol():
		return true
	case sensitive.IsSecretName(s.name), sensitive.IsPersonalName(s.name), sensitive.IsFullName(s.name), s.track[0].take.isSensitive(s.value):
		return false
	default:
		return shortWord().MatchString(s.value) || languageOf.In(s.name) || (buttonName.In(s.name) && len(s.value) <= 40)
	}
}

const (
	// clockSlack covers a time that the page read when it loaded.
	clockSlack   = 90 * time.Second
	maxTimeShift = 400 * 24 * time.Hour
)

// asTime names the generator for values that lie at one distance from their request's time.
func (s sample) asTime() (string, bool) {
	var names []string
	ok := s.every(func(c *call, value string) bool {
		unit, at := readTime(value)
		shift := at.Sub(c.started)
		rounded := shift.Round(5 * time.Minute)
		if rounded != 0 {
			unit += fmt.Sprintf("%+d", int(rounded.Seconds()))
		}
		names = append(names, unit)
		// A fixed moment stays put while the clock moves, so only the present may be constant.
		return !at.IsZero() && shift.Abs() < maxTimeShift && (shift-rounded).Abs() < clockSlack && (rounded == 0 || s.varies())
	})
	return names[0], ok && allEqual(names)
}

var epochPattern = lazyregexp.New(`^\d{10}(\d{3}|\.\d+)?$`)

func readTime(value string) (unit string, at time.Time) {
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

var (
	randomFraction = lazyregexp.New(`^0\.\d{8,}$`)
	randomColour   = lazyregexp.New(`^#[0-9a-f]{6}(ff)?$`)
	randomHex      = lazyregexp.New(`^[0-9a-f]{16,64}$`)
)

// asRandom names the generator for values that the page made up, and the text around it.
func (s sample) asRandom() (before, name, after string) {
	matches := func(pattern *regexp.Regexp) bool {
		return s.every(func(_ *call, value string) bool { return pattern.MatchString(value) && len(value) == len(s.value) })
	}
	// In a read or a deletion, an id from nowhere is the caller's choice of a thing that exists.
	creates := s.track[0].writes && s.track[0].method != http.MethodDelete && s.track[0].method != http.MethodPatch
	labelsRequest := s.place == inHeader && idNames.In(s.name) || words.NewSet("nonce idempotency request").In(s.name)
	switch {
	case s.every(func(_ *call, value string) bool { return randomFraction().MatchString(value) }) && s.place == inQuery && len(s.name) <= 6 && s.isHarmlessName():
		return "", "fraction", ""
	case (len(s.values) > 1 && !s.varies()) || (!creates && !labelsRequest):
		return "", "", ""
	case matches(uuidPattern()):
		return "", "uuid", ""
	case matches(randomColour()) && s.varies():
		return "#", "hex6", s.value[7:]
	case matches(randomHex()) && labelsRequest:
		return "", "hex" + strconv.Itoa(len(s.value)), ""
	default:
		return "", "", ""
	}
}

func (s sample) isHarmlessName() bool {
	return !sensitive.IsSecretName(s.name) && !sensitive.IsPersonalName(s.name)
}

func isFlagOrEmpty(value string) bool { return value == "" || sensitive.IsFlag(value) }
