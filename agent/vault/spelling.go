package vault

import (
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// respellHosts moves what was saved under a name such as bücher.de to the spelling that is now looked up. If both
// spellings have something, neither is lost: the other one takes its place once it is removed.
func respellHosts[T any](saved map[string]T) {
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		if _, taken := saved[skill.InASCII(name)]; !taken {
			saved[skill.InASCII(name)] = saved[name]
			delete(saved, name)
		}
	}
}
