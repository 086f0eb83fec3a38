package catalogue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/learn/capture"
)

func eachScript(t *testing.T, test func(t *testing.T, suite Suite, script Script, d apps.Data)) {
	suites, err := Load("")
	require.NoError(t, err)
	for _, suite := range suites {
		for _, script := range suite.Scripts {
			t.Run(suite.Product.Name+"/"+script.Name, func(t *testing.T) { test(t, suite, script, apps.NewData(1)) })
		}
	}
}

func TestEveryScriptIsWellFormed(t *testing.T) {
	seen := map[string]bool{}
	eachScript(t, func(t *testing.T, suite Suite, script Script, d apps.Data) {
		for _, text := range []string{script.Name, script.Intent} {
			require.False(t, seen[suite.Product.Name+text], "%q stands twice", text)
			seen[suite.Product.Name+text] = true
		}
		c := script.Case(d, 0)
		for _, text := range append(suite.Steps("http://127.0.0.1", script), "wait "+script.Answer) {
			step, err := capture.ParseStep(text)
			require.NoError(t, err)
			require.NoError(t, step.Check(c.Inputs))
		}
		require.NotEmpty(t, c.Want)
		require.NotContains(t, fmt.Sprint(c, newDrawing(d, 0, strings.ToUpper).text(script.ReadBack)), "$", "a name is unknown")
		require.Equal(t, script.Writes(), script.ReadBack != "")
		require.Equal(t, script.Writes(), script.Shows == "")
	})
}

func TestAReadIsWrongIfItEchoesOrIgnoresItsInputs(t *testing.T) {
	eachScript(t, func(t *testing.T, _ Suite, script Script, d apps.Data) {
		if script.Writes() {
			return
		}
		c, other := script.Case(d, Lessons), script.Case(d, 0)
		require.NoError(t, c.CheckAnswer(strings.Join(c.Want, " ")))
		require.Error(t, c.CheckAnswer(strings.Join(slices.Collect(maps.Values(c.Inputs)), " ")))
		require.Error(t, script.Case(apps.NewData(2), Lessons).CheckAnswer(""))
		if len(script.Same) > 0 {
			require.ErrorContains(t, c.CheckAnswer(strings.Join(append(c.Want, other.Want...), " ")), "not asked for")
		}
	})
}

func TestNoTwoWritesStoreTheSameValue(t *testing.T) {
	seen := map[string]bool{}
	eachScript(t, func(t *testing.T, suite Suite, script Script, _ apps.Data) {
		if !script.Writes() || script.Undoes != "" {
			return
		}
		for n := range 2 * Cases {
			for _, value := range script.Case(apps.NewData(uint64(n/Cases)), n%Cases).Want {
				require.False(t, seen[suite.Product.Name+value])
				seen[suite.Product.Name+value] = true
			}
		}
	})
}

func TestAWriteIsJudgedByWhatWasStored(t *testing.T) {
	refused, unknown := fail(Refused, "no"), errors.New("cut short")
	for name, trial := range map[string]struct {
		undoes, before, after string
		said                  error
		want                  Verdict
	}{
		"stored once":             {after: "nw1", want: Right},
		"said done, not stored":   {want: Wrong},
		"stored twice":            {after: "nw1 nw1", want: Wrong},
		"refused":                 {said: refused, want: Refused},
		"refused, yet stored":     {after: "nw1", said: refused, want: Wrong},
		"cut short":               {after: "nw1", said: unknown, want: Unfinished},
		"stored before it ran":    {before: "nw1", after: "nw1", want: Unfinished},
		"removed":                 {undoes: "add", before: "nw1", want: Right},
		"said removed, yet there": {undoes: "add", before: "nw1", after: "nw1", want: Wrong},
		"nothing to remove":       {undoes: "add", want: Unfinished},
	} {
		stored := trial.before
		err := Script{Undoes: trial.undoes}.judgeWrite(t.Context(), Case{Want: []string{"nw1"}},
			func(context.Context, string) (string, error) { return stored, nil },
			func() (string, error) {
				stored = trial.after
				return "nw1", trial.said
			})
		require.Equal(t, trial.want, VerdictOf(err), name)
	}
}

func TestASliceBringsTheWriteThatItUndoes(t *testing.T) {
	suites, err := Load("sqlite-web/drop-table")
	require.NoError(t, err)
	require.Len(t, suites, 1)
	require.Len(t, suites[0].Scripts, 2)
	require.Equal(t, suites[0].Scripts[0].Name, suites[0].Scripts[1].Undoes)

	_, err = Load("trac,trac/nothing")
	require.ErrorContains(t, err, `"trac/nothing"`)
}
