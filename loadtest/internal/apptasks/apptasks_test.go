package apptasks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/learn/capture"
)

func eachTask(t *testing.T, test func(t *testing.T, suite Suite, task Task)) {
	for seed := range uint64(3) {
		for _, suite := range All(apps.NewData(seed)) {
			for _, task := range suite.Tasks {
				t.Run(suite.Product.Name+"/"+task.Name, func(t *testing.T) { test(t, suite, task) })
			}
		}
	}
}

func TestLaterCasesAreUnseenAndAnotherCasesAnswerIsWrong(t *testing.T) {
	eachTask(t, func(t *testing.T, _ Suite, task Task) {
		for n := 1; n < 30; n++ {
			c := task.Case(n)
			require.NoError(t, c.Check(strings.Join(c.Want, " ")))
			require.Error(t, c.Check(""))
			require.Error(t, c.Check(strings.Join(task.Case(n-1).Want, " ")))
			for lesson := range min(n, Lessons) {
				for name, value := range task.Case(lesson).Inputs {
					require.NotEqual(t, value, c.Inputs[name])
				}
			}
		}
	})
}

func TestAReadThatIgnoresItsFilterIsWrong(t *testing.T) {
	eachTask(t, func(t *testing.T, _ Suite, task Task) {
		if c := task.Case(Lessons); task.ReadBack == nil {
			require.ErrorContains(t, c.Check(strings.Join(append(c.Want, task.Case(0).Want...), " ")), "not asked for")
		}
	})
}

func TestAWriteMustBeStoredOnce(t *testing.T) {
	c := Case{Want: []string{"TT1", "TX1"}}
	require.NoError(t, c.CheckStored("TT0 TX0 TT1 TX1"))
	require.EqualError(t, c.CheckStored("TT1 TX0"), "TX1 is stored 0 times")
	require.EqualError(t, c.CheckStored("TT1 TX1 TT1 TX1"), "TT1 is stored 2 times")
}

func TestEveryStepIsValidForItsInputs(t *testing.T) {
	eachTask(t, func(t *testing.T, suite Suite, task Task) {
		for _, text := range append(suite.Script("http://127.0.0.1", task), "wait "+task.Answer) {
			step, err := capture.ParseStep(text)
			require.NoError(t, err)
			require.NoError(t, step.Check(task.Case(0).Inputs))
		}
	})
}
