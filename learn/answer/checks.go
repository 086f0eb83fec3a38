package answer

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	maxFields = 200
	// MaxFieldDepth bounds the length of a field's pointer.
	MaxFieldDepth = 7
)

// WithChecks adds to an outcome what held in every recording and would not hold for a wrong answer.
func WithChecks(t decode.Series, o skill.Outcome, writes bool) skill.Outcome {
	if (o.As == skill.AsList || o.As == skill.AsPage) && !writes && o.From.Attr == "" {
		o.Parts = partsOf(t, o)
	}
	var results []any
	for _, c := range t {
		if answer, err := c.Doc.Outcome(o, c.Example.Lookup()); err == nil && !answer.Empty {
			results = append(results, answer.Value)
		}
	}
	var echoes, shows []string
	for _, name := range t[0].Example.InputNames() {
		shown, echoed := writes, o.From.In == skill.HTML
		for _, c := range t {
			text, _ := answerText(c, o)
			shown = shown && extract.Shows(text, c.Example.Inputs[name])
			echoed = echoed && repeatsOutside(c.Doc, o, c.Example.Inputs[name])
		}
		if writes && slices.ContainsFunc(t, func(c *decode.Call) bool { return isShownLess(c, name) }) {
			continue
		}
		echoed = echoed || !writes && isKeyOfRecord(t, o, name)
		if shown {
			shows = append(shows, name)
		} else if echoed {
			echoes = append(echoes, name)
		}
	}
	o.Fields, o.Echoes, o.Shows = sharedFields(t[0].Example, results), echoes, shows
	// Only a page that repeats the question can be trusted to say that there is no answer.
	if !writes && len(echoes) > 0 && o.From.Rows != "" && o.From.Attr == "" {
		o.Empty = emptyPageOf(t, o)
	}
	if o.As == skill.AsTable {
		o.Fields = slices.DeleteFunc(o.Fields, func(field skill.Field) bool {
			return every(t, func(c *decode.Call) bool { return namesInput(c, field.Path) })
		})
	}
	if o.Like = likenessOf(t, o, writes); !writes {
		o.Like.Keys = keysOf(t, o)
	}
	return o
}

// isShownLess reports whether a page has an input less often than it had before the write. The write then removed or
// renamed a row with that value, and what is left are other rows, which the next page may not have.
func isShownLess(after *decode.Call, input string) bool {
	count := func(c *decode.Call) int {
		return strings.Count(words.Fold(c.Doc.Readable()), words.Fold(after.Example.Inputs[input]))
	}
	isSent := slices.ContainsFunc(after.Example.Calls[:after.Index+1], func(c *decode.Call) bool {
		return c.Writes && slices.Contains(decode.Series{c}.Carried(), input)
	})
	for _, before := range slices.Backward(after.Example.Calls[:after.Index]) {
		if !isSent && !before.Writes && before.Doc != after.Doc && before.Doc.URL.Path == after.Doc.URL.Path {
			return count(after) < count(before)
		}
	}
	return false
}

// isKeyOfRecord reports whether each recorded answer is one record that gives the input as one of its values, or a
// text that starts with it. A site that lacks the record may send the nearest that it has.
func isKeyOfRecord(t decode.Series, o skill.Outcome, input string) bool {
	if o.From.Rows != "" || o.As != skill.AsData && o.As != skill.AsText {
		return false
	}
	return every(t, func(c *decode.Call) bool {
		value := c.Example.Inputs[input]
		// A site may respell a decimal number or a phrase, and mean the same.
		isKey := len(value) >= decode.ShortInput && !strings.ContainsAny(value, " .,")
		isSent := slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return s.Value == value })
		text, _ := answerText(c, o)
		values := strings.Split(words.Fold(text), " ")[:1]
		if o.As == skill.AsData {
			values = strings.Split(strings.ToLower(text), "\n")
		}
		return isKey && isSent && slices.Contains(values, strings.ToLower(value))
	})
}

// repeatsOutside reports whether the page repeats value even without its rows, as it would with none.
func repeatsOutside(doc *extract.Doc, o skill.Outcome, value string) bool {
	rest := doc.HTML().Clone()
	if o.From.Rows != "" {
		rest.Find(o.From.Rows).Remove()
	}
	rest.Find("select, nav").Remove()
	return words.Holds(doc.FormText(), value) || (o.From.Rows != "" && words.Holds(extract.VisibleText(rest), value))
}

