// Package released holds what releases have promised, and the tests that keep
// those promises: what was written against one works, and what one stored opens.
package released

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

// Keep fails if a line of the file at path is not among lines, or the other way round.
// With WAYFARE_RECORD set, it adds the new ones. Nothing removes one.
func Keep(t *testing.T, path string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	require.Empty(t, without(recorded, lines), "these were released, and are gone or changed")
	if os.Getenv("WAYFARE_RECORD") != "" {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
		return
	}
	require.Empty(t, without(lines, recorded), "these are new: if they are meant to last, run this test with WAYFARE_RECORD=1")
}

func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// Commands gives a line for each command under cmd, and for each of its flags.
func Commands(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		lines = append(lines, cmd.CommandPath()+" --"+flag.Name+" "+flag.Value.Type())
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, Commands(sub)...)
	}
	return lines
}
