package logincsv

import (
	"regexp"
	"strings"
	"sync"
)

type damage struct {
	what  string
	shape *regexp.Regexp
}

var damages = sync.OnceValue(func() []damage {
	const month = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	return []damage{
		// A spreadsheet keeps 15 digits of a number.
		{"a rounded number", regexp.MustCompile(`^-?(\d([.,]\d+)?[Ee][+-]\d{2,3}|[1-9]\d{14}0+)$`)},
		{"an error", regexp.MustCompile(`^(#¿?¡?\p{Lu}{3,12}[?!]|#DIV/0!|#N/[AD]|#NV|#{5,}|Err:\d{3})$`)},
		{"a truth value", regexp.MustCompile(`^(TRUE|FALSE|WAHR|FALSCH|VRAI|FAUX|VERDADERO|FALSO)$`)},
		{
			"a date", regexp.MustCompile(`^(\d{1,2}-` + month + `(-\d{2,4})?|` + month +
				`-\d\d|\d{1,2}/\d{1,2}/(\d\d|\d{4})|\d\d\.\d\d\.\d{4}|\d{4}-\d\d-\d\d)( \d\d?:\d\d(:\d\d)?)?$`),
		},
		{"a quoted formula", regexp.MustCompile(`^(=".*"|'[=+@-].*|'\d+)$`)},
		{"garbled text", regexp.MustCompile(`\x{FFFD}|Ã[\x{A0}-\x{BF}]|â€`)},
	}
})

// mangling says how a spreadsheet has evidently damaged a cell, such as by rounding a long number. It is empty if it
// has not. The original value cannot be recovered.
func mangling(cell string) string {
	for _, d := range damages() {
		if d.shape.MatchString(strings.TrimSpace(cell)) {
			return d.what
		}
	}
	return ""
}
