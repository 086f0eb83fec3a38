package product

import "slices"

// enough is the weight of evidence at which two installations are taken to run one product.
const enough = 4

// evidence weighs what two sets of marks have in common. Only a generator is enough alone. Each other sort is capped
// below that, since one library, one proxy or one habit of naming could supply any amount of it.
type evidence struct{ names, code, response, ids, assets int }

func (e evidence) total() int { return e.names + e.code + e.response + e.ids + e.assets }

// strengthOf is the most evidence that any installation could give for the marks.
func strengthOf(ms marks) int { return evidenceOf(ms, ms).total() }

func evidenceOf(ours, theirs marks) evidence {
	shared := func(kinds ...kind) int { return countShared(keysOf(ours, kinds...), keysOf(theirs, kinds...)) }
	aligned := align(ours.values(asset), theirs.values(asset))
	e := evidence{
		code:     min(3, 2*min(1, shared(global, tag))+max(0, shared(global)+shared(tag)-1)) + min(1, shared(meta)),
		response: min(2, 2*shared(cookie)+shared(header)),
		ids:      min(2, shared(id)),
		assets:   min(3, countOwnAssets(aligned)),
	}
	switch {
	case shared(generator) > 0:
		e.names = enough
	case shared(title) > 0:
		// An empty page has little but its title, so there even a script with a usual name bears it out.
		e.names, e.assets = enough-1, max(e.assets, min(1, len(aligned)))
	case shared(generator, named, title) > 0:
		e.names = enough - 1
	}
	return e
}

// countOwnAssets counts a script and a style of one name once.
func countOwnAssets(aligned []alignment) int {
	stems := map[string]bool{}
	for _, a := range aligned {
		if !isConventional(a.shared) {
			stems[stemOf(a.shared)] = true
		}
	}
	return len(stems)
}

func keysOf(ms marks, kinds ...kind) map[string]bool {
	keys := map[string]bool{}
	for _, m := range ms {
		if slices.Contains(kinds, m.kind) {
			for _, key := range m.keys() {
				keys[key] = true
			}
		}
	}
	return keys
}

func countShared(a, b map[string]bool) (count int) {
	for key := range a {
		if b[key] {
			count++
		}
	}
	return count
}
