package explain

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// asFramework explains the values that a web framework adds to a request, which are never the user's.
func asFramework(in Situation, s decode.Sample) (Explanation, bool) {
	segments := s.Series[0].Segments()
	switch {
	case s.Place == decode.InHeader && s.Name == decode.ActionHeader:
		return in.actionID(s)
	case s.Place == decode.InPath && s.Nth >= 2 && s.Name == "data" && segments[s.Nth-2].Value == "_next":
		return in.boundBy(s, "it is the site's build, which its pages name",
			[]skill.Selector{{In: skill.JSON, Path: extract.Scripts + "/__NEXT_DATA__/buildId"}})
	case s.Series[0].Has(decode.ActionHeader):
		return in.actionArgument(s)
	default:
		return Explanation{}, false
	}
}

// boundBy explains a sample by the first of some selectors that finds it in an earlier response.
func (in Situation) boundBy(s decode.Sample, evidence string, selectors []skill.Selector) (Explanation, bool) {
	for producer := range in.producers(s, func(c *decode.Call) bool { return !c.Writes && locate.Mentions(c, s.Value) }) {
		if from, ok := in.firstThatGives(s, producer, selectors); ok {
			return Need{Kind: NeedsBinding, Sample: s, Producer: producer, From: from}.explained(evidence), true
		}
	}
	return Explanation{}, false
}

// actionID finds a server action's id again on the page, since each build gives it a new one. A page may offer
// several actions, so the id is taken only from the form that has the sent fields, or from a component's prop.
func (in Situation) actionID(s decode.Sample) (Explanation, bool) {
	const evidence = "it is a server action's id, which the page gives anew with each build"
	c := s.Series[0]
	var sentFields []skill.Match
	for _, slot := range c.Slots {
		name := decode.ActionFieldPrefix().ReplaceAllString(slot.Name, "")
		if slot.Place == decode.InField && name != slot.Name && locate.IsFieldName(c.Example, name) && len(sentFields) < maxSiblings {
			sentFields = append(sentFields, skill.Match{Path: locate.ByName(name), Is: skill.Contains})
		}
	}
	var selectors []skill.Selector
	if len(sentFields) > 0 {
		named := skill.Selector{In: skill.HTML, Rows: "form", Where: sentFields, Path: `input[name^="$ACTION_"]`}
		bound := named
		named.Attr, named.Pattern = "name", `_ID_(\w+)`
		bound.Attr, bound.Pattern = "value", `^\{"id":"(\w+)"`
		selectors = append(selectors, named, bound)
	}
	for _, earlier := range c.Example.Calls[:c.Index] {
		selectors = append(selectors, propsHolding(earlier, s.Value)...)
	}
	if found, ok := in.boundBy(s, evidence, selectors); ok {
		return found, true
	}
	if found, ok := asScriptID(in, s); ok || s.Varies() {
		return found, ok
	}
	return because("it is a server action's id, which holds until the site is built again", s.Text(s.Value)), true
}

// propsHolding proposes the props of a flight stream's components that are the server function with this id.
func propsHolding(c *decode.Call, id string) (selectors []skill.Selector) {
	for _, view := range c.Doc.Views() {
		if view.Top != "/~flight" {
			continue
		}
		for _, props := range extract.At(view.Root, "/props") {
			extract.Walk(props, view.Top+"/props", func(path string, node any) {
				if node == id && c.Example.IsShape(path) {
					selectors = append(selectors, skill.Selector{In: skill.JSON, Path: path})
				}
			})
		}
	}
	return selectors
}

// actionArgument explains what React's own encoding of an action's arguments changes.
func (in Situation) actionArgument(s decode.Sample) (Explanation, bool) {
	names := s.Series[0].Example.InputNames()
	typed := slices.IndexFunc(names, func(name string) bool {
		return s.Every(func(c *decode.Call, value string) bool { return value == c.Example.Inputs[name] })
	})
	_, isSecret := credentialName(s)
	prefix := decode.ActionFieldPrefix().FindString(s.Name)
	isFormField := s.Place == decode.InField && prefix != ""
	isJSONString := s.Place == decode.InJSON && !s.Bare || !isFormField && slices.Equal(s.Escapes, []string{"json"})
	switch {
	case isJSONString && typed >= 0 && len(s.Value) >= decode.ShortInput:
		return because("it holds what was typed, in every recording", s.Ref(template.Input, names[typed], "flight")), true
	case !isFormField || typed >= 0 || isSecret:
		return Explanation{}, false
	}
	field := s
	field.Name = s.Name[len(prefix):]
	producer, from, ok := in.formField(field)
	if !ok {
		return Explanation{}, false
	}
	return Need{Kind: NeedsBinding, Sample: field, Producer: producer, From: from}.explained("a form of an earlier page held it"), true
}
