package prove

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
	"github.com/wayfare-market/wayfare/verify"
)

// NoteOffered marks the inputs of a skill that may be sent nonsense, by what its recordings show.
func NoteOffered(s *skill.Skill, recordings []trace.Recording) {
	s.Local.Offered = Offered(s, recordings)
	like := &s.Outcome.Like
	isNotOffered := func(name string) bool { return !slices.Contains(s.Local.Offered, name) }
	like.Offered = len(like.Searched) > 0 && !slices.ContainsFunc(like.Searched, isNotOffered)
}

// Offered returns the names of the inputs that a recording shows to be a search, a filter or a link to a record.
// It makes no request.
func Offered(s *skill.Skill, recordings []trace.Recording) []string {
	names := shownOnPages(s, recordings)
	for _, recording := range recordings {
		for _, in := range verify.DecidingInputs(s, recording.Inputs) {
			if addressesRecord(s, in.Name, recording.Inputs[in.Name]) {
				names = append(names, in.Name)
			}
		}
	}
	return words.SortedSet(names)
}

// shownOnPages returns the inputs that are offered by a page's markup, or by the control that took the value.
func shownOnPages(s *skill.Skill, recordings []trace.Recording) (names []string) {
	for _, recording := range recordings {
		pages := responses(recording, isPageOrScript)
		for name, reached := range verify.ReachedByInputs(pages, s, recording.Inputs) {
			value := recording.Inputs[name]
			isShown := len(reached) > 0 && (reached[0].Offered || hasSearchBoxFor(pages, name, reached[0].Step))
			isOffered := isShown || wasSearchedOrPicked(recording, value)
			if isOffered && !leadsToOtherAct(recording, reached, value) {
				names = append(names, name)
			}
		}
	}
	return names
}

// hasSearchBoxFor reports whether a GET's query takes the input, and a page has a search box with the name of that
// input or parameter. A HAR file shows neither what was typed where, nor the script that sent it.
func hasSearchBoxFor(pages []*extract.Doc, input string, step skill.Step) bool {
	var names []string
	for _, pair := range step.Query {
		if step.Method == http.MethodGet && slices.Contains(skill.Step{Path: pair.Value}.Uses(template.Input), input) {
			names = append(names, input, pair.Name)
		}
	}
	return slices.ContainsFunc(pages, func(page *extract.Doc) bool {
		if page.Format() != skill.HTML {
			return false
		}
		for _, box := range page.HTML().Find("input[type=search]").EachIter() {
			// A form with an address of its own sends the box there.
			isScripts := box.Closest("form[action]").Length() == 0
			if isScripts && slices.Contains(names, box.AttrOr("name", box.AttrOr("id", ""))) {
				return true
			}
		}
		return false
	})
}

// mayNameOtherRecords reports whether an offered input may be sent real values too. If only the form of its address
// suggests a record's page, the request may yet act on that record. Nonsense names none, and so is still safe.
func (p *proof) mayNameOtherRecords(name string) bool {
	return !addressesRecord(p.Skill, name, p.Inputs[name]) || slices.Contains(shownOnPages(p.Skill, p.Recordings), name)
}

// addressesRecord reports whether an input is the key in the address of a record's own page or file, which is what
// a link to that record has. In a query it must be a number or the page's heading: /join?mail=x also gives one page.
func addressesRecord(s *skill.Skill, name, value string) bool {
	last, o := s.Steps[len(s.Steps)-1], s.Outcome
	if last.Method != http.MethodGet || !o.Like.Record && o.As != skill.AsFile {
		return false
	}
	inPath := slices.Contains(skill.Step{Path: last.Path}.Uses(template.Input), name)
	inQuery := slices.Contains(skill.Step{Query: last.Query}.Uses(template.Input), name)
	isKey := skill.IsNumeral(value) || slices.Contains(o.Like.Headed, name) && !strings.Contains(value, "@")
	return inPath || inQuery && isKey && len(last.Uses(template.Input)) == 1
}

func wasSearchedOrPicked(recording trace.Recording, value string) bool {
	if value = words.Fold(value); value == "" {
		return false
	}
	searched := slices.ContainsFunc(recording.Typed, func(typed trace.Typed) bool {
		isSearchBox := typed.Search || verify.SaysSearch(typed.Label) || verify.SaysSearch(typed.Button)
		return isSearchBox && !typed.Password && words.Fold(typed.Value) == value
	})
	return searched || slices.ContainsFunc(recording.Clicks, func(click trace.Click) bool {
		return click.MayBeName && (words.Fold(click.Label) == value || words.Fold(click.Value) == value)
	})
}

// leadsToOtherAct reports whether the teacher went on from the search to a request that no page offers, such as a
// hit's "✕". Another value would do that to another record. What the page sent by itself is part of the search.
func leadsToOtherAct(recording trace.Recording, reached []verify.Reached, value string) bool {
	for i := 1; i < len(reached); i++ {
		if reached[i].Offered {
			continue
		}
		before, sent := lastSent(recording, reached[i-1].Step), lastSent(recording, reached[i].Step)
		click, clicked := lastClick(recording, before.Started, sent.Started)
		opensByName := clicked && click.MayBeName && words.Holds(click.Label, value)
		if !opensByName && (clicked || sent.Kind == "document") {
			return true
		}
	}
	return false
}

// lastSent returns the last exchange that a step could have made, or a zero one.
func lastSent(recording trace.Recording, step skill.Step) trace.Exchange {
	for _, e := range slices.Backward(recording.Exchanges) {
		if address, err := url.Parse(e.URL); err == nil && e.Method == step.Method && verify.IsPathOf(step, address) {
			return e
		}
	}
	return trace.Exchange{}
}

func lastClick(recording trace.Recording, after, until time.Time) (trace.Click, bool) {
	for _, click := range slices.Backward(recording.Clicks) {
		if click.At.After(after) && !click.At.After(until) {
			return click, true
		}
	}
	return trace.Click{}, false
}
