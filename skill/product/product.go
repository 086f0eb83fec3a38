// Package product recognises the software that a site runs, from what its pages show a guest. It sends no request.
//
// Only marks that belong to one product count. Those of frameworks, libraries, servers and embedded services, and
// names that any programmer might choose, are listed in words/ and weigh nothing.
package product

import (
	"cmp"
	"slices"

	"github.com/wayfare-market/wayfare/skill/extract"
)

// A Sighting is what an installation's pages show.
type Sighting struct {
	// Name and Version are what the pages say of their product, if anything.
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
	// Prefix is the path under which the pages say that they are served.
	Prefix string `json:"prefix,omitempty"`
	// Marks are sorted.
	Marks []string `json:"marks"`
	// IsRefusal means that each page was an error, or a sign-on service's. The marks may then be a gateway's, so they
	// can confirm a product and cannot rule one out.
	IsRefusal bool `json:"is_refusal,omitempty"`
}

// See returns what the pages of one installation show. It ignores responses that are not HTML documents.
func See(pages ...*extract.Doc) Sighting { return survey(pages).sighting() }

// An installation is the pages of one site, and what was read from them.
type installation struct {
	pages  []*page
	prefix string
	// marks has a mark once for each page that shows it.
	marks  marks
	claims []claim
}

func survey(docs []*extract.Doc) installation {
	var in installation
	for _, doc := range docs {
		if p, ok := readPage(doc); ok {
			in.pages, in.prefix = append(in.pages, p), cmp.Or(in.prefix, prefixOf(p))
		}
	}
	if slices.ContainsFunc(in.pages, func(p *page) bool { _, ok := cutFolder(p.URL.EscapedPath(), in.prefix); return !ok }) {
		in.prefix = ""
	}
	for _, p := range in.pages {
		structure := p.structure(in.prefix)
		in.marks, in.claims = append(in.marks, structure...), append(in.claims, p.claims(structure)...)
	}
	for _, c := range in.claims {
		in.marks = append(in.marks, c.mark())
	}
	return in
}

func (in installation) sighting() Sighting {
	seen := Sighting{Name: in.name(), Prefix: in.prefix, Marks: in.marks.strings(), IsRefusal: true}
	seen.Version = in.version(seen.Name)
	for _, p := range in.pages {
		seen.IsRefusal = seen.IsRefusal && p.isGate()
	}
	return seen
}

// name is the most believable of the names that are among the marks.
func (in installation) name() string {
	for _, k := range []kind{generator, named, brand, title} {
		for _, c := range in.claims {
			if c.kind == k && slices.Contains(in.marks, c.mark()) {
				return c.name
			}
		}
	}
	return nameInCode(in.marks)
}

func (in installation) version(name string) string {
	for _, p := range in.pages {
		if version := p.version(name); version != "" {
			return version
		}
	}
	return ""
}
