package explain

import (
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

var graphQLScalars = []string{"String", "ID", "Int", "Float", "Boolean"}

// asEnum explains a GraphQL enum that is an input in capitals. An enum has no spaces, so "On loan" must become
// ON_LOAN even if the recordings had only single words. The server refuses a name that its enum lacks.
func asEnum(_ Situation, s decode.Sample) (Explanation, bool) {
	c := s.Series[0]
	if c.Operation == "" || s.Place == decode.InHeader || s.Place == decode.InPath {
		return Explanation{}, false
	}
	filters := []string{"upper", "underscores"}
	for _, name := range c.Example.InputNames() {
		isRespelt := s.Every(func(c *decode.Call, value string) bool {
			respelt, _ := template.Ref{Filters: filters}.Apply(c.Example.Inputs[name]) // These filters accept any text.
			return value == respelt && value != c.Example.Inputs[name]
		})
		if isRespelt && declaresEnum(c, s.Name) {
			return because("it is what was chosen, spelt as a GraphQL enum", s.Ref(template.Input, name, filters...)), true
		}
	}
	return Explanation{}, false
}

// declaresEnum reports whether the call's document gives a variable a type other than GraphQL's own scalars.
func declaresEnum(c *decode.Call, variable string) bool {
	declaration, err := regexp.Compile(`\$` + regexp.QuoteMeta(variable) + `\s*:[\s\[]*(\w+)`)
	return err == nil && slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
		if s.Name != "query" {
			return false
		}
		declared := declaration.FindStringSubmatch(s.Value)
		return declared != nil && !slices.Contains(graphQLScalars, declared[1])
	})
}
