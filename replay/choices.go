package replay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// keyOfSession names the kept session that a run may use. A site may keep a choice, such as a branch, in its own
// record of the session. So runs share a session only if they open it by the same requests and make the same
// choices in it. Otherwise one run's choice would decide the answer of a later run, or of one beside it.
func (p *Prepared) keyOfSession(inputs map[string]string) string {
	var choices []skill.Step
	var names []string
	for _, step := range p.opening {
		names = append(names, step.Uses(template.Input)...)
	}
	for _, step := range p.main[:len(p.main)-1] {
		// A read whose response gives nothing to a later step is sent only for what it does to the session.
		if len(step.bindings()) == 0 && len(step.Guards) == 0 && !step.writes {
			step.Description = ""
			choices = append(choices, step.Step)
			names = slices.Concat(names, step.Uses(template.Input), step.Uses(template.Bind))
		}
	}
	if len(choices)+len(names) == 0 {
		return p.sessionKey
	}
	// A binding's value is decided by the inputs that it needs, or by the caller's pick among its rows.
	values := map[string]string{}
	for i := 0; i < len(names); i++ {
		if _, seen := values[names[i]]; !seen {
			values[names[i]] = inputs[names[i]]
			names = append(names, p.sources[names[i]].needs...)
		}
	}
	text, _ := json.Marshal([]any{p.sessionKey, choices, values}) // Strings, numbers and lists always encode.
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}
