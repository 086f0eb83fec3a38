package explain

import (
	"bytes"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
)

// asCallback fixes the name of a JSONP function, which the page numbers as it goes.
func asCallback(_ Situation, s decode.Sample) (Explanation, bool) {
	found := because("the response calls a function of this name", "callback")
	return found, s.Place == decode.InQuery && s.Value != "" && s.Every(func(c *decode.Call, value string) bool {
		return bytes.Contains(c.Doc.Body[:min(len(c.Doc.Body), 300)], []byte(value+"(")) && c.Doc.Format() == skill.JSON &&
			c.Doc.Body[0] != '{' &&
			c.Doc.Body[0] != '['
	})
}
