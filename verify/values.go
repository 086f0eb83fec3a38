package verify

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// The kinds of candidate, from the likeliest to be accepted by the input to the least likely.
const (
	// sameColumn is another record's value of the field that holds the given value.
	sameColumn = iota
	// sameName is in a field of the same name as the given value's, or as the input.
	sameName
	// nearbyWord is a word from a field in which the given value was found.
	nearbyWord
)

// A candidate is a value from the site's own answer that may work as an input.
type candidate struct {
	value string
	kind  int
}

const (
	maxCandidates     = 10
	maxCandidateBytes = 100
	// maxLooked bounds the values that are read from one path.
	maxLooked = 200
)

// Harvest returns other values that the answers suggest for the input name, whose value was given. The likeliest are first.
func Harvest(name, given string, answers ...json.RawMessage) []string {
	var values []string
	for _, o := range harvest(name, given, answers) {
		values = append(values, o.value)
	}
	return values
}

func harvest(name, given string, answers []json.RawMessage) []candidate {
	given = words.Fold(given)
	var candidates []candidate
	for _, answer := range answers {
		found := columnsOf(answer, func(text string) string { return text })
		keys := map[string]bool{keyOf(name): true}
		paths := slices.Sorted(maps.Keys(found))
		for _, path := range paths {
			column := found[path][:min(len(found[path]), maxLooked)]
			at := slices.IndexFunc(found[path], func(text string) bool { return words.Fold(text) == given })
			if at >= 0 {
				keys[keyOf(path)] = true
				candidates = appendCandidates(candidates, kindOfColumn(name, given, path), column)
			}
			candidates = appendCandidates(candidates, sameName, inLinks(column, given))
			candidates = appendCandidates(candidates, nearbyWord, otherWords(column, given))
		}
		for _, path := range paths {
			if keys[keyOf(path)] {
				candidates = appendCandidates(candidates, sameName, found[path][:min(len(found[path]), maxLooked)])
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.kind, b.kind) })
	seen := map[string]bool{given: true, "": true}
	candidates = slices.DeleteFunc(candidates, func(o candidate) bool {
		repeated := seen[words.Fold(o.value)]
		seen[words.Fold(o.value)] = true
		return repeated
	})
	return candidates[:min(len(candidates), maxCandidates)]
}

// kindOfColumn ranks the values of a field that holds the given value. A number may equal a count or a price
// by chance, so it ranks low unless the field is named like the input.
func kindOfColumn(name, given, path string) int {
	if skill.IsNumeral(given) && !strings.HasSuffix(keyOf(name), keyOf(path)) {
		return nearbyWord
	}
	// One record's links, or the texts that it has at one place, are of many kinds: an owner, a name, "Download".
	if strings.Contains(path, "/links/*/") || strings.HasSuffix(path, "/*") && strings.Count(path, "/*") > 1 {
		return sameName
	}
	return sameColumn
}

func keyOf(path string) string {
	path = strings.TrimRight(path, "/*")
	return strings.Join(words.InText(path[strings.LastIndex(path, "/")+1:]), "")
}

func appendCandidates(candidates []candidate, kind int, values []string) []candidate {
	for _, value := range values {
		if len(value) <= maxCandidateBytes && !strings.ContainsAny(value, "\r\n") {
			candidates = append(candidates, candidate{value, kind})
		}
	}
	return candidates
}

// inLinks finds a link that ends in the given value, such as /items/rope, and returns the ends of the links like it.
func inLinks(column []string, given string) []string {
	prefix := ""
	for _, text := range column {
		at := strings.LastIndexAny(text, "/=") + 1
		if end, _ := url.QueryUnescape(text[at:]); at > 0 && words.Fold(end) == given {
			prefix = text[:at]
			break
		}
	}
	var values []string
	for _, text := range column {
		if end, ok := strings.CutPrefix(text, prefix); ok && prefix != "" && !strings.ContainsAny(end, "/?&#") {
			value, _ := url.QueryUnescape(end) // A malformed one is empty, and is dropped.
			values = append(values, value)
		}
	}
	return values
}

// otherWords returns the other words of the texts that a search for given would have found.
func otherWords(column []string, given string) []string {
	var values []string
	for _, text := range column {
		if isAddress(text) || skill.IsNumeral(given) || !words.Holds(text, given) {
			continue
		}
		for _, word := range words.InText(text) {
			isWord := len(word) >= 4 && !strings.ContainsAny(word, "0123456789")
			isNew := !strings.Contains(given, word) && !slices.Contains(values, word)
			if isWord && isNew && len(values) < maxCandidates {
				values = append(values, word)
			}
		}
	}
	return values
}

// isAddress reports whether text is a link or a file's name, whose words are the site's own and no record's.
func isAddress(text string) bool {
	isOneWord := !strings.Contains(text, " ")
	return strings.Contains(text, "://") || strings.HasPrefix(text, "/") || isOneWord && strings.ContainsAny(text, "/?=.")
}

func validCandidates(in skill.Input, candidates []candidate) []candidate {
	return slices.DeleteFunc(candidates, func(o candidate) bool { return in.Check(o.value) != nil })
}

// DecidingInputs returns the inputs that should decide the answer, rather than its order or its length.
func DecidingInputs(s *skill.Skill, inputs map[string]string) []skill.Input {
	var found []skill.Input
	for _, in := range s.Inputs {
		isPaging := s.Paging != nil && (in.Name == s.Paging.Input || in.Name == s.Paging.Size)
		if in.Required || inputs[in.Name] != "" && in.Default == "" && !isPaging {
			found = append(found, in)
		}
	}
	return found
}

func with(inputs map[string]string, name, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, inputs)
	changed[name] = value
	return changed
}
