package replay

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

var doneWords = lexicon.Named("effects/done")

// isReturnedForm reports whether the direct answer to a write shows that the site did not make it. A site that
// redirects after a success has sent the same form back, still filled in, with an error that it did not have before.
// Any one of these signs alone also fits a write that was saved, and a caller who is told that it failed sends it again.
func isReturnedForm(x *run, step skill.Step, doc *extract.Doc) bool {
	before := x.latest.previous
	if !step.Accepted.Redirects || step.Body == nil || before == nil || before.Format() != skill.HTML {
		return false
	}
	hasNewError := extract.ShowsError(doc) && !extract.ShowsError(before)
	// "Saved, but the email could not be sent" is an error too.
	saysDone := func(page *extract.Doc) int { return len(doneWords.Find(lexicon.Prose(page.Readable()))) }
	if !hasNewError || saysDone(doc) > saysDone(before) {
		return false
	}
	sent, typed := sentFields(x, step)
	for _, form := range doc.HTML().Find("form").EachIter() {
		target, err := doc.URL.Parse(form.AttrOr("action", ""))
		isSameForm := err == nil && target.Host == doc.URL.Host && target.Path == doc.URL.Path && !namesNewRecord(form, sent)
		isLost := func(field skill.Pair) bool { return !holdsField(form, field) }
		if isSameForm && len(typed) > 0 && !slices.ContainsFunc(typed, isLost) {
			return true
		}
	}
	return false
}

// sentFields returns the names of a form's fields that had a value, and the fields that the caller decided.
// A site never fills in a file or a secret again, so those do not count.
func sentFields(x *run, step skill.Step) (sent []string, typed []skill.Pair) {
	lookup := x.lookup(step)
	isTyped := func(ref template.Ref) bool {
		return ref.Scope != template.Vault && !slices.Contains(step.Uploads(), ref.Name) && showing{x}.isFromCaller(ref)
	}
	for _, field := range withItems(x, x.withoutUnset(step)).Body.Fields {
		// The request was made from these, so they can be filled.
		name, _ := template.Fill(field.Name, template.Plain, lookup)
		value, _ := template.Fill(field.Value, template.Plain, lookup)
		if value != "" {
			sent = append(sent, name)
		}
		if value != "" && slices.ContainsFunc(template.Refs(field.Value), isTyped) {
			typed = append(typed, skill.Pair{Name: name, Value: value})
		}
	}
	return sent, typed
}

// namesNewRecord reports whether a form has gained a hidden value, as it does when it now edits what was saved.
func namesNewRecord(form *goquery.Selection, sent []string) bool {
	return form.Find("input[type=hidden][name]").FilterFunction(func(_ int, field *goquery.Selection) bool {
		return field.AttrOr("value", "") != "" && !slices.Contains(sent, field.AttrOr("name", ""))
	}).Length() > 0
}

func holdsField(form *goquery.Selection, field skill.Pair) bool {
	for _, control := range form.Find("[name]").EachIter() {
		if control.AttrOr("name", "") != field.Name || control.Is("[type=checkbox], [type=radio]") && !control.Is("[checked]") {
			continue
		}
		if control.Is("select") {
			control = control.Find("option[selected]")
		}
		for _, shown := range control.EachIter() {
			if strings.EqualFold(words.Squeeze(shown.AttrOr("value", shown.Text())), words.Squeeze(field.Value)) {
				return true
			}
		}
	}
	return false
}

// takeBackWrite forgets the current step's write, which the site has refused. An earlier step's still stands.
func takeBackWrite(x *run) {
	x.result.Effects = x.result.Effects[:len(x.result.Effects)-1]
	x.wrote, x.stepWrote = len(x.result.Effects) > 0, false
}
