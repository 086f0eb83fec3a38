package faults

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

func TestNoMoneyIsLostOrDoubledUnderFaults(t *testing.T) {
	result, err := Run(t.Context(), []string{"-seed", "1", "-operations", "400"}, t.Output())
	require.NoError(t, err)
	require.Zero(t, result.Lost)
	require.Zero(t, result.Doubled)
	require.Greater(t, result.Payments, 200)
}

func TestEveryBreakStillFitsTheSource(t *testing.T) {
	for name, patches := range breaks {
		_, err := rig.Apply("../../..", patches)
		require.NoError(t, err, name)
	}
}

func TestAPatchThatDoesNotFitStopsTheBuild(t *testing.T) {
	for _, old := range []string{"text that is not there", "err"} {
		_, err := rig.Build(t.Context(), t.TempDir(), rig.Patch{File: "cmd/wayfared/serve.go", Old: old})
		require.ErrorContains(t, err, "no longer fits")
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for want, args := range map[string][]string{
		"claim or resign":     {"-break", "ledger"},
		"-operations must be": {"-operations", "3"},
		"only flags":          {"5000"},
	} {
		_, err := Run(t.Context(), args, io.Discard)
		require.ErrorContains(t, err, want)
	}
}
