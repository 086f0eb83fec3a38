package explore

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	maxDepth = 6
	// samples is how many pages of one kind are read: two to learn from, and one to check the skill with.
	samples = 3
	// maxVariants bounds the pages that are read at one path, whatever their queries.
	maxVariants = 15
	maxQueue    = 5000
	// Crawling may use crawlPercent of the budget. The rest is for searches and proofs.
	crawlPercent = 45
)

// An atlas is what is known of the site.
type atlas struct {
	// fixed counts the segments of the prefix.
	fixed int
	// nouns has the places in addresses that vary, by route.keyOf.
	nouns map[string]string
	// numbers has those that were seen after each word, as in /issue12.
	numbers   map[string][]string
	rowPlaces words.Set
	opened    map[string]opened
	// visits are the pages that links led to, in the order of their reading.
	visits []*visit
	queue  []lead
	// crawled counts the pages that links cost, and unread the kinds of page for which the budget had no room.
	crawled, unread int
	// failures counts the links of each kind that gave no page.
	failures map[string]int
	// learned holds the kinds of page that have been made a lesson.
	learned words.Set
	fields  []*field
}

func newAtlas(prefix string) atlas {
	return atlas{
		fixed: strings.Count(prefix, "/"), failures: map[string]int{}, numbers: map[string][]string{},
		nouns: map[string]string{}, rowPlaces: words.Set{}, learned: words.Set{}, opened: map[string]opened{},
	}
}

// survey notes a page's searches, and queues its links.
func (x *expedition) survey(ctx context.Context, v *visit) {
	if v.surveyed {
		return
	}
	v.surveyed, x.visits = true, append(x.visits, v)
	links, forms := verify.OffersOf(v.doc)
	// A filtered list has the plain list's forms, with the filter added to them.
	isChoice := func(p part) bool { return p.name != "" && p.noun != "" }
	if v.from == nil || v.from.doc.URL.Path != v.address.Path || !slices.ContainsFunc(x.routeOf(v.address), isChoice) {
		x.noteFields(v, forms)
	}
	x.followLinks(ctx, v, links)
}

// crawl reads the nearest pages first, and a few of each kind.
func (x *expedition) crawl(ctx context.Context) {
	for len(x.queue) > 0 && x.gate.stoppedBy(ctx) == "" {
		x.queue = x.queue[:min(len(x.queue), maxQueue)]
		l, wanted := x.nextLead()
		if !wanted {
			continue
		}
		if v := x.follow(ctx, l); v != nil {
			x.survey(ctx, v)
		}
	}
}

// nextLead takes a link of the kind that is first in the queue: the one most unlike those read, so that each part
// of the address is seen to vary. If enough of that kind have been read, it drops their links.
func (x *expedition) nextLead() (_ lead, wanted bool) {
	first := x.routeOf(x.queue[0].URL)
	kind, path := first.String(), first.path().String()
	var read []route
	variants := 0
	for _, v := range x.visits {
		r := x.routeOf(v.address)
		if r.String() == kind {
			read = append(read, r)
		}
		if r.path().String() == path {
			variants++
		}
	}
	isOfKind := func(l lead) bool { return len(l.parts) == len(first) && x.routeOf(l.URL).String() == kind }
	best, farthest := -1, 0
	for i, l := range x.queue {
		known, tried := x.opened[l.URL.RequestURI()]
		if !isOfKind(l) || tried && (known.err != nil || known.visit.surveyed) {
			continue
		}
		nearest := len(first) + 1
		for _, r := range read {
			nearest = min(nearest, r.distance(x.routeOf(l.URL)))
		}
		// A page that has been read already costs nothing.
		score := 2 * nearest
		if tried && nearest > 0 {
			score++
		}
		if score > farthest {
			best, farthest = i, score
		}
	}
	if best < 0 || len(read)+x.failures[kind] >= samples || variants >= maxVariants {
		x.queue = slices.DeleteFunc(x.queue, isOfKind)
		return lead{}, false
	}
	l := x.queue[best]
	x.queue = slices.Delete(x.queue, best, best+1)
	return l, true
}

// follow returns nil if the link gives no page.
func (x *expedition) follow(ctx context.Context, l lead) *visit {
	kind := x.routeOf(l.URL).String()
	if _, tried := x.opened[l.URL.RequestURI()]; !tried && 100*x.crawled >= crawlPercent*x.Pages {
		x.unread++
		x.failures[kind]++
		x.passOver(kind, skip(CodeStopped, "the budget had no room for it"))
		return nil
	}
	before := x.gate.used()
	v, err := x.open(ctx, l.URL)
	x.crawled += x.gate.used() - before
	if err != nil {
		x.failures[kind]++
		x.passOver(kind, err)
		return nil
	}
	if x.leadsBack(l, v) {
		x.failures[kind] = samples
		x.passOver(kind, skip(CodeMayWrite, "it only leads back, as a link that changes a setting does"))
		return nil
	}
	if v.from == nil && !v.surveyed {
		v.from, v.label, v.depth = l.from, l.Label, l.from.depth+1
	}
	return v
}
