package verify

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

var (
	numeral = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	madeUp  = regexp.MustCompile(`^(?i:zq[bcdfghjklmnpqvwxz]{9})$`)
	date    = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

// Nonsense returns a value of the input's type, and in the form of given, that
// no site should know. It is random, so a site cannot be made to expect it. A
// boolean has no nonsense, and gets the opposite of given.
func Nonsense(in skill.Input, given string) string {
	below := func(n int64) int64 {
		drawn, _ := rand.Int(rand.Reader, big.NewInt(n)) // The system's source does not fail.
		return drawn.Int64()
	}
	switch {
	case in.Type == skill.TypeBoolean:
		was, _ := strconv.ParseBool(given)
		return strconv.FormatBool(!was)
	case in.Type != skill.TypeString || numeral.MatchString(given):
		return strconv.FormatInt(900_000_000+below(100_000_000), 10)
	case date.MatchString(given):
		return strconv.FormatInt(2900+below(100), 10) + "-01-17" + given[len("2006-01-02"):]
	default:
		letters := []byte("zq")
		for range 9 {
			letters = append(letters, "bcdfghjklmnpqvwxz"[below(17)])
		}
		return string(letters)
	}
}

// isMadeUp reports whether a text is a word of Nonsense.
func isMadeUp(text string) bool { return madeUp.MatchString(text) }

// opposite returns nonsense from the other end, since a bound far above all rows may change nothing.
func opposite(nonsense string) (string, bool) {
	if date.MatchString(nonsense) {
		return "1" + nonsense[1:], true
	}
	return "-" + nonsense, numeral.MatchString(nonsense)
}

// How likely a harvested value is to be one that the input takes.
const (
	// peer stands where the given value stands in another record.
	peer = iota
	// namesake is in a field of the same name as the given value's, or as the input.
	namesake
	// neighbour is a word from a field in which the given value was found.
	neighbour
)

type offer struct {
	value string
	kind  int
}

const (
	maxOffers     = 10
	maxOfferBytes = 100
	// maxLooked bounds the values that are read from one path.
	maxLooked = 200
)

// Harvest returns other values that the answers offer for the input name, whose value was given. The likeliest are first.
func Harvest(name, given string, answers ...json.RawMessage) []string {
	var values []string
	for _, o := range harvest(name, given, answers) {
		values = append(values, o.value)
	}
	return values
}

func harvest(name, given string, answers []json.RawMessage) []offer {
	given = words.Fold(given)
	var offers []offer
	for _, answer := range answers {
		found := columnsOf(answer, func(text string) string { return text })
		keys := map[string]bool{keyOf(name): true}
		paths := slices.Sorted(maps.Keys(found))
		for _, path := range paths {
			column := found[path][:min(len(found[path]), maxLooked)]
			at := slices.IndexFunc(found[path], func(text string) bool { return words.Fold(text) == given })
			if at >= 0 {
				keys[keyOf(path)] = true
				offers = appendOffers(offers, peerOrChance(name, given, path), column)
			}
			offers = appendOffers(offers, namesake, inLinks(column, given))
			offers = appendOffers(offers, neighbour, besides(column, given))
		}
		for _, path := range paths {
			if keys[keyOf(path)] {
				offers = appendOffers(offers, namesake, found[path][:min(len(found[path]), maxLooked)])
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.kind, b.kind) })
	seen := map[string]bool{given: true, "": true}
	offers = slices.DeleteFunc(offers, func(o offer) bool {
		repeated := seen[words.Fold(o.value)]
		seen[words.Fold(o.value)] = true
		return repeated
	})
	return offers[:min(len(offers), maxOffers)]
}

// peerOrChance allows for a number, which equals many a count or price by chance.
func peerOrChance(name, given, path string) int {
	if numeral.MatchString(given) && !strings.HasSuffix(keyOf(name), keyOf(path)) {
		return neighbour
	}
	return peer
}

func keyOf(path string) string {
	path = strings.TrimRight(path, "/*")
	return strings.Join(words.InText(path[strings.LastIndex(path, "/")+1:]), "")
}

func appendOffers(offers []offer, kind int, values []string) []offer {
	for _, value := range values {
		if len(value) <= maxOfferBytes && !strings.ContainsAny(value, "\r\n") {
			offers = append(offers, offer{value, kind})
		}
	}
	return offers
}

// inLinks returns what other links have at the end, where one link has the given value.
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

// besides returns the other words of the texts that a search for given would have found.
func besides(column []string, given string) []string {
	var values []string
	for _, text := range column {
		if strings.Contains(text, "://") || numeral.MatchString(given) || !words.Holds(text, given) {
			continue
		}
		for _, word := range words.InText(text) {
			if len(word) >= 4 && len(values) < maxOffers && !strings.Contains(given, word) && !slices.Contains(values, word) && !strings.ContainsAny(word, "0123456789") {
				values = append(values, word)
			}
		}
	}
	return values
}

func validOffers(in skill.Input, offers []offer) []offer {
	return slices.DeleteFunc(offers, func(o offer) bool { return in.Check(o.value) != nil })
}

// subjects returns the inputs that should decide the answer, rather than its order or its length.
func subjects(s *skill.Skill, inputs map[string]string) []skill.Input {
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
