package product

import (
	"errors"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// A Verdict says whether an installation runs the product of a fingerprint.
type Verdict int

const (
	// Unsure means that the pages show too little either way.
	Unsure Verdict = iota
	// Same means that the pages show the product's own marks.
	Same
	// Other means that the pages are plainly another product's.
	Other
)

func (v Verdict) String() string { return [...]string{"unsure", "same", "other"}[v] }

// ErrTooBroad means that unrelated sites could match a fingerprint.
var ErrTooBroad = errors.New("the fingerprint is too broad: it has too few marks that belong to one product")

// CheckBreadth returns ErrTooBroad unless the fingerprint has enough marks of its own to recognise a product by.
func CheckBreadth(p skill.Product) error {
	if strengthOf(parseMarks(p.Marks)) < enough {
		return ErrTooBroad
	}
	return nil
}

// Alike reports whether two fingerprints are of one product.
func Alike(a, b skill.Product) bool {
	ours, theirs := parseMarks(a.Marks), parseMarks(b.Marks)
	return areSame(ours, theirs) && areSame(theirs, ours)
}

// Compare says whether what was seen is the fingerprint's product. Nothing is the Same as a fingerprint that is too
// broad, but a site that names its product is Other to it.
func Compare(p skill.Product, seen Sighting) Verdict {
	ours, theirs := parseMarks(p.Marks), parseMarks(seen.Marks)
	if areSame(ours, theirs) {
		return Same
	}
	if len(ours) == 0 || seen.IsRefusal || shareAWord(ours, theirs) {
		return Unsure
	}
	// A title or a theme may be the installation's own, so the same scripts outweigh any name but a generator.
	if !haveRivalNames(ours, theirs, generator) && haveSameLayout(ours, theirs) {
		return Unsure
	}
	isProduct := strengthOf(theirs) >= enough
	if isProduct && seen.Name != "" && evidenceOf(ours, theirs).total() < enough {
		return Other
	}
	// Any other page is another product's only if it is full of marks, is built in another way or has its own brand.
	isBuiltOtherwise := slices.ContainsFunc(theirs, func(m mark) bool { return m.kind == stack && !slices.Contains(ours, m) })
	hasBrand := len(theirs.own(brand)) > 0
	if (isProduct || isBuiltOtherwise || hasBrand) && strengthOf(ours) >= enough && evidenceOf(ours, theirs).total() == 0 {
		return Other
	}
	return Unsure
}

func areSame(ours, theirs marks) bool {
	shared := evidenceOf(ours, theirs)
	if shared.total() < enough || haveRivalNames(ours, theirs, generator) {
		return false
	}
	if shared.names >= enough-1 {
		return true
	}
	// Without a name, what is shared could be a library that the lists lack. It must be much of what one side shows.
	isFork := shared.names == 0 && haveRivalNames(ours, theirs, generator, named)
	return !isFork && 2*shared.total() > min(strengthOf(ours), strengthOf(theirs))
}

// haveRivalNames reports whether both sides name their product, and no name is on both.
func haveRivalNames(ours, theirs marks, kinds ...kind) bool {
	a, b := ours.own(kinds...), theirs.own(kinds...)
	return len(a) > 0 && len(b) > 0 && len(inBoth(a, b)) == 0
}

// haveSameLayout reports whether most scripts and styles of one side are on the other too.
func haveSameLayout(ours, theirs marks) bool {
	a, b := ours.values(asset), theirs.values(asset)
	return 2*len(align(a, b)) > min(len(a), len(b))
}

// shareAWord reports whether one side's name for its product is anywhere in the other's marks.
func shareAWord(ours, theirs marks) bool {
	mentions := func(names, all marks) bool {
		text := joined(strings.Join(all.values(generator, named, brand, title, global, tag, meta, cookie, header, id, asset), " "))
		words := ownWords(strings.Join(names.values(generator, named, brand, title, global, tag, cookie), " "))
		return slices.ContainsFunc(words, func(word string) bool {
			return len(word) > 3 && !isShared(word) && strings.Contains(text, word)
		})
	}
	return mentions(ours, theirs) || mentions(theirs, ours)
}

// SharesNothing reports whether what was seen has no sign of the fingerprint's product. That alone does not make it
// Other: the page may be thin, or the owner's own.
func SharesNothing(p skill.Product, seen Sighting) bool {
	ours, theirs := parseMarks(p.Marks), parseMarks(seen.Marks)
	shared := evidenceOf(ours, theirs)
	isAsset := func(m mark) bool { return m.kind == asset }
	return shared.total() == 0 && !shareAWord(ours, theirs) && !haveSameLayout(ours, theirs) &&
		len(inBoth(slices.DeleteFunc(ours, isAsset), theirs)) == 0
}
