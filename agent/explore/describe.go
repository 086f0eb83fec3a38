package explore

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	maxPhraseBytes = 50
	maxFieldLabels = 6
	fieldsFollow   = ", with "
)

var (
	titleSeparator = lazyregexp.New(`\s[-–—|·•»/]\s|:\s|[\[\]()]`)
	// A box that says "Search text" or "Search by tag" does not say what it finds.
	noSubject = lazyregexp.New(`(?i)^(text|here|keywords?|terms?|string|words?|query|for|all|everything|by .*)$`)
	// A count beside a label, as in "Issues 12", is data.
	counts = lazyregexp.New(`^[\d.,]+\s|\s\(?[\d.,]+\)?$`)
)

func labelOf(_ int, element *goquery.Selection) string { return extract.VisibleText(element) }

// tidy returns a label without its signs and counts, or nothing if it is too long to be one.
func tidy(label string) string {
	label = strings.TrimFunc(counts().ReplaceAllString(words.Squeeze(label), ""), func(r rune) bool { return !words.IsPart(r) })
	if len(label) > maxPhraseBytes {
		return ""
	}
	return label
}

// singular undoes a regular English plural, and leaves other words as they are.
func singular(noun string) string {
	switch {
	case strings.HasSuffix(noun, "ies") && len(noun) > len("movies"):
		return strings.TrimSuffix(noun, "ies") + "y"
	case strings.HasSuffix(noun, "ches"), strings.HasSuffix(noun, "sses"), strings.HasSuffix(noun, "xes"):
		return strings.TrimSuffix(noun, "es")
	case strings.HasSuffix(noun, "ss"), strings.HasSuffix(noun, "us"), strings.HasSuffix(noun, "is"), len(noun) < 4:
		return noun
	}
	return strings.TrimSuffix(noun, "s")
}

// describe says what a lesson's skill does. A phrase of the site's is used only if every example has it, and it holds
// no input, so that it is about the kind of page and not about one record.
func (x *expedition) describe(l *lesson) (string, error) {
	var inputs []string
	names := l.inputNames()
	for _, at := range l.route.keys() {
		inputs = append(inputs, strings.ReplaceAll(names[at], "_", " "))
	}
	subject, by := x.topicOf(l), ""
	if subject == "" {
		return "", skip(CodeUnclear, "the site's words do not say what it lists")
	}
	if l.field != nil && l.field.label != "" && !verify.SaysSearch(l.field.label) && l.kind == Filter {
		inputs[len(inputs)-1] = l.field.label
	}
	if last := len(inputs) - 1; l.kind == Detail && strings.HasPrefix(subject+" ", "one "+inputs[last]+" ") {
		inputs[last] = l.kindOfKey()
	}
	if last := len(inputs) - 1; last > 0 {
		by = " by " + strings.Join(inputs[:last], ", ") + " and " + inputs[last]
	} else if last == 0 {
		by = " by " + inputs[0]
	}
	verb := map[Kind]string{Search: "Search ", Filter: "Filter ", List: "List ", Detail: "Show "}[l.kind]
	full := verb + subject + by
	if l.field != nil {
		if presets := x.presetsOf(l.field.sites[0]); len(presets) > 0 {
			full += " (" + strings.Join(presets, ", ") + ")"
		}
	}
	for _, p := range l.route {
		if l.kind == List && p.name != "" && p.noun == "" && !arranges(p) {
			full += " (" + tidy(p.name) + ": " + tidy(p.value) + ")"
		}
	}
	return x.apartFromOthers(l, full)
}

// apartFromOthers adds a word of the address to a description that another skill has, since a caller chooses by it.
func (x *expedition) apartFromOthers(l *lesson, description string) (string, error) {
	at := slices.IndexFunc(x.report.Skills, func(f Found) bool {
		task, _, _ := strings.Cut(f.Description, fieldsFollow)
		return strings.EqualFold(task, description)
	})
	if at < 0 {
		return description, nil
	}
	other := x.report.Skills[at]
	if same, different := l.compare(x.answered[other.ID]); l.kind == Detail && same+different > 0 {
		return "", skip(CodeDuplicate, "it is another view of the records that %s shows", other.ID)
	}
	for _, p := range slices.Backward(l.route[x.fixed:]) {
		word := strings.Join(words.Of(p.value), " ")
		if p.noun == "" && hasLetters(word) && !words.HasDigit(word) && !words.Holds(other.Route, p.value) && !words.Holds(description, word) {
			return x.apartFromOthers(l, description+" ("+word+")")
		}
	}
	return "", skip(CodeDuplicate, "nothing in its words tells it from %s", other.ID)
}

// withFields adds to a description the names of the columns or facts that the skill's result has.
func (l *lesson) withFields(full string, result []byte) string {
	labels := l.common(func(e example) []string {
		return e.doc.Content().Find("th:not([colspan]), th[scope=col], dt:not(:has(a))").Map(labelOf)
	})
	has := words.NewSet(string(result))
	labels = slices.DeleteFunc(labels, func(label string) bool {
		return slices.ContainsFunc(words.InText(label), func(word string) bool { return !has[word] })
	})
	withLabels := full + fieldsFollow + strings.Join(labels[:min(len(labels), maxFieldLabels)], ", ")
	// A column such as "Order date" could make the whole read as a command.
	if len(labels) > 0 && !learn.AsksToWrite(withLabels) {
		return withLabels
	}
	return full
}

