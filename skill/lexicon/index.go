package lexicon

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// An index is a list, ready for matching.
type index struct {
	// byFirstWord has the longest entries first.
	byFirstWord map[string][]entry
	affixes     []affix
	// joined returns each entry as a program's name may spell it, with nothing, _ or - between its words.
	joined func() []string
}

type entry struct {
	words        Text
	language     string
	keepsAccents bool
}

// An affix is an entry with * at one end.
type affix struct {
	text, language string
	isSuffix       bool
}

func (e entry) standsAt(text Text, at int) bool {
	return at+len(e.words) <= len(text) && slices.EqualFunc(e.words, text[at:at+len(e.words)], func(want, got Word) bool {
		return want.Folded == got.Folded && (!e.keepsAccents || strings.EqualFold(want.Written, got.Written))
	})
}

func newIndex(file string) *index {
	x := &index{byFirstWord: map[string][]entry{}}
	x.joined = sync.OnceValue(x.joinEntries)
	for line := range strings.Lines(file) {
		language, entries, found := strings.Cut(line, ":")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		for _, written := range splitEntries(entries) {
			for _, form := range withEndings(written) {
				x.add(form, language)
				if ascii := inASCII(form); ascii != "" {
					x.add(ascii, language)
				}
			}
		}
	}
	for _, entries := range x.byFirstWord {
		slices.SortStableFunc(entries, func(a, b entry) int { return len(b.words) - len(a.words) })
	}
	return x
}

func (x *index) joinEntries() (joined []string) {
	for _, entries := range x.byFirstWord {
		for _, e := range entries {
			for _, separator := range []string{"", "_", "-"} {
				joined = append(joined, strings.ReplaceAll(Fold(e.words.String()), " ", separator))
			}
		}
	}
	return slices.Compact(joined)
}

func (x *index) add(form, language string) {
	if stem := strings.Trim(form, "*"); stem != form {
		x.affixes = append(x.affixes, affix{text: Fold(stem), language: language, isSuffix: form[0] == '*'})
	} else if words := Prose(form); len(words) > 0 {
		first := words[0].Folded
		x.byFirstWord[first] = append(x.byFirstWord[first], entry{words: words, language: language, keepsAccents: form[0] == '='})
	}
}

// splitEntries cuts a line at the commas that are outside braces.
func splitEntries(line string) []string {
	inBraces := false
	entries := strings.FieldsFunc(line, func(r rune) bool {
		inBraces = r == '{' || inBraces && r != '}'
		return r == ',' && !inBraces
	})
	for i := range entries {
		entries[i] = strings.TrimSpace(entries[i])
	}
	return entries
}

// withEndings turns "sav{e,ing} it" into "save it" and "saving it".
func withEndings(written string) []string {
	before, rest, found := strings.Cut(written, "{")
	if !found {
		return []string{written}
	}
	endings, after, _ := strings.Cut(rest, "}")
	var forms []string
	for ending := range strings.SplitSeq(endings, ",") {
		forms = append(forms, withEndings(before+ending+after)...)
	}
	return forms
}

var transliteration = strings.NewReplacer(
	"ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe",
	"а", "a", "б", "b", "в", "v", "г", "g", "д", "d", "е", "e", "ё", "e", "ж", "zh", "з", "z", "и", "i", "й", "j",
	"к", "k", "л", "l", "м", "m", "н", "n", "о", "o", "п", "p", "р", "r", "с", "s", "т", "t", "у", "u", "ф", "f",
	"х", "h", "ц", "c", "ч", "ch", "ш", "sh", "щ", "shch", "ъ", "", "ы", "y", "ь", "", "э", "e", "ю", "yu", "я", "ya",
	"і", "i", "ї", "i", "є", "e",
)

// shortestTransliteration leaves out spellings so short that they are likely to be another language's word.
const shortestTransliteration = 5

// inASCII returns how an entry is spelt in a URL, if that is more than leaving out its accents.
func inASCII(form string) string {
	if isASCII(form) || form[0] == '=' {
		return ""
	}
	if ascii := transliteration.Replace(form); ascii != form && utf8.RuneCountInString(ascii) >= shortestTransliteration {
		return ascii
	}
	return ""
}
