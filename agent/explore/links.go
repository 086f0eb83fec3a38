package explore

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	maxSegments = 10
	// A group of more links than maxSections is of records, whatever their pages look like.
	maxSections = 12
	// Pages are of one kind if they share this much of their markup. A menu mostly leads to pages of several kinds.
	alikeInContent, alikeInMenu = 0.55, 0.9
)

var fileExtensions = words.NewSet("pdf zip gz tgz tar bz2 xz 7z bundle png jpg jpeg gif svg webp ico mp3 mp4 webm " +
	"css csv tsv json xml rss atom ics txt doc docx xls xlsx exe dmg iso db diff patch")

var errTrap = skip(CodeTrap, "it is another page, order or combination of the same things, or lies too deep")

// A lead is a link that may be followed.
type lead struct {
	verify.Link
	from  *visit
	parts route
	// chooses names the one parameter in which the link differs from its like.
	chooses string
}

// followLinks sorts a page's links into records, sections and those to leave alone, and queues the first two.
func (x *expedition) followLinks(ctx context.Context, v *visit, links []verify.Link) {
	var places []string
	groups := map[string][]lead{}
	for _, link := range links {
		address := *link.URL
		address.Fragment, address.RawFragment, link.URL = "", "", &address
		l := lead{Link: link, from: v, parts: partsOf(link.URL)}
		isFile := fileExtensions[strings.ToLower(strings.TrimPrefix(path.Ext(address.Path), "."))]
		if isFile || strings.HasPrefix(link.Element.AttrOr("href", ""), "#") || isDownload(link) {
			continue
		}
		if originOf(l.URL) == x.gate.origin {
			x.noteNumbers(l.URL)
		}
		place := placeOf(link.Element)
		for _, p := range l.parts {
			place += "/" + p.name
		}
		if groups[place] == nil {
			places = append(places, place)
		}
		groups[place] = append(groups[place], l)
	}
	x.markSharedValues(v, links)
	before := len(x.queue)
	for _, place := range places {
		x.followGroup(ctx, groups[place])
	}
	for i := before; i < len(x.queue); i++ {
		x.dropOtherChoices(&x.queue[i])
	}
}

func isDownload(link verify.Link) bool {
	return link.Element.Is("[download]") || strings.HasPrefix(words.Fold(link.Label), "download ")
}

// dropOtherChoices leaves a filter's link with its own choice alone, so that filters are never combined.
func (x *expedition) dropOtherChoices(l *lead) {
	if l.chooses == "" || l.URL.Path != l.from.doc.URL.Path || len(l.from.lists) == 0 {
		return
	}
	address, query := *l.URL, l.URL.Query()
	for _, p := range x.routeOf(l.URL) {
		if p.name != "" && p.name != l.chooses && (p.noun != "" || arranges(p)) {
			query.Del(p.name)
			address.RawQuery = query.Encode()
		}
	}
	l.URL, l.parts = &address, partsOf(&address)
}

// followGroup takes links that stand at one place in the markup, and have addresses of one form.
func (x *expedition) followGroup(ctx context.Context, all []lead) {
	seen := words.Set{}
	group := slices.DeleteFunc(slices.Clone(all), func(l lead) bool {
		known := seen[l.URL.RequestURI()]
		seen[l.URL.RequestURI()] = true
		return known
	})
	inMenu := isFurniture(group[0].Element)
	if len(group) == 1 {
		l := group[0]
		// A name that each row repeats, such as its owner's, is a record's though the site may have only that one.
		last := len(l.parts) - 1
		if len(all) > 1 && !inMenu && last >= x.fixed && l.parts[last].name == "" && l.Label == l.parts[last].value {
			x.markKeys(group, []int{last}, "owner")
		}
		x.followLone(ctx, l, inMenu)
		return
	}
	varying := varyingPlaces(group)
	if len(varying) == 0 {
		x.followLone(ctx, group[0], inMenu)
		return
	}
	if isRowOfNumbers(group, varying) {
		x.passOverLink(group[0], varying, errTrap)
		return
	}
	if err := checkNamesRecords(group, varying); err != nil {
		x.passOverLink(group[0], varying, err)
		return
	}
	allowed := slices.DeleteFunc(slices.Clone(group), func(l lead) bool {
		err := x.checkLead(ctx, l)
		if err != nil && inMenu {
			x.passOverLink(l, nil, err)
		} else if err != nil {
			x.passOverLink(l, varying, err)
		}
		return err != nil
	})
	if len(allowed) == 0 {
		return
	}
	if len(allowed) > 1 && x.areOneKind(ctx, allowed, varying, inMenu) {
		x.markKeys(allowed, varying, "")
		for _, l := range allowed {
			if len(varying) == 1 {
				l.chooses = l.parts[varying[0]].name
			}
			x.queue = append(x.queue, l)
		}
		return
	}
	for _, first := range allowed {
		value := first.parts[varying[0]].value
		if !seen["="+value] {
			seen["="+value] = true
			x.followGroup(ctx, slices.DeleteFunc(slices.Clone(allowed), func(l lead) bool { return l.parts[varying[0]].value != value }))
		}
	}
}

