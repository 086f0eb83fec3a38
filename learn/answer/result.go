package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// ChooseResult decides where in the outcome's response the answer is, and how to check it.
// unused names the inputs that no request carries, which must each pick rows of the answer. writes says that the task does.
func (t *Target) ChooseResult(outcome decode.Series, unused []string, writes bool) (skill.Outcome, error) {
	names := outcome[0].Example.InputNames()
	// After a write, a list holds the new row among the old.
	var written []string
	if writes && !outcome[0].Writes {
		carried := outcome.Carried()
		written = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(carried, name) })
	} else if writes && outcome[0].Redirected {
		written = names
	}
	for _, o := range t.proposals(outcome) {
		if !t.keepsAnswer(outcome, o) {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(unused), func(name string) bool { return t.filterBy(outcome, &o, name) })
		if len(left) > 0 {
			continue
		}
		if len(unused) > 0 && siteFilteredByID(outcome, o) {
			return skill.Outcome{}, refusal.New(refusal.CodeInputUnused,
				"no request carries the input %s, and one sends an id that may stand for it: record the task again with another value",
				strings.Join(unused, ", "))
		}
		for _, name := range written {
			if o.As != skill.AsList {
				t.filterBy(outcome, &o, name)
			}
		}
		return WithChecks(outcome, o, writes), nil
	}
	if len(unused) > 0 {
		return skill.Outcome{}, refusal.New(refusal.CodeInputUnused, "no request carries the input %s, and it picks no row of the "+
			"answer: give its value as it was typed, and record from before it was typed until the answer shows", strings.Join(unused, ", "))
	}
	return skill.Outcome{}, refusal.New(refusal.CodeAnswerNotFound, "the responses that hold the answer are not of one shape: "+
		"record the task twice by the same steps, with inputs that each have an answer")
}

// siteFilteredByID reports whether the site seems to have chosen the rows already, by an id that stands for the input.
// Most rows then fit the input. With one recording that id looks like a constant, so another input would be looked for
// among the recorded one's rows, and find none.
func siteFilteredByID(outcome decode.Series, o skill.Outcome) bool {
	call := outcome[0]
	isOneExample := every(outcome, func(other *decode.Call) bool { return maps.Equal(other.Example.Inputs, call.Example.Inputs) })
	rows := call.Doc.Rows(o.From)
	kept, _ := extract.Filter(rows, o.From.Where, call.Example.Lookup(), false) // The filter was tried when it was chosen.
	sendsID := slices.ContainsFunc(call.Slots, func(slot decode.Slot) bool {
		isNumber := strings.Trim(slot.Value, "0123456789") == "" && slot.Value != ""
		isOption := decode.OptionName().MatchString(slot.Name) || progressNames.In(slot.Name)
		return slot.Place != decode.InHeader && !isOption && (isNumber || decode.IsID(slot.Value))
	})
	return isOneExample && sendsID && len(rows) > 1 && 2*len(kept) >= len(rows)
}

// proposals returns ways to read the response, the most structured first.
func (t *Target) proposals(outcome decode.Series) []skill.Outcome {
	switch outcome[0].Doc.Format() {
	case skill.HTML:
		if c := outcome[0]; len(t.Telling[c.Example]) > 0 &&
			Share(t.Telling[c.Example], words.NewSet(c.Doc.Readable())) < NearlyAll*t.Coverage(c) {
			return slices.Concat(fieldProposals(outcome), t.decodedProposals(outcome), t.pageProposals(outcome))
		}
		drawn := append(t.pageProposals(outcome), WholeResponse(outcome[0]))
		return append(t.plainerRecord(outcome, drawn), drawn...)
	case skill.JSON, skill.XML:
		if isEnveloped(outcome[0]) {
			return append(t.decodedProposals(outcome), WholeResponse(outcome[0]))
		}
		if len(t.Telling[outcome[0].Example]) > 0 {
			c := outcome[0]
			root, _ := c.Doc.Data(c.Doc.Format())
			// An object keyed by ids is read as a list only if an input has to pick from it.
			return slices.Concat(
				t.decodedProposals(outcome),
				listProposals(c.Example, c.Doc.Format(), "", root, nil),
				[]skill.Outcome{WholeResponse(c)},
				listProposals(c.Example, c.Doc.Format(), "", root, c.Example.IsDataKey),
			)
		}
	}
	return []skill.Outcome{WholeResponse(outcome[0])}
}

