package fit

import (
	"slices"
	"strings"
)

// gap stands for the caller's own words in a rewording.
const gap = "_"

// A rewording turns a question into a plain request: "how much does _ cost" becomes "get the price of _".
type rewording struct {
	// opener and closer are the words before and after the gap. With no closer, the gap runs to the end.
	opener, closer []string
	// before and after take their places.
	before, after []token
}

func (g *grammar) addRewording(question, request string) {
	opener, closer, _ := strings.Cut(question, gap)
	before, after, _ := strings.Cut(request, gap)
	r := rewording{strings.Fields(opener), strings.Fields(closer), tokenize(before), tokenize(after)}
	g.rewordings[r.opener[0]] = append(g.rewordings[r.opener[0]], r)
}

// otherReadings returns what else a text can be read as. Where a word may be a verb or a noun, or "when is" may ask
// for a date or a time, each guess is one more reading, which fits only a text that says so outright.
func (g *grammar) otherReadings(tokens []token) (readings []task) {
	if len(tokens) > longestQuestion {
		return nil
	}
	wordings := g.reworded(tokens)
	for _, wording := range append(slices.Clip(wordings), tokens) {
		wordings = append(wordings, g.activeClauses(wording)...)
	}
	for _, wording := range append(wordings, g.questionClauses(tokens)...) {
		readings = append(readings, g.parse(wording))
	}
	return readings
}

func (g *grammar) reworded(tokens []token) (wordings [][]token) {
	for words := texts(tokens); len(words) > 0; {
		for _, r := range g.rewordings[words[0]] {
			if plain := g.apply(r, tokens, words); plain != nil {
				wordings = append(wordings, plain)
			}
		}
		// The question may follow "please" or "find out".
		list, length := g.openers.longest(words)
		if list != opening && list != lookup {
			break
		}
		tokens, words = tokens[length:], words[length:]
	}
	return wordings
}

func (g *grammar) apply(r rewording, tokens []token, words []string) []token {
	start := len(r.opener)
	if len(words) <= start || !slices.Equal(words[:start], r.opener) || tokens[start-1].hyphenated {
		return nil
	}
	if len(r.closer) == 0 {
		return slices.Concat(r.before, tokens[start:], r.after)
	}
	for at := start + 1; at+len(r.closer) <= len(words); at++ {
		end := at + len(r.closer)
		if slices.Equal(words[at:end], r.closer) && !tokens[at].hyphenated && (g.startsPart(tokens[end:]) || g.startsPart(tokens[end-1:])) {
			return slices.Concat(r.before, tokens[start:at], r.after, tokens[end:])
		}
	}
	return nil
}

// startsPart reports whether the rest of a text is empty, or starts with a link or a time.
func (g *grammar) startsPart(rest []token) bool {
	if len(rest) == 0 {
		return true
	}
	kind, length := g.little.longest(texts(rest))
	meaning, _ := g.meaningAt(g.spellings(rest))
	return length > 0 && kind != article || g.is(meaning, when)
}

func (g *grammar) isPlural(t token) bool {
	return !t.owns && strings.HasSuffix(t.text, "s") && singular(t.text) != t.text && !slices.Contains(g.unchanged, t.text)
}

// littleAt returns the kind of the single little word at a place, if there is one.
func (g *grammar) littleAt(tokens []token, at int) link {
	if at < 0 || at >= len(tokens) || tokens[at].hyphenated {
		return ""
	}
	kind, _ := g.little.longest([]string{tokens[at].text})
	return link(kind)
}

func spoken(words ...string) (tokens []token) {
	for _, word := range words {
		tokens = append(tokens, token{text: word})
	}
	return tokens
}

// questionClauses reads "which pages link to a page" as "pages that link to a page", and "which hotels in a town
// allow pets" as "hotels in a town that allow pets".
func (g *grammar) questionClauses(tokens []token) (wordings [][]token) {
	start := slices.IndexFunc(tokens, func(t token) bool { return g.is(t.text, question) })
	afterPlural := false
	for at := start + 2; start >= 0 && at < len(tokens) && len(wordings) < maxGuesses; at++ {
		if l := g.littleAt(tokens, at); l == that || l == are {
			break
		}
		afterPlural = afterPlural || g.isPlural(tokens[at-1])
		if afterPlural && g.littleAt(tokens, at-1) == "" && !g.isPlural(tokens[at]) && !g.startsPart(tokens[at:]) {
			wordings = append(wordings, slices.Concat(tokens[:at], spoken(string(that)), tokens[at:]))
		}
	}
	return wordings
}

