package extract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// These match a name's words, run together.
var (
	// MoreField names a flag that says whether a list has another page.
	MoreField = lazyregexp.New(`^(has(more|next(page)?)|more)$`)
	// TotalField names the count of the rows on all pages.
	TotalField = lazyregexp.New(`^total(count|results|items|entries|elements|hits)?$`)

	nextPosition  = lazyregexp.New(`^next(page)?(cursor|token|offset|url|link)$|^nextpage$|^continuationtoken$`)
	pagerObject   = lazyregexp.New(`^(meta|pagination|paging|pageinfo)$`)
	pagerPosition = lazyregexp.New(`^(p|paged|(current|per|last)?page(number|size)?|offset|skip|start|limit)$`)
)

func runTogether(name string) string { return strings.Join(words.Of(name), "") }

// Continues reports whether the response says that its rows are only the first of a longer list. It needs nothing from
// the recordings, whose answers may each have fitted on one page.
func Continues(d *Doc, rows skill.Selector) bool {
	switch rows.In {
	case skill.HTML:
		return linksToSecondPage(d)
	case skill.JSON:
		return envelopeSaysMore(d, strings.TrimSuffix(rows.Rows, "/*"))
	default:
		return false
	}
}

// envelopeSaysMore reads the members beside the list at a pointer, and those of an object such as "meta" among them.
func envelopeSaysMore(d *Doc, pointer string) bool {
	root, _ := d.Data(skill.JSON)
	lists := firstOf(Each(root, pointer), 2)
	if pointer == "" || len(lists) != 1 || !codec.IsList(lists[0]) {
		return false
	}
	envelopes := firstOf(Each(root, pointer[:strings.LastIndex(pointer, "/")]), 1)
	if len(envelopes) == 0 {
		return false
	}
	members := membersByWords(envelopes[0])
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if pagerObject().MatchString(name) {
			maps.Copy(members, membersByWords(members[name]))
		}
	}
	isPaged := slices.ContainsFunc(slices.Collect(maps.Keys(members)), pagerPosition().MatchString)
	for name, value := range members {
		text, _ := Scalar(value)
		total, _ := strconv.Atoi(text)
		// A plain "total" may be what the rows cost, unless the envelope also speaks of pages.
		countsRows := TotalField().MatchString(name) && (name != "total" || isPaged)
		pointsOn := nextPosition().MatchString(name) && !IsBlank(text) && !slices.Contains([]string{"0", "-1", "false", "null"}, text)
		if pointsOn || MoreField().MatchString(name) && text == "true" || countsRows && total > codec.Len(lists[0]) {
			return true
		}
	}
	return false
}

func membersByWords(object any) map[string]any {
	members := map[string]any{}
	for name, value := range codec.Members(codec.Shallow(object)) {
		members[runTogether(name)] = value
	}
	return members
}

// linksToSecondPage looks for a link that says "2", or is marked as the next, and only adds a position to this address.
func linksToSecondPage(d *Doc) bool {
	for _, root := range d.HTML().Nodes {
		for n := range htmltree.Descendants(root) {
			if n.Type != html.ElementNode || n.Data != "a" {
				continue
			}
			href, _ := attrOf(n, "href")
			rel, _ := attrOf(n, "rel")
			if strings.Contains(href, "?") && (rel == "next" || strings.TrimSpace(htmltree.Text(n)) == "2") && addsPosition(d, href) {
				return true
			}
		}
	}
	return false
}

func addsPosition(d *Doc, link string) bool {
	target, err := d.URL.Parse(link)
	if err != nil || target.Host != d.URL.Host || target.Path != d.URL.Path {
		return false
	}
	here, there := urlquery.Of(d.URL), urlquery.Of(target)
	for name := range here {
		if here.Get(name) != there.Get(name) {
			return false
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(there)), func(name string) bool {
		return !here.Has(name) && pagerPosition().MatchString(runTogether(name))
	})
}
