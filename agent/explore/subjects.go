package explore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const headings = "h1, h2, h3, caption"

var (
	listOf     = lazyregexp.New(`(?i)^(list|index) of (all )?`)
	namedList  = lazyregexp.New(`(?i)^(.*\pL) (list|listing|index)$`)
	totalCount = lazyregexp.New(`^(\d+) (\pL{3,}s)\b`)
	// These count something, and do not say what.
	emptyPlurals = words.NewSet("results hits matches items rows records entries pages links contents details seconds minutes hours days")
)

// withoutWordForList makes "issues" of "List of issues", and "Tags" of "Tag list".
func withoutWordForList(phrase string) string {
	found := namedList().FindStringSubmatch(phrase)
	if found == nil {
		return listOf().ReplaceAllString(phrase, "")
	}
	switch noun := found[1]; {
	case singular(noun) != noun:
		return noun
	case singular(strings.TrimSuffix(noun, "y")+"ies") == noun && !strings.ContainsAny(noun[len(noun)-2:], "aeou"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case singular(noun+"es") == noun:
		return noun + "es"
	default:
		return noun + "s"
	}
}

// headingOver returns the heading's own words that stand nearest before some rows, without what it has in links and
// spans: "History" of <h2>History <span>of main</span></h2>.
func headingOver(rows *goquery.Selection) string {
	const levels = 3
	if rows == nil {
		return ""
	}
	at := rows.First()
	for range levels {
		if heading := at.PrevAllFiltered(headings).First(); heading.Length() > 0 {
			own := heading.Clone()
			own.Children().Remove()
			first := titleSeparator().Split(extract.VisibleText(own), 2)[0]
			return tidy(first)
		}
		at = at.Parent()
	}
	return ""
}

// nounOfList returns what a link is one of, if the heading or the class of its list is a plural.
func nounOfList(link *goquery.Selection) string {
	row := link.Closest("li, tr, article")
	if row.Length() == 0 {
		return ""
	}
	for _, name := range slices.Concat([]string{headingOver(row)}, strings.Fields(row.Parent().AttrOr("class", ""))) {
		name = strings.ToLower(withoutWordForList(name))
		if len(words.Of(name)) == 1 && singular(name) != name && !emptyPlurals[name] && !menuClasses[name] {
			return singular(name)
		}
	}
	return ""
}

// nounOfTitle returns what a page lists, if its title says so with one plural, as "Index of repositories" does.
func nounOfTitle(v *visit) string {
	title := titleSeparator().Split(v.doc.HTML().Find("title").First().Text(), 2)[0]
	all := words.InText(title)
	plurals := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return singular(word) == word || emptyPlurals[word] })
	// Without such a word, the plural may be the site's name.
	if len(plurals) != 1 || !slices.ContainsFunc(all, func(word string) bool { return word == "index" || word == "list" }) {
		return ""
	}
	return singular(plurals[0])
}

// countedNoun returns the noun of a line such as "13 bookmarks" that counts a list's rows.
func countedNoun(v *visit) string {
	rows := v.lists[0].elements
	for _, line := range v.doc.Content().Find("p, div, span, h1, h2, h3").NotSelection(rows.Find("*").AddSelection(rows)).EachIter() {
		if line.Find("div, p, ul, table").Length() > 0 {
			continue
		}
		if found := totalCount().FindStringSubmatch(extract.VisibleText(line)); found != nil {
			if count, _ := strconv.Atoi(found[1]); count >= rows.Length() && !emptyPlurals[strings.ToLower(found[2])] {
				return found[2]
			}
		}
	}
	return ""
}
