package skill

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
)

// Returning introduces, in a description that learning wrote, the names of the answer's fields.
const Returning = ", returning "

var notInName = lazyregexp.New(`[^a-z0-9]+`)

// NameFor returns the name of a skill with this description.
func NameFor(description string) string {
	const longest = 64
	name := strings.Trim(notInName().ReplaceAllString(strings.ToLower(description), "-"), "-")
	if len(name) > longest {
		name = name[:max(1, strings.LastIndex(name[:longest+1], "-"))]
	}
	return cmp.Or(name, "skill")
}

// MaxDerivedInputName is the length in bytes of the longest name to give an input. It leaves room for a number.
const MaxDerivedInputName = 50

var notInInputName = lazyregexp.New(`[^a-z0-9_]+|^[^a-z]+`)

// InputNameFor turns a site's name for a parameter into a name for an input: "filter[townId]" gives "filter_town_id".
// The result may be empty, or longer than MaxDerivedInputName.
func InputNameFor(parameter string) string {
	return notInInputName().ReplaceAllString(strings.Join(words.Of(parameter), "_"), "")
}

// Names is the set of names that a skill's inputs and bindings have taken.
type Names map[string]bool

// Claim takes and returns the first name of base, base_2, base_3 and so on that is free.
func (taken Names) Claim(base string) string {
	name := base
	for n := 2; taken[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
