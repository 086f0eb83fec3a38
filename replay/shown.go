package replay

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/amend"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A Value is one thing that a request sends, as a person would read it. A name in angle quotes, such as ‹_csrf›, stands
// for a secret, or for a value that the site has not given yet.
type Value struct {
	Name, Text string
	Source     ValueSource
	// Before is what the site now has in its place, if that was read and differs.
	Before *string

	// pointer is its place in a JSON body, and isField marks a field of a form.
	pointer string
	isField bool
}

// A ValueSource says who decides a Value.
type ValueSource int

// The sources of a value.
const (
	// FromCaller is an input, something that an input chose, or one of the vault's secrets.
	FromCaller ValueSource = iota
	// FromSkill is the same in every run.
	FromSkill
	// FromSite is handed back as the site gave it, or is made anew, as a time or an id is.
	FromSite
)

// routineHeaders say nothing of what a request does, unless an input goes into them.
var routineHeaders = []string{
	"accept", "accept-language", "authorization", "cache-control", "content-type", "dnt", "origin", "pragma", "priority",
	"referer", "upgrade-insecure-requests", "x-requested-with",
}

// A showing puts a run's requests in a form that holds no secret.
type showing struct{ x *run }

// address leaves out the query, which is among the values.
func (s showing) address(step skill.Step) string { return step.Origin + s.text(step.Path) }

// spelled returns the inputs that are a whole segment of the address, and the files that are shown by their paths.
func (s showing) spelled(step skill.Step) []string {
	inputs := step.Uploads()
	for segment := range strings.SplitSeq(step.Path, "/") {
		for _, ref := range template.Refs(segment) {
			given := s.x.call.Inputs[ref.Name]
			// In an address, nothing shows where a value with a slash ends.
			if ref.Scope == template.Input && segment == ref.String() && s.text(segment) == given && !strings.Contains(given, "/") {
				inputs = append(inputs, ref.Name)
			}
		}
	}
	return inputs
}

// pickers returns the inputs that lead, through the reads before a step, to the values in its path.
func (s showing) pickers(step skill.Step) (inputs []string) {
	names := skill.Step{Path: step.Path}.Uses(template.Bind)
	for i := 0; i < len(names); i++ {
		for _, need := range s.x.sources[names[i]].needs {
			if !slices.Contains(names, need) {
				names = append(names, need)
			}
		}
		if _, isInput := s.x.skill.Input(names[i]); isInput {
			inputs = append(inputs, names[i])
		}
	}
	return inputs
}

func (s showing) values(step skill.Step) (values []Value) {
	step = s.x.withoutUnset(step)
	for _, pair := range step.Query {
		values = append(values, s.value(s.text(pair.Name), pair.Value))
	}
	if step.Body != nil {
		values = append(values, s.body(*step.Body)...)
	}
	for _, header := range step.Headers {
		name := strings.ToLower(header.Name)
		isRoutine := slices.Contains(routineHeaders, name) || strings.HasPrefix(name, "sec-")
		// A Referer often names the record, which the address then does too.
		if !isRoutine || name != "referer" && template.Uses(header.Value, template.Input) {
			values = append(values, s.value("header "+header.Name, header.Value))
		}
	}
	return values
}

func (s showing) body(body skill.Body) (values []Value) {
	for _, field := range body.Fields {
		value := s.value(s.text(field.Name), field.Value)
		value.isField = true
		values = append(values, value)
	}
	if body.Text == "" {
		return values
	}
	if body.Kind == skill.XML {
		if values, err := s.elements(body.Text); err == nil && len(values) > 0 {
			return values
		}
	}
	// A body with a name used twice is not valid here, and is shown whole: a tree would hide one of the two values.
	text := template.QuoteBare(body.Text)
	if body.Kind != skill.JSON || !jsontext.Value(text).IsValid() {
		return []Value{s.value(wholeBody, body.Text)}
	}
	tree, _ := amend.Decode(text) // It is valid.
	return s.members(tree, "", "")
}

// wholeBody is the name of a body that has no fields.
const wholeBody = "the content"

func (s showing) members(tree any, name, pointer string) (values []Value) {
	join := func(key string) string { return strings.TrimPrefix(name+"."+key, ".") }
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			values = append(values, s.members(tree[key], join(s.text(key)), extract.Child(pointer, s.text(key)))...)
		}
	case []any:
		for i, item := range tree {
			itemName := join(strconv.Itoa(i))
			if text, _ := item.(string); len(tree) == 1 && slices.ContainsFunc(template.Refs(text), s.x.skill.IsList) {
				itemName = name // It stands for the whole array.
			}
			values = append(values, s.members(item, itemName, extract.Child(pointer, strconv.Itoa(i)))...)
		}
	}
	if values != nil {
		return values
	}
	text, isText := tree.(string)
	if !isText {
		text = amend.Text(tree)
	}
	value := s.value(cmp.Or(name, wholeBody), text)
	value.pointer = pointer
	return []Value{value}
}

