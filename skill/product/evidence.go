package product

import "slices"

// enough is the weight of evidence at which two installations are taken to run one product.
const enough = 4

// fewestFields is how many names of form fields weigh as much as one other mark.
const fewestFields = 3

// evidence weighs what two sets of marks have in common. Only a generator is enough alone. Each other sort is capped
// below that, since one library, one proxy or one habit of naming could supply any amount of it.
type evidence struct{ names, globals, markup, response, ids, fields, assets, ordinary int }

func (e evidence) total() int {
	return e.names + e.globals + e.markup + e.response + e.ids + e.fields + e.assets + e.ordinary
}

// strengthOf is the most evidence that any installation could give for the marks.
func strengthOf(ms marks) int { return evidenceOf(ms, ms).total() }

func evidenceOf(ours, theirs marks) evidence {
	own := func(kinds ...kind) int { return len(inBoth(ours.own(kinds...), theirs.own(kinds...))) }
	aligned := align(ours.values(asset), theirs.values(asset))
	phrases := inBoth(ours.where(mark.isPhrase), theirs.where(mark.isPhrase))
	e := evidence{
		markup:   min(2, own(tag)+own(meta)),
		response: min(2, 2*own(cookie)+own(header)),
		ids:      min(2, own(id)),
		assets:   min(3, countAssets(aligned, rare)),
		// Any two sites may agree on an ordinary name or two. The first counts, and then only every fourth.
		ordinary: min(3, (len(phrases)+countAssets(aligned, plausible)+3)/4),
	}
	if globals := inBoth(ours.own(global), theirs.own(global)); len(globals) > 0 {
		e.globals = min(3, 1+len(globals)+len(globals.where(mark.isLong)))
	}
	switch {
	case own(generator) > 0:
		e.names = enough
	case own(title) > 0:
		// An empty page has little but its title, so there even a script with a usual name bears it out.
		e.names, e.assets = enough-1, max(e.assets, min(1, len(aligned)))
	case own(generator, named, title) > 0:
		// Hosts and agencies take credit too, so an ordinary name does not bear a credit out.
		e.names, e.ordinary = enough-1, 0
	case own(generator, named, title, brand) > 0:
		e.names = enough - 2
	}
	// Two sites may embed one service's form, so fields only bear out a name or a file.
	if e.names > 0 || e.assets > 0 || countAssets(aligned, plausible) > 0 {
		e.fields = min(2, own(field)/fewestFields)
	}
	return e
}

// countAssets counts a script and a style of one name once.
func countAssets(aligned []alignment, r rarity) int {
	stems := map[string]bool{}
	for _, a := range aligned {
		if rarityOf(a.shared) == r {
			stems[stemOf(a.shared)] = true
		}
	}
	return len(stems)
}

func (ms marks) where(keeps func(mark) bool) marks {
	return slices.DeleteFunc(slices.Clone(ms), func(m mark) bool { return !keeps(m) })
}

func (ms marks) own(kinds ...kind) marks {
	return ms.where(func(m mark) bool { return slices.Contains(kinds, m.kind) && m.isOwn() })
}

// inBoth returns one of our marks for each key that they have too.
func inBoth(ours, theirs marks) (both marks) {
	unmatched := map[string]bool{}
	for _, m := range theirs {
		unmatched[m.key()] = true
	}
	for _, m := range ours {
		if key := m.key(); unmatched[key] {
			both, unmatched[key] = append(both, m), false
		}
	}
	return both
}
