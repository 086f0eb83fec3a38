package explain

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
)

// An OldText is what a text held before the user edited it.
type OldText struct {
	// Page is the request that gave the text, and From finds the text in its response.
	Page decode.Series
	From skill.Selector
	// Values has the text of each recording.
	Values []string
}

// asEditedText explains a text that is sent back with something typed before or after it. The old text is bound,
// even if it never varied, since the write would otherwise replace another page's text with the recorded one.
func asEditedText(in Situation, s decode.Sample) (Explanation, bool) {
	old, found := in.TextBefore(s)
	if !found || strings.TrimSpace(strings.Join(old.Values, "")) == "" || slices.Equal(old.Values, s.Values) {
		return Explanation{}, false
	}
	// An editor may drop the line break at the end of the old text.
	for _, pattern := range []string{"", `(?s)^(.*?)\s*$`} {
		old.From.Pattern = pattern
		texts, _ := valuesIn(old.Page, old.From)
		for _, isAppended := range []bool{true, false} {
			added, ok := addedTo(s, texts, isAppended)
			if !ok {
				continue
			}
			kept := Need{Kind: NeedsBinding, Sample: s.With(texts), Producer: old.Page, From: old.From}
			text := added + kept.ref()
			if isAppended {
				text = kept.ref() + added
			}
			return because("it is the text that an earlier response gave, with what was typed added to it", text, kept), true
		}
	}
	return Explanation{}, false
}

// addedTo returns the template for what each value has after, or before, its recording's old text.
func addedTo(s decode.Sample, old []string, isAppended bool) (string, bool) {
	cut := strings.CutSuffix
	if isAppended {
		cut = strings.CutPrefix
	}
	var added []string
	for i, value := range s.Values {
		rest, kept := cut(value, old[i])
		if !kept {
			return "", false
		}
		added = append(added, rest)
	}
	part := s.With(added)
	pieces, ok := part.FindInputs()
	if !ok || slices.ContainsFunc(pieces, func(p decode.Piece) bool { return s.Series[0].Example.IsSensitive(p.Text) }) {
		return "", false
	}
	return part.Join(pieces), true
}

// TextBefore finds the text that a write's value replaces: in the form's field, in the same field of the record
// that is sent back, or in the file that is put back.
func (in Situation) TextBefore(s decode.Sample) (OldText, bool) {
	c := s.Series[0]
	if c.Method == http.MethodGet || !c.Writes || s.Place == decode.InPath || s.Place == decode.InHeader || s.Bare {
		return OldText{}, false
	}
	// A posted form sends its fields in the body. A field with the name of a query parameter belongs to another form.
	isAddress := s.Place == decode.InQuery && slices.ContainsFunc(c.Slots, func(o decode.Slot) bool { return o.Place == decode.InField })
	if !isAddress && locate.IsFieldName(c.Example, s.Name) {
		hasField := func(page *decode.Call) bool {
			field := page.Controls()[s.Name]
			return field != nil && !field.Is(decode.ChoiceField) && !field.Is(decode.PasswordField)
		}
		// The form that was submitted is on the latest page that has it.
		for _, page := range slices.SortedFunc(in.producers(s, hasField), latestFirst) {
			from := skill.Selector{In: skill.HTML, Path: "textarea" + locate.ByName(s.Name)}
			if page[0].Controls()[s.Name].Is("input") {
				from.Path, from.Attr = "input"+locate.ByName(s.Name), "value"
			}
			if values, ok := valuesIn(page, from); ok {
				return OldText{Page: page, From: from, Values: values}, true
			}
		}
	}
	for record := range in.RecordsBefore(s.Series) {
		from, ok := skill.Selector{In: skill.Text}, s.Place == decode.InText && record[0].Doc.Format() == skill.Text
		if s.Place == decode.InJSON {
			from, ok = fieldNamed(record[0], s.Name)
		}
		if values, all := valuesIn(record, from); ok && all {
			return OldText{Page: record, From: from, Values: values}, true
		}
	}
	return OldText{}, false
}

func latestFirst(a, b decode.Series) int { return b[0].Index - a[0].Index }

// valuesIn returns the one value that a selector finds in each response of a series.
func valuesIn(series decode.Series, from skill.Selector) (values []string, ok bool) {
	ok = true
	for _, c := range series {
		found, _ := c.Doc.Values(from, c.Example.Lookup()) // A selector that fails finds nothing.
		value := ""
		if len(found) == 1 {
			value = found[0].Value
		}
		values, ok = append(values, value), ok && len(found) == 1
	}
	return values, ok
}
