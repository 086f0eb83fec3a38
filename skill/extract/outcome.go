package extract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An Answer is a result that passed its check.
type Answer struct {
	Value any
	Empty bool
}

// Outcome extracts the result and checks it. An error says why the response is not the answer.
func (d *Doc) Outcome(o skill.Outcome, lookup Lookup) (Answer, error) {
	answer, err := d.answer(o, lookup)
	if err = cmp.Or(d.checkMarkers(o, answer, err), err); err != nil {
		return Answer{}, err
	}
	if o.From.In == skill.HTML && !answer.Empty {
		if err := d.checkKindOfPage(o.Like, lookup); err != nil {
			return Answer{}, err
		}
	}
	if !answer.Empty && !HasShape(answer.Value, requiredFields(o)) {
		return Answer{}, errors.New("the answer lacks most of the fields that it had")
	}
	for i, name := range slices.Concat(o.Echoes, o.Shows) {
		value, err := lookup(template.Ref{Scope: template.Input, Name: name})
		if err != nil {
			return Answer{}, err
		}
		if i < len(o.Echoes) && !d.Repeats(value) && !hasAtKey(d, o, answer.Value, name, value) {
			if o.From.In != skill.HTML {
				return Answer{}, fmt.Errorf("%w: it does not name the input %s", ErrOtherPage, name)
			}
			return Answer{}, fmt.Errorf("the response does not repeat the input %s", name)
		}
		if i >= len(o.Echoes) && !holdsInput(Flatten(answer.Value), value) {
			return Answer{}, fmt.Errorf("the result does not show the input %s", name)
		}
	}
	return answer, nil
}

func (d *Doc) answer(o skill.Outcome, lookup Lookup) (Answer, error) {
	switch o.As {
	case skill.AsStatus:
		return Answer{Value: map[string]any{"status": json.Number(strconv.Itoa(d.Status))}}, nil
	case skill.AsText:
		if d.Format() == skill.HTML && d.MediaType() != codec.FlightType {
			return Answer{}, errors.New("the response is a page, not text")
		}
		return Answer{Value: d.Text(), Empty: len(d.Body) == 0}, nil
	case skill.AsData:
		return d.dataAnswer(o.From, lookup)
	default:
		return d.pageAnswer(o, lookup)
	}
}

func (d *Doc) dataAnswer(from skill.Selector, lookup Lookup) (Answer, error) {
	root, err := d.rootFor(from)
	if err != nil {
		return Answer{}, err
	}
	path := from.Path
	if from.Rows != "" {
		path = strings.TrimSuffix(from.Rows, "/*")
	}
	found := firstOf(Each(root.Value, path), 2)
	if len(found) == 0 || found[0] == nil {
		if from.Rows != "" && !strings.HasSuffix(path, Entries) && omitsEmptyList(root.Value, path) {
			return Answer{Value: []any{}, Empty: true}, nil
		}
		return Answer{}, fmt.Errorf("the response has nothing at %s", path)
	}
	if from.Rows == "" {
		return Answer{Value: found[0], Empty: len(firstOf(codec.Scalars(found[0]), 1)) == 0}, nil
	}
	if from.In == skill.JSON && TypeOf(found[0]) != skill.TypeArray {
		return Answer{}, fmt.Errorf("the response has no list at %s", path)
	}
	isWholeList := len(found) == 1 && len(from.Where) == 0 && from.Path == "" && path != from.Rows
	if codec.IsList(found[0]) && isWholeList && !strings.HasSuffix(path, Entries) {
		return Answer{Value: found[0], Empty: IsBlank(found[0])}, nil
	}
	all := root.each(from.Rows)
	if err := checkRows(all, from, path); err != nil {
		return Answer{}, err
	}
	filter, err := newRowFilter(from.Where, lookup)
	if err != nil {
		return Answer{}, err
	}
	var values codec.List
	for row := range all {
		if !filter.keeps(row) {
			continue
		}
		for value := range Each(row.Value, from.Path) {
			if values.Add(value); values.Bytes() > maxResultBytes {
				return Answer{}, ErrTooLarge
			}
		}
	}
	return listAnswer(&values)
}

// checkRows fails if there are rows, but not of the kind that the selector reads. path is the pointer to their list.
func checkRows(rows iter.Seq[Node], from skill.Selector, path string) error {
	if len(firstOf(rows, 1)) == 0 {
		return nil
	}
	// Every object has entries, even an error message, so they count as rows only if some are records.
	if strings.HasSuffix(path, Entries) && !some(rows, holdsRecord) {
		return fmt.Errorf("the response has no records at %s", path)
	}
	for _, match := range from.Where {
		if !some(rows, func(row Node) bool { return len(firstOf(row.each(match.Path), 1)) > 0 }) {
			return fmt.Errorf("no row has the field %s", match.Path)
		}
	}
	return nil
}

func listAnswer(rows *codec.List) (Answer, error) {
	value, err := rows.Value()
	return Answer{Value: value, Empty: rows.Len() == 0}, withLimit(err)
}

func holdsRecord(entry Node) bool {
	return slices.ContainsFunc(At(entry.Value, "/value"), func(value any) bool {
		return TypeOf(value) == skill.TypeObject || TypeOf(value) == skill.TypeArray
	})
}

