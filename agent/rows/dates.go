package rows

import (
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A moment is a date, with as much of the time as was written.
type moment struct {
	at    time.Time
	grain grain
	zoned bool
}

// A grain is the smallest part of a date that was written.
type grain int

const (
	toYear grain = iota
	toMonth
	toDay
	toInstant
)

var (
	clockSyntax = lazyregexp.New(`(?i)(?:T|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)([.,]\d{1,9})?)? ?([ap]\.?m\.?)? ?` +
		`(Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?)?$`)
	weekdayPrefix = lazyregexp.New(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	ordinalSuffix = lazyregexp.New(`(\d)(?:st|nd|rd|th)\b`)
	dateMarks     = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "年", " ", "月", " ", "日", " ", "Sept ", "Sep ")

	plainLayouts = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2"}
	monthLayouts = []string{"Jan 2006", "January 2006"}
	// A year of two digits is read only between slashes, since 1.2.10 is more often a version.
	orderedLayouts = map[string][2]string{dayFirst: {"2 1 2006", "2/1/06"}, monthFirst: {"1 2 2006", "1/2/06"}}
)

const maxDateBytes = 64

// readMoment reads a date, given whether the day or the month comes first where both are numbers.
func readMoment(text, order string) (m moment, ok bool) {
	if len(text) > maxDateBytes {
		return m, false
	}
	text = weekdayPrefix().ReplaceAllString(tidy(text), "")
	clock := clockSyntax().FindStringSubmatch(text)
	if clock != nil {
		text = strings.TrimSuffix(text, clock[0])
	}
	if m, ok = readDay(text, order); !ok || clock == nil {
		return m, ok
	}
	return m.withClock(clock)
}

func readDay(text, order string) (moment, bool) {
	words := tidy(dateMarks.Replace(ordinalSuffix().ReplaceAllString(text, "$1")))
	for _, try := range []struct {
		text    string
		layouts []string
		grain   grain
	}{
		{words, plainLayouts, toDay},
		{words, []string{orderedLayouts[order][0]}, toDay},
		{text, []string{orderedLayouts[order][1]}, toDay},
		{words, monthLayouts, toMonth},
		{text, []string{"2006-01"}, toMonth},
	} {
		for _, layout := range try.layouts {
			if at, err := time.Parse(layout, try.text); err == nil {
				return moment{at: at, grain: try.grain}, true
			}
		}
	}
	return moment{}, false
}

func (m moment) withClock(clock []string) (moment, bool) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // A part that was left out is zero.
		return n
	}
	hour, minute, second := number(clock[1]), number(clock[2]), number(clock[3])
	nanos := number((strings.TrimLeft(clock[4], ".,") + "000000000")[:9])
	if hour > 23 || minute > 59 || second > 60 {
		return m, false
	}
	if half := strings.ToLower(clock[5]); half != "" {
		if hour %= 12; half[0] == 'p' {
			hour += 12
		}
	}
	zone := time.UTC
	if offset := strings.ReplaceAll(strings.TrimLeft(strings.ToUpper(clock[6]), "ZUTCGM"), ":", ""); offset != "" {
		seconds := number(offset[1:3])*3600 + number(offset[3:])*60
		if offset[0] == '-' {
			seconds = -seconds
		}
		zone = time.FixedZone("", seconds)
	}
	at := time.Date(m.at.Year(), m.at.Month(), m.at.Day(), hour, minute, second, nanos, zone)
	return moment{at, toInstant, clock[6] != ""}, true
}

// readUnixTime reads seconds or milliseconds since 1970, for the years from 2001 to 2286.
func readUnixTime(text string) (moment, bool) {
	whole, _, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if len(whole) == len("1000000000") {
		n *= 1000
	}
	return moment{time.UnixMilli(n).UTC(), toInstant, true}, err == nil && n >= 1e12 && n < 1e13
}

// compare goes no finer than the caller's date, so any time on 1 March equals 2024-03-01. Unless both have a time and
// a zone, each is taken as its own clock shows it.
func (m moment) compare(asked moment) int {
	if m.zoned && asked.zoned {
		return m.at.Compare(asked.at)
	}
	layout := [...]string{"2006", "2006-01", time.DateOnly, "2006-01-02 15:04:05.000000000"}[min(m.grain, asked.grain)]
	return strings.Compare(m.at.Format(layout), asked.at.Format(layout))
}
