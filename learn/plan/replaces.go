package plan

import (
	"cmp"
	"encoding/json/v2"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

// protectContent makes sure that a write which replaces a text or a record loses nothing of it. What the recordings
// kept must come from a binding. What was empty in them is checked to be empty before the write is sent, since
// they do not show what the user would have done with it.
func (p *plan) protectContent(write decode.Series) error {
	for _, s := range write.Samples() {
		if err := p.protectText(s); err != nil {
			return err
		}
	}
	p.keepTicks(write)
	return p.protectRecord(write)
}

func (p *plan) protectText(s decode.Sample) error {
	if s.Place == decode.InPath || s.Place == decode.InHeader {
		return nil
	}
	text, found := p.TextBefore(s)
	if !found || template.Uses(p.Situation.Value(s).Template, template.Bind) && p.Situation.Value(s).Unexplained == 0 {
		return nil
	}
	for i, c := range s.Series {
		if keepsSomeOf(c.Example, text.Values[i], s.Values[i]) {
			return refusal.New(refusal.CodeUnsupported, "the write sends %s back with a change inside its old text, which a skill "+
				"cannot repeat on another text: record the task again, and add the new text at the start or the end", s.Label())
		}
	}
	wasEmpty := strings.TrimSpace(strings.Join(text.Values, "")) == ""
	mayReplace := (p.isForOneRecord(text.Page) || s.Series[0].Method == http.MethodPut) && !isBlankAgain(s, text.Page[0])
	// A one-line field is mostly set as a whole, as a nickname is, unless the task is to add to it.
	isSetWhole := text.From.Attr != "" && !addingWords.Has(lexicon.Prose(s.Series[0].Example.Teaching.Intent))
	if wasEmpty && !isSetWhole && strings.TrimSpace(s.Value) != "" && mayReplace {
		text.From.Pattern = `^(\s*)$`
		p.require(text.Page, text.From)
	}
	return nil
}

var addingWords = lexicon.Named("tasks/adding")

// isForOneRecord reports whether a form's page may differ from one run to the next, as that of a record does.
func (p *plan) isForOneRecord(page decode.Series) bool {
	return len(page.Carried()) > 0 || p.steps[page[0]] != nil || len(page[0].IDSegments()) > 0
}

// isBlankAgain reports whether the page shows the text after the write, with the field empty again.
// Such a field adds to the page, as one for comments does, and replaces nothing.
func isBlankAgain(s decode.Sample, form *decode.Call) bool {
	write := s.Series[0]
	return slices.ContainsFunc(append([]*decode.Call{write}, write.Example.Following(write)...), func(later *decode.Call) bool {
		field := later.Controls()[s.Name]
		return field != nil && later.Doc.URL.Path == form.Doc.URL.Path && strings.TrimSpace(field.AttrOr("value", field.Text())) == "" &&
			words.Holds(later.Doc.Readable(), s.Value)
	})
}

// keepsSomeOf reports whether sent repeats a run of the old text's words that the user did not type.
func keepsSomeOf(t *decode.Example, old, sent string) bool {
	const run = 3
	kept := decode.AsPhrase(t.Mask(sent))
	for line := range strings.Lines(old) {
		said := strings.Fields(decode.AsPhrase(line))
		for at := 0; at < len(said) && (at == 0 || at+run <= len(said)); at++ {
			if strings.Contains(kept, " "+strings.Join(said[at:min(len(said), at+run)], " ")+" ") {
				return true
			}
		}
	}
	return false
}

// require adds a page's step, which fails unless the selector finds something.
func (p *plan) require(page decode.Series, from skill.Selector) {
	step := p.add(page)
	p.reasons.step(page, "it shows that what the write replaces is empty, as it was in the recordings")
	step.Guards = append(step.Guards, skill.Guard{Selector: from})
}

// protectRecord looks at the lists and nulls of a record that is sent back whole. A template has a place for each
// scalar that was recorded, and so none for the further items or the values that another record has.
func (p *plan) protectRecord(write decode.Series) error {
	for record := range p.RecordsBefore(write) {
		for i, c := range write {
			old, _ := record[i].Doc.Data(skill.JSON)
			if name, keeps := keptList(sentJSON(c), old); keeps {
				return refusal.New(refusal.CodeUnsupported, "the write sends back the whole of %s, with a change that a skill "+
					"cannot repeat on another record: record the task again by a control that changes only one thing, if the site has one", listLabel(c, name))
			}
		}
		if name, lost := p.unboundField(write, record[0]); lost {
			return refusal.New(refusal.CodeUnsupported, "the write sends a record back with its %s, and nothing picks that record "+
				"from its list: record the task again, and open the record itself before changing it", name)
		}
		for _, pattern := range blankParts(sentJSON(write[0]), write[0].Example) {
			from := skill.Selector{In: skill.Text, Pattern: pattern}
			if holdsInAll(record, from) {
				p.require(record, from)
			}
		}
		p.requireKnownFields(write, record)
		break
	}
	return nil
}

// requireKnownFields stops a write that puts a whole record back, if the record has a field that no recorded one had.
// The page would have sent that field too, and the template has no place for it.
func (p *plan) requireKnownFields(write, record decode.Series) {
	var known []string
	for i, c := range write {
		sent, _ := sentJSON(c).(map[string]any)
		keys, _ := record[i].Doc.Values(fieldNames, nil) // Only a match can fail.
		isLeftOut := func(key extract.Found) bool {
			_, isSent := sent[key.Value]
			return !isSent || !c.Example.IsShape("/"+key.Value)
		}
		if c.Method == http.MethodPatch || len(keys) == 0 || slices.ContainsFunc(keys, isLeftOut) {
			return
		}
		if i == 0 {
			known = slices.Sorted(maps.Keys(sent))
		}
	}
	step := p.add(record)
	p.reasons.step(record, "it shows that the record has no field which the write would lose")
	step.Guards = append(step.Guards, skill.Guard{Selector: fieldNames, Among: known})
}

var fieldNames = skill.Selector{In: skill.JSON, Path: "/" + extract.Entries + "/*/key"}

// unboundField finds a field that the write repeats from a row of a list, that other rows differ in, and that
// the skill would fix at its recorded value.
func (p *plan) unboundField(write decode.Series, list *decode.Call) (string, bool) {
	row, rows := explain.RecordIn(list, write[0])
	for _, s := range write.Samples() {
		isRepeated := s.Place == decode.InJSON && explain.HasField(row, s.Slot)
		differs := slices.ContainsFunc(rows, func(other extract.Node) bool { return !explain.HasField(other, s.Slot) })
		if isRepeated && differs && len(template.Refs(p.Situation.Value(s).Template)) == 0 {
			return s.Label(), true
		}
	}
	return "", false
}

func listLabel(c *decode.Call, name string) string {
	return decode.Sample{Slot: decode.Slot{Name: name}, Series: decode.Series{c}}.Label()
}

func holdsInAll(series decode.Series, from skill.Selector) bool {
	return !slices.ContainsFunc(series, func(c *decode.Call) bool {
		found, _ := c.Doc.Values(from, nil) // Only a match can fail.
		return len(found) == 0
	})
}

// sentJSON returns the call's body as a JSON value, or nil if it is none.
func sentJSON(c *decode.Call) (value any) {
	if json.Unmarshal([]byte(c.JSONBody()), &value) != nil {
		return nil
	}
	return value
}

// keptList finds a list of sent that repeats an item of the list of that name in old.
// Lists are matched by name and not by place, since either side may wrap the record, as in {"data": {...}}.
func keptList(sent, old any) (name string, keeps bool) {
	before := map[string][]any{}
	extract.Walk(old, "", func(path string, node any) {
		if items, isList := node.([]any); isList {
			before[decode.LastKey(path)] = append(before[decode.LastKey(path)], items...)
		}
	})
	extract.Walk(sent, "", func(path string, node any) {
		items, _ := node.([]any)
		for _, item := range items {
			if !keeps && slices.ContainsFunc(before[decode.LastKey(path)], func(was any) bool { return isSameJSON(was, item) }) {
				name, keeps = cmp.Or(decode.LastKey(path), "list"), true
			}
		}
	})
	return name, keeps
}

// isSameJSON compares two values whose numbers may have been decoded to different types.
func isSameJSON(a, b any) bool {
	plain := func(value any) (decoded any) {
		text, _ := json.Marshal(value) // It was decoded from JSON.
		_ = json.Unmarshal(text, &decoded)
		return decoded
	}
	return reflect.DeepEqual(plain(a), plain(b))
}

// blankParts returns, for each list and each null of sent, a pattern that finds it empty in a record.
func blankParts(sent any, t *decode.Example) (patterns []string) {
	if _, isList := sent.([]any); isList {
		return []string{`^\s*(\[\s*\])\s*$`}
	}
	members, _ := sent.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		lead := `"` + regexp.QuoteMeta(key) + `"\s*:\s*`
		switch members[key].(type) {
		case map[string]any:
			patterns = append(patterns, blankParts(members[key], t)...)
		case []any:
			if locate.IsSteady(t, key) {
				patterns = append(patterns, lead+`(\[\s*\])`)
			}
		case nil:
			if locate.IsSteady(t, key) {
				patterns = append(patterns, lead+`(null)`)
			}
		}
	}
	return patterns
}
