package sharing

import (
	"cmp"
	"strconv"

	"github.com/wayfare-market/wayfare/skill"
)

// FieldsName is the one name under which all the withheld fields of an answer are listed.
const FieldsName = "fields"

// A Value is a constant of a learned skill, with whether it may leave the machine.
type Value struct {
	skill.Assessment
	// Label names the value to the person. If a value that is sent is withheld, it names the input in its place.
	Label string `json:"label"`
	// Repeats is the label of another value, if this one is withheld only because it holds that one.
	Repeats string `json:"repeats,omitempty"`
}

// Values returns every constant of a learned skill with its standing. A skill that was not learned here has none.
func Values(s *skill.Skill) []Value {
	if s.Local.Provenance == nil {
		return nil
	}
	return classify(s).values
}

// A classification is a learned skill's constants, divided into those that may leave and those that may not.
type classification struct {
	values []Value
	// withheld holds the label of each constant that does not leave.
	withheld map[skill.Constant]string
	// index finds a withheld value wherever else the skill repeats it.
	index withheldIndex
}

func classify(s *skill.Skill) classification {
	found := map[skill.Constant]skill.Assessment{}
	for _, f := range s.Local.Provenance.Assessments {
		found[f.Constant] = f
	}
	all := occurrences(s)
	c := classification{values: make([]Value, len(all)), withheld: map[skill.Constant]string{}}
	for i, at := range all {
		f, known := found[at.Constant]
		if !known {
			f = ByForm(s, at.Constant)
		}
		c.values[i].Assessment = f
		if f.Standing != skill.Shareable && f.Place != skill.InField {
			c.index.add(f.Value, i)
		}
	}
	c.label(s, all)
	for i, v := range c.values {
		if v.Standing != skill.Shareable {
			c.withheld[v.Constant] = v.Label
		} else if source, repeats := c.repeatedIn(v.Value); repeats {
			c.values[i].Standing, c.values[i].Repeats = source.Standing, source.Label
			c.withheld[v.Constant] = v.Label
		}
	}
	return c
}

// repeatedIn finds a withheld value in other text, which then may not leave either.
func (c classification) repeatedIn(text string) (Value, bool) {
	source, found := c.index.find(text)
	if !found {
		return Value{}, false
	}
	return c.values[source], true
}

func (c classification) repeats(text string) bool {
	_, repeats := c.repeatedIn(text)
	return repeats
}

// label names each distinct value after its parameter, or else after its place. Shareable values are labelled too,
// so that the labels stay the same when the person settles one of the values.
func (c classification) label(s *skill.Skill, all []occurrence) {
	taken := skill.Names{FieldsName: true, AllUnsettled: true}
	for _, name := range definedNames(s) {
		taken[name] = true
	}
	byValue := map[string]string{}
	for _, labellingNames := range []bool{false, true} {
		for i, at := range all {
			// Names come second, so that q=rope is labelled q even though the name q is a constant too.
			if labellingNames != (at.Place == skill.InName || at.Place == skill.InFixed || at.Place == skill.InDocument) {
				continue
			}
			switch {
			case at.Place == skill.InField:
				c.values[i].Label = FieldsName
			case at.Place == skill.InDefault:
				c.values[i].Label = at.Name
			case byValue[at.Value] != "" && !isFlag(at.Value):
				c.values[i].Label = byValue[at.Value]
			default:
				c.values[i].Label = taken.Claim(c.baseLabel(at))
				byValue[at.Value] = c.values[i].Label
			}
		}
	}
}

func (c classification) baseLabel(at occurrence) string {
	switch at.Place {
	case skill.InPath:
		return "path_" + strconv.Itoa(at.segment)
	case skill.InName, skill.InFixed:
		return "name"
	case skill.InDocument:
		return "document"
	}
	name := skill.InputNameFor(at.Name)
	if c.repeats(at.Name) || len(name) > skill.MaxDerivedInputName {
		name = ""
	}
	return cmp.Or(name, "value")
}

// definedNames returns the names of the inputs and the bindings.
func definedNames(s *skill.Skill) []string {
	var names []string
	for _, in := range s.Inputs {
		names = append(names, in.Name)
	}
	for _, step := range s.Requests() {
		for _, binding := range step.Bind {
			names = append(names, binding.Name)
		}
	}
	return names
}
