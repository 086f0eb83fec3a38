// Package sharing decides which of a learned skill's values may leave the machine, and makes the Shape that does.
//
// A constant is withheld unless there is evidence that it is the same for every user. A withheld value leaves in no
// form: not in a request, a selector, a description, a name or an id.
package sharing

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/graph"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// A Shape is the part of a skill that may leave the machine. Only ShapeOf makes one, and it holds no
// constant that has not been shown to be the same for every user: an input stands in for each of the others.
type Shape struct {
	skill *skill.Skill
	// localID and localInputs say how the skill is run on this machine, where the withheld values need no inputs.
	localID     string
	localInputs []skill.Input
	// lacks labels the withheld values that no input can stand in for.
	lacks []string
}

// WithheldName replaces a name that may not leave and cannot become an input. A selector with it finds nothing.
const WithheldName = "withheld"

// ShapeOf returns what may be shared. A skill that was not learned on this machine may be shared whole.
func ShapeOf(s *skill.Skill) Shape {
	shared := s.Clone()
	if s.Local.Provenance == nil {
		return Shape{skill: shared, localID: s.ID, localInputs: shared.Inputs}
	}
	c := classify(s)
	shape := Shape{skill: shared, localID: s.ID}
	public := c.publicNames(s)
	shared.Rename(public)
	renameInProse(shared, public)
	shape.localInputs = c.withoutDefaults(s, shared)
	c.liftIntoInputs(shared)
	shape.lacks = c.blankFixed(shared)
	c.dropFields(shared)
	c.rewriteProse(shared, s)
	c.trimProduct(shared)
	// The evidence that the skill writes may be a withheld value or be in its recordings, so the shape gets a label.
	shared.Write = s.Write || effects.Of(s).Effect.IsStricterThan(effects.Of(shared).Effect)
	// An edge may name a route that is no step of the skill. Nothing has assessed that route's path, so the edge is dropped.
	shared.Graph = slices.DeleteFunc(shared.Graph, func(e skill.Edge) bool {
		return !isEdgeEnd(shared, e.From) || !isEdgeEnd(shared, e.To)
	})
	shared.Graph, shared.ID = graph.Edges(shared), identity.Derive(shared)
	shared.Relabel()
	return shape
}

// isEdgeEnd reports whether an edge's end is one of the skill's own routes, or another skill's id.
func isEdgeEnd(s *skill.Skill, end string) bool {
	return skill.ValidID(end) || slices.ContainsFunc(s.Requests(), func(step skill.Step) bool { return step.Route().Key() == end })
}

// ID is the id that the shape has in a market.
func (h Shape) ID() string { return h.skill.ID }

// Skill returns the shape as its buyer would have it.
func (h Shape) Skill() *skill.Skill { return h.skill.Clone() }

// Marshal returns the shape as the YAML that [skill.Parse] reads.
func (h Shape) Marshal() ([]byte, error) { return h.skill.Marshal() }

// CalledAs returns the shape with another id in its instructions for calling the skill on this machine.
func (h Shape) CalledAs(id string) Shape {
	h.localID = id
	return h
}

// LocalCall returns the id and the inputs with which the skill is run on this machine.
func (h Shape) LocalCall() (id string, inputs []skill.Input) { return h.localID, h.localInputs }

