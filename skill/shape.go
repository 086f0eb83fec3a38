package skill

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// A Shape is the part of a skill that may leave the machine. Only Skill.Shape makes one, and it holds no
// constant that has not been shown to be the same for every user: an input stands in for each of the others.
type Shape struct {
	skill *Skill
	// localID and localInputs say how the skill is called on this machine, where its own values fill the rest.
	localID     string
	localInputs []Input
	// lacks labels the withheld values that no input can stand in for.
	lacks []string
}

// WithheldName replaces a name that may not leave and cannot become an input. A selector with it finds nothing.
const WithheldName = "withheld"

// Shape returns what may be shared. A skill that was not learned on this machine is all shape.
func (s *Skill) Shape() Shape {
	shared := s.clone()
	if s.Local.Provenance == nil {
		return Shape{skill: shared, localID: s.ID, localInputs: shared.Inputs}
	}
	o := s.sorted()
	shape := Shape{skill: shared, localID: s.ID}
	shared.rename(o.publicNames(s))
	shape.localInputs = o.withoutDefaults(s, shared)
	o.liftIntoInputs(shared)
	shape.lacks = o.blankFixed(shared)
	o.dropFields(shared)
	o.rewriteProse(shared, s)
	// What made the skill a write may have been withheld, or known only from its recordings.
	shared.Write = s.Write || s.Verdict().Effect.strictness() > shared.Verdict().Effect.strictness()
	// An edge may name a route that is no step of the skill, and whose path nothing has assessed.
	shared.Graph = slices.DeleteFunc(shared.Graph, func(e Edge) bool { return !shared.isEnd(e.From) || !shared.isEnd(e.To) })
	shared.Graph, shared.ID = shared.Edges(), shared.DerivedID()
	return shape
}

// isEnd reports whether an edge's end is one of the skill's own routes, or another skill's id.
func (s *Skill) isEnd(end string) bool {
	return ValidID(end) || slices.ContainsFunc(s.Requests(), func(step Step) bool { return step.Route().Key() == end })
}

// ID is the id that the shape has in a market.
func (h Shape) ID() string { return h.skill.ID }

// Skill returns the shape as its buyer would have it.
func (h Shape) Skill() *Skill { return h.skill.clone() }

// Complete returns an error if the shape cannot work without a value that was withheld.
func (h Shape) Complete() error {
	switch {
	case h.skill.Rendered:
		return ErrRendered
	case len(h.lacks) > 0:
		return &IncompleteError{Labels: h.lacks}
	default:
		return h.skill.Validate()
	}
}

// An IncompleteError says that a selector or a host holds withheld values, so that no input can replace them.
type IncompleteError struct{ Labels []string }

func (e *IncompleteError) Error() string {
	return fmt.Sprintf("the skill cannot work without %s, which it uses as a name where no input can stand",
		strings.Join(e.Labels, " and "))
}

// LocalInputs returns inputs under the skill's own names, where its shape gave an input another.
func (s *Skill) LocalInputs(inputs map[string]string) map[string]string {
	names := s.definedNames()
	strange := false
	for name := range inputs {
		strange = strange || !slices.Contains(names, name)
	}
	if !strange || s.Local.Provenance == nil {
		return inputs
	}
	local := map[string]string{}
	for own, public := range s.sorted().publicNames(s) {
		local[public] = own
	}
	renamed := map[string]string{}
	for name, value := range inputs {
		renamed[cmp.Or(local[name], name)] = value
	}
	return renamed
}

// publicNames renames each input and binding that learning named after a withheld value.
func (o sorting) publicNames(s *Skill) map[string]string {
	taken, renamed := map[string]bool{}, map[string]string{}
	for _, v := range o.values {
		taken[v.Label] = true
	}
	names := s.definedNames()
	for _, name := range names {
		taken[name] = true
	}
	for _, name := range names {
		// Learning names an input after the path segment before it, in the singular, and numbers its repeats.
		isRepeat := o.repeats(name) || o.repeats(strings.TrimRight(name, "_0123456789")+"s")
		if renamed[name] == "" && isRepeat && !slices.Contains(s.Local.Provenance.Taught, name) {
			renamed[name] = unusedName("id", taken)
		}
	}
	return renamed
}

var nameInProse = regexp.MustCompile(`[\w-]+`)

