package product

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Propose returns the fingerprint of the product that served a guest these pages, or nil if it would be too broad.
func Propose(pages ...*extract.Doc) *skill.Product {
	if p := Sketch(pages...); p != nil && CheckBreadth(*p) == nil {
		return p
	}
	return nil
}

// Sketch is Propose, but also returns a fingerprint that is too broad. Such a one finds no installation, and still
// shows that a site which names its product is another. It is nil if the pages have no marks.
func Sketch(pages ...*extract.Doc) *skill.Product {
	in := survey(pages)
	in.marks = slices.DeleteFunc(in.marks, in.echoesData())
	return in.fingerprint()
}

// echoesData returns a test for marks that repeat a word of the pages' text or addresses, or of their host. Such a
// mark was probably made from this installation's data or name.
func (in installation) echoesData() func(mark) bool {
	data := map[string]bool{}
	for _, p := range in.pages {
		for _, word := range wordsOf(strings.Join([]string{p.text, p.title(), p.URL.Host, p.URL.RawQuery}, " ")) {
			data[word] = true
		}
	}
	for _, c := range in.claims {
		for _, word := range append(wordsOf(c.name), joined(c.name)) {
			delete(data, word)
		}
	}
	return func(m mark) bool {
		return slices.ContainsFunc(ownWords(m.value), func(word string) bool { return data[word] && !isShared(word) })
	}
}

// fingerprint keeps the marks that weigh most, taking from each kind in turn so that a theme cannot replace them all.
func (in installation) fingerprint() *skill.Product {
	pagesWith := map[mark]int{}
	for _, m := range in.marks {
		pagesWith[m]++
	}
	// A plain asset weighs nothing, and is kept to tell the prefix of another installation by.
	useful := slices.DeleteFunc(parseMarks(in.marks.strings()), func(m mark) bool { return m.kind != asset && !m.isOwn() })
	slices.SortStableFunc(useful, func(a, b mark) int {
		return cmp.Or(pagesWith[b]-pagesWith[a], len(b.keys())-len(a.keys()))
	})
	turn, taken := map[mark]int{}, map[kind]int{}
	for _, m := range useful {
		turn[m] = taken[m.kind]
		taken[m.kind]++
	}
	slices.SortStableFunc(useful, func(a, b mark) int { return turn[a] - turn[b] })
	if in.marks = useful[:min(len(useful), skill.MaxMarks)]; len(in.marks) == 0 {
		return nil
	}
	seen := in.sighting()
	return &skill.Product{Name: seen.Name, Version: seen.Version, Prefix: seen.Prefix, Marks: seen.Marks}
}
