package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A slot is one place where a request carries a value, with ways to send the skill otherwise.
type slot struct {
	// line is its fact.
	line   string
	place  int
	name   string
	value  string
	inputs []string
	// without leaves it out or, where that cannot be done, sends a constant.
	without func() *skill.Skill
	// named sends its value under another name, in place of any pair of that name. It is nil if the slot has no name.
	named func(name string) *skill.Skill
}

// The places beyond those of pairsOf.
const (
	inPath = 3 + iota
	inText
)

func slotsOf(s *skill.Skill, i int) []slot {
	edited := func(edit func(*skill.Step)) *skill.Skill {
		variant := s.Clone()
		edit(&variant.Steps[i])
		// The variant may no longer send what these name.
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

// bare is a step like step that sends nothing.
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
					*pairs = slices.DeleteFunc(slices.Delete(*pairs, at, at+1), func(p skill.Pair) bool { return len(instead) > 0 && p.Name == instead[0].Name })
					*pairs = append(*pairs, instead...)
				})
			}
			slots = append(slots, slot{
				line: lineOf(skill.Skill{Steps: []skill.Step{alone}}), place: place, name: pair.Name, value: pair.Value, inputs: inputsIn(pair.Name + pair.Value),
				without: func() *skill.Skill { return send() },
				named:   func(name string) *skill.Skill { return send(skill.Pair{Name: name, Value: pair.Value}) },
			})
		}
	}
	return slots
}

// jsonKey finds the key of the value that ends a text.
var jsonKey = regexp.MustCompile(`"([^"\\]+)"\s*:\s*\[?\s*(?:"[^"]*)?$`)

// maxTextSlots bounds work that grows with the text for each placeholder.
const maxTextSlots = 40

func textSlots(step skill.Step, place int, edited func(func(*skill.Step)) *skill.Skill) (slots []slot) {
	textOf := func(step *skill.Step) *string {
		if place == inPath {
			return &step.Path
		}
		return &step.Body.Text
	}
	text := *textOf(&step)
	// blank puts a constant for the placeholders that it picks, by their number. A digit fits anywhere.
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
			line: lineOf(skill.Skill{Steps: []skill.Step{alone}}), place: place, value: ref.String(), inputs: inputsIn(ref.String()),
			without: func() *skill.Skill {
				return edited(func(step *skill.Step) { *textOf(step) = blank(func(n int) bool { return n == at }) })
			},
		}
		upTo := blank(func(n int) bool { return n < at })
		if key := jsonKey.FindStringSubmatch(upTo[:max(strings.Index(upTo, ref.String()), 0)]); key != nil && place == inText {
			s.name = key[1]
			s.named = func(name string) *skill.Skill {
				// The two keys change places, since a body cannot hold one twice.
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
