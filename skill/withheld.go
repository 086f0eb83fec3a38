package skill

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
)

// FieldsName is the one name under which all the withheld fields of an answer are listed.
const FieldsName = "fields"

// A Value is a constant of a learned skill, with what becomes of it when the skill is shared.
type Value struct {
	Assessment
	// Label names the value to the person. If a value that is sent is withheld, it names the input in its place.
	Label string `json:"label"`
	// Repeats is the label of another value, if this one is withheld only because it holds that one.
	Repeats string `json:"repeats,omitempty"`
}

// Values returns every constant of a learned skill with its standing. A skill that was not learned here has none.
func (s *Skill) Values() []Value {
	if s.Local.Provenance == nil {
		return nil
	}
	return s.sorted().values
}

// A sorting is a learned skill's constants, divided into those that may leave and those that may not.
type sorting struct {
	values []Value
	// withheld holds the label of each constant that does not leave.
	withheld map[Constant]string
	// traces find a withheld value wherever else the skill repeats it.
	traces traces
}

func (s *Skill) sorted() sorting {
	found := map[Constant]Assessment{}
	for _, f := range s.Local.Provenance.Assessments {
		found[f.Constant] = f
	}
	all := s.occurrences()
	o := sorting{values: make([]Value, len(all)), withheld: map[Constant]string{}}
	for i, at := range all {
		f, known := found[at.Constant]
		if !known {
			f = s.ByForm(at.Constant)
		}
		o.values[i].Assessment = f
		if f.Standing != Shareable && f.Place != InField {
			o.traces.add(f.Value, i)
		}
	}
	o.label(s, all)
	for i, v := range o.values {
		if v.Standing != Shareable {
			o.withheld[v.Constant] = v.Label
		} else if source, repeats := o.repeatedIn(v.Value); repeats {
			o.values[i].Standing, o.values[i].Repeats = source.Standing, source.Label
			o.withheld[v.Constant] = v.Label
		}
	}
	return o
}

// repeatedIn finds a withheld value in other text, which then may not leave either.
func (o sorting) repeatedIn(text string) (Value, bool) {
	source, found := o.traces.find(text)
	if !found {
		return Value{}, false
	}
	return o.values[source], true
}

func (o sorting) repeats(text string) bool {
	_, repeats := o.repeatedIn(text)
	return repeats
}

var notInLabel = regexp.MustCompile(`[^a-z0-9_]+|^[^a-z]+`)

// label names each distinct value after its parameter, or else after its place. It passes over no value,
// whatever its standing, so that settling one value does not rename the others.
func (o sorting) label(s *Skill, all []occurrence) {
	taken := map[string]bool{FieldsName: true, AllUnsettled: true}
	for _, name := range s.definedNames() {
		taken[name] = true
	}
	byValue := map[string]string{}
	for _, nameless := range []bool{false, true} {
		for i, at := range all {
			// Names come second, so that q=rope is labelled q even though the name q is a constant too.
			if nameless != (at.Place == InName || at.Place == InFixed || at.Place == InDocument) {
				continue
			}
			switch {
			case at.Place == InField:
				o.values[i].Label = FieldsName
			case at.Place == InDefault:
				o.values[i].Label = at.Name
			case byValue[at.Value] != "" && !flagValue.MatchString(at.Value):
				o.values[i].Label = byValue[at.Value]
			default:
				o.values[i].Label = unusedName(o.baseLabel(at), taken)
				byValue[at.Value] = o.values[i].Label
			}
		}
	}
}

func (o sorting) baseLabel(at occurrence) string {
	switch at.Place {
	case InPath:
		return "path_" + strconv.Itoa(at.segment)
	case InName, InFixed:
		return "name"
	case InDocument:
		return "document"
	}
	name := notInLabel.ReplaceAllString(strings.Join(words.Of(at.Name), "_"), "")
	if o.repeats(at.Name) || len(name) > 50 {
		name = ""
	}
	return cmp.Or(name, "value")
}

func unusedName(base string, taken map[string]bool) string {
	name := base
	for n := 2; taken[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

// definedNames returns the names of the inputs and the bindings.
func (s *Skill) definedNames() []string {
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
