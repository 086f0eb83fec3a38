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

// A Skill is what the test needs to know of one, installed or for sale.
type Skill struct {
	Site, Description string
	// Origins are those that it is known to serve.
	Origins []string
	Inputs  []skill.Input
	// ResultFields names the values that it returns.
	ResultFields []string
	Writes       bool
	// Unverified is set if nobody has seen it work. Its words then say nothing of other skills.
	Unverified bool
}

// A Level is how well a skill's words answer an intent.
type Level int

// The levels.
const (
	// None is for another site, or reads where a change was asked for.
	None Level = iota
	// Unsure is for the caller to choose or refuse.
	Unsure
	// Sure does what was asked.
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
	j.supply = g.supplyOf(request.Inputs, j.asked)
	j.asksForChange = !j.asked.lookup && effects.JudgeIntent(request.Intent).Against.Weight == skill.Proof

	descriptions, names, bySite := make([][]token, len(skills)), make([][]properName, len(skills)), map[string][][]properName{}
	for i, s := range skills {
		descriptions[i] = tokenize(s.Description)
		if names[i] = g.properNames(descriptions[i]); !s.Unverified {
			bySite[s.Site] = append(bySite[s.Site], names[i])
		}
	}
	usages := map[string]usage{}
	for site, descriptions := range bySite {
		usages[site] = usageOf(descriptions)
	}
	verdicts := make([]Verdict, len(skills))
	for i, s := range skills {
		verdicts[i] = j.verdict(s, descriptions[i], g.nameOfSite(s, names[i], usages[s.Site]))
	}
	return verdicts
}

// Choose returns the index of the one skill to use without asking, if there is one. Among sure fits of one site,
// the caller's very words decide. Between sites, only the caller can.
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
	// An unverified listing costs nothing to make, so it cannot even force a question.
	if isUnverified := func(i int) bool { return skills[i].Unverified }; slices.ContainsFunc(sure, func(i int) bool { return !isUnverified(i) }) {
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
	said   []string
	asked  task
	supply supply
	// asksForChange is set if the intent surely asks for a write.
	asksForChange bool
}

func (j judge) verdict(s Skill, description []token, site siteName) (v Verdict) {
	if j.URL != "" && !OnSite(j.URL, s.Site) {
		return Verdict{Doubt: "it is for another site"}
	}
	offered := j.parse(description)
	v.Exact, v.Overlap = len(j.said) > 0 && slices.Equal(j.said, texts(description)), j.overlap(s, offered)
	var given supply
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

// inputsFor returns the request's inputs under the skill's names, or nil, and what they let the intent leave unsaid.
func (j judge) inputsFor(s Skill, offered task) (map[string]string, supply) {
	inputs := map[string]string{}
	if names, ok := j.bind(j.Inputs, s, offered); ok {
		for theirs, own := range names {
			inputs[own] = j.Inputs[theirs]
		}
		return inputs, j.supply
	}
	if !j.fillsOnlyBlank(s, offered) {
		return nil, supply{}
	}
	for _, value := range j.Inputs {
		inputs[s.Inputs[0].Name] = value
	}
	// The caller's name for it is unexplained, so it accounts for no word of the intent.
	return inputs, supply{named: j.nameWords(s.Inputs[0].Name)}
}

// mayCommand is true of "transfer from an account" for "list the transfers from an account". An intent with no verb
// of its own must start with a word just as the description spells it.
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
		if slices.Contains(known, word) || j.supply.values[word] != "" {
			shared++
		}
	}
	return float64(shared) / float64(max(len(asked), 1))
}

func (j judge) doubt(s Skill, offered task, site siteName, given supply) string {
	if s.Writes && j.asked.lookup != offered.lookup {
		return "it changes something"
	}
	asked, offered := j.leaveOut(site, j.asked, j.URL != ""), j.leaveOut(site, offered, true)
	// A write is sure only if all of it was asked for.
	if !s.Writes {
		asked = given.generalize(asked, offered.words())
		asked, offered = j.lessImplied(asked, offered.words(), given, false), j.lessImplied(offered, asked.words(), given, true)
	}
	return j.difference(asked, offered)
}

// lessImplied drops the words that the other text lacks because they go without saying. With the input "repo",
// "list open issues" says as much as "list the open issues of a repository".
func (j judge) lessImplied(t task, other []string, given supply, isDescription bool) task {
	return t.without(func(word string, p part) bool {
		// "From" and "to" cannot go unsaid, unless the inputs are named so.
		undirected := p.link.neutral() || p.link.searchesOn() || p.link == by || p.link == object || p.link == first
		switch {
		case slices.Contains(other, word):
			return false
		case slices.Contains(given.named, word):
			return undirected || word != p.noun() || given.bothEnds && (p.link == from && j.is(word, source) || p.link == to && j.is(word, target))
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
