// Package expect judges answers by the text that a bounty's requester said they must hold.
// The worker, the market and the validators all use it, so they agree on what was met.
package expect

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// Holds reports whether one value in a JSON answer holds text. Keys do not count.
// See In for how the two are compared.
func Holds(answer json.RawMessage, text string) bool {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	var tree any
	wanted := normalise(text)
	return wanted != "" && decoder.Decode(&tree) == nil && anyValueHolds(tree, wanted)
}

func anyValueHolds(node any, wanted string) bool {
	switch node := node.(type) {
	case map[string]any:
		for _, member := range node {
			if anyValueHolds(member, wanted) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(node, func(item any) bool { return anyValueHolds(item, wanted) })
	case string:
		return strings.Contains(normalise(node), wanted)
	case json.Number:
		// A JSON number has no thousands separator, so 1.250 is one and a quarter.
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(node.String(), "-"), ".")
		return wanted == " "+decimal(whole, fraction)+" " || wanted == normalise(node.String())
	case bool:
		return node && wanted == normalise("true") || !node && wanted == normalise("false")
	}
	return false
}

// In reports whether the words and numbers of part stand together in text. Letter case, spacing, punctuation
// and symbols make no difference, and a number is compared by its value:
// "$1,299.50" is in "1299,5 USD", and "12" is not in "120".
func In(text, part string) bool {
	wanted := normalise(part)
	return wanted != "" && strings.Contains(normalise(text), wanted)
}

// Blank reports whether text has no word or number to look for.
func Blank(text string) bool { return normalise(text) == "" }

// Telling reports whether the texts tell the answers apart: some answer lacks the text that is expected of another.
// Otherwise they may be in the site's menu, or the skill may return everything whatever it is asked.
func Telling(answers []json.RawMessage, texts []string) bool {
	return slices.ContainsFunc(answers, func(answer json.RawMessage) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return !Holds(answer, text) })
	})
}

// unspaced are the scripts that are written without spaces. Each of their characters counts as a word.
const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`

var (
	token = lazyregexp.New(`[0-9]+(?:[.,][0-9]+)*|[` + unspaced + `]|[^\s\p{Z}\p{P}\p{S}\p{C}0-9` + unspaced + `]+`)
	// Each has the whole part of a number as its first group, and the fraction as its second.
	numberForms = []func() *regexp.Regexp{
		lazyregexp.New(`^([1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]+))?$`),
		lazyregexp.New(`^([1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,([0-9]+))?$`),
		lazyregexp.New(`^([0-9]+)[.,]([0-9]+)$`),
	}
	separators = strings.NewReplacer(",", "", ".", "")
)

// normalise returns the words and numbers of text with a space around each, or nothing if it has none.
func normalise(text string) string {
	tokens := token().FindAllString(strings.ToLower(norm.NFKC.String(text)), -1)
	if len(tokens) == 0 {
		return ""
	}
	for i, t := range tokens {
		if !strings.ContainsAny(t, ".,") {
			continue
		}
		for _, form := range numberForms {
			if parts := form().FindStringSubmatch(t); parts != nil {
				tokens[i] = decimal(separators.Replace(parts[1]), parts[2])
				break
			}
		}
	}
	return " " + strings.Join(tokens, " ") + " "
}

func decimal(whole, fraction string) string {
	return strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}
