package purge

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/skill"
)

func TestAPurgeLooksForWhatAStepWaitsForAndAnAnswerIsLike(t *testing.T) {
	s := &skill.Skill{
		Steps:   []skill.Step{{Receive: &skill.Receive{Namespace: "/ysolde", Until: []skill.Condition{{Equals: "fennick"}}}}},
		Outcome: skill.Outcome{Like: skill.Likeness{EndsAt: "/people/oriel", Markers: []skill.Marker{{Equals: "marigold"}}}},
	}
	var texts []string
	for _, v := range valuesOf(s, nil) {
		texts = append(texts, v.text)
	}
	require.ElementsMatch(t, []string{"/ysolde", "fennick", "/people/oriel", "marigold"}, texts)
}
