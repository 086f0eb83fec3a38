package learn

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// chooseResult decides where in the outcome's response the answer is, and how to check it.
// unused names the inputs that no request carries, which must each pick rows of the answer. writes says that the task does.
func (t *target) chooseResult(outcome track, unused []string, writes bool) (skill.Outcome, error) {
	names := outcome[0].take.inputNames()
	// After a write, a list holds the new row among the old.
	var written []string
	if writes && !outcome[0].writes {
		carried := outcome.carried()
		written = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(carried, name) })
	} else if writes && outcome[0].redirected {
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
		for _, name := range written {
			if o.As != skill.AsList {
				t.filterBy(outcome, &o, name)
			}
		}
		return outcome.withChecks(o, writes), nil
	}
	if len(unused) > 0 {
		return skill.Outcome{}, refuse(CodeInputUnused, "no request carries the input %s, and it picks no row of the answer", strings.Join(unused, ", "))
	}
	return skill.Outcome{}, refuse(CodeAnswerNotFound, "the recordings' responses are not of one shape")
}

// proposals returns ways to read the response, the most structured first.
func (t *target) proposals(outcome track) []skill.Outcome {
	switch outcome[0].doc.Format() {
	case skill.HTML:
		if c := outcome[0]; len(t.telling[c.take]) > 0 && share(t.telling[c.take], words.NewSet(c.doc.Readable())) < nearlyAll*t.coverage(c) {
			return embeddedProposals(c)
		}
		return append(t.pageProposals(outcome), wholeResponse(outcome[0]))
	case skill.JSON, skill.XML:
		if len(t.telling[outcome[0].take]) > 0 {
			c := outcome[0]
			root, _ := c.doc.Data(c.doc.Format())
			// An object keyed by ids is read as a list only if an input has to pick from it.
			return slices.Concat(c.take.listProposals(c.doc.Format(), "", root, nil), []skill.Outcome{wholeResponse(c)},
				c.take.listProposals(c.doc.Format(), "", root, c.take.isDataKey))
		}
	}
	return []skill.Outcome{wholeResponse(outcome[0])}
}

func wholeResponse(c *call) skill.Outcome {
	format := c.doc.Format()
	switch {
	case len(c.doc.Body) == 0 && c.writes:
		return skill.Outcome{As: skill.AsStatus, From: skill.Selector{In: skill.Header}}
	case format == skill.HTML:
		return skill.Outcome{As: skill.AsPage, From: skill.Selector{In: format}}
	case format == skill.Text && !strings.Contains(c.doc.MediaType(), "json"):
		return skill.Outcome{As: skill.AsText, From: skill.Selector{In: format}}
	case format == skill.XML:
		return skill.Outcome{As: skill.AsData, From: skill.Selector{In: format}}
	}
	o := skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}}
	if root, _ := c.doc.Data(skill.JSON); extract.TypeOf(root) == skill.TypeArray {
		o.From.Rows = "/*"
	}
	return o
}

// listProposals proposes each outermost list, since the envelope around one is not the answer.
func (t *take) listProposals(format, top string, root any, isDataKey func(string) bool) []skill.Outcome {
	var proposed []skill.Outcome
	extract.WalkKeyed(root, top, isDataKey, func(path string, node any) {
		if extract.TypeOf(node) == skill.TypeArray && !strings.Contains(path, "/*") && t.isShape(path) && len(proposed) < maxSelectors {
			proposed = append(proposed, skill.Outcome{As: skill.AsData, From: skill.Selector{In: format, Rows: path + "/*"}})
		}
	})
	return proposed
}

// embeddedProposals reads a page that its scripts draw from JSON in it: a list, or else the innermost object.
func embeddedProposals(c *call) []skill.Outcome {
	var objects []skill.Outcome
	extract.Walk(c.doc.Embedded(), extract.Scripts, func(path string, node any) {
		if extract.TypeOf(node) == skill.TypeObject && path != extract.Scripts && !strings.Contains(path, "/*") && c.take.isShape(path) && len(objects) < maxSelectors {
			objects = append(objects, skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON, Path: path}})
		}
	})
	slices.Reverse(objects)
	return append(c.take.listProposals(skill.JSON, extract.Scripts, c.doc.Embedded(), nil), objects...)
}

// answerText is what replay would return from this call's response.
func (c *call) answerText(o skill.Outcome) (string, bool) {
	answer, err := c.doc.Outcome(o, c.take.lookup())
	return extract.Flatten(answer.Value), err == nil
}

// tableShare is lower than nearlyAll because an answer may include the caption and counts around its table.
const tableShare = 0.7

// keepsAnswer reports whether, in every recording, the result holds what the response holds of the answer.
func (t *target) keepsAnswer(outcome track, o skill.Outcome) bool {
	enough := nearlyAll
	if o.As == skill.AsTable {
		enough = tableShare
	}
	return !slices.ContainsFunc(outcome, func(c *call) bool {
		text, ok := c.answerText(o)
		telling := t.telling[c.take]
		return !ok || (o.From.Rows+o.From.Path != "" && len(telling) > 0 && share(telling, words.NewSet(text)) < max(minCoverage, enough*t.coverage(c)))
	})
}

// filterBy reproduces a filter that the page applied, if one by this input keeps the answer.
func (t *target) filterBy(outcome track, o *skill.Outcome, name string) bool {
	if o.From.Rows == "" {
		return false
	}
	c := outcome[0]
	var tried []skill.Match
	for _, row := range c.doc.Rows(o.From) {
		for _, match := range c.take.matchesIn(row) {
			if match.Value != inputRef(name) || slices.Contains(tried, match) || len(tried) >= maxSelectors {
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
func (t *target) narrows(outcome track, all, filtered skill.Outcome) bool {
	chose := false
	for _, c := range outcome {
		before, _ := c.answerText(all)
		after, _ := c.answerText(filtered)
		if after == "" {
			return false
		}
		chose = chose || len(after) < len(before) || (all.As == skill.AsData && len(c.doc.Rows(all.From)) == 1)
	}
	return chose
}
