package replay

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// eachEnd follows each value of a binding that takes all it finds. No parsed page holds this character.
const eachEnd = "\x00"

func joinEach(found []extract.Found) string {
	var joined strings.Builder
	for _, f := range found {
		joined.WriteString(f.Value + eachEnd)
	}
	return joined.String()
}

// withEachValue repeats a form's field for each value of its binding, as a browser does for ticked boxes.
func withEachValue(x *run, step skill.Step) (skill.Step, error) {
	takesEach := func(name string) bool { return x.sources[name].each }
	if step.Body == nil || len(step.Body.Fields) == 0 || !slices.ContainsFunc(step.Uses(template.Bind), takesEach) {
		return step, nil
	}
	body := *step.Body
	body.Fields = nil
	for _, field := range step.Body.Fields {
		refs := template.Refs(field.Value)
		if len(refs) != 1 || refs[0].Scope != template.Bind || !takesEach(refs[0].Name) {
			body.Fields = append(body.Fields, field)
			continue
		}
		joined, err := x.boundValue(step, refs[0].Name)
		if err != nil {
			return step, err
		}
		values := strings.Split(joined, eachEnd)
		for _, value := range values[:len(values)-1] {
			body.Fields = append(body.Fields, skill.Pair{Name: field.Name, Value: template.Literal(value)})
		}
	}
	step.Body = &body
	return step, nil
}
