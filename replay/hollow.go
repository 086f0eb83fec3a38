package replay

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A hollow answer has the fields or the markup of the recorded ones, and nothing of its own in them.

// checkHollow fails a record that is only a notice, or whose values are all null.
func checkHollow(x *run, doc *extract.Doc, answer extract.Answer) error {
	o := x.skill.Outcome
	// An empty list is an answer. An empty record is none.
	hasList := o.From.Rows != "" || slices.ContainsFunc(o.Fields, func(f skill.Field) bool { return f.Type == skill.TypeArray })
	if answer.Empty && hasList || x.wrote && !x.unproven {
		return nil
	}
	if x.givesNotice(doc, skill.NoticeConsent) {
		f := fail(CodeRejected, "the page asks for consent in the place of the answer")
		f.next = advice.Plain("Record the task again, and answer the site's question as part of it.")
		return f
	}
	if x.givesNotice(doc, skill.NoticePaywall) {
		return fail(CodeForbidden, "the page shows only the start of the text, and keeps the rest for subscribers")
	}
	if isTableOfNotice(o, answer) {
		return failOnNotice(answer)
	}
	if o.As != skill.AsData || o.From.Rows != "" {
		return nil
	}
	own := ownValues(x, answer.Value)
	isSet := func(value any) bool { return value != nil && (value != "" || len(own) == 1) }
	if len(own) > 0 && !slices.ContainsFunc(own, isSet) {
		return fail(CodeNotFound, "the answer has none of the values that the recorded ones had, so the record may not exist")
	}
	return nil
}

// isTableOfNotice reports whether a table of several columns has a single cell, as one that says "No data" has.
func isTableOfNotice(o skill.Outcome, answer extract.Answer) bool {
	if o.As != skill.AsTable || len(o.Fields) < 2 || len(extract.At(answer.Value, "/1/"+extract.Entries)) > 0 {
		return false
	}
	return len(extract.At(answer.Value, "/0/"+extract.Entries+"/*")) == 1
}

func failOnNotice(table extract.Answer) error {
	return fail(CodeNoMatch, "the table has only a notice across its columns: %.200q", strings.TrimSpace(extract.Flatten(table.Value)))
}

// noticeInTable explains a table that failed its check, if it holds only a notice. One cell has too few of a wide
// table's fields, which would otherwise be reported as a change in the site.
func noticeInTable(x *run, doc *extract.Doc) error {
	o := x.skill.Outcome
	if o.As != skill.AsTable {
		return nil
	}
	table, err := doc.Outcome(skill.Outcome{As: o.As, From: o.From}, x.lookup(x.last().Step))
	if err == nil && isTableOfNotice(o, table) {
		return failOnNotice(table)
	}
	return nil
}

// givesNotice reports whether a page gives a kind of notice that no recorded one did.
func (x *run) givesNotice(doc *extract.Doc, notice string) bool {
	o := x.skill.Outcome
	return slices.Contains(o.Like.Lacks, notice) && doc.Gives(notice, o, slices.Collect(maps.Values(x.call.Inputs)))
}

// showsNothing reports whether an answer is empty, or is a summary that has only zeros, as a guest's may be.
func showsNothing(x *run, answer extract.Answer) bool {
	if o := x.skill.Outcome; answer.Empty || o.As != skill.AsData || o.From.Rows != "" {
		return answer.Empty
	}
	own := ownValues(x, answer.Value)
	return len(own) > 0 && !slices.ContainsFunc(own, func(value any) bool {
		text, isScalar := extract.Scalar(value)
		isZero := isScalar && strings.Trim(text, "0.,") == ""
		return !isZero && !extract.IsBlank(value)
	})
}

// ownValues returns what a record has at the recorded fields, with nil for one that it lacks. A list is one value.
// Values that only repeat the request, and an envelope's markers, say nothing of the record and are left out.
func ownValues(x *run, record any) (own []any) {
	sent := words.Set{}
	for _, values := range []map[string]string{x.call.Inputs, x.bound} {
		for _, value := range values {
			sent[words.Fold(value)] = value != ""
		}
	}
	o := x.skill.Outcome
	for _, field := range o.Fields {
		isMarker := slices.ContainsFunc(o.Like.Markers, func(m skill.Marker) bool { return m.Path == o.From.Path+field.Path })
		if isMarker || field.Type == skill.TypeObject || strings.Contains(field.Path, "/*") {
			continue
		}
		var value any
		if found := extract.At(record, field.Path); len(found) > 0 {
			value = found[0]
		}
		if text, _ := extract.Scalar(value); !sent[words.Fold(text)] {
			own = append(own, value)
		}
	}
	return own
}
