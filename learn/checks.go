package learn

import (
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	maxFields     = 200
	maxFieldDepth = 7
)

// withChecks adds to an outcome what held in every recording and would not hold for a wrong answer.
func (t track) withChecks(o skill.Outcome, writes bool) skill.Outcome {
	var results []any
	for _, c := range t {
		if answer, err := c.doc.Outcome(o, c.take.lookup()); err == nil && !answer.Empty {
			results = append(results, answer.Value)
		}
	}
	var echoes, shows []string
	for _, name := range t[0].take.inputNames() {
		shown, echoed := writes, o.From.In == skill.HTML
		for _, c := range t {
			text, _ := c.answerText(o)
			shown = shown && words.Holds(text, c.take.inputs[name])
			echoed = echoed && repeatsOutside(c.doc, o, c.take.inputs[name])
		}
		if shown {
			shows = append(shows, name)
		} else if echoed {
			echoes = append(echoes, name)
		}
	}
	o.Fields, o.Echoes, o.Shows = t[0].take.fields(results), echoes, shows
	// Only a page that repeats the question can be trusted to say that there is no answer.
	if !writes && len(echoes) > 0 && o.From.Rows != "" {
		o.Empty = t.emptyPage(o)
	}
	return o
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

// fields returns the places that all the values have. A key that only some have may be data.
func (t *take) fields(values []any) []skill.Field {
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
		return path == "" || path == "/*" || seen[path] < len(values) || types[path] == "" || strings.Count(path, "/") > maxFieldDepth || !t.isShape(path)
	})
	// The outer fields are the ones to keep if there are too many.
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var fields []skill.Field
	for _, path := range paths[:min(len(paths), maxFields)] {
		fields = append(fields, skill.Field{Path: path, Type: types[path]})
	}
	return fields
}

var successWords = words.NewSet("ok success true")

// guards requires an envelope's verdict to stay as it was, and a whole page to be the same kind of page.
func (t track) guards(o skill.Outcome) []skill.Guard {
	var proposed []skill.Guard
	switch {
	case o.From.In == skill.JSON:
		for _, path := range []string{"/status", "/success", "/ok", "/result"} {
			from := skill.Selector{In: skill.JSON, Path: path}
			root, _ := t[0].doc.Root(skill.JSON)
			if found, _ := t[0].doc.Values(from, nil); len(found) == 1 && successWords[strings.ToLower(found[0].Value)] &&
				extract.TypeOf(root.Value) == skill.TypeObject && (o.From.Rows != "" || t[0].writes) {
				proposed = append(proposed, skill.Guard{Selector: from, Equals: found[0].Value})
			}
		}
		proposed = append(proposed, t[0].awaited()...)
	case o.As == skill.AsPage:
		element := answerElement(t[0])
		if element == nil {
			element = t[0].doc.HTML().Find("main, [role=main], h1").First()
		}
		if paths := t[0].take.paths(element); len(paths) > 0 {
			proposed = append(proposed, skill.Guard{Selector: skill.Selector{In: skill.HTML, Path: paths[0]}})
		}
	}
	return slices.DeleteFunc(proposed, func(guard skill.Guard) bool {
		return slices.ContainsFunc(t, func(c *call) bool {
			found, _ := c.doc.Values(guard.Selector, nil) // Only a match can fail.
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
func (c *call) awaited() []skill.Guard {
	first := slices.IndexFunc(c.take.calls[:c.index], func(other *call) bool {
		return other.method == c.method && other.doc.URL.Path == c.doc.URL.Path && other.operation == c.operation
	})
	if first < 0 {
		return nil
	}
	var guards []skill.Guard
	root, _ := c.doc.Data(skill.JSON)
	extract.Walk(root, "", func(path string, node any) {
		now, _ := extract.Scalar(node)
		if strings.Contains(path, "/*") || !endStates[strings.ToLower(now)] || !stateFields.In(path[strings.LastIndex(path, "/")+1:]) || !c.take.isShape(path) {
			return
		}
		from := skill.Selector{In: skill.JSON, Path: path}
		if then, _ := c.take.calls[first].doc.Values(from, nil); len(then) == 1 && then[0].Value != now {
			guards = append(guards, skill.Guard{Selector: from, Equals: now})
		}
	})
	return guards
}

// errorShapes describes the refusals that the track's route gave.
func (t track) errorShapes() []skill.ErrorShape {
	bodies := map[int][]any{}
	for _, c := range t {
		for _, refused := range c.take.refused {
			samePath := slices.EqualFunc(c.segments(), refused.segments(), func(a, b slot) bool { return a.value == b.value || isID(a.value) && isID(b.value) })
			if samePath && c.sameRoute(refused) && refused.doc.Status < 600 {
				body, _ := refused.doc.Data(skill.JSON)
				bodies[refused.doc.Status] = append(bodies[refused.doc.Status], body)
			}
		}
	}
	var shapes []skill.ErrorShape
	for _, status := range slices.Sorted(maps.Keys(bodies)) {
		shapes = append(shapes, skill.ErrorShape{Status: status, Fields: t[0].take.fields(bodies[status])})
	}
	return shapes
}
