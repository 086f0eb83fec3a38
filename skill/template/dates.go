package template

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// The filters that read a date, and write it as 2027-07-04. They differ only in how they read 04/07/2027.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
	// PlainDate refuses a date whose day and month could be swapped.
	PlainDate = "date"
)

var (
	dateToken = lazyregexp.New(`\d+|\pL+`)
	// dateFillers are the words that a date may have besides its parts, as in "4th of July" and "4 de julio de 2027".
	dateFillers = strings.Fields("st nd rd th of de del er º 年 月 日 년 월 일")
	// monthNames are in English, German, French, Spanish, Italian, Portuguese and Dutch.
	monthNames = [12]string{
		"january januar jänner janvier enero gennaio janeiro januari",
		"february februar février fevrier febrero febbraio fevereiro februari",
		"march märz maerz mrz mars marzo março maart mrt",
		"april avril abril aprile",
		"may mai mayo maggio maio mei",
		"june juni juin junio giugno junho",
		"july juli juillet julio luglio julho",
		"august août aout agosto augustus",
		"september septembre septiembre settembre setembro",
		"october oktober octobre octubre ottobre outubro",
		"november novembre noviembre novembro",
		"december dezember décembre decembre diciembre dicembre dezembro",
	}
)

// monthNamed returns the one month whose name begins with word, or zero.
func monthNamed(word string) (month int) {
	for i, names := range monthNames {
		if len(word) >= 3 && strings.Contains(" "+names, " "+word) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

func readDate(order string) filter {
	return func(value string) (string, error) {
		if days := dateReadings(value, order); len(days) == 1 {
			return days[0].Format(time.DateOnly), nil
		}
		return "", errors.New("must be " + accepted[order])
	}
}

// dateReadings returns each day that text may mean.
func dateReadings(text, order string) (days []time.Time) {
	const longestDate = 60
	if len(text) > longestDate {
		return nil
	}
	var numbers []string
	named := 0
	for _, token := range dateToken().FindAllString(strings.ToLower(text), -1) {
		switch {
		case token[0] <= '9':
			numbers = append(numbers, token)
		case slices.Contains(dateFillers, token):
		case named == 0 && monthNamed(token) != 0:
			named = monthNamed(token)
		default:
			return nil
		}
	}
	add := func(year, month, day string) {
		at, err := time.Parse("2006 1 2", year+" "+month+" "+day)
		if err == nil && !slices.ContainsFunc(days, at.Equal) {
			days = append(days, at)
		}
	}
	switch {
	case named != 0 && len(numbers) == 2:
		// Only one of the two can be the year, which has four digits.
		add(numbers[0], strconv.Itoa(named), numbers[1])
		add(numbers[1], strconv.Itoa(named), numbers[0])
	case named == 0 && len(numbers) == 3:
		add(numbers[0], numbers[1], numbers[2])
		if order != MonthFirst {
			add(numbers[2], numbers[1], numbers[0])
		}
		if order != DayFirst {
			add(numbers[2], numbers[0], numbers[1])
		}
	}
	return days
}

// writeDate makes a filter for a date that another filter has read.
func writeDate(write func(time.Time) string) filter {
	return func(value string) (string, error) {
		at, err := time.Parse(time.DateOnly, value)
		if err != nil {
			return "", errors.New("must be a date such as 2027-07-04")
		}
		return write(at), nil
	}
}

func datePart(layout string) filter {
	return writeDate(func(at time.Time) string { return at.Format(layout) })
}

func unixTime(perSecond int64) filter {
	return writeDate(func(at time.Time) string { return strconv.FormatInt(at.Unix()*perSecond, 10) })
}
