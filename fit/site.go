package fit

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/skill"
)

// OnSite reports whether a URL belongs to a site.
func OnSite(address, site string) bool {
	of, err := skill.SiteOf(address)
	return err == nil && of == skill.InASCII(site)
}

// AtHost reports whether a URL is on a site's front host, or on that of one of origins. Another host of the same
// site may hold other data, as each language of an encyclopedia does.
func AtHost(address, site string, origins []string) bool {
	host := Host(address)
	return host == skill.InASCII(site) || slices.ContainsFunc(origins, func(origin string) bool { return Host(origin) == host })
}

// Host returns the host of a URL, with any port that is not the default and without "www.".
func Host(address string) string {
	origin, _ := skill.OriginOf(address)
	u, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(u.Host, "www.")
}

// A properName is a run of words with capitals inside a sentence.
type properName struct {
	words []string
	// located is set if "at" or "on" comes before it.
	located bool
}

func (g *grammar) properNames(tokens []token) (names []properName) {
	// In a Title Case Sentence, capitals say nothing.
	if g.capitalNouns || !slices.ContainsFunc(tokens, func(t token) bool { return !t.capital && len(t.text) > 3 }) {
		return nil
	}
	spelt := g.spellings(tokens)
	for i := 1; i < len(tokens); i++ {
		if !tokens[i].capital {
			continue
		}
		if continues := i > 1 && tokens[i-1].capital && !tokens[i-1].owns; !continues {
			before, _ := g.functionWords.longest([]string{tokens[i-1].text})
			names = append(names, properName{located: link(before) == in || link(before) == on})
		}
		meaning, _ := g.meaningAt(spelt[i : i+1])
		names[len(names)-1].words = append(names[len(names)-1].words, meaning)
	}
	return names
}

// A siteName is the words that only say which site a skill is for, so that either text may leave them out.
type siteName struct {
	// address holds those that the site's address confirms.
	address []string
	// agreed holds those that the site's descriptions agree on.
	agreed []string
}

// A siteNaming is the proper names in a site's verified descriptions.
type siteNaming struct {
	names []properName
	// firstWord is the word that most of the descriptions start a name with, if any.
	firstWord string
}

func namingOf(descriptions [][]properName) siteNaming {
	return siteNaming{names: slices.Concat(descriptions...), firstWord: commonFirstWord(descriptions)}
}

// nameOfSite finds the site's name in a skill's own description. A capital is not enough: "Python" in "find books on
// Python" is a subject. The address must spell the name, or most of the site's descriptions must use it.
func (g *grammar) nameOfSite(s Skill, own []properName, site siteNaming) (n siteName) {
	n.address = []string{singular(s.Site)}
	for _, origin := range s.Origins {
		n.address = append(n.address, singular(Host(origin)))
	}
	for _, word := range texts(tokenize(s.Product)) {
		n.address = append(n.address, singular(word))
	}
	label, _, _ := strings.Cut(s.Site, ".")
	if label = strings.ReplaceAll(label, "-", ""); strings.ContainsFunc(label, unicode.IsLetter) {
		n.address = append(n.address, singular(label))
	}
	for _, candidate := range own {
		spelt := 0
		for count := range len(candidate.words) {
			if slices.Contains(n.address, singular(strings.Join(candidate.words[:count+1], ""))) {
				spelt = count + 1
			}
		}
		n.address = append(n.address, candidate.words[:spelt]...)
		if spelt > 0 || candidate.words[0] == site.firstWord {
			n.agreed = append(n.agreed, agreedWords(candidate, site.names)...)
		}
	}
	return n
}

// commonFirstWord returns the word that starts a name in most of the descriptions that have one, if two or more do.
func commonFirstWord(descriptions [][]properName) (firstWord string) {
	uses, named := map[string]int{}, 0
	for _, names := range descriptions {
		var firstWords []string
		for _, n := range names {
			if word := n.words[0]; !slices.Contains(firstWords, word) {
				firstWords, uses[word] = append(firstWords, word), uses[word]+1
			}
		}
		named += min(len(names), 1)
	}
	most := max(1, named/2)
	for word, count := range uses {
		if count > most {
			firstWord, most = word, count
		}
	}
	for word, count := range uses {
		// Two words are equally common. A site has only one name, and nothing says which of them it is.
		if word != firstWord && count == most {
			return ""
		}
	}
	return firstWord
}

// agreedWords returns a name's first word, and the next ones if they are used as a place or by several descriptions.
// That keeps "Rail" in "on Westmoor Rail", and leaves out "Prime" in "list Amazon Prime deals".
func agreedWords(name properName, used []properName) []string {
	for length := len(name.words); length > 1; length-- {
		uses := 0
		for _, other := range used {
			if len(other.words) >= length && slices.Equal(other.words[:length], name.words[:length]) {
				if uses++; uses > 1 || other.located && len(other.words) == length {
					return name.words[:length]
				}
			}
		}
	}
	return name.words[:1]
}

// withoutSiteName drops the words that say where a task is done. With a URL, "on this site" is among them.
func (g *grammar) withoutSiteName(n siteName, t task, hasURL bool) task {
	isName := func(word string) bool {
		return slices.Contains(n.address, word) || slices.Contains(n.agreed, word) || hasURL && g.is(word, here)
	}
	isPlace := func(p part) bool {
		return !slices.ContainsFunc(p.words, func(word string) bool { return !isName(word) && !g.is(word, place) })
	}
	// "Search the catalogue for books" wants books.
	at := slices.IndexFunc(t.parts, func(p part) bool { return !isPlace(p) })
	if t.lookup && at > 0 && t.parts[at].link == forLink {
		t.parts = slices.Clone(t.parts[at:])
		t.parts[0].link = first
	}
	return t.without(func(word string, p part) bool {
		if isPlace(p) {
			// "Trains to Westmoor" names a destination, even on Westmoor Rail's site.
			return p.link.neutral() || p.link == provider || p.link == with || p.link == from && holdsAll(n.address, p.words[:1])
		}
		// In "transfers from a Northfen club to a club", the name tells the two clubs apart, so it stays.
		return isName(word) && word != p.noun() && (!t.repeats(p.noun()) || p.noun() == t.parts[0].noun())
	})
}