// omitsEmptyList reports whether the list at path is null, or is missing from
// an object that holds nothing else, as encoders that skip empty lists leave it.
func omitsEmptyList(root any, path string) bool {
	if len(At(root, path)) > 0 {
		return true
	}
	parent := path[:max(0, strings.LastIndex(path, "/"))]
	parents := At(root, parent)
	if len(parents) != 1 || isMadeByCodec(parent) {
		return false
	}
	members, _ := codec.Shallow(parents[0]).(map[string]any)
	for _, member := range members {
		if !IsBlank(member) {
			return false
		}
	}
	return members != nil || parents[0] == ""
}

func (d *Doc) pageAnswer(o skill.Outcome, lookup Lookup) (Answer, error) {
	if d.Format() != skill.HTML {
		return Answer{}, errors.New("the response is not a page")
	}
	root, err := pageFor(d, o.From)
	if err != nil {
		return Answer{}, err
	}
	var size byteBudget
	if o.As == skill.AsPage {
		content := d.Content()
		page := pageRecord(d, content, &size)
		d.addParts(page, content, o.Parts, &size)
		return Answer{Value: page}, size.err()
	}
	if !d.HasRows(o.From) && !d.provesEmpty(o.Empty) {
		return Answer{}, errors.New("the page lacks the part that held the answer in the recordings")
	}
	filter, err := newRowFilter(o.From.Where, lookup)
	if err != nil {
		return Answer{}, err
	}
	records := listRecords(d, root.each(o.From.Rows), filter, o.Parts, &size)
	if o.As == skill.AsTable {
		records = tableRecords(root, o.From.Rows, filter, &size)
	} else if o.From.Attr == ControlValue {
		records = fieldRecords(root.each(o.From.Rows), filter, &size)
	}
	var values codec.List
	for record := range records {
		if values.Add(record); size.full() || values.Bytes() > maxResultBytes {
			return Answer{}, ErrTooLarge
		}
	}
	if size.full() {
		return Answer{}, ErrTooLarge
	}
	return listAnswer(&values)
}

func (d *Doc) provesEmpty(empty *skill.EmptyPage) bool {
	if empty == nil {
		return false
	}
	within := d.HTML().Find(empty.Within)
	// A site may dress "Nothing found" as an error. Any other word in it may then be the error's cause.
	complaints := within.Find(`[role=alert], [class*="error"], [class*="danger"]`)
	notices := complaints.FilterFunction(func(i int, e *goquery.Selection) bool {
		return i < maxNotices && saysOnlyNoMatch(d, VisibleText(e), 0)
	})
	likes := LikeRows(d, *empty).NotSelection(notices).NotSelection(notices.Find("*"))
	return within.Length() > 0 && likes.Length() <= empty.Others && VisibleText(complaints.NotSelection(notices)) == ""
}

// HasShape reports whether value has at least a third of the outermost fields. Real records omit fields,
// and a third is enough to tell the answer from another kind of response, such as an error.
func HasShape(value any, fields []skill.Field) bool {
	outermost, known, present := 0, 0, 0
	for _, field := range fields {
		depth := strings.Count(field.Path, "/")
		if known == 0 || depth < outermost {
			outermost, known, present = depth, 0, 0
		}
		if depth == outermost {
			known++
			if holds(value, strings.Split(field.Path, "/")[1:]) {
				present++
			}
		}
	}
	return 3*present >= known
}

// Readable returns all that a reader of the response would see.
func (d *Doc) Readable() string {
	if d.Format() == skill.JSON {
		view, _ := d.Decoded()
		return Node{Value: view.Root}.Text()
	}
	if root, ok := d.Root(d.Format()); ok {
		return root.Text()
	}
	return ""
}

// Repeats reports whether the response holds value, in its text or in a form field.
func (d *Doc) Repeats(value string) bool {
	return holdsInput(d.FormText(), value) || holdsInput(d.Readable(), value)
}

// holdsInput looks for each item of a list by itself, since a site may sort them or put other things between them.
func holdsInput(text, value string) bool {
	if template.IsList(value) {
		return Shows(text, value)
	}
	return words.Holds(text, value)
}

// Shows reports whether a text holds a value, or every item of a list in any order. A short one must be a word of
// its own, since any text has a "B" or a "2" inside something else.
func Shows(text, value string) bool {
	const shortValue = 3
	items := []string{value}
	if template.IsList(value) {
		items = template.Items(value)
	}
	spaced := func(text string) string { return " " + lexicon.Fold(lexicon.Prose(text).String()) + " " }
	spacedText := sync.OnceValue(func() string { return spaced(text) })
	return !slices.ContainsFunc(items, func(item string) bool {
		needsOwnWord := len(item) < shortValue && !slices.ContainsFunc(lexicon.Prose(item), lexicon.Word.IsCharacter)
		return !words.Holds(text, item) || needsOwnWord && !strings.Contains(spacedText(), spaced(item))
	})
}

// FormText returns what a page's fields hold.
func (d *Doc) FormText() string {
	if d.Format() != skill.HTML {
		return ""
	}
	var out strings.Builder
	for n := range elementsOf(d, "input[value], textarea", "<input", "<textarea") {
		field := selectionOf(n)
		out.WriteString(field.AttrOr("value", field.Text()) + "\n")
	}
	return out.String()
}

// Complains reports whether the body carries an error where APIs or its envelope put one.
func (d *Doc) Complains() bool {
	value, _ := d.json()
	members, _ := value.(map[string]any)
	return d.reportsError() || !IsBlank(members["error"]) || !IsBlank(members["errors"]) ||
		members["success"] == false || members["ok"] == false || members["status"] == "error"
}
