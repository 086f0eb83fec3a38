package provenance

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// A source is where personal data was seen. A later one is stronger evidence.
type source int

const (
	nowhere source = iota
	inPage
	inResponse
	inBrowser
	typed
)

func (s source) String() string {
	return [...]string{
		"", "stood in a signed-in page", "came from a signed-in response", "came from a cookie or storage", "was typed",
	}[s]
}

// A sighting is a value's appearance among personal data. It is whole if it matched an entire value there, not a part.
type sighting struct {
	source source
	whole  bool
}

func (s sighting) outweighs(other sighting) bool {
	isSure := func(s sighting) bool { return s.whole && s.source > inPage }
	if isSure(s) != isSure(other) {
		return isSure(s)
	}
	return s.source > other.source
}

// Personal is what one recording shows to be its user's own. A position is the index of a request in the recording.
// Positions keep a response that only repeats a value from counting as the origin of that value.
type Personal struct {
	// data holds whole values and words holds their parts, each with the first position from which it was known.
	data, words map[sourced]int
	// firstUse is the position of the first request that sent a value.
	firstUse map[string]int
}

type sourced struct {
	source source
	key    string
}

// NewPersonal returns an empty Personal.
func NewPersonal() *Personal {
	return &Personal{data: map[sourced]int{}, words: map[sourced]int{}, firstUse: map[string]int{}}
}

// AddTyped notes what the user typed.
func (p *Personal) AddTyped(value string) { p.add(typed, value, 0) }

// AddStored notes the value of a cookie or of web storage, which the request at a position could use.
func (p *Personal) AddStored(value string, position int) { p.add(inBrowser, value, position) }

// AddSent notes that the request at a position sent a value.
func (p *Personal) AddSent(value string, position int) { keepFirst(p.firstUse, keyOf(value), position) }

// Knew reports whether the site could have had a value from the user, in a request up to and including a position.
func (p *Personal) Knew(value string, position int) bool {
	first, sent := p.firstUse[keyOf(value)]
	since, stored := p.data[sourced{inBrowser, keyOf(value)}]
	return sent && first <= position || stored && since <= position
}

// AddResponse notes the response to a signed-in request.
func (p *Personal) AddResponse(doc *extract.Doc, position int) {
	known := position + 1
	tree, isData := doc.Data(doc.Format())
	if doc.Format() == skill.HTML {
		tree, isData = doc.Embedded(), true
		p.addWords(inPage, doc.Text()+" "+doc.Readable(), known)
	}
	if !isData {
		p.addWords(inPage, doc.Text(), known)
	}
	trees := []any{tree}
	for _, view := range doc.Views() {
		// A page's variables hold the site's settings too, so they count only as words of the page.
		if view.Top != "" && doc.Format() != skill.HTML || view.Packing {
			trees = append(trees, view.Root)
		}
	}
	p.AddData(trees, known)
}

// AddData notes a JSON value that the site gave a signed-in user, and that the request at a position could use.
func (p *Personal) AddData(tree any, known int) {
	extract.Walk(tree, "", func(path string, node any) {
		// GraphQL's type names are the schema's, and its documents repeat them.
		if text, ok := extract.Scalar(node); ok && !strings.HasSuffix(path, "/__typename") {
			p.add(inResponse, text, known)
		}
		if members, ok := node.(map[string]any); ok && isKeyedByData(members) {
			for key := range members {
				p.add(inResponse, key, known)
			}
		}
	})
}

// isKeyedByData recognises an object that is a list in all but form: its members are records with the same fields.
func isKeyedByData(members map[string]any) bool {
	var first map[string]any
	for _, member := range members {
		record, ok := member.(map[string]any)
		if first == nil {
			first = record
		}
		if !ok || len(record) == 0 || len(record) != len(first) {
			return false
		}
		for field := range record {
			if _, shared := first[field]; !shared {
				return false
			}
		}
	}
	return len(members) > 1
}

// maxDatumBytes is the size above which a value is a text, of which only words can end up in a request.
const maxDatumBytes = 300

func (p *Personal) add(from source, value string, position int) {
	if first, seen := p.data[sourced{from, keyOf(value)}]; seen && first <= position {
		return
	}
	for _, reading := range encoded.Readings(value) {
		if len(reading) <= maxDatumBytes {
			keepFirst(p.data, sourced{from, keyOf(reading)}, position)
		}
		p.addWords(from, reading, position)
	}
}

func (p *Personal) addWords(from source, text string, position int) {
	for _, word := range lexicon.Prose(text) {
		keepFirst(p.words, sourced{from, word.Folded}, position)
	}
}

func keepFirst[K comparable](positions map[K]int, key K, position int) {
	if first, seen := positions[key]; !seen || position < first {
		positions[key] = position
	}
}

const (
	// A part of a value counts from minPartBytes on, and has at most maxPartWords. Shorter ones match by chance.
	minPartBytes = 4
	maxPartWords = 5
)

// find looks for a value among what was known to the request at a position.
func (p *Personal) find(value string, position int) (best sighting) {
	has := func(in map[sourced]int, from source, key string) bool {
		first, seen := in[sourced{from, key}]
		return seen && key != "" && first <= position
	}
	for _, reading := range encoded.Readings(value) {
		text := lexicon.Prose(reading)
		for from := inPage; from <= typed; from++ {
			isMissing := func(word lexicon.Word) bool { return !has(p.words, from, word.Folded) }
			isDatum := func(part string) bool { return has(p.data, from, part) }
			seen := sighting{source: from, whole: isDatum(keyOf(reading))}
			inText := len(text) > 0 && !slices.ContainsFunc(text, isMissing)
			if (seen.whole || inText || slices.ContainsFunc(partsOf(text), isDatum)) && seen.outweighs(best) {
				best = seen
			}
		}
	}
	return best
}

// keyOf spells a value so that its case, accents and separators do not matter: "Bad Tölz" is "bad-tolz".
func keyOf(value string) string {
	var key strings.Builder
	for _, word := range lexicon.Prose(value) {
		key.WriteString(word.Folded)
	}
	return key.String()
}

// partsOf returns the keys of a text's runs of words.
func partsOf(text lexicon.Text) (parts []string) {
	for start := range text {
		key := ""
		for _, word := range text[start:min(len(text), start+maxPartWords)] {
			if key += word.Folded; len(key) >= minPartBytes {
				parts = append(parts, key)
			}
		}
	}
	return parts
}
