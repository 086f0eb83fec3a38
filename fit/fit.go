// Package fit decides whether a skill does what was asked. The agent and the market use the same test.
//
// A fit is sure only on evidence: the intent and the description have the same words, related in the same way,
// apart from what the lexicon, the site's name or the call's inputs account for. A word that the lexicon lacks must
// be in both, so a gap in the lexicon costs a question and never a wrong skill.
package fit

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// A Request is what a caller wants done.
type Request struct {
	Intent string
	// URL, if set, is a page of the site that is meant.
	URL string
	// Inputs are under the caller's own names. The market has none.
	Inputs map[string]string
}

// A Skill is what the test needs to know of a skill, installed or for sale.
type Skill struct {
	Site, Description string
	// Product is the name of the software that the site runs, if that is known. It names the site as its address does.
	Product string
	// Travels is set if the skill would run on the request's URL, whatever its own site.
	Travels bool
	// Origins are the origins that the skill is known to call.
	Origins []string
	Inputs  []skill.Input
	// ResultFields names the values that it returns.
	ResultFields []string
	Writes       bool
	// Unverified is set if nobody has seen the skill work. Its description is then not used to work out the site's name.
	Unverified bool
}

// A Level is how well a skill's words answer an intent.
type Level int

// The levels.
const (
	// None means that the skill is for another site, or only reads where a change was asked for.
	None Level = iota
	// Unsure means that the skill is a candidate, for the caller to choose or refuse.
	Unsure
	// Sure means that the skill does what was asked.
	Sure
)

// A Verdict is the test's answer for one skill.
type Verdict struct {
	Level Level
	// Doubt says why the level is not Sure. It holds none of the intent's or the skill's words.
	Doubt string
	// Exact is set if the intent is the description, word for word.
	Exact bool
	// Overlap is the share of the intent's words that the skill has, in any role.
	Overlap float64
	// Takes is set if each of the request's inputs is one of the skill's. Inputs then has them under its names.
	Takes  bool
	Inputs map[string]string
}

// Runs reports whether the skill may be used without asking.
func (v Verdict) Runs() bool { return v.Level == Sure && v.Takes }

// Judge returns a verdict for each skill. They are judged together, because what a site's descriptions have in
// common shows which of their words are only the site's name.
func Judge(request Request, skills []Skill) []Verdict {
	tokens := tokenize(request.Intent)
	g := grammarOf(tokens)
	j := judge{grammar: g, Request: request, said: texts(tokens), asked: g.parse(tokens)}
	j.inputWords = g.inputWordsOf(request.Inputs, j.asked)
	j.asksForChange = !j.asked.lookup && effects.JudgeIntent(request.Intent).Against.Weight == skill.Proof

	descriptions, names := make([][]token, len(skills)), make([][]properName, len(skills))
	bySite := map[string][][]properName{}
	for i, s := range skills {
		descriptions[i] = tokenize(s.Description)
		if names[i] = g.properNames(descriptions[i]); !s.Unverified {
			bySite[s.Site] = append(bySite[s.Site], names[i])
		}
	}
	namings := map[string]siteNaming{}
	for site, descriptions := range bySite {
		namings[site] = namingOf(descriptions)
	}
	verdicts := make([]Verdict, len(skills))
	for i, s := range skills {
		verdicts[i] = j.verdict(s, descriptions[i], g.nameOfSite(s, names[i], namings[s.Site]))
	}
	return verdicts
}

// Choose returns the index of the one skill to use without asking, if there is one. If several skills of one site fit,
// one whose description is exactly the intent wins. If they are of different sites, only the caller can choose.
func Choose(skills []Skill, verdicts []Verdict) (int, bool) {
	var sure, exact []int
	for i, v := range verdicts {
		if !v.Runs() {
			continue
		}
		if sure = append(sure, i); v.Exact {
			exact = append(exact, i)
		}
	}
	// Anybody can list an unverified skill for nothing, so such skills are ignored if a verified one fits.
	// Otherwise a copied description would force every buyer to choose.
	isUnverified := func(i int) bool { return skills[i].Unverified }
	if slices.ContainsFunc(sure, func(i int) bool { return !isUnverified(i) }) {
		sure, exact = slices.DeleteFunc(sure, isUnverified), slices.DeleteFunc(exact, isUnverified)
	}
	switch {
	case len(sure) == 1:
		return sure[0], true
	case len(exact) == 1 && !slices.ContainsFunc(sure, func(i int) bool { return skills[i].Site != skills[exact[0]].Site }):
		return exact[0], true
	default:
		return 0, false
	}
}

// Wording is the same for intents that differ only in letter case, spacing and punctuation.
func Wording(intent string) string { return strings.Join(texts(tokenize(intent)), " ") }

// SameTask reports whether two intents surely ask for the same thing.
func SameTask(a, b string) bool {
	return Judge(Request{Intent: a}, []Skill{{Description: b}})[0].Level == Sure
}

// A judge is one request, read once for all the skills.
type judge struct {
	*grammar
	Request
	said       []string
	asked      task
	inputWords inputWords
	// asksForChange is set if the intent surely asks for a write.
	asksForChange bool
}

