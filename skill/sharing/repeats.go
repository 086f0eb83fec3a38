package sharing

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// A withheldIndex recognises withheld values in other text, whatever their letter case, accents, separators or encoding.
// Each value is known by its folded letters and digits, and by its source: its position among the classified values.
type withheldIndex struct {
	whole map[string]int
	// parts are the runs of a value's words that are long enough to be recognised, since prose may name only a part.
	parts map[string]int
	// lengths are those of the keys of whole, so that a search takes no longer for more values.
	lengths []int
}

const (
	// A value shorter than minIndexed is not looked for, since it would be found by chance.
	// One of at least minInWord bytes is also looked for inside longer words.
	minIndexed = 3
	minInWord  = 7
	// maxIndexed is longer than any name or description that learning derives from a value.
	maxIndexed   = 200
	maxPartWords = 4
)

// operand finds the data inside an expression, as in town eq 'Orb', filter[Orb] or town:Orb.
var operand = lazyregexp.New(`['"]([^'"]+)(?:['"]|$)|\[([^\]]+)|[:=]([^\s:=&'"/]+)`)

func (t *withheldIndex) add(value string, source int) {
	if t.whole == nil {
		t.whole, t.parts = map[string]int{}, map[string]int{}
	}
	readings := encoded.Readings(value)
	for _, m := range operand().FindAllStringSubmatch(value, -1) {
		readings = append(readings, encoded.Readings(m[1]+m[2]+m[3])...)
	}
	for _, reading := range readings {
		textWords := foldedWords(lexicon.Name(reading))
		key := strings.Join(textWords, "")
		if _, known := t.whole[key]; known || len(key) < minIndexed || len(reading) > maxIndexed || isFlag(reading) {
			continue
		}
		if t.whole[key] = source; !slices.Contains(t.lengths, len(key)) {
			t.lengths = append(t.lengths, len(key))
		}
		for start := range textWords {
			for end := start + 1; end <= min(len(textWords), start+maxPartWords); end++ {
				if part := strings.Join(textWords[start:end], ""); len(part) >= minInWord {
					t.parts[part] = source
				}
			}
		}
	}
}

// An address spells ö as o or as oe.
var withoutUmlauts = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u")

func foldedWords(text lexicon.Text) []string {
	folded := make([]string, len(text))
	for i, word := range text {
		folded[i] = withoutUmlauts.Replace(word.Folded)
	}
	return folded
}

// find returns the source of a withheld value that the text holds.
func (t withheldIndex) find(text string) (source int, found bool) {
	if len(t.whole) == 0 {
		return 0, false
	}
	for _, reading := range encoded.Readings(text) {
		textWords, isEdge, end := foldedWords(lexicon.Name(reading)), map[int]bool{0: true}, 0
		for _, word := range textWords {
			end += len(word)
			isEdge[end] = true
		}
		joined := strings.Join(textWords, "")
		for _, length := range t.lengths {
			for at := 0; at+length <= len(joined); at++ {
				source, found = t.whole[joined[at:at+length]]
				if found && (length >= minInWord || isEdge[at] && isEdge[at+length]) {
					return source, true
				}
			}
		}
	}
	return 0, false
}

// proseWord is a word, or one character of a script that is written without spaces.
var proseWord = lazyregexp.New(`[` + unspaced + `]|[^` + unspaced + `\P{L}]+|[\pN\pM]+`)

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー`

// replace puts a stand-in wherever prose names a withheld value or a recognisable part of one. The longest match wins.
func (t withheldIndex) replace(prose string, standIn func(source int) string) string {
	spans := proseWord().FindAllStringIndex(prose, -1)
	var out strings.Builder
	done := 0
	for start := 0; start < len(spans) && len(t.whole) > 0; start++ {
		last, source := -1, 0
		if inWord, found := t.find(prose[spans[start][0]:spans[start][1]]); found {
			last, source = start, inWord
		}
		key := ""
		for end := start; end < len(spans) && len(key) < maxIndexed; end++ {
			key += strings.Join(foldedWords(lexicon.Prose(prose[spans[end][0]:spans[end][1]])), "")
			for _, known := range []map[string]int{t.parts, t.whole} {
				if at, found := known[key]; found {
					last, source = end, at
				}
			}
		}
		if last >= 0 {
			out.WriteString(prose[done:spans[start][0]] + standIn(source))
			done, start = spans[last][1], last
		}
	}
	return out.String() + prose[done:]
}