func varyingPlaces(group []lead) (places []int) {
	for i, p := range group[0].parts {
		if slices.ContainsFunc(group, func(l lead) bool { return l.parts[i].value != p.value }) {
			places = append(places, i)
		}
	}
	return places
}

// checkNamesRecords knows links that act on a record in any language: they have one label, or only a sign such as ✕,
// or they follow the record's own link with a word that they all share.
func checkNamesRecords(group []lead, varying []int) error {
	if isPermalink(group[0]) && isPermalink(group[1]) {
		return nil
	}
	labels, shared := words.Set{}, map[string]int{}
	for _, l := range group {
		names := hasLetters(l.Label) || slices.ContainsFunc(varying, func(at int) bool {
			return words.NewSet(l.Label)[l.parts[at].value]
		})
		if names {
			labels[words.Fold(l.Label)] = true
		}
		for word := range words.NewSet(l.Label) {
			shared[word]++
		}
	}
	sharesWord := false
	for word, count := range shared {
		sharesWord = sharesWord || count == len(group) && hasLetters(word)
	}
	first := group[0].Element
	row := first.ParentsUntilSelection(first.Parents().HasSelection(group[1].Element)).Last()
	leadsRow := row.Length() == 0 || row.Find("a[href]").First().AttrOr("href", "") == first.AttrOr("href", "") ||
		first.Closest("h2, h3, h4").Length() > 0
	if len(labels) < 2 || sharesWord && !leadsRow {
		return skip(CodeMayWrite, "its links are not labelled with their records' names, so they may act on those")
	}
	return nil
}

func isPermalink(l lead) bool {
	return l.Element.Is("[rel~=bookmark]") || words.Holds(l.Label, "permalink")
}

// followLone takes a link that has no like beside it.
func (x *expedition) followLone(ctx context.Context, l lead, inMenu bool) {
	r := x.routeOf(l.URL)
	keys, params := r.keys(), len(r)-len(r.path())
	endsInKey := len(keys) > 0 && keys[len(keys)-1] == len(r)-1 && (params == 0 || params == 1 && len(keys) == 1)
	namesItself := endsInKey && words.Holds(l.Label, r[len(r)-1].value)
	hasID := slices.ContainsFunc(r, func(p part) bool { return p.name != "" && words.HasDigit(p.value) })
	// A record's tabs show more of it. Its other links, and those in its drop-down menus, may act on it.
	isTab := inMenu && l.Element.Closest("[class*=dropdown], [role=menu]").Length() == 0
	err := x.checkLead(ctx, l)
	switch {
	case err != nil:
	case namesItself:
	case !hasLetters(l.Label) || isIcon(l) && l.Element.Closest(furniture).Length() == 0:
		// A logo, or an icon that may be a switch. If it leads to a page, so does some link with words.
		return
	case params > 1 && l.URL.Path == l.from.doc.URL.Path:
		err = errTrap
	case params > 1 || hasID || len(keys) > 0 && !endsInKey && !isTab:
		err = skip(CodeMayWrite, "nothing shows that the link only opens a page")
	}
	if err != nil {
		x.passOverLink(l, nil, err)
		return
	}
	x.queue = append(x.queue, l)
}

// passOverLink names a link by its parameters and not their values, or each page's links would fill the report.
func (x *expedition) passOverLink(l lead, varying []int, why error) {
	r := x.routeOf(l.URL)
	for i, p := range r {
		isWord := len(r)-len(r.path()) == 1 && len(words.InText(p.value)) == 1 && words.InText(p.value)[0] == p.value && !arranges(p)
		if slices.Contains(varying, i) || p.name != "" && !isWord {
			r[i].noun = "any"
		}
	}
	if originOf(l.URL) != x.gate.origin {
		x.passOver(originOf(l.URL), why)
	} else {
		x.passOver(r.String(), why)
	}
}

