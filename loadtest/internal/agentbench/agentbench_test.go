package agentbench

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func TestAControlIsFoundInEitherServersSnapshot(t *testing.T) {
	theirs := parsePlaywright(`- generic [ref=e1]:
  - textbox [ref=e2]: kale
  - button "Apply" [ref=e3]
  - 'link "#7: kale, job JB123456" [ref=e4] [cursor=pointer]':
    - /url: /ticket/7
`)
	ours := wayfareLines{`e1 <form>`, `[e2 text "" = "kale"] [e3 button "Apply"]`, `e5 [e4 link "#7: kale, job JB123456" /ticket/7]`}
	for _, p := range []page{theirs, ours.page()} {
		require.Equal(t, "e2", p.find(control{role: roleField, before: "Apply"}))
		require.Equal(t, "e4", p.find(control{role: roleLink, has: "JB123456"}))
		require.Empty(t, p.find(link("Apply")))
		require.Equal(t, "JB123456", p.answer(jobCode))
	}
}

func TestChangesGiveThePageAsItIsNow(t *testing.T) {
	before := wayfareLines{`[e1 text "Seed"]`, "e2 <ul>", "e3 early kale", "e4 b", "e5 c", "e6 d", "e7 end"}
	after := before.with("~ [e1 text \"Seed\" = \"leek\"]\n- e3 early…\n- (2 more lines)\n- e6 d\nafter e2:\n+ e8 leek\n+ e9 chard")
	require.Equal(t, wayfareLines{`[e1 text "Seed" = "leek"]`, "e2 <ul>", "e8 leek", "e9 chard", "e7 end"}, after)
}

func TestAToolListCountsOnceAndAFailedTaskNotAtAll(t *testing.T) {
	of := func(bytes int) cost { return cost{wireBytes: bytes} }
	result := report{
		tasks:      make([]task, 3),
		playwright: side{toolList: of(200), outcomes: []outcome{{first: of(800), repeated: of(3000)}, {first: of(9000)}, {failure: errWrong}}},
		wayfare:    side{toolList: of(100), outcomes: []outcome{{first: of(400), repeated: of(301)}, {failure: io.EOF}, {failure: io.EOF}}},
	}.result()
	require.InDelta(t, 0.5, result.FirstBytes, 1e-9)
	require.InDelta(t, 0.101, result.RepeatBytes, 1e-9, "an aim is never met by rounding")
	require.Equal(t, []int{1, 1, 1, 1}, []int{result.Tasks, result.Wrong, result.Unfinished, result.Unlearned})
}

// A scripted agent gives the same reply to every job.
type scripted struct {
	agent
	answer string
	err    error
}

func (s scripted) first(context.Context, job) (string, error) { return s.answer, s.err }
func (scripted) hasSkillFor(task) bool                        { return true }
func (scripted) measure(work func() error) (cost, error)      { return cost{}, work() }

func TestOnlyAJobThatReachedItsEndCanBeWrong(t *testing.T) {
	search := catalogue{apps.NewData(1)}.datasette()[0]
	require.ErrorIs(t, doTask(t.Context(), scripted{answer: "JB000000"}, search, setting{}).failure, errWrong)

	stopped := doTask(t.Context(), scripted{err: io.EOF}, search, setting{}).failure
	require.ErrorIs(t, stopped, io.EOF)
	require.NotErrorIs(t, stopped, errWrong)
}

func TestATaskIsDoneThroughBothServersAndItsRepeatIsShorter(t *testing.T) {
	var table strings.Builder
	result, err := Run(t.Context(), []string{"-only", "datasette/row"}, &table)
	require.NoError(t, err)
	require.Equal(t, []int{1, 0}, []int{result.Tasks, result.Unlearned}, table.String())
	require.Positive(t, result.RepeatBytes)
	require.Less(t, result.RepeatBytes, 0.5, table.String())
}

func TestEveryRepeatHasNewInputsAndAnAnswerThatCanBeWrong(t *testing.T) {
	for _, task := range (catalogue{apps.NewData(1)}).all() {
		for n := 1; n <= repeats; n++ {
			require.NotEqual(t, task.nth(0).Inputs, task.nth(n).Inputs, task.name)
			if task.verify == nil {
				require.Error(t, task.nth(n).Check(""), task.name)
			}
		}
	}
}

func TestARepeatGivesAFreeValueOnlyIfTheSkillAsksForIt(t *testing.T) {
	handed := wayfareRun{Skill: "create", Inputs: inputs{"title": "TITLE", "calendar_color": "CALENDAR_COLOR"}, Brief: true}
	w := wayfare{brief: true, skills: map[string]learnedSkill{"": {Arguments: handed}}}
	call := w.narrowRun(visit{inputs: inputs{"title": "Masts"}, free: inputs{"color": "red", "size": "1"}})
	require.Equal(t, wayfareRun{Skill: "create", Inputs: inputs{"title": "Masts", "calendar_color": "red"}, Brief: true}, call)
}
