package effects

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// Each list's file says what it holds.
var (
	acts      = lexicon.Named("effects/acts")
	submits   = lexicon.Named("effects/submits")
	adds      = lexicon.Named("effects/adds")
	forms     = lexicon.Named("effects/forms")
	nounsToo  = lexicon.Named("effects/nouns-too")
	sends     = lexicon.Named("effects/sends")
	things    = lexicon.Named("effects/things")
	baskets   = lexicon.Named("effects/baskets")
	views     = lexicon.Named("effects/views")
	chooses   = lexicon.Named("effects/chooses")
	lasting   = lexicon.Named("effects/lasting")
	reports   = lexicon.Named("effects/reports")
	selectors = lexicon.Named("effects/selectors")

	// writeVerbs are Wayfare's only lists of verbs that write. The strongest evidence comes first.
	writeVerbs = []*lexicon.List{acts, submits, adds, forms}
)

// A namedVerb is the verb of a write, found in a path's segment, a parameter's name or an action.
type namedVerb struct {
	list *lexicon.List
	word string
	// first and last say whether the verb begins or ends the name, leaving aside such words as "api" and "php".
	first, last bool
	// isCommand says that the name has nothing else but the verb's object, as in remove-from-cart.
	isCommand bool
	// isProse marks a title or a slug, such as Delete_key or how-to-remove-stains, as against a program's name.
	isProse bool
	text    lexicon.Text
}

// longestName is more than the length of any real route's or parameter's name. It bounds the work on a hostile skill.
const longestName = 300

// verbIn returns the verb in a name that is the strongest evidence of a write.
func verbIn(name string) (namedVerb, bool) {
	text := unjoined(lexicon.Name(name[:min(len(name), longestName)]))
	if choosesView(text) {
		return namedVerb{}, false
	}
	for _, list := range writeVerbs {
		for _, m := range list.Find(text) {
			first, last := onlyThings(text[:m.Start]), onlyThings(text[m.End:])
			return namedVerb{
				list: list, word: text[m.Start:m.End].String(), first: first, last: last, isCommand: first && last,
				isProse: (!first || !last) && isProse(name, text), text: text,
			}, true
		}
	}
	return namedVerb{}, false
}

func onlyThings(text lexicon.Text) bool {
	return !slices.ContainsFunc(text, func(w lexicon.Word) bool {
		return !things.HasWord(w.Folded) && !isNumber(w.Folded) && w.Folded != "v"
	})
}

func isProse(name string, text lexicon.Text) bool {
	const longestUnspacedCommand = 8
	if text[0].IsCharacter() {
		return len(text) > longestUnspacedCommand
	}
	isTitle := len(text) > 1 && isCapitalised(text[0]) && !isCapitalised(text[1])
	return isTitle || strings.Count(name, "-")+strings.Count(name, " ")+strings.Count(name, "+") >= 2
}

func isCapitalised(w lexicon.Word) bool {
	r, _ := utf8.DecodeRuneInString(w.Written)
	return unicode.IsUpper(r)
}

// unjoined splits words such as addtocart and itemdelete, which have nothing between their parts.
func unjoined(text lexicon.Text) lexicon.Text {
	var split lexicon.Text
	for _, word := range text {
		parts := commandParts(word.Folded)
		if parts == nil {
			split = append(split, word)
		}
		for _, part := range parts {
			split = append(split, lexicon.Word{Written: part, Folded: part})
		}
	}
	return split
}

func commandParts(word string) []string {
	const shortest, longest, shortestPart = 7, 30, 2
	if len(word) < shortest || len(word) > longest {
		return nil
	}
	for at := shortestPart; at <= len(word)-shortestPart; at++ {
		head, tail := word[:at], word[at:]
		if slices.ContainsFunc(writeVerbs, func(list *lexicon.List) bool { return list.HasWord(head) }) {
			if rest := thingParts(tail); rest != nil {
				return append([]string{head}, rest...)
			}
		}
		// Only the strongest verbs count at the end of a word: weaker ones end plain words too, as "set" ends "dataset".
		if acts.HasWord(tail) && things.HasWord(head) {
			return []string{head, tail}
		}
	}
	return nil
}

func thingParts(word string) []string {
	if things.HasWord(word) {
		return []string{word}
	}
	for at := 2; at < len(word)-1; at++ {
		if things.HasWord(word[:at]) {
			if rest := thingParts(word[at:]); rest != nil {
				return append([]string{word[:at]}, rest...)
			}
		}
	}
	return nil
}

