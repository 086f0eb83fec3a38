// Package sensitive knows what secrets and personal data look like. Learning uses it
// to keep them out of a skill, and the market to look for them again. A name that it does not know proves nothing.
package sensitive

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
)

var (
	longRun       = lazyregexp.New(`[A-Za-z0-9]{12,}`)
	personalNames = words.NewSet(`email mail phone mobile tel address street city zip postcode postal born birth birthday dob ssn
		card iban passport account user username login firstname lastname surname fullname lat lon lng latitude longitude`)
	protocolName = lazyregexp.New(`(?i)^(sha256hash|query_?(id|hash)|doc(ument)?_?id|next-action)$`)
	fullName     = lazyregexp.New(`(?i)^((first|last|full|given|family|display)[_-]?)?name$`)
)

// IsPersonalName reports whether a value under this name is likely to be about a person.
func IsPersonalName(name string) bool { return personalNames.In(name) }

// IsFullName reports whether a value under this name may be what a person is called.
func IsFullName(name string) bool { return fullName().MatchString(name) }

// IsProtocolName reports whether a value under this name is the hash of a stored GraphQL document or of a
// server action.
func IsProtocolName(name string) bool { return protocolName().MatchString(name) }

// HoldsToken reports whether text has a long run that no person would write as a name.
func HoldsToken(text string) bool {
	return slices.ContainsFunc(longRun().FindAllString(text, -1), func(run string) bool { return !isCamelCase(run) })
}

var (
	camelPart = lazyregexp.New(`UUID|HTTPS?|HTML|JSON|URL|URI|API|XML|SQL|CSV|ID|[A-Z]?[a-z]+|[A-Z]+$|\d+`)
	acronym   = lazyregexp.New(`^(HTTPS?|HTML|XML|SQL|CSV)$`)
)

const longestWord = 20

// isCamelCase reports whether a run is words that can be said, with at most one short number.
func isCamelCase(run string) bool {
	parts, numbers := camelPart().FindAllString(run, -1), 0
	for _, part := range parts {
		if part[0] <= '9' {
			if numbers++; numbers > 1 || len(part) > 3 {
				return false
			}
		} else if len(part) < 2 || len(part) > longestWord || !isPronounceable(part) {
			return false
		}
	}
	return strings.Join(parts, "") == run
}

func isPronounceable(word string) bool {
	return strings.ContainsAny(word, "aeiouyAEIOUY") || acronym().MatchString(strings.ToUpper(word))
}

// Programmers' names hold acronyms and versions, and their namespaces hold dates.
var nameHabit = lazyregexp.New(`[A-Z]{2,4}([A-Z][a-z]{2})|V\d\b|/\d{4}-\d\d-\d\d`)

// WithoutNameHabits rewrites what would make a programmer's name look like a token.
func WithoutNameHabits(name string) string { return nameHabit().ReplaceAllString(name, "Api$1") }

var flags = words.NewSet("true false null undefined on off yes no 0 1")

// IsFlag reports whether a value is a switch such as true or off, which says nothing about its user.
// Only lower case counts, since NO and ON may be places.
func IsFlag(value string) bool { return flags[value] }
