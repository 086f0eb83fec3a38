package skill_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

func TestAListIsAnArrayInJSONAndATextThatReadsAsOneIsNot(t *testing.T) {
	values := skill.Values{"flags": skill.List("B", `"V"`), "none": skill.List(), "text": `["B"]`}
	written, err := json.Marshal(values)
	require.NoError(t, err)
	require.JSONEq(t, `{"flags":["B","\"V\""],"none":[],"text":"[\"B\"]"}`, string(written))
	var read skill.Values
	require.NoError(t, json.Unmarshal(written, &read))
	require.Equal(t, values, read)
}