// These keep a long text from costing much.
const (
	maxGuesses      = 4
	longestQuestion = 40
)

// activeClauses puts a text's first verb that ends in "ing" or is passive into the plain form. Who does what to whom
// stays the same.
func (g *grammar) activeClauses(tokens []token) (wordings [][]token) {
	for at := 1; at < len(tokens) && wordings == nil; at++ {
		word, rest := tokens[at].text, tokens[at+1:]
		isPassive := strings.HasSuffix(word, "ed") && g.littleAt(tokens, at+1) == by
		if !isPassive && !strings.HasSuffix(word, "ing") || tokens[at].hyphenated {
			continue
		}
		head, subject, ok := g.beforeVerb(tokens[:at])
		// What "was blocking" a task may no longer do so.
		if !ok || !isPassive && g.anyIs(texts(tokens[:at]), passive) {
			continue
		}
		for _, plain := range plainForms(word) {
			switch clause := slices.Concat(head, spoken(string(that))); {
			case !isPassive:
				// "Tasks blocking a task", and "which tasks is a task blocking".
				wordings = append(wordings, slices.Concat(clause, subject, spoken(plain), rest))
			case len(subject) > 0 && len(rest) == 1:
				// "Which tasks is a task blocked by".
				wordings = append(wordings, slices.Concat(clause, spoken(plain), subject), slices.Concat(clause, spoken(word), subject))
			case len(subject) == 0 && g.littleAt(rest, 1) == article:
				// "Tasks blocked by a task".
				end := 2
				for end < len(rest) && !g.startsPart(rest[end:]) {
					end++
				}
				wordings = append(wordings, slices.Concat(clause, rest[1:end], spoken(plain), rest[end:]))
			}
		}
	}
	return wordings
}

// beforeVerb cuts "which tasks is a task" into what is wanted and the verb's subject, and finds none in "tasks that are".
func (g *grammar) beforeVerb(tokens []token) (head, subject []token, ok bool) {
	at := slices.IndexFunc(tokens, func(t token) bool { return g.is(t.text, copula) })
	switch {
	case at < 0:
		return tokens, nil, g.isPlural(tokens[len(tokens)-1])
	case at < len(tokens)-1 && (g.littleAt(tokens, at+1) != article || at == len(tokens)-2):
		return nil, nil, false
	}
	head = tokens[:at]
	if g.littleAt(head, at-1) == that {
		head = head[:at-1]
	}
	return head, tokens[at+1:], len(head) > 0
}

// plainForms returns what a verb may be without its ending: "citing" is "cit" or "cite", and "shipped" may be "ship".
func plainForms(word string) []string {
	const shortest = 3
	stem, ok := strings.CutSuffix(word, "ing")
	if !ok {
		stem = strings.TrimSuffix(word, "ed")
	}
	switch last := len(stem) - 1; {
	case len(stem) < shortest:
		return nil
	case stem[last] == stem[last-1]:
		return []string{stem, stem[:last]}
	default:
		return []string{stem, stem + "e"}
	}
}

// withWanted fills in what "what links to a page" leaves unsaid, if the description wants things of the same kind as
// the one it is given: "the pages that link to a page".
func (g *grammar) withWanted(asked, offered task) task {
	if len(asked.parts) < 2 || len(offered.parts) < 2 || !g.is(asked.parts[0].noun(), anything, anyone) {
		return asked
	}
	if wanted := offered.parts[0].noun(); offered.repeats(wanted) && g.is(wanted, person, maker) == g.is(asked.parts[0].noun(), anyone) {
		asked.parts = slices.Clone(asked.parts)
		asked.parts[0].words = []string{wanted}
	}
	return asked
}
