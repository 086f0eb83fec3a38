package sitesbench

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/apps"
	"github.com/wayfare-market/wayfare/loadtest/internal/apptasks"
)

func TestOnlyRightTasksAreInTheMedians(t *testing.T) {
	rows := []*row{
		{direct: times{replay: 11, bare: 10, browser: 110}, delayed: times{replay: 100, bare: 100, browser: 300}},
		{direct: times{replay: 13, bare: 10, browser: 390}, delayed: times{replay: 200, bare: 100, browser: 1000}},
		{name: "a/b", verdict: wrong, reason: "it lacks JB1", direct: times{replay: 1, bare: 10, browser: 1000}},
		{verdict: refused}, {verdict: refused}, {verdict: unfinished},
	}
	require.Equal(t, Result{
		Tasks: 6, Right: 2, Wrong: 1, Refused: 2, Unfinished: 1,
		OverBare: 1.2, Speedup: 20, OverBareDelayed: 1.5, SpeedupDelayed: 4,
	}, summarise(rows))
	require.Equal(t, Result{Tasks: 1, Wrong: 1}, summarise(rows[2:3]))

	var table strings.Builder
	require.NoError(t, printTable(&table, rows))
	require.Contains(t, table.String(), "a/b is WRONG: it lacks JB1")
}

func TestARunThatDidNotSucceedIsNeverWrong(t *testing.T) {
	for response, want := range map[string]verdict{
		`{"status": "succeeded", "result": []}`:                   right,
		`{"status": "failed", "code": "changed"}`:                 refused,
		`{"status": "input_required", "code": "choice_required"}`: refused,
		`{"status": "failed", "code": "timeout"}`:                 unfinished,
		`{"status": "outcome_unknown", "code": "changed"}`:        unfinished,
	} {
		var r row
		_, err := resultOf(response)
		require.NoError(t, r.settle(t.Context(), err))
		require.Equal(t, want, r.verdict, response)
	}
}

func TestInputsThatAResponseRepeatsAreNoAnswer(t *testing.T) {
	answer, err := resultOf(`{"status": "succeeded", "result": "done", "used": {"inputs": {"title": "TT1"}}}`)
	require.NoError(t, err)
	require.Equal(t, `"done"`, answer)
}

func TestAWriteThatOnlyEchoesItsInputIsAMistake(t *testing.T) {
	stored, mistake := "", errors.New("mistake")
	contest := race{task: apptasks.Task{
		Case:     func(int) apptasks.Case { return apptasks.Case{Want: []string{"TT1"}} },
		ReadBack: func(context.Context, *apps.Client, apptasks.Inputs) (string, error) { return stored, nil },
	}}
	echo := &runner{
		do:      func(context.Context, apptasks.Case) (string, time.Duration, error) { return "TT1", time.Second, nil },
		mistake: func(error) error { return mistake },
	}
	_, err := contest.turn(t.Context(), echo, nil)
	require.ErrorIs(t, err, mistake)
	require.Error(t, new(row).settle(t.Context(), err), "a baseline's mistake ends the run")

	stored = "TT1"
	took, err := contest.turn(t.Context(), echo, nil)
	require.NoError(t, err)
	require.Equal(t, time.Second, took)
}

func TestEachSideGoesFirstWithEachCase(t *testing.T) {
	order := append(alternating("a", "b", 0, 3), alternating("a", "b", 3, 3)...)
	require.Equal(t, "ababbabaabab", strings.Join(order, ""))
}

func TestOnlyTakesProductsAndTasksAndRefusesOtherNames(t *testing.T) {
	all := apptasks.All(apps.NewData(1))
	chosen, err := choose(all, "gitea/label,radicale")
	require.NoError(t, err)
	require.Len(t, chosen, 2)
	require.Len(t, chosen[0].Tasks, 1)
	require.Equal(t, "label", chosen[0].Tasks[0].Name)
	require.Len(t, chosen[1].Tasks, 2)

	_, err = choose(all, "gitea,trac/nothing")
	require.ErrorContains(t, err, `"trac/nothing" is none of datasette, datasette/search`)
}
