package explore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify"
)

// A field is sent firstTries words or options, and some more for each that finds something.
const firstTries, triesForEachHit = 5, 3

var webAddress = lazyregexp.New(`\w+://\S+`)

// learnSearches tries the fields that have not been tried, and reports whether there were any.
func (x *expedition) learnSearches(ctx context.Context) (found bool, _ error) {
	// Trying one field may find more, on the pages that it leads to.
	for {
		at := slices.IndexFunc(x.fields, func(f *field) bool { return !f.tried })
		if at < 0 {
			return found, nil
		}
		f := x.fields[at]
		f.tried, found = true, true
		l := lesson{kind: Search, field: f, route: x.routeOf(f.sites[0].action).path()}
		if f.isMenu {
			l.kind = Filter
		}
		l.route = append(l.route, part{name: f.name, noun: inputNameOf(f)})
		if err := x.learn(ctx, &l, x.tryField); err != nil {
			return false, err
		}
	}
}

func inputNameOf(f *field) string {
	noun := nounOfParameter(f.name)
	if !f.isMenu && (len(noun) < 3 || noSubject().MatchString(noun) || verify.SaysSearch(noun)) {
		return "query"
	}
	return noun
}

// tryField gives a lesson its examples, from each of the field's pages in turn.
func (x *expedition) tryField(ctx context.Context, l *lesson) error {
	f := l.field
	sites := slices.Clone(f.sites)
	slices.SortStableFunc(sites, func(a, b fieldSite) int { return cmp.Compare(b.page.listShare(), a.page.listShare()) })
	sites = sites[:min(len(sites), samples)]
	// blanks has each page's answer to nonsense.
	blanks := map[*visit]*visit{}
	used := words.Set{}
	why := skip(CodeNoData, "fewer than two of the site's own words or options gave a list of results")
	for try := 0; try < firstTries+triesForEachHit*len(l.examples) && len(l.examples) < samples; try++ {
		site := sites[try%len(sites)]
		choices := x.choicesFor(f, site)
		// A word of the hits so far is likely to find the same rows.
		at := slices.IndexFunc(choices, func(c choice) bool {
			return !used[c.value] && !slices.ContainsFunc(l.examples, func(e example) bool { return words.Holds(e.answer, c.value) })
		})
		if at < 0 {
			at = slices.IndexFunc(choices, func(c choice) bool { return !used[c.value] })
		}
		if at < 0 {
			continue
		}
		c := choices[at]
		used[c.value] = true
		v, err := x.submit(ctx, f, site, c.value)
		switch {
		case errors.Is(err, errStopped):
			return err
		case err != nil:
			why = err
			continue
		case v.doc.Status != http.StatusOK:
			continue
		}
		v.from, v.label, v.depth = site.page, c.label, site.page.depth+1
		e := example{visit: v, route: append(x.routeOf(site.action).path(), part{name: f.name, value: c.value})}
		if !f.isMenu {
			if !extract.Mentions(extract.VisibleText(v.doc.HTML().Find("body")), c.value) {
				continue
			}
			if blanks[site.page] == nil {
				if blanks[site.page], err = x.submit(ctx, f, site, skill.Input{Type: skill.TypeString}.Nonsense(c.value)); err != nil {
					return err
				}
			}
			hits := x.hitsOf(v, blanks[site.page], c.value)
			// Two words of one title find the same rows, which shows nothing about the box.
			if hits.text == "" || slices.ContainsFunc(l.examples, func(known example) bool { return known.answer == hits.text }) {
				continue
			}
			e.rows, e.answer = hits, hits.text
			l.blank = blanks[site.page]
			x.followLinks(ctx, v, linksOf(v, hits, c.value))
		}
		l.examples = append(l.examples, e)
	}
	if f.isMenu {
		l.answerWithRows()
	}
	if len(l.examples) < 2 {
		return why
	}
	return nil
}

// linksOf returns the links of a search's hits, without a parameter that only has the word highlighted there.
func linksOf(v *visit, hits rows, term string) []verify.Link {
	links, _ := verify.OffersOf(v.doc)
	links = slices.DeleteFunc(links, func(l verify.Link) bool { return hits.elements.HasSelection(l.Element).Length() == 0 })
	for _, l := range links {
		query := l.URL.Query()
		if len(query) > 1 {
			maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == term })
			l.URL.RawQuery = query.Encode()
		}
	}
	return links
}

