package effects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var (
	readVerbs       = lexicon.Named("effects/reads")
	navigationVerbs = lexicon.Named("effects/navigates")
	unsure          = lexicon.Named("effects/unsure")
	openers         = lexicon.Named("effects/openers")
	joins           = lexicon.Named("effects/joins")
	determiners     = lexicon.Named("effects/determiners")
	prepositions    = lexicon.Named("effects/prepositions")

	// proseVerbs are in the order in which they win a tie, so a word of two lists is taken for the stricter.
	proseVerbs = []*lexicon.List{acts, submits, adds, forms, nounsToo, readVerbs, navigationVerbs}

	// verbLast are the languages in which a task's verb may end its clause. The languages of verbAnywhere are
	// written without spaces, so the verb's position cannot be told and it is looked for everywhere.
	verbLast     = words.NewSet("de nl tr hu hi fa ja ko")
	verbAnywhere = words.NewSet("zh th")
	// toMarkers make the verb after them a purpose, as in "Suche Wohnungen zum Kaufen".
	toMarkers = words.NewSet("zu zum te")

	clauseEnd = lazyregexp.New(`[,;:!?，、。；]|\.\s`)
	// In Japanese, して ends one clause before the next, unless it goes on as している or してください.
	teForm = lazyregexp.New(`して([^いあくほ])`)
)

// longestProse is longer than any real intent. It bounds the work on a hostile description.
const longestProse = 4000

// An Intent is what the wording of a task says about its effect.
type Intent struct {
	// Reads says that the wording plainly asks only to read.
	Reads bool
	// Against is the evidence of a write. Its weight is zero if there is none.
	Against skill.Finding
	// Verb is the word that decided, as it was written.
	Verb string
}

// JudgeIntent reads a task's wording. It goes by the verb of each clause, so "Show deleted orders" reads.
func JudgeIntent(text string) Intent {
	var judged Intent
	isPlain := !unsure.Has(lexicon.Prose(text[:min(len(text), longestProse)]))
	all := clauses(text)
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(clause lexicon.Text) bool { return sessionNames.Is(clause.String()) })
	}
	isFirst := true
	for _, clause := range all {
		verb, found := mainVerb(clause)
		if choosesView(clause) || verb.list == navigationVerbs {
			// A clause such as "open the shop" or "switch to euros" only prepares the task.
			continue
		}
		weight := verb.weight(clause, isFirst)
		if !found {
			// In "find a seat and grab it", an unknown word is used as a verb.
			isUsedAsVerb := len(clause) > 1 && determiners.HasWord(clause[1].Folded) && !prepositions.HasWord(clause[0].Folded)
			isPlain = isPlain && !isUsedAsVerb
			if stray, ok := strayVerb(clause); ok && !judged.Reads {
				verb, weight = stray, skill.Doubt
			}
		}
		if found && !isFirst && len(clause) == 1 && verb.list != readVerbs {
			// "Find a cabin and book" cannot be told from "Show the title and comment".
			isPlain = false
		}
		// A later clause that starts with "list" or "count" may only name a field.
		if verb.list == readVerbs && (isFirst || verb.Start > 0) && judged.Verb == "" {
			judged.Reads, judged.Verb = true, verb.in(clause)
		}
		if weight > judged.Against.Weight {
			judged.Verb = verb.in(clause)
			judged.Against = skill.Finding{Weight: weight, Text: fmt.Sprintf("says %q", judged.Verb)}
		}
		isFirst = false
	}
	judged.Reads = judged.Reads && isPlain && judged.Against.Weight == 0
	return judged
}

// IntentEffect is Reads if a task's wording plainly reads, Writes if it may well write, and otherwise Unproven.
func IntentEffect(text string) Effect {
	switch judged := JudgeIntent(text); {
	case judged.Reads:
		return Reads
	case judged.Against.Weight != 0:
		return Writes
	}
	return Unproven
}

// clauses returns the parts of a text that may each have a verb, without openings such as "please".
func clauses(text string) []lexicon.Text {
	var all []lexicon.Text
	add := func(clause lexicon.Text) {
		for {
			skip := 0
			for _, m := range openers.Find(clause) {
				if m.Start == 0 {
					skip = max(skip, m.End)
				}
			}
			if skip == 0 {
				break
			}
			clause = clause[skip:]
		}
		if len(clause) > 0 {
			all = append(all, clause)
		}
	}
	text = teForm().ReplaceAllString(strings.ToValidUTF8(text[:min(len(text), longestProse)], ""), "して、$1")
	for _, part := range clauseEnd().Split(text, -1) {
		rest, done := lexicon.Prose(part), 0
		for _, join := range joins.Find(rest) {
			if join.Start >= done {
				add(rest[done:join.Start])
				done = join.End
			}
		}
		add(rest[done:])
	}
	return all
}

