package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A slot is one place where a request carries a value: a parameter, a header, a form field, or a placeholder in the
// path or body. Its functions make variants of the skill, which show whether the slot has any effect.
type slot struct {
	// line is the fact of the route that describes the slot.
	line   string
	place  int
	name   string
	value  string
	inputs []string
	// without returns the skill with the slot left out or, in a path or body, with a constant in its place.
	without func() *skill.Skill
	// named returns the skill with the slot's value under another name, in place of any parameter that has that name.
	// It is nil if the slot has no name.
	named func(name string) *skill.Skill
}

// A slot's place is an index into pairsOf, or one of these.
const (
	inPath = 3 + iota
	inText
)

func slotsOf(s *skill.Skill, i int) []slot {
	edited := func(edit func(*skill.Step)) *skill.Skill {
		variant := s.Clone()
		edit(&variant.Steps[i])
		// Paging names inputs that the variant may no longer send, which would make it invalid.
		variant.Paging = nil
		return variant
	}
	step := s.Steps[i]
	slots := slices.Concat(pairSlots(step, edited), textSlots(step, inPath, edited))
	if step.Body != nil {
		slots = append(slots, textSlots(step, inText, edited)...)
	}
	return slices.DeleteFunc(slots, func(s slot) bool { return s.line == "" })
}

// bare returns a step with the same method and origin, and no parameters.
func bare(step skill.Step) skill.Step {
	blank := skill.Step{Method: step.Method, Origin: step.Origin, Path: "/"}
	if step.Body != nil && step.Body.Text == "" {
		blank.Body = &skill.Body{Kind: step.Body.Kind}
	}
	return blank
}

func pairSlots(step skill.Step, edited func(func(*skill.Step)) *skill.Skill) (slots []slot) {
	for place, pairs := range pairsOf(&step) {
		for at, pair := range *pairs {
			alone := bare(step)
			*pairsOf(&alone)[place] = []skill.Pair{pair}
			send := func(instead ...skill.Pair) *skill.Skill {
				return edited(func(step *skill.Step) {
					pairs := pairsOf(step)[place]
					isDisplaced := func(p skill.Pair) bool { return len(instead) > 0 && p.Name == instead[0].Name }
					*pairs = slices.DeleteFunc(slices.Delete(*pairs, at, at+1), isDisplaced)
					*pairs = append(*pairs, instead...)
				})
			}
			slots = append(slots, slot{
				line: lineOf(skill.Skill{Steps: []skill.Step{alone}}), place: place,
				name: pair.Name, value: pair.Value, inputs: inputsIn(pair.Name + pair.Value),
				without: func() *skill.Skill { return send() },
				named: func(name string) *skill.Skill {
					renamed := pair
					renamed.Name = name
					return send(renamed)
				},
			})
		}
	}
	return slots
}

// jsonKey finds the key whose value begins at the end of a piece of JSON, such as q in {"q": "
var jsonKey = regexp.MustCompile(`"([^"\\]+)"\s*:\s*\[?\s*(?:"[^"]*)?$`)

// maxTextSlots bounds the placeholders that are looked at in one text, since each costs a pass over the whole text.
const maxTextSlots = 40

func textSlots(step skill.Step, place int, edited func(func(*skill.Step)) *skill.Skill) (slots []slot) {
	textOf := func(step *skill.Step) *string {
		if place == inPath {
			return &step.Path
		}
		return &step.Body.Text
	}
	text := *textOf(&step)
	// blank replaces the placeholders that picks selects, by their position, with a digit. A digit is valid in a path,
	// in a JSON string and as a JSON value.
	blank := func(picks func(n int) bool) string {
		n := -1
		return template.Rewrite(text, func(ref template.Ref) string {
			if n++; picks(n) {
				return "0"
			}
			return ref.String()
		})
	}
	refs := template.Refs(text)
	for at, ref := range refs[:min(len(refs), maxTextSlots)] {
		alone := bare(step)
		if place == inText {
			alone.Body = &skill.Body{Kind: step.Body.Kind}
		}
		only := blank(func(n int) bool { return n != at })
		*textOf(&alone) = only
		s := slot{
			line: lineOf(skill.Skill{Steps: []skill.Step{alone}}), place: place,
			value: ref.String(), inputs: inputsIn(ref.String()),
			without: func() *skill.Skill {
				return edited(func(step *skill.Step) { *textOf(step) = blank(func(n int) bool { return n == at }) })
			},
		}
		upTo := blank(func(n int) bool { return n < at })
		if key := jsonKey.FindStringSubmatch(upTo[:max(strings.Index(upTo, ref.String()), 0)]); key != nil && place == inText {
			s.name = key[1]
			s.named = func(name string) *skill.Skill {
				// Swap the two keys, since a body cannot hold the same key twice.
				swap := strings.NewReplacer(`"`+s.name+`"`, `"`+name+`"`, `"`+name+`"`, `"`+s.name+`"`)
				return edited(func(step *skill.Step) { step.Body.Text = swap.Replace(text) })
			}
		}
		slots = append(slots, s)
	}
	return slots
}

// lineOf returns the one fact that s has besides its route, if any.
func lineOf(s skill.Skill) string {
	for _, fact := range s.Routes()[0].Facts {
		if fact.Kind != skill.FactRoute {
			return fact.Line
		}
	}
	return ""
}
