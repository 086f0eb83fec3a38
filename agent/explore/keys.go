package explore

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/verify"
)

// markKeys notes that some places of these addresses vary, and names each by the words around it.
func (x *expedition) markKeys(group []lead, places []int, otherwise string) {
	for _, l := range group {
		for _, at := range places {
			r, listing := x.routeOf(l.URL), x.routeOf(l.from.address)
			// Among other names, "repo2" is a name too.
			isOtherKind := func(other lead) bool { return x.routeOf(other.URL)[at].stem != r[at].stem }
			if r[at].noun != "" && (r[at].stem == "" || !slices.ContainsFunc(group, isOtherKind)) {
				continue
			}
			noun := nounOfParameter(r[at].name)
			if noun == "" {
				isLast := at == places[len(places)-1]
				switch {
				case isLast && at > x.fixed && areFiles(group, at) && len(r[:at].keys()) > 0:
					noun = "file"
				case at > x.fixed && r[at-1].noun == "" && !x.isNamedBy(l.from, r[at-1].value):
					noun = r.lastWord(at)
				case isLast && otherwise == "" && len(listing) > x.fixed && listing[len(listing)-1].noun == "":
					noun = listing.lastWord(len(listing))
				case !isLast:
					noun = "owner"
				case otherwise == "":
					noun = cmp.Or(nounOfList(l.Element), nounOfTitle(l.from))
				}
			}
			x.nouns[r.keyOf(at)] = cmp.Or(singular(noun), otherwise, "name")
		}
	}
}

// isNamedBy reports whether a word is a link's whole label in the rows of a page, and so is data.
func (x *expedition) isNamedBy(v *visit, word string) bool {
	if len(v.lists) == 0 {
		return false
	}
	return slices.Contains(v.lists[0].elements.Find("a").Map(labelOf), word)
}

var searchPrefix = lazyregexp.New(`^(search|filter) ?(by )?(\pL{3,}.*)$`)

// nounOfParameter is "tags" for searchtags and for filter_by_tags.
func nounOfParameter(name string) string {
	return searchPrefix().ReplaceAllString(strings.Join(words.Of(name), " "), "$3")
}

// areFiles reports whether most of the links end in a name such as notes.txt.
func areFiles(group []lead, at int) bool {
	files := 0
	for _, l := range group {
		if ending := path.Ext(l.parts[at].value); hasLetters(ending) && len(ending) <= len(".yaml") && !pageExtensions.In(ending) {
			files++
		}
	}
	return 2*files > len(group)
}

// markSharedValues finds a value that a record's page puts after several of the site's words, as "main" is in
// /tool/tree/main, /tool/log/main and /tool/file/main/notes. The page shows it in its title and as a link. It is an
// input though every record here may have the same, since the next record or installation need not.
func (x *expedition) markSharedValues(v *visit, links []verify.Link) {
	if len(x.routeOf(v.address).keys()) == 0 {
		return
	}
	type place struct {
		route
		at int
	}
	title := v.doc.HTML().Find("title").First().Text()
	places, nouns := map[string][]place{}, map[string]string{}
	for _, link := range links {
		r := x.routeOf(link.URL).path()
		for at, p := range r {
			if p.noun != "" || len(r[:at].keys()) == 0 || !words.Holds(title, p.value) {
				continue
			}
			places[p.value] = append(places[p.value], place{r, at})
			if link.Label == p.value {
				nouns[p.value] = cmp.Or(nouns[p.value], nounOfList(link.Element))
			}
		}
	}
	for value, noun := range nouns {
		before := words.Set{}
		for _, p := range places[value] {
			before[p.route[:p.at].String()] = true
		}
		for _, p := range places[value] {
			if len(before) >= samples {
				x.nouns[p.keyOf(p.at)] = cmp.Or(noun, "name")
			}
		}
	}
}
