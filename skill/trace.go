package skill

import (
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/internal/words"
)

// A trace recognises one withheld value in other text, whatever its letter case, separators or encoding.
type trace struct {
	// source is the value's index in the sorting.
	source int
	words  []string
	// joined is the words without separators.
	joined string
}

const (
	// A value that is shorter than minTraced turns up by chance. From minInWord on, it counts inside a word too.
	minTraced = 3
	minInWord = 7
	// maxTraced is longer than any name or description that learning derives from a value.
	maxTraced = 200
)

// operand finds the data inside an expression, as in town eq 'Orb', filter[Orb] or town:Orb.
var operand = regexp.MustCompile(`['"]([^'"]+)(?:['"]|$)|\[([^\]]+)|[:=]([^\s:=&'"/]+)`)

func tracesOf(value string, source int) (traces []trace) {
	readings := encoded.Readings(value)
	for _, m := range operand.FindAllStringSubmatch(value, -1) {
		readings = append(readings, encoded.Readings(m[1]+m[2]+m[3])...)
	}
	for _, reading := range readings {
		t := trace{source: source, words: words.InText(reading)}
		if t.joined = strings.Join(t.words, ""); len(t.joined) >= minTraced && len(reading) <= maxTraced && !flagValue.MatchString(reading) {
			traces = append(traces, t)
		}
	}
	return traces
}

// spellings is a text in the two forms that traces are looked for in.
type spellings struct{ spaced, joined string }

func spellingsOf(text string) (s spellings) {
	for _, reading := range encoded.Readings(text) {
		plain := words.InText(reading)
		s.spaced += " " + strings.Join(plain, " ") + " / " + strings.Join(words.Of(reading), " ") + " /"
		s.joined += strings.Join(plain, "") + "/"
	}
	return s
}

func (t trace) isIn(text spellings) bool {
	if len(t.joined) >= minInWord || isUnspaced(t.joined) {
		return strings.Contains(text.joined, t.joined)
	}
	return strings.Contains(text.spaced, " "+strings.Join(t.words, " ")+" ") || strings.Contains(text.spaced, " "+t.joined+" ")
}

// isUnspaced is true of the scripts from Thai on, in most of which nothing marks where a word ends.
func isUnspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= 0x0E00 })
}

// replace puts stand in place of the value, and keeps the text around it.
func (t trace) replace(text, stand string) string {
	if !t.isIn(spellingsOf(text)) {
		return text
	}
	const separator = `[^\pL\pN]`
	before, after := "(^|"+separator+")", "($|"+separator+")"
	if len(t.joined) >= minInWord || isUnspaced(t.joined) {
		before, after = "()", "()"
	}
	pattern := regexp.MustCompile("(?i)" + before + strings.Join(strings.Split(t.joined, ""), separator+"*") + after)
	// Twice, since two mentions may share the separator between them.
	for range 2 {
		text = pattern.ReplaceAllString(text, "${1}"+stand+"${2}")
	}
	return text
}
