package template

import (
	"errors"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// The filters that read an amount, and write it as 1234.5. They differ only in how they read 1.234 and 1,234.
const (
	DecimalComma = "comma"
	DecimalPoint = "point"
	// PlainAmount refuses an amount whose separator could mark either thousands or decimals.
	PlainAmount = "amount"
)

// accepted says what each filter that reads a date or an amount takes.
var accepted = map[string]string{
	DayFirst:     "a date, as day/month/year or as 2027-07-04",
	MonthFirst:   "a date, as month/day/year or as 2027-07-04",
	PlainDate:    "a date whose day and month cannot be confused, such as 2027-07-04 or 4 July 2027",
	DecimalComma: "an amount with a decimal comma, such as 1.234,50",
	DecimalPoint: "an amount with a decimal point, such as 1,234.50",
	PlainAmount:  "an amount whose separator cannot be misread, such as 1234.50 and not 1.234",
}

// Accepts describes the values that the placeholder takes, if it reads a date or an amount.
func (r Ref) Accepts() string {
	if len(r.Filters) == 0 {
		return ""
	}
	return accepted[r.Filters[0]]
}

var (
	// These match the sign, the whole part and the decimals. Groups of two digits are those of 12,34,567.
	withPoint = lazyregexp.New(`^(-?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[, ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	withComma = lazyregexp.New(`^(-?)(0|[1-9]\d*|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,(\d+))?$`)

	groupSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "'", " ", "’", " ")
	ungrouped   = strings.NewReplacer(",", "", ".", "", " ", "")
)

func readAmount(separator string) filter {
	return func(value string) (string, error) {
		value = groupSpaces.Replace(strings.TrimSpace(value))
		asPoint, asComma := plainNumber(withPoint().FindStringSubmatch(value)), plainNumber(withComma().FindStringSubmatch(value))
		readings := slices.Compact(slices.DeleteFunc([]string{asPoint, asComma}, func(text string) bool { return text == "" }))
		switch {
		case len(readings) == 1:
			return readings[0], nil
		case len(readings) == 2 && separator == DecimalPoint:
			return asPoint, nil
		case len(readings) == 2 && separator == DecimalComma:
			return asComma, nil
		default:
			return "", errors.New("must be " + accepted[separator])
		}
	}
}

func plainNumber(match []string) string {
	if match == nil {
		return ""
	}
	return match[1] + ungrouped.Replace(match[2]) + strings.TrimRight("."+match[3], ".0")
}

var twoDecimals = lazyregexp.New(`^(-?)(\d+)(?:\.(\d\d?))?$`)

// writeAmount makes a filter for an amount that another filter has read. It refuses to round.
func writeAmount(write func(whole, hundredths string) string) filter {
	return func(value string) (string, error) {
		m := twoDecimals().FindStringSubmatch(value)
		if m == nil {
			return "", errors.New("must be an amount with at most two decimals")
		}
		return m[1] + write(m[2], (m[3] + "00")[:2]), nil
	}
}

func inCents(whole, hundredths string) string {
	if cents := strings.TrimLeft(whole+hundredths, "0"); cents != "" {
		return cents
	}
	return "0"
}

func withDecimals(separator string) filter {
	return writeAmount(func(whole, hundredths string) string { return whole + separator + hundredths })
}
