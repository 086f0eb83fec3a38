package correct_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAnImportKeepsTheFingerprintExceptForMarksThatWereDeleted(t *testing.T) {
	s, err := skill.Parse([]byte(`{format: wayfare/v2, id: wiki, name: find, description: Find a page, site: wiki.example,
		product: {name: QuillWiki, marks: ["generator:quillwiki", "id:zenith-banner"]},
		steps: [{method: GET, origin: "https://wiki.example", path: /find}], outcome: {as: data, from: {in: json}}}`))
	require.NoError(t, err)
	imported := func(edit func(file *skill.Skill)) *skill.Skill {
		file := sharing.ShapeOf(s).Skill()
		edit(file)
		corrections, err := correct.FromFile(s, file)
		require.NoError(t, err)
		corrected, err := correct.Apply(s, correct.Own, corrections...)
		require.NoError(t, err)
		return corrected
	}
	require.Equal(t, s.Product, imported(func(file *skill.Skill) { file.Description = "Search the wiki" }).Product)
	trimmed := imported(func(file *skill.Skill) { file.Product.Marks = file.Product.Marks[:1] })
	require.Equal(t, &skill.Product{Name: "QuillWiki", Marks: []string{"generator:quillwiki"}}, trimmed.Product)
}
