package words

import (
	"slices"
	"strings"
	"unicode"
)

// HasDigit reports whether text has a digit, as a code or a number has and a word has not.
func HasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// Shape returns the pattern of a code, with A for each run of letters and 9 for each run of digits: "A-9" for R-2383.
func Shape(code string) string {
	return string(slices.Compact([]rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r):
			return 'A'
		case unicode.IsDigit(r):
			return '9'
		default:
			return r
		}
	}, code))))
}

// IsNearMiss reports whether two texts differ as by a slip in typing: in one character, or in two that are neighbours.
func IsNearMiss(a, b string) bool {
	const minLength = 4
	x, y := []rune(a), []rune(b)
	if a == b || max(len(x), len(y)) < minLength {
		return false
	}
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	areSwapped := len(x) == 2 && len(y) == 2 && x[0] == y[1] && x[1] == y[0]
	return areSwapped || max(len(x), len(y)) == 1
}
