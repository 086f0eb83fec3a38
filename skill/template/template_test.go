package template_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill/template"
)

func FuzzFill(f *testing.F) {
	f.Add("a${input.x|sql|json}${$}{${now.s-60}${new.hex8}", `"${vault.password}\`)
	f.Add("${", "$${")
	f.Fuzz(func(t *testing.T, text, value string) {
		lookup := func(template.Ref) (string, error) { return value, nil }
		if _, err := template.Parse(text); err != nil {
			_, err = template.Fill(text, template.Path, lookup)
			require.Error(t, err)
		}
		literal, err := template.Fill(template.Literal(text), template.Plain, lookup)
		require.NoError(t, err)
		require.Equal(t, text, literal)
		if !utf8.ValidString(value) {
			return
		}
		filled, err := template.Fill(`["${input.x}",${input.x|nullable}]`, template.JSON, lookup)
		require.NoError(t, err)
		var read []string
		require.NoError(t, json.Unmarshal([]byte(filled), &read))
		require.Equal(t, []string{value, value}, read)
	})
}