// rename changes the names of inputs and bindings wherever the skill uses them.
func (s *Skill) rename(to map[string]string) {
	name := func(old *string) { *old = cmp.Or(to[*old], *old) }
	text := func(text *string) {
		for old, fresh := range to {
			for _, scope := range []string{template.Input, template.Bind} {
				from, into := "${"+scope+"."+old, "${"+scope+"."+fresh
				*text = strings.NewReplacer(from+"}", into+"}", from+"|", into+"|").Replace(*text)
			}
		}
	}
	selector := func(sel *Selector) {
		for i := range sel.Where {
			text(&sel.Where[i].Value)
		}
	}
	prose := func(text *string) {
		*text = nameInProse.ReplaceAllStringFunc(*text, func(word string) string { return cmp.Or(to[word], word) })
	}
	prose(&s.Description)
	s.eachStep(func(step *Step) {
		prose(&step.Description)
		text(&step.Path)
		pairs := [][]Pair{step.Query, step.Headers}
		if step.Body != nil {
			text(&step.Body.Text)
			pairs = append(pairs, step.Body.Fields)
		}
		for _, list := range pairs {
			for i := range list {
				text(&list[i].Name)
				text(&list[i].Value)
			}
		}
		for i := range step.Guards {
			selector(&step.Guards[i].Selector)
		}
		for i := range step.Bind {
			name(&step.Bind[i].Name)
			selector(&step.Bind[i].From)
		}
	})
	selector(&s.Outcome.From)
	for i := range s.Inputs {
		name(&s.Inputs[i].Name)
	}
	for _, list := range [][]string{s.Unexplained, s.Outcome.Echoes, s.Outcome.Shows} {
		for i := range list {
			name(&list[i])
		}
	}
	if s.Paging != nil {
		name(&s.Paging.Input)
		name(&s.Paging.Size)
	}
}

// withoutDefaults makes a required input of each one whose default is withheld. It returns
// the inputs as this machine takes them, where the default still applies.
func (o sorting) withoutDefaults(own, shared *Skill) (local []Input) {
	for i, in := range own.Inputs {
		_, withheld := o.withheld[Constant{InDefault, in.Name, in.Default}]
		if withheld {
			shared.Inputs[i].Default = ""
		}
		local = append(local, shared.Inputs[i])
		shared.Inputs[i].Required = in.Required || withheld
	}
	return local
}

func (o sorting) liftIntoInputs(s *Skill) {
	w := rewriter{substitute: func(at occurrence) string {
		label := o.withheld[at.Constant]
		if _, declared := s.input(label); label != "" && !declared {
			s.Inputs = append(s.Inputs, Input{
				Name: label, Type: TypeString, Required: true, Description: "Its teacher's own value was not shared.",
			})
		}
		return label
	}}
	s.eachStep(func(step *Step) {
		lifted := w.step(*step)
		if lifted.Path != step.Path {
			// Learning wrote it from the path's words.
			lifted.Description = ""
		}
		*step = lifted
	})
}

func (o sorting) blankFixed(s *Skill) (lacks []string) {
	s.eachFixed(func(name string) string {
		label, withheld := o.withheld[Constant{Place: InFixed, Value: name}]
		if !withheld {
			return name
		}
		if source, repeats := o.repeatedIn(name); repeats {
			label = source.Label
		}
		lacks = append(lacks, label)
		return WithheldName
	})
	return sortedSet(lacks)
}

func (o sorting) dropFields(s *Skill) {
	isWithheld := func(field Field) bool {
		return slices.ContainsFunc(keysOf(field.Path), func(key string) bool {
			return o.withheld[Constant{Place: InField, Value: key}] != ""
		})
	}
	s.Outcome.Fields = slices.DeleteFunc(s.Outcome.Fields, isWithheld)
	s.eachStep(func(step *Step) {
		for i := range step.Errors {
			step.Errors[i].Fields = slices.DeleteFunc(step.Errors[i].Fields, isWithheld)
		}
	})
}

// Returning introduces, in a description that learning wrote, the names of the answer's fields.
const Returning = ", returning "

// rewriteProse writes a withheld value's label wherever a description or the name repeats the value.
func (o sorting) rewriteProse(s, own *Skill) {
	hidesFields := len(s.allFields()) < len(own.allFields())
	rewrite := func(text *string) {
		if hidesFields {
			*text, _, _ = strings.Cut(*text, Returning)
		}
		*text = o.traces.replace(*text, func(source int) string { return "{" + o.values[source].Label + "}" })
	}
	rewrite(&s.Description)
	if s.Description != own.Description || o.repeats(s.Name) {
		s.Name = NameFor(s.Description)
	}
	for i := range s.Inputs {
		rewrite(&s.Inputs[i].Description)
	}
	s.eachStep(func(step *Step) { rewrite(&step.Description) })
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// NameFor returns the name of a skill with this description.
func NameFor(description string) string {
	const longest = 64
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(description), "-"), "-")
	if len(name) > longest {
		name = name[:max(1, strings.LastIndex(name[:longest+1], "-"))]
	}
	return cmp.Or(name, "skill")
}