// choosesView reports whether the only verbs of a text choose how the site looks, as in set-currency or "Clear filters".
func choosesView(text lexicon.Text) bool {
	choices := chooses.Find(text)
	if len(choices) == 0 || lasting.Has(text) {
		return false
	}
	const near = 3
	choices = slices.DeleteFunc(choices, func(m lexicon.Match) bool {
		isWholeChoice := m.End-m.Start > 1 && !text[m.Start].IsCharacter()
		return !isWholeChoice && !views.Has(text[max(0, m.Start-near):min(len(text), m.End+near)])
	})
	for _, list := range writeVerbs {
		for _, verb := range list.Find(text) {
			if !slices.ContainsFunc(choices, func(m lexicon.Match) bool { return m.Start <= verb.Start && verb.End <= m.End }) {
				return false
			}
		}
	}
	return len(choices) > 0
}

// commandIn returns the verb of a value that is a command and not data. A weaker verb such as "vote" counts only if
// the request also names something to act on.
func commandIn(value string, hasSubject bool) (string, bool) {
	verb, ok := verbIn(value)
	if !ok {
		return "", false
	}
	startsInLowerCase := !isCapitalised(verb.text[0]) && !verb.text[0].IsCharacter()
	isProgramName := !verb.isProse && startsInLowerCase && !strings.ContainsAny(value, "- ")
	if verb.list == acts {
		return verb.word, verb.isCommand || isProgramName && (verb.first || verb.last) && len(verb.text) <= 3
	}
	return verb.word, verb.isCommand && hasSubject && verb.list != forms
}

// pathFindings judges the words of the path. Its last word names the operation, and those before it are context.
func (r request) pathFindings() (found []skill.Finding) {
	named := len(r.segments) - 1
	for named > 0 && r.segments[named].isSubject() {
		named--
	}
	for i, s := range r.segments {
		verb, ok := verbIn(s.text)
		if !ok || r.choosesViewAt(i) {
			continue
		}
		if weight := r.weighPathVerb(verb, i, i >= named); weight != 0 {
			found = append(found, skill.Finding{Weight: weight, Text: fmt.Sprintf("its path says %q", verb.word)})
		}
	}
	if len(found) == 0 && r.method == http.MethodPost && !r.isGraphQLQuery() && named >= 0 && r.pathHas(baskets.Is) {
		found = append(found, skill.Finding{Weight: skill.Doubt, Text: "it is sent to a cart or a saved list"})
	}
	return found
}

// isSubject reports whether a segment names what is acted on, and so cannot be the operation.
func (s segment) isSubject() bool {
	return strings.ContainsFunc(s.text, unicode.IsDigit) && !hasVerb(s.text) || onlyThings(lexicon.Name(s.text))
}

func hasVerb(name string) bool {
	_, ok := verbIn(name)
	return ok
}

// choosesViewAt is true of the verb in /currency/set and in /set?lang=de.
func (r request) choosesViewAt(at int) bool {
	if r.pathHas(lasting.In) {
		return false
	}
	verb := r.segments[at].text
	for _, near := range r.segments[max(0, at-1):min(len(r.segments), at+2)] {
		if views.Is(near.text) && choosesView(lexicon.Name(verb+" "+near.text)) {
			return true
		}
	}
	given := slices.DeleteFunc(slices.Clone(r.fields), func(p skill.Parameter) bool { return p.Place == skill.InHeader })
	return len(given) == 1 && views.Is(given[0].Name) && choosesView(lexicon.Name(verb+" "+given[0].Name))
}

func (r request) weighPathVerb(verb namedVerb, at int, isOperation bool) skill.Weight {
	const longestCommand = 4
	switch {
	case verb.list == acts && (!verb.isProse || !r.isSafe()):
		return skill.Proof
	case verb.list == acts && (verb.first || len(verb.text) <= longestCommand):
		return skill.Doubt
	case r.isSafe() && (verb.isProse || !isOperation || !verb.first && !verb.last):
		return 0
	case r.isSafe():
		return r.weighInRead(verb, r.segments[at+1:])
	case !isOperation && verb.list == forms:
		return 0
	case !isOperation, !verb.first && !verb.last, verb.list == submits && sends.Is(verb.text.String()):
		return skill.Doubt
	}
	return skill.Proof
}

