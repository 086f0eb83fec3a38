package custodybench

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

// The tests of package booklog make each edit of the log, so one of each kind is enough here.
func TestAThiefIsBoundedAnEditIsCaughtAndAChangeOfKeyLosesNothing(t *testing.T) {
	program, err := rig.Build(t.Context(), t.TempDir())
	require.NoError(t, err)
	all := edits()
	for _, part := range parts {
		t.Run(part.name, func(t *testing.T) {
			t.Parallel()
			b := &bench{program: program, dir: t.TempDir(), wallets: 3, rounds: 2, edits: []edit{all[0], all[len(all)-1]}}
			result, err := b.run(t.Context(), part.name, t.Output())
			require.NoError(t, err)
			require.NotZero(t, result)
		})
	}
}

func TestEveryBreakStillFitsTheSource(t *testing.T) {
	for name, d := range defects {
		_, err := rig.Apply("../../..", []rig.Patch{d.patch})
		require.NoError(t, err, name)
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	for want, args := range map[string][]string{
		"-break takes":     {"-break", "ledger"},
		"-only takes":      {"-only", "all"},
		"-wallets must be": {"-wallets", "0"},
		"only flags":       {"thief"},
	} {
		_, err := Run(t.Context(), args, io.Discard)
		require.ErrorContains(t, err, want)
	}
}