// A proseVerb is a verb where it stands in a clause.
type proseVerb struct {
	lexicon.Match
	list *lexicon.List
}

func (v proseVerb) in(clause lexicon.Text) string { return clause[v.Start:v.End].String() }

// verbsOf returns the verbs in the order of their starts. Of those that start together, the longest comes first.
func verbsOf(clause lexicon.Text) []proseVerb {
	var verbs []proseVerb
	for _, list := range proseVerbs {
		for _, m := range list.Find(clause) {
			verbs = append(verbs, proseVerb{m, list})
		}
	}
	slices.SortStableFunc(verbs, func(a, b proseVerb) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return b.End - a.End
	})
	return verbs
}

// mainVerb finds the verb that a clause asks for, in the place where the verb's own language puts it.
func mainVerb(clause lexicon.Text) (proseVerb, bool) {
	verbs := verbsOf(clause)
	var lead, final, anywhere proseVerb
	for _, v := range verbs {
		isCharacter := clause[v.Start].IsCharacter()
		// A verb ends its clause even if one more word follows, such as an auxiliary.
		if endsClause := isCharacter || v.End >= len(clause)-1; verbLast[v.Language] && endsClause && v.End > final.End {
			final = v
		}
		if v.Start == 0 && lead.list == nil && !isCharacter {
			lead = v
		}
		if verbAnywhere[v.Language] && anywhere.list == nil && !describes(clause, v) {
			anywhere = v
		}
	}
	leadMayBeNoun := slices.ContainsFunc(verbs, func(v proseVerb) bool { return v.Start == 0 && v.Language == final.Language })
	isPurpose := final.Start > 0 && toMarkers[clause[final.Start-1].Folded]
	switch {
	case anywhere.list != nil && (final.list == nil || !hasKanaOrHangul(clause) && final.Start <= anywhere.Start):
		// Japanese shares characters with Chinese, so a clause counts as Chinese only if it has no kana.
		return anywhere, true
	case final.list != nil && lead.list == nil:
		return final, true
	case final.list != nil && leadMayBeNoun && !isPurpose && (lead.list == readVerbs || lead.list == nounsToo):
		// "Suche speichern" saves a search, and "Folge anzeigen" shows an episode.
		return final, true
	}
	return lead, lead.list != nil
}

// describes is true of a Chinese verb that only describes a noun, as in 已删除的文章, "deleted articles".
func describes(clause lexicon.Text, v proseVerb) bool {
	return v.Start > 0 && clause[v.Start-1].Folded == "已" || v.End < len(clause) && clause[v.End].Folded == "的"
}

var kanaOrHangul = lazyregexp.New(`[\p{Hiragana}\p{Katakana}\p{Hangul}]`)

func hasKanaOrHangul(clause lexicon.Text) bool { return kanaOrHangul().MatchString(clause.String()) }

// strayVerb finds the verb of a write in the middle of a clause that has no main verb.
// English is left out, except for its surest verbs, since so many of its verbs are nouns too.
func strayVerb(clause lexicon.Text) (proseVerb, bool) {
	for _, v := range verbsOf(clause) {
		const shortestSure = 5 // A shorter word is too likely to be one of another language.
		isSure := len(v.in(clause)) >= shortestSure && v.Language != "en" && (v.list == submits || v.list == adds)
		if (v.list == acts || isSure) && !describes(clause, v) {
			return v, true
		}
	}
	return proseVerb{}, false
}

// weight says how surely a clause's main verb asks for a write.
func (v proseVerb) weight(clause lexicon.Text, isFirstClause bool) skill.Weight {
	if v.list == nil || v.list == readVerbs || v.list == navigationVerbs {
		return 0
	}
	rest := clause[v.End:]
	isPhrase := v.End-v.Start > 1 && !clause[v.Start].IsCharacter()
	hasObject := len(rest) > 0 && determiners.HasWord(rest[0].Folded)
	switch mayBeNoun := v.list == nounsToo || v.Language == "en" && v.list != acts; {
	case !mayBeNoun, hasObject, isPhrase:
		return skill.Proof
	case !isFirstClause && (v.list == nounsToo || len(rest) == 0):
		// The last of several fields, as in "Show the title and comment".
		return 0
	case !isFirstClause && !reports.HasWord(rest[0].Folded):
		// "Find a page and replace text", but also "List drag and drop plugins".
		return skill.Doubt
	case isFirstClause && (v.list == adds || v.list == forms) && (len(rest) == 0 || rest[0].Folded != "of"):
		return skill.Proof
	case len(rest) > 0 && (reports.HasWord(rest[0].Folded) || readVerbs.Has(rest[len(rest)-1:])):
		// "Order history", "Book title search".
		return 0
	case v.list == submits:
		return skill.Proof
	case len(rest) > 0 && isCapitalised(rest[0]) && v.Language == "en":
		// "Mark Twain's books".
		return 0
	}
	return skill.Doubt
}
