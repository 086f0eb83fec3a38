package replay

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A control is a second read, sent only when an answer is in doubt, whose response shows how to take the first.

// nonsense is a word that no site has.
const nonsense = "zqxjvkwpfh"

// asControl returns a copy of the run whose requests leave the result alone, and are not paid for.
// The caller confirmed only its own values, so a control that would write is not sent.
func (x *run) asControl() *run {
	control, runner := *x, *x.Runner
	runner.Payer = nil
	control.Runner, control.result, control.saver = &runner, Result{}, saver{}
	control.call.Confirm = false
	return &control
}

// maySearchForNonsense reports whether an input that the rows should hold may be sent a word of Wayfare's own. Rows that
// hold an input are no proof of a search, since a request that adds to a list gives those too.
func (x *run) maySearchForNonsense(name string) bool {
	isOffered := x.skill.Outcome.Like.Offered || slices.Contains(x.skill.Local.Offered, name)
	return isOffered && x.SendsControls && !x.mayWrite()
}

// checkAnswer looks for the wrong answers that have the recorded shape.
func checkAnswer(ctx context.Context, x *run, doc *extract.Doc, answer extract.Answer) error {
	if err := checkHollow(x, doc, answer); err != nil {
		return err
	}
	if x.asksNonsense {
		// The remaining checks would hide the site's substitutes, defaults and notices, which the control is sent to see.
		return nil
	}
	if err := checkKeys(x, doc, answer); err != nil {
		return err
	}
	if err := checkSearch(ctx, x, doc, answer); err != nil {
		return err
	}
	if answer.Empty {
		if err := checkLabelSent(ctx, x); err != nil {
			return err
		}
	}
	if x.sawNothing = x.needsLogin && showsNothing(x, answer); x.sawNothing {
		// Nonsense would get the same nothing, so what is in doubt is the session.
		return checkSessionLives(ctx, x, doc)
	}
	if err := checkFallback(ctx, x, answer); err != nil {
		return err
	}
	// If the site is known to refuse a record that it lacks, such words are this record's own.
	local := x.skill.Local
	refusesMissing := len(local.Offered) > 0 && len(local.Exact)+len(x.result.Exact) >= len(local.Offered)
	if !refusesMissing && !answer.Empty && x.givesNotice(doc, skill.NoticeMissing) {
		return fail(CodeNotFound, "the page says that there is no such record")
	}
	return nil
}

// checkSearch fails if the rows are what the site shows when nothing matches. In the recordings the rows held the
// input. If these do not, the site either matched something that it does not show, or offers substitutes.
func checkSearch(ctx context.Context, x *run, doc *extract.Doc, answer extract.Answer) error {
	rows := answer.Value
	for _, name := range x.skill.Outcome.Like.Searched {
		if opensHit(x.skill.Outcome) {
			if err := checkOpenedHit(ctx, x, name, doc, answer); err != nil {
				return err
			}
			continue
		}
		// Rows for a respelt word may share its stem, so here the word must be in one of them as it was typed.
		if !answer.Empty && x.givesNotice(doc, skill.NoticeNoMatch) && !words.Holds(extract.Flatten(rows), x.call.Inputs[name]) {
			return noMatch("the page says that nothing matches the input %s, and lists other things", name)
		}
		matching := extract.Mentioning(rows, x.call.Inputs[name])
		if 2*matching >= codec.Len(rows) {
			continue
		}
		isReal := matching > 0
		if x.maySearchForNonsense(name) {
			var err error
			if isReal, err = differsFromNonsense(ctx, x.asControl(), name, doc, rows, isReal); err != nil {
				return err
			}
		}
		if !isReal {
			return noMatch("the rows do not hold the input %s, and may be what the site offers when nothing matches", name)
		}
	}
	return nil
}

func noMatch(format, input string) *failure {
	f := fail(CodeNoMatch, format, input)
	f.next = advice.Plain("Try other words.")
	return f
}

// opensHit reports whether the outcome of a skill that searches is one record, and not the search's rows.
func opensHit(o skill.Outcome) bool { return o.Like.Record || o.From.Rows == "" }

// checkOpenedHit fails if the record that a search led to may be the first of the site's substitutes.
func checkOpenedHit(ctx context.Context, x *run, name string, doc *extract.Doc, answer extract.Answer) error {
	if extract.Mentions(doc.Readable(), x.call.Inputs[name]) {
		return nil
	}
	if in, _ := x.skill.Input(name); x.maySearchForNonsense(name) {
		// Substitutes may be drawn at random, so the hit counts only if nonsense finds none at all.
		if other, err := answerTo(ctx, x, name, in.Nonsense(x.call.Inputs[name])); other == "" && !answer.Empty {
			return err
		}
	}
	return noMatch("the hit does not hold the input %s, and may be what the site offers when nothing matches", name)
}

// isPageOfHit reports whether a search was answered with the page of its only hit. That page is headed by the hit's
// name, while the page for nonsense is not headed by the word that was typed.
func isPageOfHit(doc, forNonsense *extract.Doc, typed string) bool {
	if doc.Format() != skill.HTML {
		return false
	}
	ours, theirs := extract.VisibleText(doc.HTML().Find("h1")), extract.VisibleText(forNonsense.HTML().Find("h1"))
	// A heading such as "Results for rope" repeats any word.
	return extract.Mentions(ours, typed) && !words.Holds(theirs, nonsense) && ours != theirs
}

// differsFromNonsense repeats the search with a word that matches nothing, and reports whether the rows were real.
func differsFromNonsense(
	ctx context.Context, control *run, name string, doc *extract.Doc, rows any, someMatch bool,
) (bool, error) {
	o, typed := control.skill.Outcome, control.call.Inputs[name]
	control.call.Inputs = maps.Clone(control.call.Inputs)
	control.call.Inputs[name] = nonsense
	control.bound = maps.Clone(control.bound)
	other, err := control.step(ctx, control.last())
	if err != nil {
		if slices.Contains([]Code{CodeNotFound, CodeRejected, CodeChanged, CodeRedirect}, asFailure(err).code) {
			return true, nil
		}
		return someMatch, nil
	}
	if !someMatch && isPageOfHit(doc, other, typed) {
		f := fail(CodeRedirect, "the site answered the search with the page of its only hit, whose rows are other things")
		f.next = advice.Plain("Open that page in a browser.")
		return false, f
	}
	if err := checkOutcomeCost(ctx, other, o); err != nil {
		return false, err
	}
	offered, _ := other.Outcome(skill.Outcome{As: o.As, From: o.From}, control.lookup(control.last().Step)) // It then has no rows.
	substitutes := offered.Value
	switch {
	case codec.Len(substitutes) == 0:
		return true, nil
	case reflect.DeepEqual(substitutes, rows):
		return false, nil
	default:
		// Substitutes may be drawn at random, but what the site says around them stays the same.
		return someMatch || !maps.Equal(wordsAround(doc, o, typed), wordsAround(other, o, nonsense)), nil
	}
}

// wordsAround returns the words of a response that are not in its rows, not the input, and no number or id.
func wordsAround(doc *extract.Doc, o skill.Outcome, input string) words.Set {
	counts := map[string]int{}
	for _, word := range words.InText(doc.Readable()) {
		counts[word]++
	}
	for row := range doc.EachRow(o.From) {
		for _, word := range words.InText(row.Text()) {
			counts[word]--
		}
	}
	around, typed := words.Set{}, words.NewSet(input)
	for word, count := range counts {
		if count > 0 && !typed[word] && !strings.ContainsFunc(word, unicode.IsDigit) {
			around[word] = true
		}
	}
	return around
}