func (x *expedition) checkLead(ctx context.Context, l lead) error {
	switch {
	case l.Acts:
		return skip(CodeMayWrite, "the link is marked as a button, or as not to be followed")
	case effects.LabelWrites(l.Label, true):
		return skip(CodeMayWrite, "the link's label may ask for a change")
	case x.namesSetting(l):
		return skip(CodeMayWrite, "its address names a setting")
	case x.isTrap(l):
		return errTrap
	}
	return x.gate.check(ctx, l.URL, true)
}

// isTrap reports whether a link is one of the endless ways of showing the same records.
func (x *expedition) isTrap(l lead) bool {
	segments, times := l.parts.path(), map[string]int{}
	for _, p := range segments {
		if times[p.value]++; times[p.value] > 2 {
			return true
		}
	}
	if len(segments)-x.fixed > maxSegments || l.from.depth >= maxDepth || l.Element.Is("[rel~=next], [rel~=prev]") {
		return true
	}
	params := l.parts[len(segments):]
	onlyArranges := !slices.ContainsFunc(params, func(p part) bool { return !arranges(p) })
	return l.URL.Path == l.from.doc.URL.Path && len(params) > 0 && onlyArranges
}

var languageNames = words.NewSet("lang language locale theme format")

// arranges reports whether a parameter only sets a list's order, page or looks. In index.php?page=books it does more.
func arranges(p part) bool {
	name := strings.TrimFunc(p.name, func(r rune) bool { return !unicode.IsLetter(r) })
	isSection := name == "page" && hasLetters(p.value)
	return p.name != "" && !isSection && (decode.OptionName().MatchString(name) || languageNames[name] || words.NewSet("sort").In(name))
}

// areOneKind tells links to records from links to a site's sections. If their form leaves that open, it reads some.
func (x *expedition) areOneKind(ctx context.Context, group []lead, varying []int, inMenu bool) bool {
	first, last := group[0].parts, varying[len(varying)-1]
	isKnown := func(l lead) bool {
		r := x.routeOf(l.URL)
		return !slices.ContainsFunc(varying, func(at int) bool { return r[at].noun == "" })
	}
	isNumbered := func(l lead) bool { return words.HasDigit(l.parts[last].value) }
	every := func(test func(lead) bool) bool {
		return !slices.ContainsFunc(group, func(l lead) bool { return !test(l) })
	}
	isTopLevel := len(first) == x.fixed+1 && first[last].name == ""
	// A link with several parts is a whole row, such as a name with its description and date.
	isBare := func(l lead) bool {
		return words.Squeeze(l.Element.Parent().Text()) == l.Label && l.from.depth == 0 && l.Element.Children().Length() < 2
	}
	// Links side by side under a record's address, with no row around each, are its tabs.
	isUnderRecord := len(x.routeOf(group[0].URL)[:varying[0]].keys()) > 0
	areAdjacent := group[0].Element.Parent().IsSelection(group[1].Element.Parent())
	// A section's label is written for readers, and a record's is often its address letter for letter.
	areSpelledOut := len(group) >= samples && every(func(l lead) bool { return l.Label == l.parts[last].value })
	switch {
	case slices.ContainsFunc(varying, func(at int) bool { return arranges(first[at]) }):
		return false
	case every(isKnown):
		return true
	case len(varying) > 1 && slices.ContainsFunc(group, isNumbered) && !every(isNumbered):
		return false
	case isTopLevel && (inMenu || every(isBare) && !areSpelledOut) && len(group) <= maxSections:
		return false
	case len(varying) == 1 && (every(isNumbered) || len(group) > maxSections || !inMenu && first[last].name != ""):
		return true
	case first[last].name == "" && (inMenu && (len(group) < 3 || isUnderRecord) || isUnderRecord && areAdjacent):
		return false
	}
	enough := alikeInContent
	if inMenu && first[last].name == "" || isTopLevel && every(isBare) {
		enough = alikeInMenu
	}
	var read []*visit
	for _, at := range slices.Compact([]int{0, len(group) / 2, len(group) - 1}) {
		if v := x.follow(ctx, group[at]); v != nil {
			if len(read) > 0 && likeness(read[0], v) < enough {
				return false
			}
			read = append(read, v)
		}
	}
	return len(read) > 1
}
