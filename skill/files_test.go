package skill_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

const uploading = `format: wayfare/v2
id: depot
name: search
description: Search by picture
site: depot.example
inputs: [{name: picture, type: file, required: true}]
steps:
  - {method: GET, origin: "https://depot.example", path: /search, body: {kind: text, text: "${input.picture|content}"}}
outcome: {as: data, from: {in: json}}
`

func TestASkillCannotChooseAFileOrSendOneUnasked(t *testing.T) {
	s, err := skill.Parse([]byte(uploading))
	require.NoError(t, err)
	require.Equal(t, effects.Writes, effects.Of(s).Effect)

	for _, c := range []struct{ old, with, want string }{
		{"required: true", "default: /etc/passwd", "must be a required input"},
		{"input.picture|content", "vault.password|content", "the filter content takes an input"},
		{"/search,", `"/${input.picture|content}",`, "the filter content takes an input"},
		{"steps:", "visit:", "only its steps can send a file"},
		{"wayfare/v2", "wayfare/v1", `does not have the type of input "file"`},
	} {
		text := strings.Replace(uploading, c.old, c.with, 1)
		if c.old == "steps:" {
			text += `steps: [{method: GET, origin: "https://depot.example", path: /}]`
		}
		_, err := skill.Parse([]byte(text))
		require.ErrorContains(t, err, c.want)
	}
}
