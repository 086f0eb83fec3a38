package sharing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

func TestAWithheldValueLeavesInNoPartOfAFingerprint(t *testing.T) {
	s, err := skill.Parse([]byte(`{format: wayfare/v2, id: wiki, name: find, description: Find a page, site: wiki.example,
		product: {name: Zenithcorp, version: "3.1", prefix: /zenithcorp, marks: ["cookie:ZenithCorp_sid", "generator:quillwiki"]},
		steps: [{method: GET, origin: "https://wiki.example", path: /zenithcorp/find}], outcome: {as: data, from: {in: json}}}`))
	require.NoError(t, err)
	s = sharing.WithProvenance(s)
	require.Equal(t, s.Product, sharing.ShapeOf(s).Skill().Product)

	for i, a := range s.Local.Provenance.Assessments {
		if a.Value == "zenithcorp" {
			s.Local.Provenance.Assessments[i].Standing = skill.Private
		}
	}
	require.Equal(t, &skill.Product{Version: "3.1", Marks: []string{"generator:quillwiki"}}, sharing.ShapeOf(s).Skill().Product)
}