// elements returns the texts, attributes and empty elements of an XML body, each under its element's name.
func (s showing) elements(body string) (values []Value, err error) {
	decoder := xml.NewDecoder(strings.NewReader(body))
	var open []string
	isEmpty := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			open, isEmpty = append(open, token.Name.Local), true
			for _, attr := range token.Attr {
				if attr.Name.Space != "xmlns" && attr.Name.Local != "xmlns" {
					values, isEmpty = append(values, s.value(token.Name.Local+"."+attr.Name.Local, attr.Value)), false
				}
			}
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" && len(open) > 0 {
				values, isEmpty = append(values, s.value(open[len(open)-1], text)), false
			} else if text != "" {
				return nil, errors.New("text outside any element")
			}
		case xml.EndElement:
			if isEmpty {
				values = append(values, s.value(token.Name.Local, ""))
			}
			open, isEmpty = open[:len(open)-1], false
		case xml.Directive:
			return nil, errors.New("a directive, which the elements would not show")
		}
	}
}

func (s showing) value(name, text string) Value {
	value := Value{Name: name, Text: s.text(text), Source: FromSkill}
	refs := template.Refs(text)
	isOnlyRefs := template.Rewrite(text, func(template.Ref) string { return "" }) == ""
	isBinding := func(ref template.Ref) bool { return ref.Scope == template.Bind }
	switch {
	case isOnlyRefs && len(refs) == 1 && isBinding(refs[0]) && sensitive.HasForgeryWord(name):
		// It may be picked from rows, as a choice is, but it is only the page's token.
		value.Source, value.Text = FromSite, "‹"+refs[0].Name+"›"
	case slices.ContainsFunc(refs, s.isFromCaller):
		value.Source = FromCaller
	case len(refs) > 0 && isOnlyRefs:
		value.Source = FromSite
	}
	return value
}

func (s showing) isFromCaller(ref template.Ref) bool {
	if list, _, isItem := ref.List(); isItem {
		ref = list
	}
	if ref.Scope == template.Bind {
		return s.x.sources[ref.Name].choosable && s.x.sources[ref.Name].chosen
	}
	return ref.Scope == template.Input || ref.Scope == template.Vault
}

func (s showing) text(text string) string {
	return template.Rewrite(text, func(ref template.Ref) string {
		raw, isShown := s.raw(ref)
		if !isShown {
			return "‹" + raw + "›"
		}
		// A filter may spell a date another way. One that only escapes would make the value hard to read.
		ref.Filters = slices.DeleteFunc(slices.Clone(ref.Filters), func(filter string) bool { return !template.Rewords(filter) })
		filled, err := template.Fill(ref.String(), template.Plain, func(template.Ref) (string, error) { return raw, nil })
		if err != nil {
			return raw
		}
		return filled
	})
}

// list shows a list as one value, so that an empty one is seen too.
func (s showing) list(ref template.Ref, list string) (text string, isShown bool) {
	_, isBound := s.x.bound[ref.Name]
	source := s.x.sources[ref.Name]
	switch {
	case ref.Has(template.IndexFilter):
		return "position", false
	case ref.Scope == template.Bind && (!isBound || source.list == "" || !source.choosable):
		return ref.Name, false
	case ref.Joins():
		return list, true
	default:
		return strings.Join(template.Items(list), ", "), true
	}
}

// file shows a file's content by its path. A preview opens no file, so it knows only what the name says.
func (s showing) file(ref template.Ref) (text string, isShown bool) {
	path := s.x.call.Inputs[ref.Name]
	switch {
	case ref.Has(skill.ContentFilter):
		return "the file " + path, false
	case ref.Has(skill.SizeFilter):
		return "the file's size", false
	case ref.Has(skill.MediaTypeFilter):
		return "the file's type", false
	default:
		return s.x.uploads.value(s.x.skill, ref, path), true
	}
}

// raw returns a placeholder's value or, if that may not be shown, words for it.
func (s showing) raw(ref template.Ref) (text string, isShown bool) {
	x := s.x
	if whole, position, isItem := ref.List(); isItem {
		list, _ := listText(x, whole)
		if isPosition(ref) {
			return strconv.Itoa(position), true
		} else if standIn, isShown := s.list(whole, list); !isShown {
			return standIn, false
		}
		return template.Items(list)[position], true // withItems counted them.
	}
	if list, isList := listText(x, ref); isList {
		return s.list(ref, list)
	}
	switch ref.Scope {
	case template.Input:
		if in, _ := x.skill.Input(ref.Name); in.Type == skill.TypeFile {
			return s.file(ref)
		}
		return x.call.Inputs[ref.Name], true
	case template.Bind:
		// A value that the caller could be offered as a choice is no secret.
		source := x.sources[ref.Name]
		if value, isBound := x.bound[ref.Name]; isBound && !source.each && (source.choosable || !source.secret && !source.token) {
			return value, true
		}
	}
	return wordsFor(ref), false
}
