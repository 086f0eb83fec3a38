package product

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// Propose returns the fingerprint of the product that served a guest these pages, or nil if it would be too broad.
func Propose(pages ...*extract.Doc) *skill.Product {
	if p := Sketch(Recorded{Guest: pages}); p != nil && CheckBreadth(*p) == nil {
		return p
	}
	return nil
}

// Recorded is the pages of one installation that a browser was given.
type Recorded struct {
	// SignedIn has every page that is not shown to be a guest's.
	Guest, SignedIn []*extract.Doc
	// IsPrivate, if set, reports whether a text holds something of the user's, such as a username.
	IsPrivate func(text string) bool
}

// Sketch is Propose, but also returns a fingerprint that is too broad. Such a one finds no installation, and still
// shows that a site which names its product is another. It is nil if the pages have no marks.
//
// Signed-in pages are read only if the guest's show too little, and give only what a program's makers wrote.
func Sketch(r Recorded) *skill.Product {
	guest := survey(r.Guest)
	p := guest.fingerprint(r.IsPrivate)
	if len(r.SignedIn) == 0 || p != nil && CheckBreadth(*p) == nil {
		return p
	}
	all := survey(slices.Concat(r.Guest, r.SignedIn))
	all.claims = guest.claims
	for _, page := range all.pages[len(guest.pages):] {
		all.claims = append(all.claims, page.makersClaims()...)
	}
	all.marks = slices.DeleteFunc(all.marks, func(m mark) bool { return !slices.Contains(guest.marks, m) && !all.isMakers(m) })
	if p = all.fingerprint(r.IsPrivate); p != nil {
		// A product may show its version to an administrator alone.
		p.Version = guest.version(p.Name)
	}
	return p
}

// isMakers reports whether a mark can hold nothing of an account. A program's variables and elements are named in
// its source. Paths, cookies and ids may be put together for each user, so they may have no word of their own but the
// product's name, and an id of ordinary words, such as "payment-overdue", may still say something.
func (in installation) isMakers(m mark) bool {
	own, isName := ownWords(m.value), in.nameWords()
	isPlain := !slices.ContainsFunc(own, func(word string) bool { return !isName[word] && !isShared(word) })
	switch m.kind {
	case generator, named, brand, title:
		return slices.ContainsFunc(in.claims, func(c claim) bool { return c.mark() == m })
	case global, tag:
		return true
	case id:
		return isPlain && len(own) > 0
	default:
		return isPlain
	}
}

func (in installation) nameWords() words.Set {
	found := words.Set{}
	for _, c := range in.claims {
		for _, word := range append(wordsOf(c.name), joined(c.name)) {
			found[word] = true
		}
	}
	return found
}

// echoesData returns a test for marks that were probably made from this installation's address, name or data: they
// repeat a word of its host, or are of a kind that a server puts together and repeat a word that the pages show.
func (in installation) echoesData() func(mark) bool {
	inHost, inTitle, inText, isName := words.Set{}, words.Set{}, words.Set{}, in.nameWords()
	note := func(set words.Set, text string) {
		for _, word := range wordsOf(text) {
			set[word] = true
		}
	}
	for _, p := range in.pages {
		note(inHost, p.URL.Hostname())
		note(inTitle, p.title()+" "+p.URL.RawQuery)
		note(inText, p.text)
	}
	return func(m mark) bool {
		return slices.ContainsFunc(ownWords(m.value), func(word string) bool {
			isShown := (m.kind == id || m.kind == field) && inText[word] ||
				slices.Contains([]kind{id, field, cookie, asset}, m.kind) && inTitle[word]
			return (inHost[word] || isShown) && !isName[word] && !isShared(word)
		})
	}
}

// withoutLocalFolders keeps the product's part of an asset that is served under a record's own address, as in
// /PROJECT/static/app.js.
func withoutLocalFolders(m mark, isLocal func(mark) bool) mark {
	const minSegments = 2
	for m.kind == asset && isLocal(m) && len(segmentsOf(m.value)) > minSegments {
		m.value = "/" + strings.Join(segmentsOf(m.value)[1:], "/")
	}
	return m
}

// fingerprint keeps the marks that weigh most, taking from each kind in turn so that a theme cannot replace them all.
func (in installation) fingerprint(isPrivate func(text string) bool) *skill.Product {
	if isPrivate == nil {
		isPrivate = func(string) bool { return false }
	}
	if isPrivate(in.prefix) {
		in.prefix = ""
	}
	echoesData := in.echoesData()
	isLocal := func(m mark) bool { return echoesData(m) || isPrivate(m.value) }
	pagesWith, found := map[mark]int{}, slices.Clone(in.marks)
	for i, m := range found {
		found[i] = withoutLocalFolders(m, isLocal)
		pagesWith[found[i]]++
	}
	useful := slices.DeleteFunc(parseMarks(found.strings()), isLocal)
	rank := func(m mark) int {
		if m.isOwn() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(useful, func(a, b mark) int {
		return cmp.Or(rank(b)-rank(a), pagesWith[b]-pagesWith[a])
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