// sharedFields returns the places that all the values have. A key that only some have may be data.
func sharedFields(t *decode.Example, values []any) []skill.Field {
	types, seen := map[string]string{}, map[string]int{}
	for i, value := range values {
		extract.Walk(value, "", func(path string, node any) {
			if seen[path] == i {
				seen[path]++
			}
			if types[path] == "" {
				types[path] = extract.TypeOf(node)
			}
		})
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(types)), func(path string) bool {
		return path == "" || path == "/*" || seen[path] < len(values) || types[path] == "" || strings.Count(path, "/") > MaxFieldDepth ||
			!t.IsShape(path)
	})
	// The outer fields are the ones to keep if there are too many.
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var fields []skill.Field
	for _, path := range paths[:min(len(paths), maxFields)] {
		fields = append(fields, skill.Field{Path: path, Type: types[path]})
	}
	return fields
}

// GuardsFor requires an envelope's verdict to stay as it was, and a whole page to be the same kind of page.
func GuardsFor(t decode.Series, o skill.Outcome) []skill.Guard {
	var proposed []skill.Guard
	switch {
	case o.From.In == skill.JSON:
		for _, path := range []string{"/status", "/success", "/ok", "/result"} {
			from := skill.Selector{In: skill.JSON, Path: path}
			root, _ := t[0].Doc.Root(skill.JSON)
			if found, _ := t[0].Doc.Values(from, nil); len(found) == 1 && classify.SuccessWords[strings.ToLower(found[0].Value)] &&
				extract.TypeOf(root.Value) == skill.TypeObject && (o.From.Rows != "" || t[0].Writes) {
				proposed = append(proposed, skill.Guard{Selector: from, Equals: found[0].Value})
			}
		}
		proposed = append(proposed, awaited(t[0])...)
	case o.As == skill.AsPage:
		element := answerElement(t[0])
		if element == nil {
			element = t[0].Doc.HTML().Find("main, [role=main], h1").First()
		}
		if paths := locate.PathsTo(t[0].Example, element); len(paths) > 0 {
			proposed = append(proposed, skill.Guard{Selector: skill.Selector{In: skill.HTML, Path: paths[0]}})
		}
	}
	return slices.DeleteFunc(proposed, func(guard skill.Guard) bool {
		return slices.ContainsFunc(t, func(c *decode.Call) bool {
			found, _ := c.Doc.Values(guard.Selector, nil) // Only a match can fail.
			return len(found) == 0 || (guard.Equals != "" && found[0].Value != guard.Equals)
		})
	})
}

var (
	stateFields = words.NewSet("status state phase done finished complete completed ready pending running")
	// A record's own state, such as open, may also change between two reads, and is no reason to refuse it.
	endStates = words.NewSet("true false done finished complete completed ready succeeded success successful ok")
)

// awaited guards the state that the page polled for, so that a job which is still running is not its result.
func awaited(c *decode.Call) []skill.Guard {
	first := slices.IndexFunc(c.Example.Calls[:c.Index], func(other *decode.Call) bool {
		return other.Method == c.Method && other.Doc.URL.Path == c.Doc.URL.Path && other.Operation == c.Operation
	})
	if first < 0 {
		return nil
	}
	var guards []skill.Guard
	root, _ := c.Doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, node any) {
		now, _ := extract.Scalar(node)
		if strings.Contains(path, "/*") || !endStates[strings.ToLower(now)] || !stateFields.In(path[strings.LastIndex(path, "/")+1:]) ||
			!c.Example.IsShape(path) {
			return
		}
		from := skill.Selector{In: skill.JSON, Path: path}
		if then, _ := c.Example.Calls[first].Doc.Values(from, nil); len(then) == 1 && then[0].Value != now {
			guards = append(guards, skill.Guard{Selector: from, Equals: now})
		}
	})
	return guards
}

// ErrorShapes describes the refusals that the series' route gave.
func ErrorShapes(t decode.Series) []skill.ErrorShape {
	bodies := map[int][]any{}
	for _, c := range t {
		for _, refused := range c.Example.Refused {
			samePath := slices.EqualFunc(
				c.Segments(),
				refused.Segments(),
				func(a, b decode.Slot) bool { return a.Value == b.Value || decode.IsID(a.Value) && decode.IsID(b.Value) },
			)
			if samePath && c.SameRoute(refused) && refused.Doc.Status < 600 {
				body, _ := refused.Doc.Data(skill.JSON)
				bodies[refused.Doc.Status] = append(bodies[refused.Doc.Status], body)
			}
		}
	}
	var shapes []skill.ErrorShape
	for _, status := range slices.Sorted(maps.Keys(bodies)) {
		shapes = append(shapes, skill.ErrorShape{Status: status, Fields: sharedFields(t[0].Example, bodies[status])})
	}
	return shapes
}