// kindOfKey says what the last value of a record's address is.
func (l *lesson) kindOfKey() string {
	keys := l.route.keys()
	switch value := l.examples[0].route[keys[len(keys)-1]].value; {
	case skill.IsNumeral(value):
		return "number"
	case words.HasDigit(value):
		return "id"
	}
	return "name"
}

// searchedAmong returns what a label such as "Search repos" names, or nothing.
func searchedAmong(label string) string {
	if first, rest, _ := strings.Cut(label, " "); verify.SaysSearch(first) && !noSubject().MatchString(rest) {
		return rest
	}
	return ""
}

// topicOf names what the pages show, or is empty if nothing does.
func (x *expedition) topicOf(l *lesson) string {
	word := strings.Join(words.Of(l.route[x.fixed:].lastWord(len(l.route)-x.fixed)), " ")
	keys := l.route.keys()
	if l.kind == Detail {
		noun := l.route[keys[len(keys)-1]].noun
		listedAs := l.common(func(e example) []string { return x.namesOf(e.from) })
		switch {
		case noun != "name" && noun != "id":
			return "one " + strings.Join(words.Of(noun), " ")
		case len(listedAs) > 0 && !slices.ContainsFunc(l.examples, func(e example) bool { return slices.Contains(x.namesOf(e.visit), listedAs[0]) }):
			return "one page of " + listedAs[0]
		}
		return "one page"
	}
	if l.kind == Search && searchedAmong(l.field.label) != "" && l.isFreeOfData(l.field.label) {
		return searchedAmong(l.field.label)
	}
	phrases := l.common(func(e example) []string {
		if l.field != nil && e.from.address.Path == e.address.Path && l.field.selector == "" {
			return slices.Concat(x.namesOf(e.visit), []string{e.from.label})
		} else if l.field != nil || l.kind == Filter {
			return x.namesOf(e.visit)
		}
		return slices.Concat(x.namesOf(e.visit), []string{e.label})
	})
	overRows := l.common(func(e example) []string { return []string{headingOver(e.rows.elements)} })
	overRows = slices.DeleteFunc(overRows, emptyPlurals.In)
	phrases = slices.DeleteFunc(append(phrases, overRows...), verify.SaysSearch)
	for i := range phrases {
		phrases[i] = withoutWordForList(phrases[i])
	}
	if verify.SaysSearch(word) || words.HasDigit(word) || strings.Contains(l.route.path().String(), ".") {
		word = ""
	}
	if at := slices.IndexFunc(phrases, func(p string) bool { return word != "" && extract.Mentions(p, singular(word)) }); at >= 0 {
		return phrases[at]
	}
	switch {
	case len(phrases) > 0 && word != "" && (singular(word) != word || !slices.Contains(overRows, phrases[0])):
		return word + " (" + phrases[0] + ")"
	case len(phrases) > 0:
		return phrases[0]
	case word != "":
		return word
	}
	counted := ""
	if plain := x.plainListAt(l.examples[0].address); plain != nil {
		counted = countedNoun(plain)
	}
	switch {
	case l.kind == Search:
		return cmp.Or(counted, "the site")
	case len(l.route.path()) <= x.fixed:
		return cmp.Or(counted, "the front page's entries")
	}
	return counted
}

// namesOf returns a page's heading and the parts of its title, without the site's name.
func (x *expedition) namesOf(v *visit) []string {
	if v == nil {
		return nil
	}
	titleOf := func(v *visit) []string { return titleSeparator().Split(v.doc.HTML().Find("title").First().Text(), -1) }
	names := slices.Concat([]string{extract.VisibleText(v.doc.Content().Find("h1").First())}, titleOf(v))
	for _, f := range x.fields {
		if f.sites[0].page == v {
			names = append(names, searchedAmong(f.label))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		titled := 0
		for _, other := range x.visits {
			if strings.Contains(other.doc.HTML().Find("title").First().Text(), strings.TrimSpace(name)) {
				titled++
			}
		}
		return len(x.visits) > 2 && 5*titled > 4*len(x.visits)
	})
}

// common returns the labels that every example has.
func (l *lesson) common(labelsOf func(example) []string) (shared []string) {
	for i, e := range l.examples {
		var labels []string
		for _, label := range labelsOf(e) {
			if label = tidy(label); hasLetters(label) && l.isFreeOfData(label) && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		if i == 0 {
			shared = labels
		}
		shared = slices.DeleteFunc(shared, func(label string) bool { return !slices.Contains(labels, label) })
	}
	return shared
}

func (l *lesson) isFreeOfData(phrase string) bool {
	return !words.HasDigit(phrase) && !slices.ContainsFunc(l.examples, func(e example) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(l.inputsOf(e))), func(value string) bool {
			return extract.NewAsked(value).IsIn(phrase)
		})
	})
}
