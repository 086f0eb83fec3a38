package library

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASecondLessonTakesThePlaceOfTheFirstIfItsCallersCanRunIt(t *testing.T) {
	t.Parallel()
	lesson := func(id string, inputs ...string) *skill.Skill {
		s := &skill.Skill{
			Format: skill.Format, ID: id, Name: "stock", Description: "Find stock", Site: "shop.example",
			Outcome: skill.Outcome{As: skill.AsData, From: skill.Selector{In: skill.JSON}},
		}
		step := skill.Step{Method: http.MethodGet, Origin: "https://shop.example", Path: "/" + id}
		for _, name := range inputs {
			s.Inputs = append(s.Inputs, skill.Input{Name: name, Type: skill.TypeString, Required: true})
			step.Query = append(step.Query, skill.Pair{Name: name, Value: "${input." + name + "}"})
		}
		s.Steps = []skill.Step{step}
		return s
	}
	lib := New(home.New(t.TempDir()))
	require.NoError(t, lib.Install(lesson("first", "word"), Source{}))
	require.NoError(t, lib.SaveTask("first", Task{Recordings: []string{"stock"}}))
	idOf := func(s *skill.Skill, recordings string) string {
		lib.KeepIDOfEarlierLesson(s, recordings)
		return s.ID
	}
	require.Equal(t, "first", idOf(lesson("second", "word"), "stock"))
	require.Equal(t, "second", idOf(lesson("second", "word"), "orders"))
	require.Equal(t, "second", idOf(lesson("second", "word", "branch"), "stock"))
}