func (x *expedition) submit(ctx context.Context, f *field, site fieldSite, value string) (*visit, error) {
	if f.selector != "" {
		steps := []capture.Step{{Action: capture.Fill, Selector: f.selector, Value: capture.Literal(value)}}
		if site.control.Closest("[role=combobox], [aria-autocomplete]").Length() == 0 {
			steps = append(steps, capture.Step{Action: capture.Press, Value: "Enter"})
		}
		return x.draw(ctx, site.page.address, steps)
	}
	if site.page.drawn {
		return x.draw(ctx, site.submission(value), nil)
	}
	// Some sites answer a search that finds nothing with a 404.
	return x.fetchAny(ctx, site.submission(value))
}

// A choice is a value for a field, with what the page calls it.
type choice struct{ value, label string }

func (x *expedition) choicesFor(f *field, site fieldSite) (choices []choice) {
	if f.isMenu {
		for _, option := range site.control.Find("option:not([disabled])").EachIter() {
			if value := optionValue(option); value != "" {
				choices = append(choices, choice{value, words.Squeeze(option.Text())})
			}
		}
		return choices
	}
	// The words of the list beside the box are the likeliest to be found. Other pages then give theirs in turn.
	const fromOwnPage, fromOtherPages = 6, 2
	pages := slices.Clone(x.visits)
	slices.SortStableFunc(pages, func(a, b *visit) int {
		return cmp.Compare(len(x.routeOf(b.address).keys()), len(x.routeOf(a.address).keys()))
	})
	// A page that is only a long form has no words but its labels, so a list that has a box for the same address leads.
	own := site.page
	for _, other := range x.fields {
		if s := other.sites[0]; own.listShare() < someOfPage && s.action.Path == site.action.Path && s.page.listShare() >= someOfPage {
			own = s.page
		}
	}
	for i, page := range slices.Concat([]*visit{own}, pages) {
		terms, most := termsOf(page), fromOtherPages
		if i == 0 {
			most = fromOwnPage
		}
		for _, term := range terms[:min(len(terms), most)] {
			choices = append(choices, choice{term, term})
		}
		if len(choices) > samples*(firstTries+triesForEachHit) {
			break
		}
	}
	return choices
}

// termsOf returns words to search for, the best first: those of a list's links, which a few of its rows have.
func termsOf(v *visit) []string {
	texts := []string{extract.VisibleText(v.doc.Content().Find("h1, h2, p"))}
	var linked words.Set
	if len(v.lists) > 0 {
		texts, linked = v.lists[0].elements.Map(labelOf), words.Set{}
		for _, row := range v.lists[0].elements.EachIter() {
			maps.Copy(linked, words.NewSet(extract.VisibleText(row.Find("a, h2, h3, h4"))))
		}
	}
	counts := map[string]int{}
	for _, text := range texts {
		for word := range words.NewSet(webAddress().ReplaceAllString(text, " ")) {
			isWord := len(word) >= 4 && utf8.RuneCountInString(word) <= 20 && !words.HasDigit(word)
			if isWord {
				counts[word]++
			}
		}
	}
	rank := func(word string) (score int) {
		if counts[word] == len(texts) && len(texts) > 1 {
			return -1
		}
		if linked[word] {
			score += 3
		}
		return score + min(counts[word], 3)
	}
	terms := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(terms, func(a, b string) int { return cmp.Or(rank(b)-rank(a), len(b)-len(a)) })
	return terms
}

// hitsOf returns the rows that a word found: they mention it, and the page for nonsense lacks them.
func (x *expedition) hitsOf(v, blank *visit, term string) rows {
	always := extract.VisibleText(blank.doc.HTML().Find("body"))
	var found []rows
	for _, run := range runsOf(v.doc.HTML().Find("body")) {
		mayBeRows := run.Length() > 1 || rowTags[run.Get(0).Data] || x.rowPlaces[placeOf(run)]
		if !mayBeRows || !areRecords(run) || !v.drawn && isFurniture(run.First()) {
			continue
		}
		hits, fresh := rowsOf(run), 0
		for _, text := range run.Map(labelOf) {
			if !strings.Contains(always, text) {
				fresh++
			}
		}
		// A line such as "No results for rope" differs from that for nonsense only by the word.
		isEcho := !slices.ContainsFunc(words.InText(hits.text), func(word string) bool {
			return word != term && !words.Holds(always, word)
		}) && run.Find("a[href]").Length() == 0
		if 2*fresh > run.Length() && !isEcho && extract.Mentions(hits.text, term) {
			found = append(found, hits)
		}
	}
	if len(found) == 0 {
		return rows{}
	}
	return fullestFirst(found)[0]
}
