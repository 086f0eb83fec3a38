package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// openBase64 decodes the pairs that the page made by putting an input into JSON, and the JSON into base64.
// One that the site supplied, such as a cursor, is left whole.
func (t *Example) openBase64(slots []Slot) {
	for i, s := range slots {
		if !s.IsPair() || !strings.HasPrefix(s.Value, "ey") && !strings.HasPrefix(s.Value, "W") {
			continue
		}
		encoding := skill.Base64
		plain, err := base64.StdEncoding.DecodeString(s.Value)
		if err != nil {
			encoding = skill.Base64URL
			plain, err = base64.RawURLEncoding.DecodeString(s.Value)
		}
		if err != nil || !json.Valid(plain) {
			continue
		}
		holdsInput := slices.ContainsFunc(t.InputNames(), func(name string) bool {
			return bytes.Contains(plain, []byte(template.JSONText(t.Inputs[name])))
		})
		supplied := func(c *Call) bool { return strings.Contains(c.Doc.Text(), strings.TrimRight(s.Value, "=")) }
		if holdsInput && !slices.ContainsFunc(t.Calls, supplied) {
			slots[i].Value, slots[i].encoding = string(plain), encoding
		}
	}
}