// Complete returns an error if the shape cannot work without a value that was withheld.
func (h Shape) Complete() error {
	switch {
	case h.skill.Rendered:
		return skill.ErrRendered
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

// LocalID returns the skill's id on the machine that learned it. That is the id of its shape, with a suffix
// if the skill sends values that the shape lacks. The suffix is keyed with the machine's key, so it reveals no value.
func LocalID(s *skill.Skill, key []byte) string {
	id := ShapeOf(s).ID()
	if id == identity.Derive(s) {
		return id
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(identity.Derive(s)))
	return fmt.Sprintf("%s-%.4x", id, mac.Sum(nil))
}

// LocalInputs translates the names of inputs from the shape's to the skill's own, so that an exported call works here.
func LocalInputs(s *skill.Skill, inputs map[string]string) map[string]string {
	names := definedNames(s)
	hasUnknownName := false
	for name := range inputs {
		hasUnknownName = hasUnknownName || !slices.Contains(names, name)
	}
	if !hasUnknownName || s.Local.Provenance == nil {
		return inputs
	}
	local := map[string]string{}
	for own, public := range classify(s).publicNames(s) {
		local[public] = own
	}
	renamed := map[string]string{}
	for name, value := range inputs {
		renamed[cmp.Or(local[name], name)] = value
	}
	return renamed
}

// publicNames renames each input and binding that learning named after a withheld value.
func (c classification) publicNames(s *skill.Skill) map[string]string {
	taken, renamed := skill.Names{}, map[string]string{}
	for _, v := range c.values {
		taken[v.Label] = true
	}
	names := definedNames(s)
	for _, name := range names {
		taken[name] = true
	}
	for _, name := range names {
		// Learning names an input after the path segment before it, in the singular, and numbers its repeats.
		isRepeat := c.repeats(name) || c.repeats(strings.TrimRight(name, "_0123456789")+"s")
		if renamed[name] == "" && isRepeat && !slices.Contains(s.Local.Provenance.Taught, name) {
			renamed[name] = taken.Claim("id")
		}
	}
	return renamed
}

var nameInProse = lazyregexp.New(`[\w-]+`)

// renameInProse gives inputs their new names in the descriptions.
func renameInProse(s *skill.Skill, to map[string]string) {
	rename := func(prose string) string {
		return nameInProse().ReplaceAllStringFunc(prose, func(word string) string { return cmp.Or(to[word], word) })
	}
	s.Description = rename(s.Description)
	s.EachStep(func(step *skill.Step) { step.Description = rename(step.Description) })
}

// withoutDefaults makes a required input of each one whose default is withheld. It returns
// the inputs as this machine takes them, where the default still applies.
func (c classification) withoutDefaults(own, shared *skill.Skill) (local []skill.Input) {
	for i, in := range own.Inputs {
		_, withheld := c.withheld[skill.Constant{Place: skill.InDefault, Name: in.Name, Value: in.Default}]
		if withheld {
			shared.Inputs[i].Default = ""
		}
		local = append(local, shared.Inputs[i])
		shared.Inputs[i].Required = in.Required || withheld
	}
	return local
}

func (c classification) liftIntoInputs(s *skill.Skill) {
	w := rewriter{substitute: func(at occurrence) string {
		label := c.withheld[at.Constant]
		if _, declared := s.Input(label); label != "" && !declared {
			s.Inputs = append(s.Inputs, skill.Input{
				Name: label, Type: skill.TypeString, Required: true, Description: "Its teacher's own value was not shared.",
			})
		}
		return label
	}}
	s.EachStep(func(step *skill.Step) {
		lifted := w.step(*step)
		if lifted.Path != step.Path {
			// Learning wrote the description from the path's words, so it may repeat the withheld one.
			lifted.Description = ""
		}
		*step = lifted
	})
}

func (c classification) blankFixed(s *skill.Skill) (lacks []string) {
	eachFixed(s, func(name string) string {
		label, withheld := c.withheld[skill.Constant{Place: skill.InFixed, Value: name}]
		if !withheld {
			return name
		}
		if source, repeats := c.repeatedIn(name); repeats {
			label = source.Label
		}
		lacks = append(lacks, label)
		return WithheldName
	})
	return words.SortedSet(lacks)
}

func (c classification) dropFields(s *skill.Skill) {
	isWithheld := func(field skill.Field) bool {
		return slices.ContainsFunc(skill.PointerKeys(field.Path), func(key string) bool {
			return c.withheld[skill.Constant{Place: skill.InField, Value: key}] != ""
		})
	}
	s.Outcome.Fields = slices.DeleteFunc(s.Outcome.Fields, isWithheld)
	c.dropWithheldAnswerTexts(&s.Outcome)
	c.dropWithheldNames(&s.Outcome)
	s.EachStep(func(step *skill.Step) {
		for i := range step.Errors {
			step.Errors[i].Fields = slices.DeleteFunc(step.Errors[i].Fields, isWithheld)
		}
	})
}

// rewriteProse writes a withheld value's label wherever a description or the name repeats the value.
func (c classification) rewriteProse(s, own *skill.Skill) {
	hidesFields := len(allFields(s)) < len(allFields(own))
	rewrite := func(text *string) {
		if hidesFields {
			*text, _, _ = strings.Cut(*text, skill.Returning)
		}
		*text = c.index.replace(*text, func(source int) string { return "{" + c.values[source].Label + "}" })
	}
	rewrite(&s.Description)
	if s.Description != own.Description || c.repeats(s.Name) {
		s.Name = skill.NameFor(s.Description)
	}
	for i := range s.Inputs {
		rewrite(&s.Inputs[i].Description)
	}
	s.EachStep(func(step *skill.Step) { rewrite(&step.Description) })
}