// weighInRead weighs a verb in a GET, where it may only name the page that shows a form, as in /items/7/edit.
// The more values the request sends, the likelier it is to act. after is the path after the verb.
func (r request) weighInRead(verb namedVerb, after []segment) skill.Weight {
	given, variables := 0, 0
	count := func(isVariable bool) {
		if given++; isVariable {
			variables++
		}
	}
	for _, s := range after {
		if s.text != "" {
			count(s.variable)
		}
	}
	for _, p := range r.fields {
		if p.Place != skill.InHeader && !selectors.Is(p.Name) {
			count(isVariable(p.Value))
		}
	}
	namesRecord := slices.ContainsFunc(r.segments, func(s segment) bool { return s.variable || isNumber(s.text) })
	switch {
	case verb.list != forms && given > 0 && r.pathHas(baskets.In):
		return skill.Proof
	case verb.list == submits && (given > 0 || namesRecord), verb.list == adds && given > 0:
		return skill.Doubt
	case verb.list == forms && variables > 1:
		// One value says which record's form to show. A second is likely to be what to change it to.
		return skill.Doubt
	}
	return 0
}

// fieldFindings judges the names of the parameters, and the values that the skill fixes.
func (r request) fieldFindings() (found []skill.Finding) {
	isQuery := r.isGraphQLQuery()
	for _, p := range r.fields {
		var finding skill.Finding
		switch {
		case isQuery && (p.Place == skill.InBody || r.graphQL.ForName(p.Value) != nil):
			// A query's name and variables cannot make it write.
		case selectors.Is(p.Name):
			finding = r.actionFinding(p.Name, blanked(p.Value))
		case p.Place != skill.InHeader:
			finding = nameFinding(p)
		}
		if finding.Weight != 0 {
			found = append(found, finding)
		}
	}
	return found
}

// actionFinding judges the value of a parameter that names the operation.
func (r request) actionFinding(name, action string) skill.Finding {
	verb, ok := verbIn(action)
	if !ok || sends.Is(action) && !verb.changesRecord() {
		return skill.Finding{}
	}
	finding := skill.Finding{Weight: skill.Proof, Text: fmt.Sprintf("its parameter %.40q says %q", name, verb.word)}
	if r.isSafe() && verb.list != acts && (verb.list != submits || !verb.isCommand) {
		finding.Weight = r.weighInRead(verb, nil)
	}
	return finding
}

// changesRecord keeps action=update a write, although "Update" as a button's label may only send a search form.
func (v namedVerb) changesRecord() bool { return v.list == forms }

func nameFinding(p skill.Parameter) skill.Finding {
	name := blanked(p.Name)
	isOff := falseValues[strings.ToLower(p.Value)] || p.Value == "<nil>" || p.Value == "" && p.Place == skill.InBody
	if verb, ok := verbIn(name); ok && !isOff && verb.list != forms && !sends.Is(name) {
		finding := skill.Finding{Text: fmt.Sprintf("its parameter %.40q says %q", name, verb.word)}
		// enable_fuzzy=1 is an option and cancel_date=… a filter, while delete_invoice=7 names a record.
		namesRecord := (isVariable(p.Value) || isNumber(p.Value) && p.Value != "1") && !reports.Has(verb.text)
		switch {
		case verb.isCommand && verb.list == acts, (verb.first || verb.last) && baskets.Has(verb.text):
			finding.Weight = skill.Proof
		case verb.isCommand, namesRecord && (verb.first || verb.last) && verb.list != submits:
			finding.Weight = skill.Doubt
		}
		return finding
	}
	// The parameter that picks the operation may have a name that is on no list, as in ?was=loeschen, so judge its value.
	if verb, ok := verbIn(p.Value); ok && verb.list == acts && verb.isCommand && !strings.Contains(p.Value, "${") {
		return skill.Finding{Weight: skill.Doubt, Text: fmt.Sprintf("its parameter %.40q says %q", name, verb.word)}
	}
	return skill.Finding{}
}

// NamesView reports whether a request names a setting of how the site looks, such as its currency,
// and nothing that outlasts a session, such as an account.
func NamesView(s skill.Step) bool {
	r := requestOf(s)
	names := r.operations()
	for _, p := range r.fields {
		if p.Place != skill.InHeader {
			names = append(names, p.Name)
		}
	}
	const mostNames = 5 // A longer form has a language or a country as one field among others.
	return len(names) <= mostNames && slices.ContainsFunc(names, views.In) && !r.pathHas(lasting.In)
}
