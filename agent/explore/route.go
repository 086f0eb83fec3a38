package explore

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
)

// A part is a segment of an address's path, or a parameter of its query.
type part struct {
	// name is empty for a segment.
	name, value string
	// noun is set if the part names a record or a choice, and says of what.
	noun string
	// stem is the word before the value in a segment such as "issue12".
	stem string
}

// A route is an address, with the parts marked that vary between pages of one kind.
type route []part

func paramsOf(address *url.URL) (params []part) {
	for name, values := range address.Query() {
		for _, value := range values {
			params = append(params, part{name: name, value: value})
		}
	}
	slices.SortStableFunc(params, func(a, b part) int { return cmp.Compare(a.name, b.name) })
	return params
}

// partsOf leaves out empty parameters, which choose nothing.
func partsOf(address *url.URL) (r route) {
	for segment := range strings.SplitSeq(address.EscapedPath(), "/") {
		if plain, err := url.PathUnescape(segment); err == nil && plain != "" {
			r = append(r, part{value: plain})
		}
	}
	for _, p := range paramsOf(address) {
		if p.value = strings.TrimSpace(p.value); p.value != "" {
			r = append(r, p)
		}
	}
	return r
}

// spell writes the route, with what blank returns for each part that varies.
func (r route) spell(blank func(at int) string) string {
	var segments, params []string
	for i, p := range r {
		if p.noun != "" {
			p.value = p.stem + blank(i)
		}
		if p.name == "" {
			segments = append(segments, p.value)
		} else {
			params = append(params, p.name+"="+p.value)
		}
	}
	return strings.TrimSuffix("/"+strings.Join(segments, "/")+"?"+strings.Join(params, "&"), "?")
}

// String is the same for all the pages of one kind.
func (r route) String() string { return r.spell(func(int) string { return "*" }) }

func (r route) path() route {
	return slices.DeleteFunc(slices.Clone(r), func(p part) bool { return p.name != "" })
}

// keys returns the places of the parts that vary.
func (r route) keys() (places []int) {
	for i, p := range r {
		if p.noun != "" {
			places = append(places, i)
		}
	}
	return places
}

// fillerSegments say that an address is a page, and not of what.
var fillerSegments = words.NewSet("index detail details view show web app list all")

// lastWord returns the last fixed segment before a place, without its extension.
func (r route) lastWord(before int) string {
	for _, p := range slices.Backward(r[:before]) {
		word, _, _ := strings.Cut(p.value, ".")
		if p.name == "" && p.noun == "" && hasLetters(word) && !fillerSegments[strings.ToLower(word)] && len(word) > 1 {
			return word
		}
	}
	return ""
}

// idPattern matches a number, a date or a hash, which vary wherever they stand in a path.
var idPattern = lazyregexp.New(`^(\d[\d.-]*|[0-9a-f-]{20,})$`)

// keyOf identifies a place by all that comes before it, and for a segment by its value too.
// So /explore stays a section though /mara and /jon are users.
func (r route) keyOf(at int) string {
	if r[at].name != "" {
		return r.path().String() + "?" + r[at].name
	}
	return r[:at+1].spell(func(i int) string { return r[i].value })
}

// routeOf marks the parts of an address that are known by now to vary.
func (a *atlas) routeOf(address *url.URL) route {
	r := partsOf(address)
	for i := range r {
		r[i].noun = a.nouns[r.keyOf(i)]
		if r[i].noun == "" && r[i].name == "" && i >= a.fixed && idPattern().MatchString(r[i].value) {
			r[i].noun = cmp.Or(singular(r.lastWord(i)), "id")
		}
		if place, stem, number := a.numbered(r, i); len(a.numbers[place]) > 1 {
			r[i] = part{value: number, noun: singular(stem), stem: stem}
		}
	}
	return r
}

var numberedWord = lazyregexp.New(`^([a-zA-Z]{3,}[-_]?)(\d+)$`)

// numbered takes apart a segment such as "issue12" that is not known to vary as a whole. place is the same for all
// its numbers, and is empty for any other part.
func (a *atlas) numbered(r route, at int) (place, stem, number string) {
	found := numberedWord().FindStringSubmatch(r[at].value)
	if found == nil || r[at].name != "" || r[at].noun != "" || at < a.fixed {
		return "", "", ""
	}
	return r[:at].String() + "/" + found[1], found[1], found[2]
}

// noteNumbers lets a word that has been seen with two numbers, even on two pages, be known as a kind of record.
func (a *atlas) noteNumbers(address *url.URL) {
	r := a.routeOf(address)
	for at := range r {
		if place, _, number := a.numbered(r, at); place != "" && !slices.Contains(a.numbers[place], number) {
			a.numbers[place] = append(a.numbers[place], number)
		}
	}
}

// distance counts the places in which two routes of one kind differ.
func (r route) distance(other route) (count int) {
	for i := range min(len(r), len(other)) {
		if r[i].value != other[i].value {
			count++
		}
	}
	return count
}