func (j judge) verdict(s Skill, description []token, site siteName) (v Verdict) {
	if j.URL != "" && !s.Travels && !OnSite(j.URL, s.Site) {
		return Verdict{Doubt: "it is for another site"}
	}
	offered := j.parse(description)
	v.Exact, v.Overlap = len(j.said) > 0 && slices.Equal(j.said, texts(description)), j.overlap(s, offered)
	var given inputWords
	v.Inputs, given = j.inputsFor(s, offered)
	v.Takes = v.Inputs != nil
	switch {
	case v.Exact:
	case j.asksForChange && !s.Writes && offered.lookup:
		v.Doubt = "it only reads"
		return v
	case j.mayCommand(offered, description):
		v.Doubt = "the intent starts with another word, which may be a verb"
	default:
		v.Doubt = j.doubt(s, offered, site, given)
	}
	if v.Doubt == "" && j.URL != "" && !AtHost(j.URL, s.Site, s.Origins) {
		v.Doubt = "it calls another host of the site"
	}
	if v.Level = Unsure; v.Doubt == "" {
		v.Level = Sure
	}
	return v
}

// inputsFor returns the request's inputs under the skill's names, or nil if they do not match.
// It also returns the words that those inputs account for.
func (j judge) inputsFor(s Skill, offered task) (map[string]string, inputWords) {
	inputs := map[string]string{}
	if names, ok := j.bind(j.Inputs, s, offered); ok {
		for theirs, own := range names {
			inputs[own] = j.Inputs[theirs]
		}
		return inputs, j.inputWords
	}
	if !j.fillsOnlyBlank(s, offered) {
		return nil, inputWords{}
	}
	for _, value := range j.Inputs {
		inputs[s.Inputs[0].Name] = value
	}
	// The caller's name for the input matched nothing, so only the skill's own name for it accounts for any word.
	return inputs, inputWords{named: j.nameWords(s.Inputs[0].Name)}
}

// mayCommand reports whether the intent's first word may be a verb where the description has a noun. "Transfer from an
// account" asks for a payment, and must not fit "list the transfers from an account". So an intent with no known verb
// must start with a word that the description spells in exactly the same way.
func (j judge) mayCommand(offered task, description []token) bool {
	parts := j.asked.parts
	if j.asked.lookup || !offered.lookup || len(parts) == 0 || !parts[0].bare || len(parts[0].words) > 1 {
		return false
	}
	return !slices.ContainsFunc(description, func(t token) bool {
		return slices.Contains(j.said, t.text) && slices.Contains(j.meaningsOf(t.text), parts[0].noun())
	})
}

func (j judge) overlap(s Skill, offered task) float64 {
	known := append(offered.words(), j.meaningsOf(s.Site)...)
	for _, in := range s.Inputs {
		known = append(known, j.nameWords(in.Name)...)
	}
	asked, shared := j.asked.words(), 0
	for _, word := range asked {
		if slices.Contains(known, word) || j.inputWords.values[word] != "" {
			shared++
		}
	}
	return float64(shared) / float64(max(len(asked), 1))
}

func (j judge) doubt(s Skill, offered task, site siteName, given inputWords) string {
	if s.Writes && j.asked.lookup != offered.lookup {
		return "it changes something"
	}
	asked, offered := j.withoutSiteName(site, j.asked, j.URL != ""), j.withoutSiteName(site, offered, true)
	// For a write no word may be left implied: the intent must say all that the description does.
	if !s.Writes {
		asked = given.generalize(asked, offered.words())
		askedWords, offeredWords := asked.words(), offered.words()
		asked, offered = j.withoutImplied(asked, offeredWords, given, false), j.withoutImplied(offered, askedWords, given, true)
	}
	return j.difference(asked, offered)
}

// withoutImplied drops the words that the other text lacks because they go without saying. With the input "repo",
// "list open issues" says as much as "list the open issues of a repository".
func (j judge) withoutImplied(t task, other []string, given inputWords, isDescription bool) task {
	return t.without(func(word string, p part) bool {
		// "From" and "to" cannot go unsaid, unless the inputs are named so.
		undirected := p.link.neutral() || p.link.searchesOn() || p.link == by || p.link == object || p.link == first
		switch {
		case slices.Contains(other, word):
			return false
		case slices.Contains(given.named, word):
			namesItsEnd := p.link == from && j.is(word, source) || p.link == to && j.is(word, target)
			return undirected || word != p.noun() || given.bothEnds && namesItsEnd
		case j.is(word, mine):
			// With an order's number given, "my order" is that order.
			return !isDescription && word != p.noun() && slices.Contains(given.named, p.noun())
		case j.is(word, query):
			return len(p.words) == 1 && p.link.takesQuery() && (isDescription || len(given.named) > 0)
		case !isDescription:
			return false
		case j.is(word, name, number):
			return p.link == key && len(given.named) > 0
		case j.is(word, quantity):
			return len(p.words) == 1 && p.link == object
		default:
			return j.is(word, assumed) || p.link == between && given.bothEnds && len(p.words) == 1
		}
	})
}
