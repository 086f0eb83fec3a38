package agent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

func searchDemo(url, word string) teach.Demonstration {
	return teach.Demonstration{
		URL: url, Intent: packetSearch, Inputs: map[string]string{"word": word}, Answer: "li",
		Steps: []capture.Step{
			{Action: capture.Fill, Selector: "input", Value: "{word}"}, {Action: capture.Press, Value: "Enter"},
		},
	}
}

func TestBrowsingTwiceLearnsASkillForOtherInputs(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	url := seedShop(t).url
	first, err := a.Teacher.Browse(t.Context(), searchDemo(url, "kale"))
	require.NoError(t, err)
	require.Equal(t, "early kale E407\nlate kale L431", first.Answer)
	require.Equal(t, skill.Open, first.Proof.Verdict, "nothing marks the field as a search")
	require.Equal(t, "word", first.SecondExample.Input)
	second, err := a.Teacher.Browse(t.Context(), searchDemo(url, "radish"))
	require.NoError(t, err)
	require.Equal(t, 2, second.LearnedFrom)
	require.Equal(t, first.Skill, second.Skill)
	require.Equal(t, skill.Proven, second.Proof.Verdict, second.Proof.Evidence)

	result, err := a.Runner.Run(t.Context(), second.Skill, replay.Call{Inputs: map[string]string{"word": "parsnip"}})
	require.NoError(t, err)
	require.Contains(t, string(result.Result), "L731")
}

func TestADemonstrationWithNoIntentLeavesNoRecording(t *testing.T) {
	t.Parallel()
	a := browsingAgent(t)
	demo := searchDemo(seedShop(t).url, "kale")
	demo.Intent = " "
	browsed, err := a.Teacher.Browse(t.Context(), demo)
	require.NoError(t, err)
	require.Contains(t, browsed.Answer, "kale")
	require.NoDirExists(t, filepath.Join(a.Home.Dir, "recordings"))
	require.NoDirExists(t, filepath.Join(a.Home.Dir, "tasks"))
}

func TestAMistakenScriptIsRefusedBeforeTheBrowserStarts(t *testing.T) {
	t.Setenv("WAYFARE_CHROMIUM", filepath.Join(t.TempDir(), "absent"))
	a := browsingAgent(t)
	demo := searchDemo(seedShop(t).url, "kale")
	demo.Steps = append(demo.Steps, capture.Step{Action: capture.Click, Selector: "a", Value: "{colour}"})
	_, err := a.Teacher.Browse(t.Context(), demo)
	require.ErrorContains(t, err, `no input is named "colour"`)
}