// WholeResponse is the outcome that gives all of a response.
func WholeResponse(c *decode.Call) skill.Outcome {
	format := c.Doc.Format()
	switch {
	case len(c.Doc.Body) == 0 && c.Writes:
		return skill.Outcome{As: skill.AsStatus, From: skill.Selector{In: skill.Header}}
	case format == skill.HTML:
		return skill.Outcome{As: skill.AsPage, From: skill.Selector{In: format}}
	case format == skill.Text && !strings.Contains(c.Doc.MediaType(), "json"):
		return skill.Outcome{As: skill.AsText, From: skill.Selector{In: format}}
	case format == skill.XML:
		return skill.Outcome{As: skill.AsData, From: skill.Selector{In: format}}
	}
	return wholeData(c)
}

// listProposals proposes each outermost list, since the envelope around one is not the answer.
func listProposals(t *decode.Example, format, top string, root any, isDataKey func(string) bool) []skill.Outcome {
	var proposed []skill.Outcome
	extract.WalkKeyed(root, top, isDataKey, func(path string, node any) {
		if extract.TypeOf(node) == skill.TypeArray && !strings.Contains(path, "/*") && t.IsShape(path) && len(proposed) < locate.MaxSelectors {
			proposed = append(proposed, skill.Outcome{As: skill.AsData, From: skill.Selector{In: format, Rows: path + "/*"}})
		}
	})
	return proposed
}

// answerText is what replay would return from this call's response.
func answerText(c *decode.Call, o skill.Outcome) (string, bool) {
	answer, err := c.Doc.Outcome(o, c.Example.Lookup())
	return extract.Flatten(answer.Value), err == nil
}

// tableShare is lower than nearlyAll because an answer may include the caption and counts around its table.
const tableShare = 0.7

// keepsAnswer reports whether, in every recording, the result holds what the response holds of the answer.
func (t *Target) keepsAnswer(outcome decode.Series, o skill.Outcome) bool {
	enough := NearlyAll
	if o.As == skill.AsTable {
		enough = tableShare
	}
	return !slices.ContainsFunc(outcome, func(c *decode.Call) bool {
		text, ok := answerText(c, o)
		telling := t.Telling[c.Example]
		return !ok ||
			(o.From.Rows+o.From.Path != "" && len(telling) > 0 && Share(telling, words.NewSet(text)) < max(MinCoverage, enough*t.Coverage(c)))
	})
}

// filterBy reproduces a filter that the page applied, if one by this input keeps the answer.
func (t *Target) filterBy(outcome decode.Series, o *skill.Outcome, name string) bool {
	if o.From.Rows == "" {
		return false
	}
	c := outcome[0]
	var tried []skill.Match
	for _, row := range c.Doc.Rows(o.From) {
		for _, match := range locate.MatchesIn(c.Example, row) {
			if match.Value != locate.InputRef(name) || slices.Contains(tried, match) || len(tried) >= locate.MaxSelectors {
				continue
			}
			tried = append(tried, match)
			filtered := *o
			filtered.From.Where = append(slices.Clone(o.From.Where), match)
			if t.keepsAnswer(outcome, filtered) && t.narrows(outcome, *o, filtered) {
				*o = filtered
				return true
			}
		}
	}
	return false
}

// narrows reports whether a filter was seen to choose: it kept something in
// every recording and, in one, dropped something or had a single record to judge.
func (t *Target) narrows(outcome decode.Series, all, filtered skill.Outcome) bool {
	chose := false
	for _, c := range outcome {
		before, _ := answerText(c, all)
		after, _ := answerText(c, filtered)
		if after == "" {
			return false
		}
		chose = chose || len(after) < len(before) || (all.As == skill.AsData && len(c.Doc.Rows(all.From)) == 1)
	}
	return chose
}
